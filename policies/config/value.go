package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	yaml2 "go.yaml.in/yaml/v2"

	"github.com/scoria-sim/scoria/policies"
)

// Values are held as go.yaml.in/yaml/v2 decodes them, which is how Kubernetes and Volcano read YAML.

// Convert reads a value as a kind, by the rules that [policies.Kind] gives.
func Convert(kind policies.Kind, value any) (any, bool) {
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
	value, ok := Convert(kind, value)
	if !ok && kind == policies.String {
		return text, true
	}
	return value, ok
}

// DefaultOf returns the value of an argument that is not set.
func DefaultOf(d policies.Argument) any {
	if value, ok := parseValue(d.Kind, d.Default); ok {
		return value
	}
	return map[policies.Kind]any{policies.Int: 0, policies.Float: 0.0, policies.Bool: false}[d.Kind]
}

// KindName completes "must be".
func KindName(kind policies.Kind) string {
	return [...]string{
		policies.Int: "a whole number", policies.Float: "a number", policies.Bool: "true or false",
		policies.String: "a string", policies.Mapping: "a mapping",
	}[kind]
}

// FormatValue writes a value as YAML on one line. Strings are always quoted.
func FormatValue(value any) string {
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
			items[i] = FormatValue(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[any]any:
		var pairs []string
		for key, item := range v {
			pairs = append(pairs, fmt.Sprintf("%v: %s", key, FormatValue(item)))
		}
		slices.Sort(pairs)
		return "{" + strings.Join(pairs, ", ") + "}"
	}
	return fmt.Sprint(value)
}

// NumberOf returns a number of either type, and 0 for anything else.
func NumberOf(value any) float64 {
	if whole, ok := value.(int); ok {
		return float64(whole)
	}
	number, _ := value.(float64)
	return number
}

// SplitList returns the names between commas.
func SplitList(text string) []string {
	var names []string
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}
