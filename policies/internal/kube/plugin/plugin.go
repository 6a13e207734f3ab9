// Package plugin has kube-scheduler's plugins that filter or score. Most only give Kubernetes'
// names and arguments to the filters and terms that Volcano borrows too.
package plugin

import (
	"errors"
	"strconv"

	yaml2 "go.yaml.in/yaml/v2"
	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"sigs.k8s.io/yaml"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/filter"
	"github.com/scoria-sim/scoria/policies/internal/podaffinity"
	"github.com/scoria-sim/scoria/policies/internal/spread"
	"github.com/scoria-sim/scoria/policies/internal/term"
	"github.com/scoria-sim/scoria/sim"
)

// The plugins' names.
const (
	Unschedulable = "NodeUnschedulable"
	Taints        = "TaintToleration"
	NodeAffinity  = "NodeAffinity"
	Ports         = "NodePorts"
	Fit           = "NodeResourcesFit"
	Spread        = "PodTopologySpread"
	PodAffinity   = "InterPodAffinity"
	Balanced      = "NodeResourcesBalancedAllocation"
	Images        = "ImageLocality"
	// Preemption is part of the action.
	Preemption = "DefaultPreemption"
)

// Weight is the argument in which a plugin that scores gets its weight from the profile.
const Weight = "weight"

// An opener adds a plugin's filters to the hooks, and returns its term if it has one.
type opener func(*sim.Session, *sim.Hooks) sim.Term

// All declares the plugins.
func All() []policies.Plugin {
	mapping := func(name string) policies.Argument { return policies.Argument{Name: name, Kind: policies.Mapping} }
	return []policies.Plugin{
		declare(Unschedulable, "keeps pods off cordoned nodes", 0, plain(unschedulable)),
		declare(Taints, "keeps pods from taints that they do not tolerate", 3, plain(taints)),
		declare(NodeAffinity, "follows node selectors and node affinity", 2, nodeAffinity, mapping("addedAffinity")),
		declare(Ports, "keeps pods off nodes whose host ports are taken", 0, plain(ports)),
		declare(Fit, "scores how full a pod leaves a node", 1, fit, mapping("scoringStrategy")),
		declare(Spread, "follows topology spread constraints", 2, topologySpread,
			policies.Argument{Name: "defaultingType", Kind: policies.String, Default: "System"}, mapping("defaultConstraints")),
		declare(PodAffinity, "follows affinity and anti-affinity between pods", 2, podAffinity,
			policies.Argument{Name: "hardPodAffinityWeight", Default: "1"},
			policies.Argument{Name: "ignorePreferredTermsOfExistingPods", Kind: policies.Bool, Default: "false"}),
		declare(Balanced, "scores how evenly a node's resources would be used", 1, balanced, mapping("resources")),
		declare(Images, "prefers the nodes that have a pod's images", 1, plain(term.ImageLocality)),
	}
}

func plain(open opener) func(policies.Arguments) (opener, error) { return policies.Fixed(open) }

// declare takes a weight of 0 for a plugin that does not score.
func declare(name, summary string, weight int, create func(policies.Arguments) (opener, error), arguments ...policies.Argument) policies.Plugin {
	if weight > 0 {
		arguments = append(arguments, policies.Argument{Name: Weight, Default: strconv.Itoa(weight), Weighs: name})
	}
	return policies.Plugin{
		Name: name, Summary: summary + ", as in kube-scheduler", Arguments: arguments,
		New: func(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
			open, err := create(args)
			return func(s *sim.Session) (hooks sim.Hooks) {
				if t := open(s, &hooks); weight > 0 {
					t.Name, t.Weight, t.Whole = name, float64(args.Int(Weight)), true
					hooks.Terms = []sim.Term{t}
				}
				return hooks
			}, err
		},
	}
}

// decode reads a mapping into one of Kubernetes' types, which have JSON tags.
func decode[T any](args policies.Arguments, key string) (decoded T, err error) {
	var raw any
	if err := args.Decode(key, &raw); err != nil || raw == nil {
		return decoded, err
	}
	text, err := yaml2.Marshal(raw)
	if err := errors.Join(err, yaml.Unmarshal(text, &decoded)); err != nil {
		return decoded, &policies.ArgumentError{Key: key, Err: err}
	}
	return decoded, nil
}

// reworded returns a filter that gives Kubernetes' reason.
func reworded(f sim.Filter, reason string) sim.Filter {
	return rewordedBy(f, func(string) string { return reason })
}

func rewordedBy(f sim.Filter, reword func(string) string) sim.Filter {
	check := f.Check
	f.Check = func(pod *sim.Pod, node *sim.Node) string {
		if reason := check(pod, node); reason != "" {
			return reword(reason)
		}
		return ""
	}
	return f
}

func unschedulable(s *sim.Session, hooks *sim.Hooks) (none sim.Term) {
	hooks.Filters = []sim.Filter{reworded(filter.Cordon(s, hooks), "node(s) were unschedulable")}
	return none
}

func taints(s *sim.Session, hooks *sim.Hooks) sim.Term {
	hooks.Filters = []sim.Filter{reworded(filter.Taints(s, hooks), "node(s) had untolerated taint(s)")}
	return term.TaintToleration(s, hooks)
}

func ports(s *sim.Session, hooks *sim.Hooks) (none sim.Term) {
	hooks.Filters = []sim.Filter{reworded(filter.HostPorts(s, hooks), "node(s) didn't have free ports for the requested pod ports")}
	return none
}

// SpreadDefaults returns the constraints that PodTopologySpread gives a pod which has none.
func SpreadDefaults(args policies.Arguments) (spread.Defaults, error) {
	if args.String("defaultingType") == string(configv1.SystemDefaulting) {
		return spread.Defaults{System: true, Constraints: []corev1.TopologySpreadConstraint{
			{TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.ScheduleAnyway, MaxSkew: 3},
			{TopologyKey: corev1.LabelTopologyZone, WhenUnsatisfiable: corev1.ScheduleAnyway, MaxSkew: 5},
		}}, nil
	}
	listed, err := decode[[]corev1.TopologySpreadConstraint](args, "defaultConstraints")
	return spread.Defaults{Constraints: listed}, err
}

func topologySpread(args policies.Arguments) (opener, error) {
	const mismatch = "node(s) didn't match pod topology spread constraints"
	defaults, err := SpreadDefaults(args)
	return func(s *sim.Session, hooks *sim.Hooks) sim.Term {
		filters := defaults.Filters(s, hooks)
		hooks.Filters = []sim.Filter{reworded(filters[0], mismatch+" (missing required label)"), reworded(filters[1], mismatch)}
		return defaults.Term(s, hooks)
	}, err
}

func podAffinity(args policies.Arguments) (opener, error) {
	scoring := podaffinity.Scoring{RequiredWeight: int32(args.Int("hardPodAffinityWeight")), OnlyOwnTerms: args.Bool("ignorePreferredTermsOfExistingPods")}
	return func(s *sim.Session, hooks *sim.Hooks) sim.Term {
		hooks.Filters = []sim.Filter{
			reworded(podaffinity.Affinity(s, hooks), "node(s) didn't match pod affinity rules"),
			rewordedBy(podaffinity.AntiAffinity(s, hooks), func(reason string) string {
				if reason == podaffinity.RepelledByOthers {
					return "node(s) didn't satisfy existing pods anti-affinity rules"
				}
				return "node(s) didn't match pod anti-affinity rules"
			}),
		}
		return scoring.Term(s, hooks)
	}, nil
}
