// Package kube reads a KubeSchedulerConfiguration as kube-scheduler does, and says what is wrong with it.
package kube

import (
	"cmp"
	"embed"
	"slices"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/scoria-sim/scoria/internal/yamltree"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/policies/internal/kube/plugin"
	"github.com/scoria-sim/scoria/policies/internal/kube/schedule"
	"github.com/scoria-sim/scoria/sim"
)

//go:embed recipes/*.conf
var recipes embed.FS

// Format takes a configuration that is bare, in a ConfigMap, or as /configz prints it.
var Format = config.Format{Name: "kube-scheduler", Recipes: recipes, Recognizes: recognizes, Parse: func(s *config.Source) config.Document {
	c := &document{Source: s}
	if c.unwrap() {
		c.load()
	}
	return c
}}

type place = yamltree.Place

type document struct {
	*config.Source
	root     place
	written  configv1.KubeSchedulerConfiguration
	profiles []*profile
}

type profile struct {
	name    string
	at      place
	written configv1.KubeSchedulerProfile
	// prefix tells its plugins from those of other profiles, if there are any.
	prefix string
	// multiPoint is the default plugins merged with the file's.
	multiPoint []listing
	// points has the plugins at each extension point, in order.
	points  map[string][]*entry
	entries []*entry
}

// A listing is a plugin under some "enabled". A default one has no node.
type listing struct {
	name   string
	weight *int32
	at     place
}

// An entry is a plugin that a profile enables somewhere.
type entry struct {
	name, label string
	line        int
	// scoring is the listing that gives its weight, and weight is 0 unless it scores.
	scoring   listing
	weight    int
	arguments *config.Arguments
	// Open is nil unless the registry has the plugin.
	sim.Plugin
	// hooks has what one that is not Kubernetes' gives in an empty world.
	hooks sim.Hooks
}

func (p *profile) entry(name string) *entry {
	if i := slices.IndexFunc(p.entries, func(e *entry) bool { return e.name == name }); i >= 0 {
		return p.entries[i]
	}
	return nil
}

// runs reports whether a plugin is enabled at an extension point.
func (p *profile) runs(name, point string) bool {
	return slices.ContainsFunc(p.points[point], func(e *entry) bool { return e.name == name })
}

// argsAt returns the place of a plugin's arguments, which may be missing.
func (p *profile) argsAt(name string) place { return named(p.at.Get("pluginConfig"), name).Get("args") }

// named returns the item of a list that has a name.
func named(list place, name string) place {
	for _, item := range list.Items() {
		if at := item.Get("name"); at.Node != nil && at.Node.Value == name {
			return item
		}
	}
	return place{Line: list.Line}
}

func or[T any](value *T, otherwise T) T { return *cmp.Or(value, &otherwise) }

func (c *document) initialBackoff() int64 { return or(c.written.PodInitialBackoffSeconds, 1) }
func (c *document) maxBackoff() int64     { return or(c.written.PodMaxBackoffSeconds, 10) }

func (c *document) percentage(p *profile) int {
	return int(or(p.written.PercentageOfNodesToScore, or(c.written.PercentageOfNodesToScore, 0)))
}

func (p *profile) preemption() schedule.Preemption {
	args := argsOf[configv1.DefaultPreemptionArgs](p, plugin.Preemption)
	return schedule.Preemption{Percentage: int(or(args.MinCandidateNodesPercentage, 10)), Absolute: int(or(args.MinCandidateNodesAbsolute, 100))}
}

// schedulerProfiles returns the profiles as the action takes them.
func (c *document) schedulerProfiles() (profiles []schedule.Profile) {
	for _, p := range c.profiles {
		made := schedule.Profile{Name: p.name, Percentage: c.percentage(p), Scores: len(p.points[score]) > 0, Claims: p.runs(claims, postFilter)}
		for _, e := range p.points[filter] {
			made.Filters = append(made.Filters, schedule.Filter{Name: e.name, Label: e.label})
		}
		if p.runs(plugin.Preemption, postFilter) {
			made.Preemption = new(p.preemption())
		}
		if e := p.entry(plugin.Spread); e != nil && e.Open != nil {
			made.Spread, _ = plugin.SpreadDefaults(e.arguments) // The plugin has reported any error.
		}
		profiles = append(profiles, made)
	}
	return profiles
}

