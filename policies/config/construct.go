package config

import (
	"context"
	"errors"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// NewAction makes a registered action. If that fails, it reports why, and Open is nil.
func (s *Source) NewAction(d policies.Action, a *Arguments, line int) sim.Action {
	action := sim.Action{Name: d.Name, Admits: d.Admits, Evicts: d.Evicts, ReadsTried: d.ReadsTried, Steady: d.Steady, Trusted: d.BuiltIn}
	if open := construct(s, d.New, a, line); open != nil {
		action.Open = guard{"action " + d.Name, d.BuiltIn}.action(open)
	}
	return action
}

// NewPlugin is [Source.NewAction] for a plugin, which results show by the label.
func (s *Source) NewPlugin(d policies.Plugin, label string, a *Arguments, line int) sim.Plugin {
	plugin := sim.Plugin{Name: label, Trusted: d.BuiltIn}
	if open := construct(s, d.New, a, line); open != nil {
		// A stack cannot tell the entries of a repeatable plugin apart.
		plugin.Open = guard{"plugin " + label, d.BuiltIn && !d.Repeatable}.plugin(open)
	}
	return plugin
}

// HooksOf opens a plugin in an empty world, since only then does it give its hooks.
func HooksOf(p sim.Plugin) (hooks sim.Hooks) {
	world, err := sim.NewWorld(nil, nil, nil)
	if err != nil {
		return hooks
	}
	probe := sim.Plugin{Open: func(s *sim.Session) sim.Hooks {
		hooks = p.Open(s)
		return sim.Hooks{}
	}}
	// A plugin that cannot open without nodes may still work in a real run.
	_, _ = sim.Run(context.Background(), world, sim.Scheduler{Tiers: [][]sim.Plugin{{probe}}}, sim.Options{})
	return hooks
}

// construct calls the New of a plugin or an action, and reports its failure.
func construct[Open any](s *Source, create func(policies.Arguments) (Open, error), a *Arguments, line int) (open Open) {
	defer func() {
		if value := recover(); value != nil {
			s.Report(Error, line, "%s panicked while loading: %v", a.Owner, value)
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
		s.reportFailure(a, line, err)
	}
	return open
}

func (s *Source) reportFailure(a *Arguments, line int, err error) {
	var mistake *policies.ArgumentError
	if !errors.As(err, &mistake) {
		s.Report(Error, line, "%s: %v", a.Owner, err)
		return
	}
	at := a.At.Get(mistake.Key)
	switch {
	case mistake.Line == 0 || !at.Is(yaml.ScalarNode):
		s.Report(Error, at.Line, "%s: %v", a.Owner, mistake)
	case s.oneLine:
		s.Report(Error, at.Line, "%s: %s, at %d:%d of its value: %v", a.Owner, mistake.Key, mistake.Line, mistake.Column, mistake.Err)
	default:
		line, column := locate(s.Text, at.Node, mistake.Line, mistake.Column)
		s.Report(Error, line, "%s: %s, column %d: %v", a.Owner, mistake.Key, column+s.indent, mistake.Err)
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
