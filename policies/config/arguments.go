package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	yaml2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/scoria-sim/scoria/internal/yamltree"
	"github.com/scoria-sim/scoria/policies"
)

// Arguments are the [policies.Arguments] of one registered plugin or action.
type Arguments struct {
	// Owner is its name in the registry.
	Owner string
	// At is the mapping that holds them.
	At       yamltree.Place
	Declared []policies.Argument
	// Set holds the values that the file sets and the scheduler takes.
	Set map[string]any
	// Ignored lists the keys of Set whose values the plugin then passes over.
	Ignored []string
	// Switches are what the format keeps beside the arguments. Bool gives them too.
	Switches map[string]bool
}

// Declaration finds the argument, or the family of arguments, that a key belongs to.
func (a *Arguments) Declaration(key string) (policies.Argument, bool) {
	i := slices.IndexFunc(a.Declared, func(d policies.Argument) bool { return d.Name == key })
	if i < 0 {
		i = slices.IndexFunc(a.Declared, func(d policies.Argument) bool {
			prefix, family := strings.CutSuffix(d.Name, "*")
			return family && strings.HasPrefix(key, prefix)
		})
	}
	if i < 0 {
		return policies.Argument{}, false
	}
	return a.Declared[i], true
}

// ReadArgument sets a declared argument, or warns that the value is of another kind.
// The test is for an argument that is declared as not modelled.
func (s *Source) ReadArgument(a *Arguments, key string, raw any, test RelianceTest) {
	d, _ := a.Declaration(key)
	at := a.At.Get(key)
	value, ok := Convert(d.Kind, raw)
	if !ok {
		s.Report(Warning, at.Line, "%s must be %s, so %s is ignored and the default, %s, stays%s",
			key, KindName(d.Kind), Written(at, raw), FormatValue(DefaultOf(d)), valueHint(d.Kind, raw))
		return
	}
	a.Set[key] = value
	_, isInt := raw.(int)
	switch {
	case d.Unmodelled && FormatValue(value) != FormatValue(DefaultOf(d)):
		s.Unmodelled(at.Line, test, "argument %s of %s is not modelled", key, a.Owner)
	case isInt && at.Is(yaml.ScalarNode) && strings.HasPrefix(at.Node.Value, "0") && at.Node.Value != fmt.Sprint(raw):
		s.Report(Warning, at.Line, "%s: YAML reads %s as %d", key, at.Node.Value, raw)
	}
}

// Written returns a value as the file spells it, since 2.0 is not 2.
func Written(at yamltree.Place, raw any) string {
	if _, isString := raw.(string); !isString && raw != nil && at.Is(yaml.ScalarNode) {
		return at.Node.Value
	}
	return FormatValue(raw)
}

func valueHint(kind policies.Kind, raw any) string {
	switch v := raw.(type) {
	case string:
		if _, ok := parseValue(kind, v); ok {
			return "; remove the quotes"
		}
	case float64:
		if kind == policies.Int && v == float64(int(v)) {
			return fmt.Sprintf("; write %d", int(v))
		}
	case []any:
		if kind == policies.String {
			return "; write the items on one line, with commas and no brackets"
		}
	}
	return ""
}

func (a *Arguments) value(key string, kind policies.Kind) any {
	d, ok := a.Declaration(key)
	if !ok || d.Kind != kind {
		panic(fmt.Sprintf("argument %s is not declared as %s", key, KindName(kind)))
	}
	if value, ok := a.Set[key]; ok {
		return value
	}
	return DefaultOf(d)
}

// IsSet reports whether the file sets a key, to a value that was taken.
func (a *Arguments) IsSet(key string) bool {
	_, ok := a.Set[key]
	return ok
}

func (a *Arguments) Int(key string) int       { return a.value(key, policies.Int).(int) }
func (a *Arguments) Float(key string) float64 { return a.value(key, policies.Float).(float64) }
func (a *Arguments) String(key string) string { return a.value(key, policies.String).(string) }

func (a *Arguments) Bool(key string) bool {
	_, declared := a.Declaration(key)
	if on, isSwitch := a.Switches[key]; isSwitch && !declared {
		return on
	}
	return a.value(key, policies.Bool).(bool)
}

func (a *Arguments) Decode(key string, target any) error {
	value := a.value(key, policies.Mapping)
	if value == nil {
		return nil
	}
	text, err := yaml2.Marshal(value)
	if err == nil {
		err = yaml2.Unmarshal(text, target)
	}
	if mismatches, ok := errors.AsType[*yaml2.TypeError](err); ok {
		// The message's line is of the text made above, not of the file.
		_, message := yamltree.SplitError(mismatches.Errors[0])
		err = errors.New(message)
	}
	if err != nil {
		return &policies.ArgumentError{Key: key, Err: err}
	}
	return nil
}

// Number returns a numeric argument's value, or 0 if there is no such argument.
func (a *Arguments) Number(key string) float64 {
	d, ok := a.Declaration(key)
	if !ok {
		return 0
	}
	return NumberOf(a.value(key, d.Kind))
}

// Listed splits a string argument at its commas.
func (a *Arguments) Listed(key string) []string {
	text, _ := a.Set[key].(string)
	return SplitList(text)
}

// Keys returns the declared keys in their order, with the members of each
// family. As in binpack, the members of "X.*" are those that the argument X
// lists, and any that are set.
func (a *Arguments) Keys() []string {
	var keys []string
	for _, d := range a.Declared {
		prefix, family := strings.CutSuffix(d.Name, "*")
		if !family {
			keys = append(keys, d.Name)
			continue
		}
		var members []string
		for _, name := range a.Listed(strings.TrimSuffix(prefix, ".")) {
			members = append(members, prefix+name)
		}
		for _, key := range append(members, slices.Sorted(maps.Keys(a.Set))...) {
			if owner, _ := a.Declaration(key); owner.Name == d.Name && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// Resolved returns the values that are set, and the defaults that say anything.
func (a *Arguments) Resolved() map[string]any {
	values := map[string]any{}
	for _, key := range a.Keys() {
		d, _ := a.Declaration(key)
		if value := DefaultOf(d); value != nil && value != "" && !d.Unmodelled {
			values[key] = value
		}
	}
	for key, value := range a.Set {
		values[key] = value
	}
	return values
}

// Setting describes a declared argument. The label is the name that results show for the owner.
func (a *Arguments) Setting(label, key string) Setting {
	d, _ := a.Declaration(key)
	s := Setting{
		Owner: label, Argument: key, Kind: d.Kind, Value: FormatValue(a.value(key, d.Kind)),
		Set: a.IsSet(key), Ignored: slices.Contains(a.Ignored, key), Term: d.Weighs, Range: WeightRange,
	}
	if s.Term == a.Owner {
		s.Term = label // A plugin that names itself names its term.
	}
	return s
}
