package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	yaml2 "go.yaml.in/yaml/v2"

	"github.com/scoria-sim/scoria/internal/text"
)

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
func (c *Config) load() {
	documents, err := parseDocuments(c.Text)
	if err != nil {
		c.reportYAML(err)
		return
	}
	root := place{line: 1}
	if len(documents) > 0 {
		root = documents[0]
		if line, err := checkLimits(root.node); err != nil {
			c.report(Error, line, "%v", err)
			return
		}
	}
	raw, ok := c.decode(root)
	if !ok {
		return
	}
	c.configurations, c.metrics = raw.Configurations, raw.Metrics
	c.checkKeys(root, "at the top level", volcanoKeys)
	c.loadActions(raw, root)
	c.loadTiers(raw.Tiers, root.get("tiers"))
	if len(raw.Metrics) > 0 {
		c.unmodelled(root.get("metrics").line, "metrics are not modelled: nodes have no measured usage here")
	}
	c.advise()
}

var typeMismatch = regexp.MustCompile(`(?s)^cannot unmarshal !!(\w+)(.*) into (\S+)( \{\})?$`)

func (c *Config) decode(root place) (raw rawDocument, ok bool) {
	err := yaml2.Unmarshal([]byte(c.Text), &raw)
	var mismatches *yaml2.TypeError
	if errors.As(err, &mismatches) {
		for _, mismatch := range mismatches.Errors {
			line, message := splitYAMLMessage(mismatch)
			c.report(Error, line, "%s", describeMismatch(message))
		}
	} else if err != nil {
		c.reportYAML(err)
		return raw, false
	}
	entries := strings.Count(raw.Actions, ",") + 1
	for _, tier := range raw.Tiers {
		entries += len(tier.Plugins)
	}
	if entries > maxEntries {
		c.report(Error, root.line, "the configuration lists more than %d actions and plugins", maxEntries)
	}
	return raw, entries <= maxEntries
}

// describeMismatch says in the user's words what the YAML library says in Go's.
func describeMismatch(message string) string {
	parts := typeMismatch.FindStringSubmatch(message)
	if parts == nil {
		return message
	}
	found := map[string]string{"seq": "a list", "map": "a mapping"}[parts[1]]
	if found == "" {
		found = strings.TrimSpace(parts[2])
	}
	wanted := map[string]string{
		"string":                    `one string (actions are written as "enqueue, allocate")`,
		"[]config.rawTier":          `a list of tiers, each starting with "- plugins:"`,
		"config.rawTier":            `a tier, starting with "- plugins:"`,
		"[]config.rawPlugin":        `a list of plugins, each starting with "- name:"`,
		"config.rawPlugin":          `a plugin, starting with "- name:"`,
		"[]config.rawConfiguration": `a list of actions' arguments, each starting with "- name:"`,
	}[parts[3]]
	if wanted == "" {
		wanted = `lines of "key: value"`
	}
	return fmt.Sprintf("expected %s, but found %s", wanted, found)
}

// checkKeys reports the keys of a mapping that Volcano would drop in silence.
func (c *Config) checkKeys(at place, where string, known []string) {
	c.checkRepeats(at)
	for _, f := range at.fields() {
		// A key that only holds an anchor is there to be used elsewhere.
		if !slices.Contains(known, f.key) && f.node.Anchor == "" {
			c.report(Warning, f.line, "unknown key %q %s, which Volcano ignores%s", f.key, where, c.keyHint(f.key, known))
		}
	}
}

func (c *Config) keyHint(key string, known []string) string {
	if owner := c.ownerOf(key); owner != "" {
		return fmt.Sprintf("; it belongs under \"arguments:\" of %s", owner)
	}
	if key == "name" || key == "arguments" || slices.Contains(switchNames(), key) {
		return "; it belongs to an entry under \"plugins:\", so check the indentation"
	}
	return text.DidYouMean(key, known)
}

func (c *Config) checkRepeats(at place) {
	lines := map[string]int{}
	for _, f := range at.own() {
		if line, repeated := lines[f.key]; repeated && f.key != "<<" {
			outcome := "takes the last"
			if f.key == "arguments" || f.key == "metrics" {
				outcome = "merges the two"
			}
			c.report(Warning, f.line, "%q is also set at line %d; Volcano %s", f.key, c.origin.line(line), outcome)
		}
		lines[f.key] = f.line
	}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
