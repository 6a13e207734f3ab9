package config

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/scoria-sim/scoria/internal/text"
)

const (
	binpackResources = "binpack.resources"
	strategyPlugin   = "resource-strategy-fit"
	strategyWeight   = "resourceStrategyFitWeight"
)

// checkValues finds the values of the right type that Volcano replaces in silence.
func (c *Config) checkValues() {
	for _, p := range c.plugins() {
		if p.open == nil || c.lastListed(p) != p {
			continue
		}
		switch a := p.arguments; p.name {
		case "binpack":
			c.checkBinpack(a)
		case "overcommit":
			c.checkAtLeast(a, "overcommit-factor", 1)
		case "sla":
			c.checkWaitingTime(a)
		case strategyPlugin:
			c.checkAtLeast(a, strategyWeight, 0)
			c.checkStrategies(a)
		}
	}
}

// number returns a numeric argument's value, or 0 if there is no such argument.
func (a *arguments) number(key string) float64 {
	d, ok := a.declaration(key)
	if !ok {
		return 0
	}
	switch value := a.value(key, d.Kind).(type) {
	case int:
		return float64(value)
	case float64:
		return value
	}
	return 0
}

// ignore warns of a value that is set and has no effect.
func (c *Config) ignore(a *arguments, key, format string, args ...any) {
	a.ignored = append(a.ignored, key)
	c.report(Warning, a.at.get(key).line, format, args...)
}

func (c *Config) checkAtLeast(a *arguments, key string, least float64) {
	if d, declared := a.declaration(key); declared && a.isSet(key) && a.number(key) < least {
		c.ignore(a, key, "%s is below %g, so Volcano uses its default, %s", key, least, formatValue(defaultOf(d)))
	}
}

func (c *Config) checkBinpack(a *arguments) {
	listed := a.listed(binpackResources)
	for _, key := range sortedKeys(a.set) {
		resource, isResource := strings.CutPrefix(key, binpackResources+".")
		switch {
		case isResource && (resource == "cpu" || resource == "memory"):
			c.ignore(a, key, "Volcano ignores %s; set binpack.%s", key, resource)
		case isResource && !slices.Contains(listed, resource):
			hint := "; add it there"
			if isTypo(resource, listed) {
				hint = text.DidYouMean(resource, listed)
			}
			c.ignore(a, key, "Volcano ignores %s, since %s is missing from %s%s", key, resource, binpackResources, hint)
		case key != "binpack.weight":
			c.checkAtLeast(a, key, 0)
		}
	}
	for _, resource := range listed {
		if strings.ContainsAny(resource, " \t;") {
			c.report(Warning, a.at.get(binpackResources).line, "Volcano reads %q as one resource; separate them with commas", resource)
		}
	}
}

func (c *Config) checkWaitingTime(a *arguments) {
	const key = "sla-waiting-time"
	if text, ok := a.set[key].(string); ok {
		if wait, err := time.ParseDuration(text); err != nil || wait <= 0 {
			c.ignore(a, key, "%s must be a positive time such as 90m or 24h, so Volcano ignores %q", key, text)
		}
	}
}

// A strategy is one entry of resource-strategy-fit's resources.
type strategy struct {
	resource string
	fields   map[string]any // by lower-case key, since Volcano takes any case
}

func strategies(a *arguments) []strategy {
	resources, _ := a.set["resources"].(map[any]any)
	var list []strategy
	for resource, entry := range resources {
		s := strategy{fmt.Sprint(resource), map[string]any{}}
		fields, _ := entry.(map[any]any)
		for key, value := range fields {
			s.fields[strings.ToLower(fmt.Sprint(key))] = value
		}
		list = append(list, s)
	}
	slices.SortFunc(list, func(a, b strategy) int { return strings.Compare(a.resource, b.resource) })
	return list
}

func (c *Config) checkStrategies(a *arguments) {
	types := []string{"LeastAllocated", "MostAllocated"}
	for _, s := range strategies(a) {
		at := a.at.get("resources").get(s.resource)
		if prefix := strings.TrimSuffix(s.resource, "*"); prefix == "" || strings.Contains(prefix, "*") {
			c.report(Warning, at.line, "Volcano ignores resource %q: a * must come last, after a prefix", s.resource)
		}
		if name, ok := s.fields["type"].(string); ok && !slices.Contains(types, name) {
			c.report(Warning, at.get("type").line, "unknown type %q, so Volcano uses LeastAllocated%s", name, text.DidYouMean(name, types))
		}
		if weight, ok := s.fields["weight"].(int); ok && weight <= 0 {
			c.report(Warning, at.get("weight").line, "the weight of %s is not positive, so Volcano uses 1; leave the resource out to ignore it", s.resource)
		}
		for _, key := range sortedKeys(s.fields) {
			if known := []string{"type", "weight"}; !slices.Contains(known, key) {
				c.report(Warning, at.get(key).line, "unknown key %q of resource %s, which Volcano ignores%s", key, s.resource, text.DidYouMean(key, known))
			}
		}
	}
}
