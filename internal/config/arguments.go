package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	yaml2 "go.yaml.in/yaml/v2"

	"github.com/scoria-sim/scoria/policies"
)

// arguments are the values in effect for one plugin or action.
type arguments struct {
	owner    string
	at       place
	declared []policies.Argument
	// set holds the values that the file sets and Volcano takes.
	set map[string]any
	// ignored lists the keys of set whose values the plugin then passes over.
	ignored   []string
	switches  map[string]bool
	hierarchy bool
}

// declaration finds the argument, or the family of arguments, that a key belongs to.
func declaration(declared []policies.Argument, key string) (policies.Argument, bool) {
	i := slices.IndexFunc(declared, func(d policies.Argument) bool { return d.Name == key })
	if i < 0 {
		i = slices.IndexFunc(declared, func(d policies.Argument) bool {
			prefix, family := strings.CutSuffix(d.Name, "*")
			return family && strings.HasPrefix(key, prefix)
		})
	}
	if i < 0 {
		return policies.Argument{}, false
	}
	return declared[i], true
}

func (a *arguments) declaration(key string) (policies.Argument, bool) {
	return declaration(a.declared, key)
}

// convert applies Volcano's rules for reading a value as a kind.
func convert(kind policies.Kind, value any) (any, bool) {
	switch v := value.(type) {
	case int:
		if kind == policies.Float {
			return float64(v), true
		}
		return v, kind == policies.Int
	case float64:
		return v, kind == policies.Float
	case bool:
		return v, kind == policies.Bool
	case string:
		if kind == policies.Bool {
			parsed, err := strconv.ParseBool(v)
			return parsed, err == nil
		}
		return v, kind == policies.String
	case map[any]any, []any:
		return v, kind == policies.Mapping
	}
	return nil, false
}

// parseValue reads YAML as a kind. Text that is not a YAML string is one too.
func parseValue(kind policies.Kind, text string) (any, bool) {
	var value any
	if yaml2.Unmarshal([]byte(text), &value) != nil {
		value = nil
	}
	value, ok := convert(kind, value)
	if !ok && kind == policies.String {
		return text, true
	}
	return value, ok
}

func defaultOf(d policies.Argument) any {
	if value, ok := parseValue(d.Kind, d.Default); ok {
		return value
	}
	return map[policies.Kind]any{policies.Int: 0, policies.Float: 0.0, policies.Bool: false}[d.Kind]
}

func (a *arguments) value(key string, kind policies.Kind) any {
	d, ok := a.declaration(key)
	if !ok || d.Kind != kind {
		panic(fmt.Sprintf("argument %s is not declared as %s", key, kindName(kind)))
	}
	if value, ok := a.set[key]; ok {
		return value
	}
	return defaultOf(d)
}

func (a *arguments) isSet(key string) bool {
	_, ok := a.set[key]
	return ok
}

func (a *arguments) Int(key string) int       { return a.value(key, policies.Int).(int) }
func (a *arguments) Float(key string) float64 { return a.value(key, policies.Float).(float64) }
func (a *arguments) Bool(key string) bool     { return a.value(key, policies.Bool).(bool) }
func (a *arguments) String(key string) string { return a.value(key, policies.String).(string) }

func (a *arguments) Decode(key string, target any) error {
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
		_, message := splitYAMLMessage(mismatches.Errors[0])
		err = errors.New(message)
	}
	if err != nil {
		return &policies.ArgumentError{Key: key, Err: err}
	}
	return nil
}

func (a *arguments) Switch(name string) bool {
	if name == hierarchySwitch {
		return a.hierarchy
	}
	if !slices.Contains(switchNames(), name) {
		panic("there is no switch " + name)
	}
	return isOn(a.switches, name)
}

func kindName(kind policies.Kind) string {
	return [...]string{
		policies.Int: "a whole number", policies.Float: "a number", policies.Bool: "true or false",
		policies.String: "a string", policies.Mapping: "a mapping",
	}[kind]
}

// formatValue writes a value as YAML on one line. Strings are always quoted.
func formatValue(value any) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		return strconv.Quote(v)
	case float64:
		text, _ := yaml2.Marshal(v) // It spells infinity as YAML does, and cannot fail.
		return strings.TrimSpace(string(text))
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = formatValue(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[any]any:
		var pairs []string
		for key, item := range v {
			pairs = append(pairs, fmt.Sprintf("%v: %s", key, formatValue(item)))
		}
		slices.Sort(pairs)
		return "{" + strings.Join(pairs, ", ") + "}"
	}
	return fmt.Sprint(value)
}