func (c *document) Assemble() sim.Scheduler {
	// Backoff only orders the pods, so a longer one than the clock can count changes nothing.
	seconds := func(n int64) sim.Time { return sim.Time(min(n, 1<<32)) * sim.Second }
	first := c.profiles[0]
	settings := schedule.Settings{
		InitialBackoff: seconds(c.initialBackoff()), MaxBackoff: seconds(c.maxBackoff()), Profiles: c.schedulerProfiles(),
		ByPriority: first.runs(prioritySort, queueSort) || !slices.ContainsFunc(first.points[queueSort], (*entry).orders),
	}
	scheduler := sim.Scheduler{Actions: []sim.Action{schedule.Action(settings)}}
	for i, p := range c.profiles {
		var owns func(*sim.Shape) bool
		if len(c.profiles) > 1 {
			owns = func(shape *sim.Shape) bool { return schedule.ProfileOf(settings.Profiles, shape.Constraints) == i }
		}
		var tier []sim.Plugin
		for _, e := range slices.Concat(p.points[filter], p.entries) {
			if e.Open == nil || slices.ContainsFunc(tier, func(other sim.Plugin) bool { return other.Name == e.label }) {
				continue
			}
			listed := e.Plugin
			listed.Open = func(s *sim.Session) sim.Hooks { return confined(p.enabled(e, e.Open(s)), owns) }
			tier = append(tier, listed)
		}
		scheduler.Tiers = append(scheduler.Tiers, tier)
	}
	return scheduler
}

func (e *entry) orders() bool { return e.hooks.JobOrder != nil || e.hooks.PodOrder != nil }

// enabled returns the hooks less those on queues and gangs, and those of points where the plugin is off.
func (p *profile) enabled(e *entry, h sim.Hooks) sim.Hooks {
	h.Admit, h.Deadline, h.QueueOrder, h.Overused, h.Allocatable, h.Valid, h.Ready, h.Pipelined = nil, nil, nil, nil, nil, nil, nil, nil
	h.Starving, h.Preemptable, h.Reclaimable, h.Preemptive, h.VictimQueueOrder, h.HoldsBack, h.Promises = nil, nil, nil, nil, nil, nil, sim.Promises{}
	h.Filters, h.Terms = slices.Clone(h.Filters), slices.Clone(h.Terms)
	if !p.runs(e.name, queueSort) {
		h.JobOrder, h.PodOrder = nil, nil
	}
	if !p.runs(e.name, filter) {
		h.Filters = nil
	}
	if !p.runs(e.name, score) {
		h.BestNode = nil
	}
	// Kubernetes' plugins have had their weight as an argument.
	for i := 0; i < len(h.Terms) && (e.weight == 0 || !isInTree(e.name)); i++ {
		h.Terms[i].Weight *= float64(e.weight)
	}
	return h
}

// confined returns hooks that bear only on the pods of their own profile.
func confined(h sim.Hooks, owns func(*sim.Shape) bool) sim.Hooks {
	if owns == nil {
		return h
	}
	narrow := func(applies *func(*sim.Shape) bool) {
		inner := *applies
		*applies = func(shape *sim.Shape) bool { return owns(shape) && (inner == nil || inner(shape)) }
	}
	for i := range h.Filters {
		narrow(&h.Filters[i].Applies)
	}
	for i := range h.Terms {
		narrow(&h.Terms[i].Applies)
	}
	if best := h.BestNode; best != nil {
		h.BestNode = func(pod *sim.Pod, candidates []sim.Candidate) *sim.Node {
			if !owns(pod.Shape) {
				return nil
			}
			return best(pod, candidates)
		}
	}
	return h
}

func (c *document) Deployable() bool {
	return !slices.ContainsFunc(c.profiles, func(p *profile) bool {
		return slices.ContainsFunc(p.entries, func(e *entry) bool { return e.Open != nil && !isInTree(e.name) })
	})
}
