// Package expr is the plugin whose filter, score, job order and choice of node
// are expressions in the configuration. It is not Volcano's.
package expr

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// Plugin declares expr.
func Plugin() policies.Plugin {
	return policies.Plugin{
		Name:    "expr",
		Summary: "filters, scores, orders jobs or chooses nodes by expressions",
		Arguments: []policies.Argument{
			{Name: "name", Kind: policies.String, Default: "expr"},
			{Name: "weight", Kind: policies.Float, Default: "1", Weighs: "expr"},
			{Name: "filter", Kind: policies.String},
			{Name: "score", Kind: policies.String},
			{Name: "jobOrder", Kind: policies.String},
			{Name: "bestNode", Kind: policies.String},
		},
		Repeatable: true,
		New:        create,
	}
}

// A policy is one entry of the plugin. An expression that is not given is nil.
type policy struct {
	name                              string
	weight                            float64
	filter, score, jobOrder, bestNode *expression
}

func create(arguments policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
	var errs []error
	given := false
	read := func(key string, sees scope, gives result) *expression {
		source := arguments.String(key)
		if source == "" {
			return nil
		}
		e, err := compile(key, source, sees, gives)
		given, errs = true, append(errs, err)
		return e
	}
	p := policy{
		name:     cmp.Or(arguments.String("name"), "expr"),
		weight:   arguments.Float("weight"),
		filter:   read("filter", placementScope, truth),
		score:    read("score", placementScope, number),
		jobOrder: read("jobOrder", jobScope, number|truth),
		bestNode: read("bestNode", choiceScope, number|truth),
	}
	if !given {
		errs = append(errs, errors.New("it needs an expression, as a string, in filter, score, jobOrder or bestNode"))
	}
	if math.IsNaN(p.weight) || math.IsInf(p.weight, 0) {
		errs = append(errs, &policies.ArgumentError{Key: "weight", Err: errors.New("must be finite")})
	}
	return p.open, errors.Join(errs...)
}

func (p policy) open(s *sim.Session) sim.Hooks {
	var hooks sim.Hooks
	if p.filter != nil {
		passes, reason := p.filter.open(s), "fails "+p.filter.summary
		hooks.Filters = []sim.Filter{{
			Name: p.name, Reads: p.filter.reads(), Trait: p.filter.trait(s), Resolvable: p.filter.inputs&(usage|changing) != 0,
			Check: func(pod *sim.Pod, node *sim.Node) string {
				if passes(subject{pod: pod, job: pod.Job, node: node}) == 0 {
					return reason
				}
				return ""
			},
		}}
	}
	if p.score != nil {
		score := p.score.open(s)
		hooks.Terms = []sim.Term{{
			Name: p.name, Weight: p.weight, Reads: p.score.reads(), Trait: p.score.trait(s),
			Score: func(pod *sim.Pod, node *sim.Node) float64 { return score(subject{pod: pod, job: pod.Job, node: node}) },
		}}
	}
	if p.jobOrder != nil {
		key := comparableKeys("jobOrder", p.jobOrder.open(s))
		hooks.JobOrder = func(a, b *sim.Job) int { return cmp.Compare(key(subject{job: a}), key(subject{job: b})) }
		hooks.Promises.LocalJobOrder = p.jobOrder.inputs&changing == 0
	}
	if p.bestNode != nil {
		key := comparableKeys("bestNode", p.bestNode.open(s))
		hooks.BestNode = func(pod *sim.Pod, candidates []sim.Candidate) *sim.Node { return choose(key, pod, candidates) }
	}
	return hooks
}

// comparableKeys ends the run on a value that cannot be ranked.
func comparableKeys(argument string, evaluate func(subject) float64) func(subject) float64 {
	return func(of subject) float64 {
		value := evaluate(of)
		if math.IsNaN(value) {
			panic(fmt.Errorf("%s is NaN for %s", argument, of))
		}
		return value
	}
}

// choose returns the candidate with the highest key and then the highest total.
// It passes if all have the same key.
func choose(key func(subject) float64, pod *sim.Pod, candidates []sim.Candidate) *sim.Node {
	top := math.Inf(-1)
	for _, candidate := range candidates {
		top = max(top, candidate.Total)
	}
	var best sim.Candidate
	var highest float64
	differ := false
	for i, candidate := range candidates {
		value := key(subject{pod: pod, job: pod.Job, node: candidate.Node, total: candidate.Total, top: top})
		differ = differ || i > 0 && value != highest
		if i == 0 || value > highest || value == highest && candidate.Total > best.Total {
			best, highest = candidate, value
		}
	}
	if !differ {
		return nil
	}
	return best.Node
}
