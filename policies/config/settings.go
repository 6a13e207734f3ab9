package config

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
)

// A Setting is an argument in effect.
type Setting struct {
	// Owner is the action or the plugin, by the name that it gave itself if it did. It is "" for a
	// setting of the whole scheduler.
	Owner    string
	Argument string
	Kind     policies.Kind
	// Value is in YAML, on one line.
	Value string
	// Set is false for a default.
	Set bool
	// Ignored is true for a value that is set and has no effect, as a warning says.
	Ignored bool
	// Term is the scoring term that the argument is declared to weigh, if any.
	Term string
	// Range is the values that tune tries unless it is given others, as --vary takes them.
	Range string
}

// WeightRange suits weights of which only the ratios count, so its steps are ratios too.
const WeightRange = "0,1,2,5,10,20,50,100"

// Key returns the name by which [Config.With] sets the argument.
func (s Setting) Key() string { return strings.TrimPrefix(s.Owner+"."+s.Argument, ".") }

// A Term is a scoring term in effect.
type Term struct {
	Plugin, Name string
	Weight       float64
	// Key sets the weight through [Config.With]. It is "" if no argument is the weight.
	Key string
	// Set is false for a default.
	Set bool
	// Off says why the term does not count. It is "" if it does.
	Off string
}

// A Line is one line of an outline, such as "tier 2: drf, predicates".
type Line struct {
	Label   string
	Entries []Entry
}

// An Entry is an action or a plugin, by the name that results show.
type Entry struct {
	Name string
	// Modelled is false for one that runs leave out.
	Modelled bool
	// Switches are compared by [Differences], but are not listed or varied.
	Switches []Setting
}

// Setting finds an argument by its owner and name, as in
// "nodeorder.mostrequested.weight", or by its name alone if only one owner has it.
func (c *Config) Setting(key string) (Setting, error) {
	matches, hint := c.Find(key)
	var keys []string
	switch len(matches) {
	case 1:
		return matches[0], nil
	case 0:
		for _, s := range c.Settings() {
			keys = append(keys, s.Key(), s.Argument)
		}
		return Setting{}, fmt.Errorf("configuration %s has no argument %q%s", c.Name, key, cmp.Or(hint, text.DidYouMean(key, keys)))
	}
	for _, s := range matches {
		keys = append(keys, s.Key())
	}
	return Setting{}, fmt.Errorf("%q is ambiguous in %s: it could be %s", key, c.Name, strings.Join(keys, " or "))
}

// With returns a copy in which an argument, named as for [Config.Setting], has a
// value, given in YAML. The copy's Text keeps the comments and the order, and
// its findings cite the lines of that text.
func (c *Config) With(key, value string) (*Config, error) {
	if err := c.err(); err != nil {
		return nil, err
	}
	setting, err := c.Setting(key)
	if err != nil {
		return nil, err
	}
	parsed, ok := parseValue(setting.Kind, value)
	if !ok {
		return nil, fmt.Errorf("%s must be %s, not %q", key, KindName(setting.Kind), value)
	}
	edited, err := c.Edit(setting, parsed)
	if err != nil {
		return nil, fmt.Errorf("%s %w", key, err)
	}
	changed := c.format.parse(Source{File: c.Name + " (changed)", Text: edited, Registry: c.source.Registry, Included: c.source.Included})
	changed.Name, changed.Path = c.Name, c.Path
	if err := changed.err(); err != nil {
		return nil, err
	}
	return changed, nil
}
