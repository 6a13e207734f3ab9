// Package bestnode is the plugin that chooses among scored nodes by a simple
// strategy, in place of the highest total. It is not Volcano's.
package bestnode

import (
	"errors"
	"fmt"
	"math"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// Plugin declares bestnode.
func Plugin() policies.Plugin {
	return policies.Plugin{
		Name:    "bestnode",
		Summary: "chooses among the scored nodes by a strategy, in place of the highest total",
		Arguments: []policies.Argument{
			{Name: "strategy", Kind: policies.String, Default: "first-fit"},
			{Name: "within", Kind: policies.Float, Default: ".inf"},
		},
		New: create,
	}
}

// A strategy chooses among one or more candidates, which are in the fleet's order.
type strategy func(*chooser, []sim.Candidate) sim.Candidate

// A chooser is the state of one run.
type chooser struct {
	session *sim.Session
	// next is the index of the node after round-robin's last choice.
	next int64
	near []sim.Candidate
}

func create(arguments policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
	name, within := arguments.String("strategy"), arguments.Float("within")
	choose, known := map[string]strategy{
		"first-fit":    (*chooser).firstFit,
		"round-robin":  (*chooser).roundRobin,
		"fewest-pods":  (*chooser).fewestPods,
		"random":       (*chooser).random,
		"power-of-two": (*chooser).powerOfTwo,
	}[name]
	if !known {
		return nil, &policies.ArgumentError{
			Key: "strategy", Err: fmt.Errorf("%q is not first-fit, round-robin, fewest-pods, random or power-of-two", name),
		}
	}
	if within < 0 || math.IsNaN(within) {
		return nil, &policies.ArgumentError{Key: "within", Err: errors.New("must be 0 or more points")}
	}
	return func(s *sim.Session) sim.Hooks {
		c := &chooser{session: s}
		return sim.Hooks{BestNode: func(_ *sim.Pod, candidates []sim.Candidate) *sim.Node {
			return choose(c, c.nearTop(candidates, within)).Node
		}}
	}, nil
}

func (c *chooser) nearTop(candidates []sim.Candidate, within float64) []sim.Candidate {
	if math.IsInf(within, 1) {
		return candidates
	}
	top := candidates[0].Total
	for _, candidate := range candidates {
		top = max(top, candidate.Total)
	}
	c.near = c.near[:0]
	for _, candidate := range candidates {
		if candidate.Total >= top-within {
			c.near = append(c.near, candidate)
		}
	}
	return c.near
}

func (*chooser) firstFit(candidates []sim.Candidate) sim.Candidate { return candidates[0] }

func (c *chooser) roundRobin(candidates []sim.Candidate) sim.Candidate {
	chosen := candidates[0]
	for _, candidate := range candidates {
		if int64(candidate.Node.Index) >= c.next {
			chosen = candidate
			break
		}
	}
	c.session.Save(&c.next)
	c.next = int64(chosen.Node.Index) + 1
	return chosen
}

func (*chooser) fewestPods(candidates []sim.Candidate) sim.Candidate {
	chosen := candidates[0]
	for _, candidate := range candidates[1:] {
		chosen = lighter(chosen, candidate)
	}
	return chosen
}

func (c *chooser) random(candidates []sim.Candidate) sim.Candidate {
	return candidates[c.session.Lot(len(candidates))]
}

func (c *chooser) powerOfTwo(candidates []sim.Candidate) sim.Candidate {
	n := len(candidates)
	if n == 1 {
		return candidates[0]
	}
	first := c.session.Lot(n)
	second := (first + 1 + c.session.Lot(n-1)) % n
	return lighter(candidates[first], candidates[second])
}

// lighter returns the candidate with fewer pods, then the higher total, then a.
func lighter(a, b sim.Candidate) sim.Candidate {
	podsA, podsB := a.Node.Requested()[sim.Pods], b.Node.Requested()[sim.Pods]
	if podsB < podsA || podsB == podsA && b.Total > a.Total {
		return b
	}
	return a
}
