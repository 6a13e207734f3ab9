package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
)

// A Difference is one thing that two configurations do not agree on. A and B are
// its values in each, or "" in one that lacks it.
type Difference struct {
	// Key is "actions", a tier as in "tier 2", a switch as in
	// "gang.enablePreemptable", or the key of a [Setting].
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
	var all []Difference
	add := func(key, inA, inB string) {
		if inA != inB {
			all = append(all, Difference{key, inA, inB})
		}
	}
	add("actions", entryNames(a.Actions()), entryNames(b.Actions()))
	for i := range max(len(a.tiers), len(b.tiers)) {
		add("tier "+strconv.Itoa(i+1), a.tierNames(i), b.tierNames(i))
	}
	factsA, factsB := a.facts(), b.facts()
	seen := map[string]bool{}
	for _, f := range slices.Concat(factsA, factsB) {
		inA, inB := findFact(factsA, f.key), findFact(factsB, f.key)
		if !seen[f.key] && (inA.set || inB.set) {
			add(f.key, inA.value, inB.value)
		}
		seen[f.key] = true
	}
	return all
}

func entryNames(entries []Entry) string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	return strings.Join(names, ", ")
}

func (c *Config) tierNames(i int) string {
	if i >= len(c.tiers) {
		return ""
	}
	return entryNames(c.Tiers()[i])
}

// A fact is a switch or an argument in effect.
type fact struct {
	key, value string
	set        bool
}

func (c *Config) facts() []fact {
	var facts []fact
	listings := map[string]int{}
	for _, p := range c.plugins() {
		label := p.label
		if listings[p.label]++; listings[p.label] > 1 {
			label += "#" + strconv.Itoa(listings[p.label])
		}
		for _, name := range switchNames() {
			on := isOn(p.switches, name)
			facts = append(facts, fact{label + "." + name, strconv.FormatBool(on), on != isOn(nil, name)})
		}
	}
	for _, s := range c.Settings() {
		facts = append(facts, fact{s.Key(), s.Value, s.Set})
	}
	return facts
}

func findFact(facts []fact, key string) fact {
	if i := slices.IndexFunc(facts, func(f fact) bool { return f.key == key }); i >= 0 {
		return facts[i]
	}
	return fact{}
}
