package volcano

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/config"
)

// What resource-strategy-fit keeps inside its arguments, which are mappings.

const (
	strategyPlugin = "resource-strategy-fit"
	strategyWeight = "resourceStrategyFitWeight"
)

var strategyTypes = []string{"LeastAllocated", "MostAllocated"}

// A record is a mapping that Volcano decodes into a struct, and so reads by
// lower-case key.
type record map[string]any

func recordOf(value any) record {
	r := record{}
	for key, field := range entriesOf(value) {
		r[strings.ToLower(key)] = field
	}
	return r
}

func entriesOf(value any) map[string]any {
	mapping, _ := value.(map[any]any)
	entries := map[string]any{}
	for key, entry := range mapping {
		entries[fmt.Sprint(key)] = entry
	}
	return entries
}

// A strategy is one entry of the argument resources.
type strategy struct {
	resource string
	fields   record
}

func (s strategy) packs() bool { return s.fields["type"] == "MostAllocated" }

// strategies returns those in effect, by name.
func strategies(a *arguments) []strategy {
	entries := entriesOf(a.Set["resources"])
	if len(entries) == 0 {
		return []strategy{{resource: "cpu"}, {resource: "memory"}}
	}
	var list []strategy
	for _, resource := range sortedKeys(entries) {
		list = append(list, strategy{resource, recordOf(entries[resource])})
	}
	return list
}

// strategyFor returns a resource's own entry, or the longest pattern that it matches.
func strategyFor(a *arguments, resource string) (found strategy, ok bool) {
	for _, s := range strategies(a) {
		if s.resource == resource {
			return s, true
		}
		prefix, pattern := strings.CutSuffix(s.resource, "*")
		if pattern && prefix != "" && strings.HasPrefix(resource, prefix) && len(s.resource) > len(found.resource) {
			found, ok = s, true
		}
	}
	return found, ok
}

// An inner setting lies inside an argument, as resources.cpu.weight does.
type inner struct {
	path []string
	config.Setting
}

func (o owner) innerAt(kind policies.Kind, written, inEffect any, path ...string) inner {
	s := config.Setting{Owner: o.name, Argument: strings.Join(path, "."), Kind: kind, Value: config.FormatValue(inEffect), Set: written != nil, Range: config.WeightRange}
	s.Ignored = slices.Contains(o.Ignored, s.Argument) || slices.Contains(o.Ignored, path[0])
	return inner{path, s}
}

// innerSettings returns the settings inside an argument, or nil if it has none.
func (o owner) innerSettings(argument string) (settings []inner) {
	if _, declared := o.Declaration(argument); !declared || o.Owner != strategyPlugin {
		return nil
	}
	if argument == "resources" {
		for _, s := range strategies(o.arguments) {
			settings = append(settings, o.strategySettings(s.resource)...)
		}
		return settings
	}
	fields := recordOf(o.Set[argument])
	if fields["enable"] != true {
		return nil
	}
	settings = []inner{
		o.innerAt(policies.Bool, true, true, argument, "enable"),
		o.innerAt(policies.String, fields["resources"], fields.text("resources"), argument, "resources"),
	}
	section := scarceSections[argument]
	if section.weighted {
		weight := o.innerAt(policies.Int, fields["weight"], max(int(config.NumberOf(fields["weight"])), 0), argument, "weight")
		weight.Term = argument
		settings = append(settings, weight)
	}
	amounts := entriesOf(fields[strings.ToLower(section.amounts)])
	for _, key := range section.keys(fields) {
		amount := 1.0
		if written, set := amounts[key]; set && config.NumberOf(written) >= 0 {
			amount = config.NumberOf(written)
		}
		if section.kind == policies.Int {
			amount = float64(int(amount))
		}
		settings = append(settings, o.innerAt(section.kind, amounts[key], amount, argument, section.amounts, key))
	}
	return settings
}

func (r record) text(key string) string {
	text, _ := r[key].(string)
	return text
}

// A scarceSection describes sra or proportional. Each lists scarce resources, and
// has a mapping of amounts whose keys are their names with a suffix.
type scarceSection struct {
	amounts  string
	kind     policies.Kind
	suffixes []string
	weighted bool
}

var scarceSections = map[string]scarceSection{
	"sra":          {amounts: "resourceWeight", kind: policies.Int, suffixes: []string{""}, weighted: true},
	"proportional": {amounts: "resourceProportion", kind: policies.Float, suffixes: []string{".cpu", ".memory"}},
}

// keys returns those that Volcano looks for among the amounts.
func (s scarceSection) keys(fields record) (keys []string) {
	for _, resource := range config.SplitList(fields.text("resources")) {
		for _, suffix := range s.suffixes {
			keys = append(keys, resource+suffix)
		}
	}
	return keys
}

// strategySettings returns a resource's type and weight. One that is left out weighs 0.
func (o owner) strategySettings(resource string) []inner {
	s, counts := strategyFor(o.arguments, resource)
	kind, weight := strategyTypes[0], 0
	if s.packs() {
		kind = strategyTypes[1]
	}
	if counts {
		weight = max(int(config.NumberOf(s.fields["weight"])), 1)
	}
	settings := []inner{
		o.innerAt(policies.String, s.fields["type"], kind, "resources", resource, "type"),
		o.innerAt(policies.Int, s.fields["weight"], weight, "resources", resource, "weight"),
	}
	settings[1].Range = strings.TrimPrefix(config.WeightRange, "0,") // Volcano reads 0 as 1.
	return settings
}

// inner finds a setting inside an argument. It may be of a resource that is not listed yet.
func (o owner) inner(key string) (inner, bool) {
	argument, rest, _ := strings.Cut(key, ".")
	settings := o.innerSettings(argument)
	if dot := strings.LastIndex(rest, "."); dot > 0 && argument == "resources" && settings != nil {
		settings = o.strategySettings(rest[:dot])
	}
	i := slices.IndexFunc(settings, func(s inner) bool { return s.Argument == key })
	if i < 0 {
		return inner{}, false
	}
	return settings[i], true
}
