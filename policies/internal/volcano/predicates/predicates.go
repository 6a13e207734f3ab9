// Package predicates is Volcano's predicates plugin, which borrows the filters
// of Kubernetes' scheduler.
package predicates

import (
	"slices"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/filter"
	"github.com/scoria-sim/scoria/policies/internal/podaffinity"
	"github.com/scoria-sim/scoria/policies/internal/spread"
	"github.com/scoria-sim/scoria/sim"
)

// An opener returns filters, and adds to the hooks what they need.
type opener func(*sim.Session, *sim.Hooks) []sim.Filter

// A check is some of the plugin's filters, with the argument that turns them off.
type check struct {
	key  string
	open opener
}

func checks() []check {
	return []check{
		{"", each(filter.PodCount, filter.Cordon)},
		{"predicate.NodeAffinityEnable", each(filter.NodeAffinity)},
		{"predicate.TaintTolerationEnable", each(filter.Taints)},
		{"predicate.NodePortsEnable", each(filter.HostPorts)},
		{"predicate.PodAffinityEnable", each(podaffinity.Affinity, podaffinity.AntiAffinity)},
		{"predicate.PodTopologySpreadEnable", spread.Defaults{}.Filters},
	}
}

func each(opens ...func(*sim.Session, *sim.Hooks) sim.Filter) opener {
	return func(s *sim.Session, hooks *sim.Hooks) (filters []sim.Filter) {
		for _, open := range opens {
			filters = append(filters, open(s, hooks))
		}
		return filters
	}
}

// Plugin declares the plugin.
func Plugin() policies.Plugin {
	plugin := policies.Plugin{Name: "predicates", Summary: "filters nodes as Kubernetes' scheduler does", New: configure}
	for _, c := range checks() {
		if c.key != "" {
			plugin.Arguments = append(plugin.Arguments, policies.Argument{Name: c.key, Kind: policies.Bool, Default: "true"})
		}
	}
	plugin.Arguments = append(plugin.Arguments, []policies.Argument{
		// Pods have no volumes or device claims here, so these filters are as good as off.
		{Name: "predicate.NodeVolumeLimitsEnable", Kind: policies.Bool, Default: "true"},
		{Name: "predicate.VolumeZoneEnable", Kind: policies.Bool, Default: "true"},
		{Name: "predicate.VolumeBindingEnable", Kind: policies.Bool, Default: "true"},
		{Name: "volumebinding.weight", Default: "1", Unmodelled: true},
		{Name: "volumebinding.bindTimeoutSeconds", Default: "600", Unmodelled: true},
		{Name: "volumebinding.shape", Kind: policies.Mapping, Unmodelled: true},
		{Name: "dynamicresources.filterTimeoutSeconds", Default: "10", Unmodelled: true},
		// It keeps only answers that cannot change within a cycle.
		{Name: "predicate.CacheEnable", Kind: policies.Bool, Default: "false"},
	}...)
	return plugin
}

func configure(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
	enabled := slices.DeleteFunc(checks(), func(c check) bool { return c.key != "" && !args.Bool(c.key) })
	return func(s *sim.Session) (hooks sim.Hooks) {
		for _, c := range enabled {
			filters := c.open(s, &hooks)
			hooks.Filters = append(hooks.Filters, filters...)
		}
		return hooks
	}, nil
}
