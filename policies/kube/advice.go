package kube

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/policies/internal/kube/plugin"
	"github.com/scoria-sim/scoria/sim"
)

// This file has what kube-scheduler accepts to no effect, or to another than was meant.

func (c *document) adviseOn(p *profile) {
	for _, point := range append([]string{multiPoint}, points...) {
		for _, l := range p.listed(point, "enabled") {
			c.adviseOnWeight(p, point, l)
		}
		for _, l := range p.listed(point, "disabled") {
			c.adviseOnDisabled(point, l)
		}
	}
	for _, t := range inTrees {
		for _, pair := range [][2]string{{preFilter, filter}, {preScore, score}} {
			if before, point := pair[0], pair[1]; t.needsPreparing(point) && p.runs(t.name, point) && !p.runs(t.name, before) {
				c.Report(config.Warning, p.at.Get("plugins").Get(before).Line, "%s is on under %s but not under %s, so kube-scheduler's attempts would end in an error; runs take it to be on under both", t.name, point, before)
			}
		}
	}
	if !p.runs(plugin.Fit, filter) {
		c.Unmodelled(p.at.Get("plugins").Line, config.Perhaps("pods would overfill their nodes"), "a profile without the filter of %s is not modelled: runs still check for room", plugin.Fit)
	}
	for i, written := range p.written.PluginConfig {
		c.adviseOnArgs(p, written.Name, p.at.Get("pluginConfig").Item(i))
	}
	c.adviseOnPacking(p)
}

func (c *document) adviseOnWeight(p *profile, point string, l listing) {
	t, known := findInTree(l.name)
	e, weight, line := p.entry(l.name), or(l.weight, 0), l.at.Get("weight").Line
	switch usual := c.defaultWeight(t); {
	case e == nil:
	case e.scoring.at.Node != l.at.Node:
		if weight == 0 || point == multiPoint && weight == usual { // as kube-scheduler writes its defaults
			return
		}
		why := "only a weight under score or multiPoint counts"
		switch {
		case known && !t.extends(score):
			why = "it gives no score"
		case point == multiPoint && e.weight == 0:
			why = "its score is disabled"
		case point == multiPoint:
			why = "the entry under score takes its place"
		}
		c.Report(config.Warning, line, "the weight of %s has no effect: %s", l.name, why)
	case l.weight != nil && weight == 0 && usual > 0 && !t.storage:
		c.Report(config.Warning, line, "a weight of 0 counts as 1; to turn off the score of %s, list it under score.disabled", l.name)
	case weight < 0:
		c.Report(config.Warning, line, "a negative weight turns the score of %s round", l.name)
	case l.weight == nil && usual > 1 && !t.storage:
		c.Report(config.Warning, line, "%s is enabled with no weight, and so has 1, not its default of %d", l.name, usual)
	}
}

func (c *document) adviseOnDisabled(point string, l listing) {
	t, known := findInTree(l.name)
	switch names := c.pluginNames(); {
	case known && point != multiPoint && !t.extends(point):
		c.Report(config.Warning, l.at.Line, "disabling %s under %s has no effect: it is not a %[2]s plugin", l.name, point)
	case known || c.lingers(l.name) || successors[l.name] == volumeLimits:
	case successors[l.name] != "":
		c.Report(config.Warning, l.at.Line, "disabling %s has no effect: it is gone from Kubernetes, for %s", l.name, successors[l.name])
	case l.name != "*" && !slices.Contains(names, l.name) && text.Misspelt(l.name, names) != "":
		c.Report(config.Warning, l.at.Line, "there is no plugin %q to disable%s", l.name, text.DidYouMean(l.name, names))
	}
}

func (c *document) adviseOnArgs(p *profile, name string, at place) {
	t, known := findInTree(name)
	switch names := c.pluginNames(); {
	case p.entry(name) != nil && known && t.args == nil:
		c.Report(config.Warning, at.Line, "%s takes no args, so these have no effect", name)
	case p.entry(name) != nil:
	case successors[name] != "":
		c.Report(config.Warning, at.Line, "these args have no effect: %s is gone from Kubernetes; use %s", name, successors[name])
	case name == plugin.Fit+"Args":
		c.Report(config.Error, at.Line, "the plugin's name is %s, without Args", plugin.Fit)
	case !slices.Contains(names, name) && text.Misspelt(strings.TrimSuffix(name, "Args"), names) != "":
		c.Report(config.Warning, at.Line, "these args have no effect: there is no plugin %q%s", name, text.DidYouMean(strings.TrimSuffix(name, "Args"), names))
	default:
		c.Report(config.Warning, at.Line, "these args have no effect: %s is not enabled", name)
	}
	switch at = at.Get("args"); {
	case t.storage:
		c.Unmodelled(at.Line, config.Never, "%s is not modelled: pods have no volumes or resource claims here", name)
	case name == plugin.Balanced:
		c.adviseOnResources(argsOf[configv1.NodeResourcesBalancedAllocationArgs](p, name).Resources, at)
	case name == plugin.Fit && p.entry(name) != nil:
		c.adviseOnFit(p, at)
	}
}

