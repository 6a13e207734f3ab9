package volcano

import (
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/config"
)

// checkStrategyFit finds what Volcano passes over inside resource-strategy-fit's arguments.
func (c *document) checkStrategyFit(a *arguments) {
	c.checkAtLeast(a, strategyWeight, 0)
	for _, s := range strategies(a) {
		c.checkStrategy(a, s)
	}
	for _, name := range sortedKeys(scarceSections) {
		if a.IsSet(name) {
			c.checkScarce(a, name)
		}
	}
}

func (c *document) checkStrategy(a *arguments, s strategy) {
	at, key := a.At.Get("resources").Get(s.resource), "resources."+s.resource
	if prefix := strings.TrimSuffix(s.resource, "*"); prefix == "" || strings.Contains(prefix, "*") {
		a.Ignored = append(a.Ignored, key+".type", key+".weight")
		c.Report(config.Warning, at.Line, "Volcano ignores resource %q: a * must come last, after a prefix", s.resource)
	}
	if name, ok := s.fields["type"].(string); ok && !slices.Contains(strategyTypes, name) {
		c.Report(config.Warning, at.AnyCase("type").Line, "unknown type %q, so Volcano uses LeastAllocated%s", name, text.DidYouMean(name, strategyTypes))
	}
	if weight := s.fields["weight"]; weight != nil && config.NumberOf(weight) < 1 {
		c.Report(config.Warning, at.AnyCase("weight").Line, "the weight of %s is below 1, so Volcano uses 1; leave the resource out to ignore it", s.resource)
	} else {
		c.checkWhole(at.AnyCase("weight"), key+".weight", weight)
	}
	c.checkFields(at, "resource "+s.resource, "type", "weight")
}

func (c *document) checkScarce(a *arguments, name string) {
	section, at, fields := scarceSections[name], a.At.Get(name), recordOf(a.Set[name])
	known := []string{"enable", "resources", section.amounts}
	if section.weighted {
		known = append(known, "weight")
	}
	c.checkFields(at, name, known...)
	if fields["enable"] == false || len(fields) == 0 {
		return
	}
	resources := config.SplitList(fields.text("resources"))
	switch {
	case fields["enable"] == nil:
		c.ignore(a, name, "%s has no effect without enable: true", name)
	case len(resources) == 0:
		c.ignore(a, name, "%s has no effect without resources, such as nvidia.com/gpu", name)
	case section.weighted && fields["weight"] == nil:
		c.ignore(a, name, "%s has no effect without a weight, which is 0 by default", name)
	case section.weighted && config.NumberOf(fields["weight"]) < 0:
		c.ignore(a, name, "%s has no effect, since its weight is negative", name)
	case section.weighted:
		c.checkWhole(at.AnyCase("weight"), name+".weight", fields["weight"])
	}
	c.checkSeparators(at.AnyCase("resources"), resources)
	for _, resource := range resources {
		if name == "proportional" && (resource == "cpu" || resource == "memory") {
			c.Report(config.Warning, at.AnyCase("resources").Line, "proportional ignores %s: it keeps CPU and memory for other resources", resource)
		}
	}
	c.checkAmounts(at.AnyCase(section.amounts), name, fields)
}

func (c *document) checkAmounts(at place, name string, fields record) {
	section := scarceSections[name]
	amounts, known := entriesOf(fields[strings.ToLower(section.amounts)]), section.keys(fields)
	c.checkRepeats(at)
	for _, key := range sortedKeys(amounts) {
		switch line := at.Get(key).Line; {
		case !slices.Contains(known, key):
			hint := text.DidYouMean(key, known)
			if hint == "" && len(known) > 0 {
				hint = "; it takes " + strings.Join(known, ", ")
			}
			c.Report(config.Warning, line, "Volcano ignores the key %q of %s, which is for none of %s.resources%s", key, section.amounts, name, hint)
		case config.NumberOf(amounts[key]) < 0:
			c.Report(config.Warning, line, "%s is negative, so Volcano uses 1", key)
		case section.kind == policies.Int:
			c.checkWhole(at.Get(key), key, amounts[key])
		}
	}
}

// checkFields reports the keys of a record that Volcano would drop in silence.
func (c *document) checkFields(at place, of string, known ...string) {
	c.checkRepeats(at)
	for _, f := range at.Fields() {
		if !slices.ContainsFunc(known, func(key string) bool { return strings.EqualFold(key, f.Key) }) {
			c.Report(config.Warning, f.Line, "unknown key %q of %s, which Volcano ignores%s", f.Key, of, text.DidYouMean(f.Key, known))
		}
	}
}

func (c *document) checkWhole(at place, key string, value any) {
	if number := config.NumberOf(value); number != float64(int(number)) {
		c.Report(config.Warning, at.Line, "%s must be a whole number, so Volcano reads %s as %d", key, config.FormatValue(value), int(number))
	}
}
