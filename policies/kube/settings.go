package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/policies/internal/kube/plugin"
	"github.com/scoria-sim/scoria/sim"
)

// A setting knows how to write itself.
type setting struct {
	config.Setting
	// profile is nil for one at the top of the file.
	profile *profile
	// edit changes the mapping of the profile, or of the file.
	edit func(in place, value any) error
}

func whole[N int | int64](owner, argument string, value N, at place, values string) config.Setting {
	return config.Setting{Owner: owner, Argument: argument, Kind: policies.Int, Value: fmt.Sprint(value), Set: at.Node != nil, Range: values}
}

func setKey(key string) func(place, any) error {
	return func(in place, value any) error { in.Set(key, value); return nil }
}

func (c *document) settings() (all []setting) {
	if len(c.profiles) == 0 {
		return nil
	}
	top := func(key string, value int64, values string) {
		all = append(all, setting{whole("scheduler", key, value, c.root.Get(key), values), nil, setKey(key)})
	}
	const percentage, percentages = "percentageOfNodesToScore", "0,5,10,25,50,100"
	if len(c.profiles) > 1 || c.profiles[0].written.PercentageOfNodesToScore == nil {
		top(percentage, int64(or(c.written.PercentageOfNodesToScore, 0)), percentages)
	}
	top("podInitialBackoffSeconds", c.initialBackoff(), "1,2,5,10")
	top("podMaxBackoffSeconds", c.maxBackoff(), "10,30,60,300")
	for _, p := range c.profiles {
		if p.written.PercentageOfNodesToScore != nil {
			all = append(all, setting{whole(p.name, percentage, c.percentage(p), p.at.Get(percentage), percentages), p, setKey(percentage)})
		}
		for _, e := range p.entries {
			all = append(all, p.settingsOf(e)...)
		}
	}
	return all
}

func (p *profile) settingsOf(e *entry) (settings []setting) {
	argument := func(s config.Setting) {
		settings = append(settings, setting{s, p, func(in place, value any) error { return setKey(s.Argument)(ensureArgs(in, e.name), value) }})
	}
	if at, limits := p.argsAt(e.name), p.preemption(); e.name == plugin.Preemption && p.runs(e.name, postFilter) {
		argument(whole(e.label, "minCandidateNodesPercentage", limits.Percentage, at.Get("minCandidateNodesPercentage"), "5,10,25,50,100"))
		argument(whole(e.label, "minCandidateNodesAbsolute", limits.Absolute, at.Get("minCandidateNodesAbsolute"), "10,100,1000"))
	}
	if e.arguments == nil {
		return settings
	}
	for _, key := range e.arguments.Keys() {
		switch s := e.arguments.Setting(e.label, key); {
		case e.name == plugin.Fit && key == "scoringStrategy":
			settings = append(settings, p.strategySettings(e)...)
		case isInTree(e.name) && key == plugin.Weight:
			s.Term, s.Set = e.name, e.scoring.at.Node != nil || e.weight == 0
			if t, _ := findInTree(e.name); !t.needsPreparing(score) || p.runs(e.name, preScore) {
				settings = append(settings, setting{s, p, func(in place, value any) error { return p.setWeight(in, e, value.(int)) }})
			}
		case key == "defaultingType":
			s.Value, s.Range = e.arguments.String(key), "System,List"
			argument(s)
		default:
			argument(s)
		}
	}
	return settings
}

func (p *profile) strategySettings(e *entry) []setting {
	strategy, at := p.strategy(), e.arguments.At.Get("scoringStrategy")
	settings := []setting{{
		config.Setting{Owner: e.label, Argument: "type", Kind: policies.String, Value: string(strategy.Type), Set: at.Node != nil, Range: "LeastAllocated,MostAllocated"},
		p, p.setType,
	}}
	for _, r := range plugin.Resources(strategy.Resources) {
		if s := p.resourceWeight(e, r.Resource); !slices.ContainsFunc(settings, func(other setting) bool { return other.Argument == s.Argument }) {
			settings = append(settings, s)
		}
	}
	if ratio := strategy.RequestedToCapacityRatio; ratio != nil && strategy.Type == configv1.RequestedToCapacityRatio {
		for i, point := range ratio.Shape {
			s := whole(e.label, fmt.Sprintf("shape.%d.score", point.Utilization), int(point.Score), at, "0..10")
			settings = append(settings, setting{s, p, func(in place, value any) error {
				return setKey("score")(ensureStrategy(in).Get("requestedToCapacityRatio").Get("shape").Item(i), value)
			}})
		}
	}
	return settings
}

// resourceWeight is 0 for a resource that is not listed.
func (p *profile) resourceWeight(e *entry, resource string) setting {
	var weight int64
	for _, r := range plugin.Resources(p.strategy().Resources) {
		if r.Resource == resource {
			weight = cmp.Or(weight, r.Weight)
		}
	}
	s := whole(e.label, "resources."+resource+".weight", weight, named(e.arguments.At.Get("scoringStrategy").Get("resources"), resource), config.WeightRange)
	if resource == "cpu" {
		s.Range = strings.TrimPrefix(s.Range, "0,") // so that a search never empties the list
	}
	return setting{s, p, func(in place, value any) error { return setResourceWeight(ensureStrategy(in), resource, value.(int)) }}
}

