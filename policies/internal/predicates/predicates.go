// Package predicates is Volcano's predicates plugin, which borrows the filters
// of Kubernetes' scheduler.
package predicates

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/match"
	"github.com/scoria-sim/scoria/sim"
)

// A filter is one of the plugin's checks, with the argument that turns it off.
type filter struct {
	key  string
	open func(*sim.Session) sim.Filter
}

func filters() []filter {
	return []filter{
		{"", podCount},
		{"", cordon},
		{"predicate.NodeAffinityEnable", nodeAffinity},
		{"predicate.TaintTolerationEnable", taints},
	}
}

// Plugin declares the plugin.
func Plugin() policies.Plugin {
	plugin := policies.Plugin{Name: "predicates", Summary: "filters nodes as Kubernetes' scheduler does", New: configure}
	for _, f := range filters() {
		if f.key != "" {
			plugin.Arguments = append(plugin.Arguments, policies.Argument{Name: f.key, Kind: policies.Bool, Default: "true"})
		}
	}
	return plugin
}

func configure(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
	var enabled []filter
	for _, f := range filters() {
		if f.key == "" || args.Bool(f.key) {
			enabled = append(enabled, f)
		}
	}
	return func(s *sim.Session) (hooks sim.Hooks) {
		for _, f := range enabled {
			hooks.Filters = append(hooks.Filters, f.open(s))
		}
		return hooks
	}, nil
}

// unless returns the reason if the check did not pass.
func unless(passed bool, reason string) string {
	if passed {
		return ""
	}
	return reason
}

func podCount(s *sim.Session) sim.Filter {
	return sim.Filter{
		Name: "podcount", Reads: sim.ReadsUsage, Resolvable: true,
		// Otherwise the test for room has already said the same.
		Applies: func(shape *sim.Shape) bool { return shape.BestEffort || s.Evicts() },
		Check: func(_ *sim.Pod, node *sim.Node) string {
			return unless(node.Requested()[sim.Pods] < node.Capacity()[sim.Pods], "too many pods")
		},
	}
}

func cordon(*sim.Session) sim.Filter {
	taint := &corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	return sim.Filter{
		Name: "unschedulable", Reads: sim.ReadsSpecs,
		Check: func(pod *sim.Pod, node *sim.Node) string {
			return unless(!node.Spec.Cordoned || match.Tolerates(pod.Shape.Constraints, taint), "cordoned")
		},
	}
}

func nodeAffinity(*sim.Session) sim.Filter {
	return sim.Filter{
		Name: "nodeaffinity", Reads: sim.ReadsSpecs,
		Check: func(pod *sim.Pod, node *sim.Node) string {
			selector := pod.Shape.Constraints.NodeSelector
			return unless(selector == nil || selector.Matches(labels.Set(node.Spec.Labels)), "does not match the node selector")
		},
	}
}

func taints(*sim.Session) sim.Filter {
	return sim.Filter{
		Name: "tainttoleration", Reads: sim.ReadsSpecs,
		Check: func(pod *sim.Pod, node *sim.Node) string {
			return unless(match.ToleratesNode(pod.Shape.Constraints, node.Spec), "has a taint that is not tolerated")
		},
	}
}
