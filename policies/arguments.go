package policies

import (
	"fmt"

	"github.com/scoria-sim/scoria/sim"
)

// A Kind is the type of an argument. As in Volcano, a value of another type is
// ignored and the default stays.
type Kind uint8

// The kinds of argument.
const (
	// Int takes a YAML integer.
	Int Kind = iota
	// Float takes a YAML integer or decimal.
	Float
	// Bool takes a YAML boolean, or a string such as "true".
	Bool
	// String takes a YAML string.
	String
	// Mapping takes nested YAML.
	Mapping
)

// An Argument declares a key under a plugin's or an action's "arguments".
type Argument struct {
	// Name may end in "*" to declare a family, as "binpack.resources.*" does.
	Name string
	Kind Kind
	// Default is the value, in YAML, when the key is not set. Empty means zero.
	Default string
	// Weighs names the scoring term of which this is the weight, if any.
	Weighs string
	// Unmodelled arguments are accepted by Volcano and have no effect here. A
	// value other than the default is reported.
	Unmodelled bool
}

// Arguments are the values in effect. Asking for a key that is not declared with
// that kind panics.
type Arguments interface {
	Int(key string) int
	Float(key string) float64
	// Bool also gives the switches of a plugin in one of Volcano's tiers, such as "enableHierarchy".
	Bool(key string) bool
	String(key string) string
	// Decode unmarshals a Mapping into the value that target points to, by its
	// yaml tags. It leaves the target alone if the key is not set.
	Decode(key string, target any) error
}

// An ArgumentError is a mistake in the value of an argument.
type ArgumentError struct {
	Key string
	// Line and Column, from 1, locate the mistake within the value, if not 0.
	Line, Column int
	Err          error
}

func (e *ArgumentError) Error() string { return e.Key + ": " + e.Err.Error() }
func (e *ArgumentError) Unwrap() error { return e.Err }

// Seconds returns a Float argument that is a length of time, from the least so many seconds up to a year.
func Seconds(args Arguments, key string, least float64) (sim.Time, error) {
	seconds := args.Float(key)
	if !(seconds >= least && seconds <= (365*sim.Day).Seconds()) {
		return 0, &ArgumentError{Key: key, Err: fmt.Errorf("want from %g seconds up to a year's", least)}
	}
	return sim.Time(seconds * float64(sim.Second)), nil
}
