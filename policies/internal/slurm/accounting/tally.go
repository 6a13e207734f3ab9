package accounting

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
	association *Association
	qos         *sim.QOS
	scope       scope
	name        string
}

func (l *Ledger) tallyOf(key tallyKey) *tally {
	if l.tallies[key] == nil {
		l.tallies[key] = &tally{tres: l.TRES.Vector(), lasting: key.qos != nil && slices.Contains(key.qos.Flags, "nodecay")}
	}
	return l.tallies[key]
}

// Count adds a running job to its tallies, or with a sign of −1 takes it off.
func (j *Job) Count(sign int) {
	for _, t := range j.Policy.tallies {
		t.jobs += sign
		sim.Vector(t.tres).Add(j.Held, int64(sign))
		for i := 0; t.nodes != nil && i < len(j.Nodes); i++ {
			if t.nodes[j.Nodes[i]] += sign; t.nodes[j.Nodes[i]] == 0 {
				delete(t.nodes, j.Nodes[i])
			}
		}
		if t.jobs == 0 {
			clear(t.toRun) // of its rounding errors
		} else if t.used != nil {
			accrue(t.toRun, j.Held, float64(sign)*max(j.End-j.Charged, 0).Seconds()*j.Policy.usageFactor)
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
func (t *tally) meter(j *Job, seconds, left float64, passed sim.Time) {
	if t.used == nil {
		return
	}
	if !t.lasting {
		seconds *= left
	}
	accrue(t.used, j.Held, seconds)
	accrue(t.toRun, j.Held, -passed.Seconds()*j.Policy.usageFactor)
}

// breaks reports whether a job with the given TRES would break the rule, going by a tally. Nodes
// are those that it would have; without them, all count as new.
func (l *Ledger) breaks(r *Rule, t *tally, j *Job, tres []int64, nodes []int) bool {
	amount, minutes := float64(tres[r.tres]), float64(j.Limit/sim.Minute)
	switch r.measure {
	case jobsRunning:
		return float64(t.jobs) >= r.limit
	case wallUsed:
		return l.overBudget(r, t, len(tres), 1, minutes*j.Policy.usageFactor)
	case wallPerJob:
		return minutes > r.limit
	case minutesUsed:
		return l.overBudget(r, t, r.tres, l.TRES.Units[r.tres], amount*minutes*j.Policy.usageFactor)
	case tresRunning:
		if r.tres != NodeTRES {
			return amount > 0 && float64(t.tres[r.tres])+amount > r.limit
		}
		for _, n := range nodes {
			amount -= float64(min(t.nodes[n], 1))
		}
		return float64(len(t.nodes))+amount > r.limit
	case minutesToRun:
		return amount > 0 && t.toRun[r.tres]/60+float64(amount*minutes*j.Policy.usageFactor) > r.limit
	case minutesPerJob:
		return amount*minutes > r.limit
	case tresPerJob:
		return amount > r.limit
	case tresPerNode:
		return amount/float64(j.Width) > r.limit
	default:
		return amount < r.limit
	}
}

// overBudget counts what was used in whole minutes. With safe limits, a job must also be able to finish.
func (l *Ledger) overBudget(r *Rule, t *tally, at int, unit int64, asked float64) bool {
	used := float64(int64(t.used[at]/60/float64(unit)) * unit)
	return used >= r.limit || l.SafeLimits && used+t.toRun[at]/60+asked > r.limit
}

func (j *Job) firstBroken(rules []Rule, tres []int64, nodes []int) *Rule {
	for i := range rules {
		if j.Policy.ledger.breaks(&rules[i], rules[i].tally, j, tres, nodes) {
			return &rules[i]
		}
	}
	return nil
}

// FirstBrokenRule returns the limit that keeps a job waiting, or nil.
func (j *Job) FirstBrokenRule() *Rule { return j.firstBroken(j.Policy.rules, j.Counted, nil) }

// BrokenJobRule tests the limits that do not depend on a job's size.
func (j *Job) BrokenJobRule() *Rule {
	if j.Policy.jobRules == 0 {
		return nil
	}
	return j.firstBroken(j.Policy.rules[:j.Policy.jobRules], j.Counted, nil)
}

// BrokenRule tests the other limits, for a job that would have those TRES on those nodes.
func (j *Job) BrokenRule(tres []int64, nodes []int) *Rule {
	return j.firstBroken(j.Policy.rules[j.Policy.jobRules:], tres, nodes)
}

// SurelyOverLimit reports whether a limit stops a job, whichever nodes it gets and whatever else starts.
func (j *Job) SurelyOverLimit() bool {
	r := j.BrokenRule(j.Counted, nil)
	return r != nil && r.tres < NodeTRES && r.measure != leastPerJob
}

// LastingRule returns a limit that a job would break if nothing else had ever run. One that
// gets whole nodes may yet come up to a minimum.
func (l *Ledger) LastingRule(j *Job, exclusive bool) *Rule {
	for i := range j.Policy.rules {
		r, none := &j.Policy.rules[i], make([]float64, len(j.Counted)+1)
		if l.breaks(r, &tally{tres: l.TRES.Vector(), used: none, toRun: none}, j, j.Counted, nil) && (r.measure != leastPerJob || !exclusive) {
			return r
		}
	}
	return nil
}

// AwaitsDecay reports whether a job waits only for time to wear down what was spent of a budget.
func (l *Ledger) AwaitsDecay(j *Job, exclusive bool) bool {
	r := j.FirstBrokenRule()
	resets := resetPeriod(l.Reset, 2*Unlimited) != resetPeriod(l.Reset, 0)
	return r != nil && (resets || l.HalfLife > 0 && !r.tally.lasting) && l.LastingRule(j, exclusive) == nil
}
