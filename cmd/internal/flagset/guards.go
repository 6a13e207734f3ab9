package flagset

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Guard makes every flag that holds one value refuse a second, which would replace the first.
func Guard(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		for _, flag := range flagsOf(cmd) {
			if !repeatable(flag) {
				flag.Value = Single(flag.Value)
			}
		}
	}
}

// Single makes one value refuse a second.
func Single(value pflag.Value) pflag.Value { return &singleValue{Value: value} }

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

// RefuseEmpty catches a shell variable that is not set, which would otherwise
// pass for a flag that was left out.
func RefuseEmpty(cmd *cobra.Command, args []string) error {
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
			return Usagef("--%s %s", flag.Name, hint)
		}
	}
	// A shell that asks for completions passes the word so far, which may be empty.
	if i := slices.Index(args, ""); i >= 0 && !cmd.Hidden {
		return Usagef("argument %d %s", i+1, hint)
	}
	return nil
}
