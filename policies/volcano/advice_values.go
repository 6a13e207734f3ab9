package volcano

import (
	"slices"
	"strings"
	"time"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/config"
)

const binpackResources = "binpack.resources"

// checkValues finds the values of the right type that Volcano replaces in silence.
func (c *document) checkValues() {
	for _, p := range c.plugins() {
		if p.Open == nil || c.lastListed(p) != p {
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
			c.checkStrategyFit(a)
		case "capacity":
			c.checkReclaimLevel(a)
		}
		c.checkNeeds(p.arguments, volcanoPlugins[p.name])
	}
	for _, o := range c.owners() {
		if o.plugin == nil {
			c.checkNeeds(o.arguments, volcanoActions[o.name])
		}
	}
}

// changes reports whether an argument is set to other than its default, and is not yet ignored.
func changes(a *arguments, key string) bool {
	d, declared := a.Declaration(key)
	return declared && a.IsSet(key) && config.FormatValue(a.Set[key]) != config.FormatValue(config.DefaultOf(d)) && !slices.Contains(a.Ignored, key)
}

// checkNeeds finds the arguments that act only with a switch, or another argument, that is off.
func (c *document) checkNeeds(a *arguments, volcano volcanoPolicy) {
	for _, key := range sortedKeys(volcano.needs) {
		if need := volcano.needs[key]; changes(a, key) && !enables(a, need) && recordOf(a.Set[key])["enable"] != false {
			c.ignore(a, key, "%s has no effect without %s: true", key, need)
		}
	}
	for _, key := range volcano.unused {
		if changes(a, key) {
			a.Ignored = append(a.Ignored, key)
			c.Report(config.Note, a.At.Get(key).Line, "%s changes nothing for %s", key, a.Owner)
		}
	}
}

// enables reports whether a switch, or an argument that is true or false, is on.
func enables(a *arguments, name string) bool {
	if d, declared := a.Declaration(name); declared && d.Kind == policies.Bool {
		return a.Bool(name)
	}
	on, isSwitch := a.Switches[name]
	return on || !isSwitch
}

func (c *document) checkReclaimLevel(a *arguments) {
	const key = "ancestorReclaimLevel"
	c.checkAtLeast(a, key, 0)
	if changes(a, key) && a.Switches[hierarchySwitch] && !c.asks(hookSwitch{askedBy: []string{"reclaim"}}) {
		c.ignore(a, key, "%s has no effect without the action reclaim", key)
	}
}

// ignore warns of a value that is set and has no effect.
func (c *document) ignore(a *arguments, key, format string, args ...any) {
	a.Ignored = append(a.Ignored, key)
	c.Report(config.Warning, a.At.Get(key).Line, format, args...)
}

func (c *document) checkAtLeast(a *arguments, key string, least float64) {
	if d, declared := a.Declaration(key); declared && a.IsSet(key) && a.Number(key) < least {
		c.ignore(a, key, "%s is below %g, so Volcano uses its default, %s", key, least, config.FormatValue(config.DefaultOf(d)))
	}
}

func (c *document) checkBinpack(a *arguments) {
	listed := a.Listed(binpackResources)
	for _, key := range sortedKeys(a.Set) {
		resource, isResource := strings.CutPrefix(key, binpackResources+".")
		switch {
		case isResource && (resource == "cpu" || resource == "memory"):
			c.ignore(a, key, "Volcano ignores %s; set binpack.%s", key, resource)
		case isResource && !slices.Contains(listed, resource):
			hint := "; add it there"
			if text.IsTypo(resource, listed) {
				hint = text.DidYouMean(resource, listed)
			}
			c.ignore(a, key, "Volcano ignores %s, since %s is missing from %s%s", key, resource, binpackResources, hint)
		case key != "binpack.weight":
			c.checkAtLeast(a, key, 0)
		}
	}
	c.checkSeparators(a.At.Get(binpackResources), listed)
}

func (c *document) checkSeparators(at place, listed []string) {
	for _, resource := range listed {
		if strings.ContainsAny(resource, " \t;") {
			c.Report(config.Warning, at.Line, "Volcano reads %q as one resource; separate them with commas", resource)
		}
	}
}

func (c *document) checkWaitingTime(a *arguments) {
	const key = "sla-waiting-time"
	if text, ok := a.Set[key].(string); ok {
		if wait, err := time.ParseDuration(text); err != nil || wait <= 0 {
			c.ignore(a, key, "%s must be a positive time such as 90m or 24h, so Volcano ignores %q", key, text)
		}
	}
}