func (p *profile) strategy() configv1.ScoringStrategy {
	return or(argsOf[configv1.NodeResourcesFitArgs](p, plugin.Fit).ScoringStrategy, configv1.ScoringStrategy{Type: configv1.LeastAllocated})
}

// packs reports whether the profile prefers fuller nodes.
func (p *profile) packs() bool {
	strategy := p.strategy()
	if ratio := strategy.RequestedToCapacityRatio; strategy.Type == configv1.RequestedToCapacityRatio && ratio != nil && len(ratio.Shape) > 0 {
		return p.weight(plugin.Fit) > 0 && ratio.Shape[0].Score < ratio.Shape[len(ratio.Shape)-1].Score
	}
	return p.weight(plugin.Fit) > 0 && strategy.Type == configv1.MostAllocated
}

func (p *profile) weight(name string) int { return cmp.Or(p.entry(name), &entry{}).weight }

func (c *document) adviseOnFit(p *profile, at place) {
	args, strategy := argsOf[configv1.NodeResourcesFitArgs](p, plugin.Fit), p.strategy()
	if len(args.IgnoredResources)+len(args.IgnoredResourceGroups) > 0 {
		c.Unmodelled(at.Line, asksFor(func(resource string) bool {
			prefix, _, _ := strings.Cut(resource, "/")
			return isExtended(resource) && (slices.Contains(args.IgnoredResources, resource) || slices.Contains(args.IgnoredResourceGroups, prefix))
		}), "ignoring resources is not modelled: runs check for room in all")
	}
	at = at.Get("scoringStrategy")
	if strategy.RequestedToCapacityRatio != nil && strategy.Type != configv1.RequestedToCapacityRatio {
		c.Report(config.Warning, at.Get("requestedToCapacityRatio").Line, "this shape has no effect: the type is %s, not RequestedToCapacityRatio", strategy.Type)
	}
	if p.weight(plugin.Fit) == 0 && strategy.Type != configv1.LeastAllocated {
		c.Report(config.Warning, at.Line, "this scoringStrategy has no effect: the score of %s is disabled", plugin.Fit)
	}
	c.adviseOnResources(strategy.Resources, at)
}

var native = []string{"cpu", "memory", "ephemeral-storage"}

func isScorable(resource string) bool {
	return slices.Contains(native, resource) || strings.Contains(resource, "/") ||
		strings.HasPrefix(resource, "hugepages-") || strings.HasPrefix(resource, "attachable-volumes-")
}

func (c *document) adviseOnResources(resources []configv1.ResourceSpec, in place) {
	for i, r := range resources {
		at := in.Get("resources").Item(i)
		if weight := at.Get("weight"); weight.Node != nil && weight.Node.Value == "0" {
			c.Report(config.Warning, weight.Line, "a weight of 0 counts as 1; to leave %s out, take it off the list", r.Name)
		}
		if isScorable(r.Name) {
			continue
		}
		hint := text.DidYouMean(r.Name, native)
		if strings.EqualFold(r.Name, "gpu") {
			hint = "; did you mean " + sim.GPU + "?"
		}
		c.Report(config.Warning, at.Line, "the resource %q is never scored%s", r.Name, hint)
	}
}

// adviseOnPacking gives notes, since Kubernetes' own example of packing has both faults.
func (c *document) adviseOnPacking(p *profile) {
	if !p.packs() {
		return
	}
	line := p.argsAt(plugin.Fit).Get("scoringStrategy").Line
	if p.weight(plugin.Balanced) >= p.weight(plugin.Fit) {
		c.Report(config.Note, line, "%s weighs as much as packing or more, and gives an empty node a high score; disable its score, or raise the weight of %s", plugin.Balanced, plugin.Fit)
	}
	if p.spreadsByDefault() {
		c.Report(config.Note, line, "the default spread works against packing for the pods of Deployments and StatefulSets; %s", spreadCure)
	}
}

const spreadCure = "give PodTopologySpread the args defaultingType: List, with no constraints"

func (p *profile) spreadsByDefault() bool {
	return p.weight(plugin.Spread) > 0 && argsOf[configv1.PodTopologySpreadArgs](p, plugin.Spread).DefaultingType != configv1.ListDefaulting
}

// checkHooks names the hooks of a plugin from the registry that nothing asks.
func (c *document) checkHooks(p *profile, e *entry) {
	all, asked := reflect.ValueOf(e.hooks), reflect.ValueOf(p.enabled(e, e.hooks))
	var unasked []string
	for i := range all.NumField() {
		name := all.Type().Field(i).Name
		if !all.Field(i).IsZero() && (asked.Field(i).IsZero() || name == "Terms" && e.weight == 0) && name != "Promises" && name != "HoldsBack" {
			unasked = append(unasked, name)
		}
	}
	if unasked != nil {
		c.Report(config.Warning, e.line, "nothing asks the %s of %s: a profile uses JobOrder and PodOrder under queueSort, Filters under filter, and Terms and BestNode under score", text.List(unasked), e.name)
	}
}
