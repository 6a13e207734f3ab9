package flagset

import (
	"fmt"

	"github.com/spf13/cobra"
)

// A UsageError is a mistake in how a command was called.
type UsageError struct{ error }

// Usage marks an error as such a mistake.
func Usage(err error) error { return UsageError{err} }

// Usagef formats one.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Arguments accepts from least to most arguments.
func Arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return Usagef("too few arguments; the usage is: %s", cmd.UseLine())
		case len(args) > most:
			return Usagef("unexpected argument %q; the usage is: %s", args[most], cmd.UseLine())
		}
		return nil
	}
}

// ParseEach parses the values of a repeated flag.
func ParseEach[T any](flag string, values []string, parse func(string) (T, error)) ([]T, error) {
	var all []T
	for _, value := range values {
		parsed, err := parse(value)
		if err != nil {
			return nil, Usagef("--%s: %w", flag, err)
		}
		all = append(all, parsed)
	}
	return all, nil
}