func (c *document) Settings() (settings []config.Setting) {
	for _, s := range c.settings() {
		settings = append(settings, s.Setting)
	}
	return settings
}

// find takes a key in full, or without its owner or its profile. The path through scoringStrategy may be spelt out.
func (c *document) find(key string) (matches []setting) {
	key = strings.Replace(key, "scoringStrategy.", "", 1)
	all := c.settings()
	if _, rest, found := strings.Cut(key, "resources."); found && strings.HasSuffix(rest, ".weight") {
		for _, p := range c.profiles {
			if e := p.entry(plugin.Fit); e != nil && e.arguments != nil {
				if s := p.resourceWeight(e, strings.TrimSuffix(rest, ".weight")); s.Value == "0" && isScorable(strings.TrimSuffix(rest, ".weight")) {
					all = append(all, s)
				}
			}
		}
	}
	for _, s := range all {
		if s.Key() == key {
			return []setting{s}
		}
		if s.Argument == key || s.profile != nil && (s.Key() == s.profile.prefix+key || s.profile.name+"."+s.Key() == key) {
			matches = append(matches, s)
		}
	}
	return matches
}

func (c *document) Find(key string) (matches []config.Setting, hint string) {
	for _, s := range c.find(key) {
		matches = append(matches, s.Setting)
	}
	if owner, _, _ := strings.Cut(key, "."); isInTree(owner) && !slices.ContainsFunc(c.profiles, func(p *profile) bool { return p.entry(owner) != nil }) {
		hint = "; enable the plugin " + owner + " first"
	}
	return matches, hint
}

func (c *document) Terms() (terms []config.Term) {
	settings := c.Settings()
	for _, p := range c.profiles {
		for _, e := range p.entries {
			if e.Open == nil {
				continue
			}
			for _, t := range p.enabled(e, config.HooksOf(e.Plugin)).Terms {
				term := config.Term{Plugin: e.label, Name: t.Name, Weight: t.Weight}
				if e.weight == 0 {
					term.Off = "its score is disabled"
				}
				if i := slices.IndexFunc(settings, func(s config.Setting) bool { return s.Owner == e.label && s.Term == t.Name }); i >= 0 {
					term.Key, term.Set = settings[i].Key(), settings[i].Set
				}
				terms = append(terms, term)
			}
		}
	}
	return terms
}

// Weights returns the weights of the terms that tell this workload's nodes apart, and NodeResourcesFit's strategy.
func (c *document) Weights(w *sim.World) (weights []config.Setting, hint string) {
	all := c.settings()
	for _, p := range c.profiles {
		for _, e := range p.entries {
			for _, s := range all {
				isStrategy := e.name == plugin.Fit && (s.Argument == "type" && slices.Contains(strategies[:2], s.Value) || strings.HasPrefix(s.Argument, "shape."))
				if s.Owner == e.label && (isStrategy || s.Term != "" && p.idle(e.name, w) == "") {
					weights = append(weights, s.Setting)
				}
			}
			for r, resource := range w.Resources {
				asked := slices.ContainsFunc(w.Shapes, func(shape *sim.Shape) bool { return shape.Requests[r] > 0 })
				if e.name == plugin.Fit && e.arguments != nil && isScorable(resource) && (asked || resource == "cpu") {
					weights = append(weights, p.resourceWeight(e, resource).Setting)
				}
			}
		}
	}
	return weights, "enable " + plugin.Fit + " in it"
}

func (c *document) Outline() (lines []config.Line) {
	for _, p := range c.profiles {
		if len(c.profiles) == 1 {
			lines = append(lines, config.Line{Label: "profile", Entries: []config.Entry{{Name: p.name, Modelled: true}}})
		}
		for _, point := range []string{queueSort, filter, postFilter, score} {
			line := config.Line{Label: p.prefix + point}
			for _, e := range p.points[point] {
				if t, known := findInTree(e.name); !t.storage && e.name != "NodeName" && p.speaks(e, point) {
					line.Entries = append(line.Entries, config.Entry{Name: e.name, Modelled: e.Open != nil || known && !t.gated})
				}
			}
			if line.Entries == nil {
				line.Entries = []config.Entry{{Name: "none", Modelled: true}}
			}
			lines = append(lines, line)
		}
		if slices.ContainsFunc(inTrees, func(t inTree) bool { return t.storage && p.entry(t.name) != nil }) {
			lines = append(lines, config.Line{Label: p.prefix + "also", Entries: []config.Entry{{Name: "volumes and resource claims"}}})
		}
	}
	return lines
}

// speaks is false of a plugin from the registry that has no hook for the point.
func (p *profile) speaks(e *entry, point string) bool {
	if e.Open == nil || isInTree(e.name) {
		return true
	}
	return point == queueSort || point == filter && e.hooks.Filters != nil || point == score && (e.hooks.Terms != nil || e.hooks.BestNode != nil)
}
