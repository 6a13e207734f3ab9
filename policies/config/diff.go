package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
)

// A Difference is one thing that two configurations do not agree on. A and B are
// its values in each, or "" in one that lacks it.
type Difference struct {
	// Key is the label of a [Line], or the key of a [Setting].
	Key string `json:"key"`
	A   string `json:"a"`
	B   string `json:"b"`
}

func (d Difference) String() string {
	return text.Safe(fmt.Sprintf("%s: %s → %s", d.Key, cmp.Or(d.A, "(none)"), cmp.Or(d.B, "(none)")))
}

// Differences compares what is in effect, so layout, comments and defaults that
// are written out make none. Of a plugin or an action that only one has, it
// lists just what is set.
func Differences(a, b *Config) []Difference {
	linesA, settingsA := a.facts()
	linesB, settingsB := b.facts()
	return append(compare(linesA, linesB), compare(settingsA, settingsB)...)
}

// A fact is a line of the outline, a switch or an argument.
type fact struct {
	key, value string
	set        bool
}

func (c *Config) facts() (lines, settings []fact) {
	var switches []Setting
	for _, line := range c.Outline() {
		var names []string
		for _, entry := range line.Entries {
			names, switches = append(names, entry.Name), append(switches, entry.Switches...)
		}
		lines = append(lines, fact{line.Label, strings.Join(names, ", "), true})
	}
	for _, s := range append(switches, c.Settings()...) {
		settings = append(settings, fact{s.Key(), s.Value, s.Set})
	}
	return lines, settings
}

func compare(a, b []fact) (differences []Difference) {
	seen := map[string]bool{}
	for _, f := range slices.Concat(a, b) {
		inA, inB := findFact(a, f.key), findFact(b, f.key)
		if !seen[f.key] && (inA.set || inB.set) && inA.value != inB.value {
			differences = append(differences, Difference{f.key, inA.value, inB.value})
		}
		seen[f.key] = true
	}
	return differences
}

func findFact(facts []fact, key string) fact {
	if i := slices.IndexFunc(facts, func(f fact) bool { return f.key == key }); i >= 0 {
		return facts[i]
	}
	return fact{}
}
