// Package nodegroup is Volcano's nodegroup plugin.
package nodegroup

import (
	"slices"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

const (
	name = "nodegroup"
	// label gives a node its group.
	label = "volcano.sh/nodegroup-name"
)

// Plugin declares the plugin.
func Plugin() policies.Plugin {
	return policies.Plugin{
		Name:    name,
		Summary: "keeps each queue's pods on the groups of nodes that its affinity names",
		Arguments: []policies.Argument{
			{Name: "strict", Kind: policies.Bool, Default: "true"},
			{Name: "enablePreferredOrder", Kind: policies.Bool, Default: "false"},
		},
		New: func(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
			p := plugin{strict: args.Bool("strict"), ordered: args.Bool("enablePreferredOrder"), nested: args.Bool("enableHierarchy")}
			return p.open, nil
		},
	}
}

type plugin struct {
	// strict keeps even a queue with no affinity off the nodes that have no group.
	strict, ordered, nested bool
	// rules are by queue.
	rules []rule
}

// A rule is what a queue's affinity says of each group that it names.
type rule map[string]standing

type standing struct {
	allowed bool
	score   float64
}

func (p plugin) open(s *sim.Session) sim.Hooks {
	for _, queue := range s.Queues() {
		for p.nested && queue.Spec.NodeGroups == nil && queue.Parent != nil {
			queue = queue.Parent
		}
		p.rules = append(p.rules, p.ruleOf(queue.Spec.NodeGroups))
	}
	return sim.Hooks{
		Filters: []sim.Filter{{Name: name, Reads: sim.ReadsSpecs, Check: p.check}},
		Terms:   []sim.Term{{Name: name, Weight: 1, Reads: sim.ReadsSpecs, Score: p.score}},
	}
}

// ruleOf lets each of Volcano's lists override those before it, so a group that is
// only avoided is allowed, even if it is also forbidden.
func (p plugin) ruleOf(groups *sim.NodeGroups) rule {
	r := rule{}
	if groups == nil {
		return r
	}
	// A group that is listed twice has its last place.
	places := map[string]int{}
	for i, group := range groups.Preferred {
		places[group] = i
	}
	for _, group := range slices.Concat(groups.Required, groups.Preferred) {
		var score float64
		if slices.Contains(groups.Required, group) {
			score = 100
		}
		if place, preferred := places[group]; preferred && p.ordered {
			score += 50 * float64(len(places)-place) / float64(len(places))
		} else if preferred {
			score += 50
		}
		r[group] = standing{allowed: true, score: score}
	}
	for _, group := range groups.Forbidden {
		r[group] = standing{score: r[group].score}
	}
	for _, group := range groups.Avoided {
		r[group] = standing{allowed: true, score: -1}
	}
	return r
}

func (p plugin) check(pod *sim.Pod, node *sim.Node) string {
	r := p.rules[pod.Job.Queue.Index]
	switch group, grouped := node.Spec.Labels[label]; {
	case pod.Job.Foreign():
		return ""
	case !grouped && (p.strict || len(r) > 0):
		return "is in no node group"
	case !grouped:
		return ""
	case len(r) == 0:
		return "is in a node group, and the queue has no affinity"
	case !r[group].allowed:
		return "is not in a node group that the queue may use"
	}
	return ""
}

func (p plugin) score(pod *sim.Pod, node *sim.Node) float64 {
	group, grouped := node.Spec.Labels[label]
	if !grouped {
		return 0
	}
	return p.rules[pod.Job.Queue.Index][group].score
}
