package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// guardFlags makes every flag that holds one value refuse a second, which would replace the first.
func guardFlags(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		for _, flag := range flagsOf(cmd) {
			if !repeatable(flag) {
				flag.Value = &singleValue{Value: flag.Value}
			}
		}
	}
}

type singleValue struct {
	pflag.Value
	given *string
}

func (v *singleValue) Set(value string) error {
	if v.given != nil && *v.given != value {
		return fmt.Errorf("this command takes only one, and was already given %q", *v.given)
	}
	v.given = &value
	return v.Value.Set(value)
}

// refuseEmpty catches a shell variable that is not set, which would otherwise
// pass for a flag that was left out.
func refuseEmpty(cmd *cobra.Command, args []string) error {
	const hint = "is empty; if it comes from a variable, check that that is set"
	for _, flag := range flagsOf(cmd) {
		var values []string
		switch value := flag.Value.(type) {
		case pflag.SliceValue:
			values = value.GetSlice()
		case *singleValue:
			if value.given != nil {
				values = []string{*value.given}
			}
		}
		if slices.Contains(values, "") {
			return usagef("--%s %s", flag.Name, hint)
		}
	}
	// A shell that asks for completions passes the word so far, which may be empty.
	if i := slices.Index(args, ""); i >= 0 && !cmd.Hidden {
		return usagef("argument %d %s", i+1, hint)
	}
	return nil
}

// A watchedOutput remembers a failed write, so that no command has to check its own.
type watchedOutput struct {
	io.Writer
	failure error
}

func (w *watchedOutput) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	if err != nil && w.failure == nil {
		w.failure = err
	}
	return n, err
}

// outcome lets a failed write overrule a success, or an exit code that comes with no message.
func (w *watchedOutput) outcome(err error) error {
	_, silent := errors.AsType[exitCode](err)
	if w.failure != nil && (err == nil || silent) {
		return w.failure
	}
	return err
}
