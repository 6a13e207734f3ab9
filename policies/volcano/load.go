package volcano

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	yaml2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/internal/yamltree"
	"github.com/scoria-sim/scoria/policies/config"
)

const maxEntries = 200

// The raw types are decoded by the YAML library that Volcano uses, so that
// "yes", "010", repeated keys and merges mean here what they mean there.
type (
	rawDocument struct {
		Actions        string             `yaml:"actions"`
		Tiers          []rawTier          `yaml:"tiers"`
		Configurations []rawConfiguration `yaml:"configurations"`
		Metrics        map[string]string  `yaml:"metrics"`
	}
	rawTier struct {
		Plugins []rawPlugin `yaml:"plugins"`
	}
	rawPlugin struct {
		Name      string         `yaml:"name"`
		Arguments map[string]any `yaml:"arguments"`
		Switches  map[string]any `yaml:",inline"`
	}
	rawConfiguration struct {
		Name      string         `yaml:"name"`
		Arguments map[string]any `yaml:"arguments,omitempty"`
	}
)

// load reads Text. It goes on after a mistake wherever it can.
func (c *document) load() {
	root, ok := c.Root()
	if !ok {
		return
	}
	raw, ok := c.decode(root)
	if !ok {
		return
	}
	c.configurations, c.metrics = raw.Configurations, raw.Metrics
	c.checkKeys(root, "at the top level", volcanoKeys)
	c.loadActions(raw, root)
	c.loadTiers(raw.Tiers, root.Get("tiers"))
	if len(raw.Metrics) > 0 {
		c.Unmodelled(root.Get("metrics").Line, config.Never, "metrics are not modelled: nodes have no measured usage here")
	}
	c.advise()
}

var typeMismatch = lazy.Regexp(`(?s)^cannot unmarshal !!(\w+)(.*) into (\S+)( \{\})?$`)

func (c *document) decode(root place) (raw rawDocument, ok bool) {
	err := yaml2.Unmarshal([]byte(c.Text), &raw)
	var mismatches *yaml2.TypeError
	if errors.As(err, &mismatches) {
		for _, mismatch := range mismatches.Errors {
			line, message := yamltree.SplitError(mismatch)
			c.Report(config.Error, line, "%s", describeMismatch(message, root, line))
		}
	} else if err != nil {
		c.InvalidYAML(err)
		return raw, false
	}
	entries := strings.Count(raw.Actions, ",") + 1
	for _, tier := range raw.Tiers {
		entries += len(tier.Plugins)
	}
	if entries > maxEntries {
		c.Report(config.Error, root.Line, "the configuration lists more than %d actions and plugins", maxEntries)
	}
	return raw, entries <= maxEntries
}

// describeMismatch says in the user's words what the YAML library says in Go's.
func describeMismatch(message string, root place, line int) string {
	parts := typeMismatch().FindStringSubmatch(message)
	if parts == nil {
		return message
	}
	found := map[string]string{"seq": "a list", "map": "a mapping"}[parts[1]]
	if found == "" {
		found = strings.TrimSpace(parts[2])
	}
	if parts[3] == "string" {
		return describeNested(root, line, found)
	}
	wanted := map[string]string{
		"map[string]string":          `lines of "key: value" under metrics`,
		"[]volcano.rawTier":          `a list of tiers, each starting with "- plugins:"`,
		"volcano.rawTier":            `a tier, starting with "- plugins:"`,
		"[]volcano.rawPlugin":        `a list of plugins, each starting with "- name:"`,
		"volcano.rawPlugin":          `a plugin, starting with "- name:"`,
		"[]volcano.rawConfiguration": `a list of actions' arguments, each starting with "- name:"`,
	}[parts[3]]
	if wanted == "" {
		wanted = `lines of "key: value"`
	}
	return fmt.Sprintf("expected %s, but found %s", wanted, found)
}

// describeNested names the list or mapping at a line where Volcano wants a string.
func describeNested(root place, line int, found string) string {
	isAtFault := func(p place) bool { return p.Node != nil && !p.Is(yaml.ScalarNode) && p.Node.Line == line }
	if isAtFault(root.Get("actions")) {
		return `expected one string (actions are written as "enqueue, allocate"), but found ` + found
	}
	for _, f := range root.Get("metrics").Fields() {
		if !isAtFault(f.Place) {
			continue
		}
		message := fmt.Sprintf("each value under metrics must be one string, but %s is %s", f.Key, found)
		if inside := f.Fields(); len(inside) > 0 {
			message += fmt.Sprintf("; write one key with dots, such as %s.%s", f.Key, inside[0].Key)
		}
		return message
	}
	return "expected a name or a key, but found " + found
}

// checkKeys reports the keys of a mapping that Volcano would drop in silence.
func (c *document) checkKeys(at place, where string, known []string) {
	c.checkRepeats(at)
	for _, f := range at.Fields() {
		// A key that only holds an anchor is there to be used elsewhere.
		if !slices.Contains(known, f.Key) && f.Node.Anchor == "" {
			c.Report(config.Warning, f.Line, "unknown key %q %s, which Volcano ignores%s", f.Key, where, c.keyHint(f.Key, known))
		}
	}
}

func (c *document) keyHint(key string, known []string) string {
	if owner := c.ownerOf(key); owner != "" {
		return fmt.Sprintf("; it belongs under \"arguments:\" of %s", owner)
	}
	if key == "name" || key == "arguments" || slices.Contains(switchNames(), key) {
		return "; it belongs to an entry under \"plugins:\", so check the indentation"
	}
	return text.DidYouMean(key, known)
}

func (c *document) checkRepeats(at place) {
	lines := map[string]int{}
	for _, f := range at.Own() {
		if line, repeated := lines[f.Key]; repeated && f.Key != "<<" {
			outcome := "takes the last"
			if f.Key == "arguments" || f.Key == "metrics" {
				outcome = "merges the two"
			}
			c.Report(config.Warning, f.Line, "%q is also set at line %d; Volcano %s", f.Key, c.FileLine(line), outcome)
		}
		lines[f.Key] = f.Line
	}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
