package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
)

// loadArguments keeps the values that Volcano would take, and reports the rest.
func (c *Config) loadArguments(a *arguments, raw map[string]any, volcano volcanoPolicy) {
	c.checkRepeats(a.at)
	a.set = map[string]any{}
	for _, key := range sortedKeys(raw) {
		line := a.at.get(key).line
		d, declared := a.declaration(key)
		switch {
		case declared:
			if value, ok := c.take(a, d, key, raw[key], volcano.decodes); ok {
				a.set[key] = value
			}
		case slices.Contains(volcano.arguments, key):
			a.set[key] = raw[key]
			c.unmodelled(line, "argument %s of %s is not modelled", key, a.owner)
		case slices.Contains(volcano.retired, key) && raw[key] == false:
			c.report(Note, line, "%s is from an older Volcano; %s ignores it, and it is off anyway", key, volcanoVersion)
		case slices.Contains(volcano.retired, key):
			c.report(Warning, line, "%s is from an older Volcano; %s ignores it", key, volcanoVersion)
		default:
			c.report(Warning, line, "%s has no argument %q, so it is ignored%s", a.owner, key, c.argumentHint(a, key, raw[key], volcano))
		}
	}
}

// take converts the value of a declared argument.
func (c *Config) take(a *arguments, d policies.Argument, key string, raw any, decodes bool) (any, bool) {
	at := a.at.get(key)
	value, ok := convert(d.Kind, raw)
	fraction, isFloat := raw.(float64)
	switch {
	case ok && d.Unmodelled && formatValue(value) != formatValue(defaultOf(d)):
		c.unmodelled(at.line, "argument %s of %s is not modelled", key, a.owner)
	case ok:
		if _, isInt := raw.(int); isInt && at.is(yaml.ScalarNode) && strings.HasPrefix(at.node.Value, "0") && at.node.Value != fmt.Sprint(raw) {
			c.report(Warning, at.line, "%s: YAML reads %s as %d", key, at.node.Value, raw)
		}
	case decodes && d.Kind == policies.Int && (raw == nil || isFloat && fraction > -1e15 && fraction < 1e15):
		if raw == nil || fraction != float64(int(fraction)) {
			c.report(Warning, at.line, "%s must be a whole number, so Volcano reads %s as %d", key, formatValue(raw), int(fraction))
		}
		return int(fraction), true
	case decodes && raw != nil:
		c.report(Error, at.line, "%s must be %s; Volcano exits on %s", key, kindName(d.Kind), written(at, raw))
	default:
		c.report(Warning, at.line, "%s must be %s, so %s is ignored and the default, %s, stays%s",
			key, kindName(d.Kind), written(at, raw), formatValue(defaultOf(d)), valueHint(d.Kind, raw))
	}
	return value, ok
}

// written returns a value as the file spells it, since 2.0 is not 2 to Volcano.
func written(at place, raw any) string {
	if _, isString := raw.(string); !isString && raw != nil && at.is(yaml.ScalarNode) {
		return at.node.Value
	}
	return formatValue(raw)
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

func (c *Config) argumentHint(a *arguments, key string, raw any, volcano volcanoPolicy) string {
	if slices.Contains(switchNames(), key) {
		return "; it is a switch, and goes beside \"name:\""
	}
	if owner := c.ownerOf(key); owner != "" {
		return "; it is an argument of " + owner
	}
	known := slices.Clone(volcano.arguments)
	for _, d := range a.declared {
		known = append(known, d.Name)
	}
	_, nested := raw.(map[any]any)
	if i := slices.IndexFunc(known, func(name string) bool { return strings.HasPrefix(name, key+".") }); nested && i >= 0 {
		return fmt.Sprintf("; write one key with dots, such as %s", known[i])
	}
	if hint := text.DidYouMean(key, known); hint != "" {
		return hint
	}
	if known = slices.Compact(slices.Sorted(slices.Values(known))); len(known) > 0 {
		return "; it takes " + strings.Join(known, ", ")
	}
	return "; it takes none"
}

// ownerOf returns the plugin of Volcano's that takes an argument, or "".
func (c *Config) ownerOf(key string) string {
	for _, name := range sortedKeys(volcanoPlugins) {
		registered, _ := c.registry.Plugin(name)
		if _, ok := declaration(registered.Arguments, key); ok || slices.Contains(volcanoPlugins[name].arguments, key) {
			return name
		}
	}
	return ""
}

// construct calls the New of a plugin or an action, and reports its failure.
func construct[Open any](c *Config, create func(policies.Arguments) (Open, error), a *arguments, line int) (open Open) {
	defer func() {
		if value := recover(); value != nil {
			c.report(Error, line, "%s panicked while loading: %v", a.owner, value)
		}
	}()
	made, err := create(a)
	if err == nil {
		return made
	}
	errs := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		errs = joined.Unwrap()
	}
	for _, err := range errs {
		c.reportFailure(a, line, err)
	}
	return open
}

func (c *Config) reportFailure(a *arguments, line int, err error) {
	var mistake *policies.ArgumentError
	if !errors.As(err, &mistake) {
		c.report(Error, line, "%s: %v", a.owner, err)
		return
	}
	at := a.at.get(mistake.Key)
	switch {
	case mistake.Line == 0 || !at.is(yaml.ScalarNode):
		c.report(Error, at.line, "%s: %v", a.owner, mistake)
	case c.origin.quoted:
		c.report(Error, at.line, "%s: %s, at %d:%d of its value: %v", a.owner, mistake.Key, mistake.Line, mistake.Column, mistake.Err)
	default:
		line, column := locate(c.Text, at.node, mistake.Line, mistake.Column)
		c.report(Error, line, "%s: %s, column %d: %v", a.owner, mistake.Key, column+c.origin.indent, mistake.Err)
	}
}

// locate turns a position within a scalar's value into one in the text. Folding
// and indentation change only white space, so it counts the other characters.
func locate(text string, scalar *yaml.Node, line, column int) (int, int) {
	before := 0
	eachVisible(scalar.Value, 1, 1, func(l, c int, _ rune) bool {
		if l > line || l == line && c >= column {
			return false
		}
		before++
		return true
	})
	fromLine, fromColumn := scalar.Line, scalar.Column
	escape := rune(0)
	switch scalar.Style {
	case yaml.LiteralStyle, yaml.FoldedStyle:
		fromLine, fromColumn = fromLine+1, 1
	case yaml.DoubleQuotedStyle:
		fromColumn, escape = fromColumn+1, '\\'
	case yaml.SingleQuotedStyle:
		fromColumn, escape = fromColumn+1, '\''
	}
	escaped := false
	eachVisible(text, fromLine, fromColumn, func(l, c int, r rune) bool {
		line, column = l, c
		if escaped = r == escape && !escaped; !escaped {
			before--
		}
		return before >= 0
	})
	return line, column
}

// eachVisible visits the characters that are not white space, from a position on.
func eachVisible(text string, fromLine, fromColumn int, visit func(line, column int, r rune) bool) {
	line, column := 1, 0
	for _, r := range text {
		if column++; r == '\n' {
			line, column = line+1, 0
		}
		reached := line > fromLine || line == fromLine && column >= fromColumn
		if reached && !unicode.IsSpace(r) && !visit(line, column, r) {
			return
		}
	}
}
