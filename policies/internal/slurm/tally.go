package slurm

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// A tally is what the running jobs of an association, or of a QOS or one user or account in it, have.
type tally struct {
	jobs int
	tres []int64
	// nodes counts the jobs on each node, if nodes are limited.
	nodes map[int]int
	// If time is limited, used has the TRES-seconds spent and toRun those left of the running
	// jobs' limits, each followed by the plain seconds. Unless lasting, what was spent decays.
	used, toRun []float64
	lasting     bool
}

type tallyKey struct {
	association *association
	qos         *sim.QOS
	scope       scope
	name        string
}

func (c *controller) tallyOf(key tallyKey) *tally {
	if c.tallies[key] == nil {
		c.tallies[key] = &tally{tres: c.tres.vector(), lasting: key.qos != nil && slices.Contains(key.qos.Flags, "nodecay")}
	}
	return c.tallies[key]
}

// count adds a running job to its tallies and its array, or takes it off.
func (c *controller) count(j *job, sign int) {
	if j.array != nil {
		j.array.running += sign
	}
	for _, t := range j.policy.tallies {
		t.jobs += sign
		sim.Vector(t.tres).Add(j.held, int64(sign))
		for i := 0; t.nodes != nil && i < len(j.nodes); i++ {
			if t.nodes[j.nodes[i]] += sign; t.nodes[j.nodes[i]] == 0 {
				delete(t.nodes, j.nodes[i])
			}
		}
		if t.jobs == 0 {
			clear(t.toRun) // of its rounding errors
		} else if t.used != nil {
			accrue(t.toRun, j.held, float64(sign)*max(j.release.end-j.charged, 0).Seconds()*j.policy.usageFactor)
		}
	}
}

func accrue(totals []float64, tres []int64, seconds float64) {
	for i, amount := range tres {
		totals[i] += float64(float64(amount) * seconds)
	}
	totals[len(tres)] += seconds
}

// meter books seconds of a job's usage, of which a part is left after decay, and the passing of some of its limit.
func (t *tally) meter(j *job, seconds, left float64, passed sim.Time) {
	if t.used == nil {
		return
	}
	if !t.lasting {
		seconds *= left
	}
	accrue(t.used, j.held, seconds)
	accrue(t.toRun, j.held, -passed.Seconds()*j.policy.usageFactor)
}

// breaks reports whether a job with the given TRES would break the rule, going by a tally. Nodes
// are those that it would have; without them, all count as new.
func (c *controller) breaks(r *rule, t *tally, j *job, tres []int64, nodes []int) bool {
	amount, minutes := float64(tres[r.tres]), float64(j.limit/sim.Minute)
	switch r.measure {
	case jobsRunning:
		return float64(t.jobs) >= r.limit
	case wallUsed:
		return c.overBudget(r, t, len(tres), 1, minutes*j.policy.usageFactor)
	case wallPerJob:
		return minutes > r.limit
	case minutesUsed:
		return c.overBudget(r, t, r.tres, c.tres.units[r.tres], amount*minutes*j.policy.usageFactor)
	case tresRunning:
		if r.tres != nodeTRES {
			return amount > 0 && float64(t.tres[r.tres])+amount > r.limit
		}
		for _, n := range nodes {
			amount -= float64(min(t.nodes[n], 1))
		}
		return float64(len(t.nodes))+amount > r.limit
	case minutesToRun:
		return amount > 0 && t.toRun[r.tres]/60+float64(amount*minutes*j.policy.usageFactor) > r.limit
	case minutesPerJob:
		return amount*minutes > r.limit
	case tresPerJob:
		return amount > r.limit
	case tresPerNode:
		return amount/float64(j.width) > r.limit
	default:
		return amount < r.limit
	}
}

// overBudget counts what was used in whole minutes. With safe limits, a job must also be able to finish.
func (c *controller) overBudget(r *rule, t *tally, at int, unit int64, asked float64) bool {
	used := float64(int64(t.used[at]/60/float64(unit)) * unit)
	return used >= r.limit || c.SafeLimits && used+t.toRun[at]/60+asked > r.limit
}

func (c *controller) firstBroken(rules []rule, j *job, tres []int64, nodes []int) *rule {
	for i := range rules {
		if c.breaks(&rules[i], rules[i].tally, j, tres, nodes) {
			return &rules[i]
		}
	}
	return nil
}

// brokenJobRule tests the limits that do not depend on a job's size, and brokenRule the others.
func (c *controller) brokenJobRule(j *job) *rule {
	if j.policy.jobRules == 0 {
		return nil
	}
	return c.firstBroken(j.policy.rules[:j.policy.jobRules], j, j.counted, nil)
}

func (c *controller) brokenRule(j *job, tres []int64, nodes []int) *rule {
	return c.firstBroken(j.policy.rules[j.policy.jobRules:], j, tres, nodes)
}

// surelyOverLimit reports whether a limit stops a job, whichever nodes it gets and whatever else starts.
func (c *controller) surelyOverLimit(j *job) bool {
	r := c.brokenRule(j, j.counted, nil)
	return r != nil && r.tres < nodeTRES && r.measure != leastPerJob
}

// lastingRule returns a limit that a job would break if nothing else had ever run.
func (c *controller) lastingRule(j *job) *rule {
	for i := range j.policy.rules {
		r, none := &j.policy.rules[i], make([]float64, len(j.asked)+1)
		if c.breaks(r, &tally{tres: c.tres.vector(), used: none, toRun: none}, j, j.counted, nil) && (r.measure != leastPerJob || !j.exclusive) {
			return r
		}
	}
	return nil
}

// awaitsDecay reports whether a job waits only for time to wear down what was spent of a budget.
func (c *controller) awaitsDecay(j *job) bool {
	p := &c.Priority
	r := c.firstBroken(j.policy.rules, j, j.counted, nil)
	resets := resetPeriod(p.Reset, 2*unlimited) != resetPeriod(p.Reset, 0)
	return r != nil && (resets || p.HalfLife > 0 && !r.tally.lasting) && c.lastingRule(j) == nil
}
