package evidence

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

// This file judges how much of the work a run replays as it really was.

// Unrun is the topic of the caveat on jobs that never finish.
const Unrun = "many of the jobs never finish"

// AdmissionRemedy is for jobs that wait for admission while a pool could grow.
const AdmissionRemedy = "A job that is not admitted brings no node, and Volcano admits only what the fleet has room for as it is. " +
	"Raise the pool's MIN, or take enqueue out of the actions."

const supplyHistory = "Supply a history of a week or more that has the finished jobs too; docs/your-cluster.md says how."

var (
	cutOffScale = scale{0.1, 0.5}
	warmupScale = scale{1.0 / 3, 0.75}
	unrunScale  = scale{0, 0.2}
	// A job that is missing or misplaced may be the largest, so one is worth a caveat.
	gapScale     = scale{0, 0.05}
	assumedScale = scale{0.01, 0.2}
)

func (r Run) gaps(q Question) (caveats []Caveat) {
	for _, gap := range traces.SumGaps(r.Files...) {
		jobs, where := r.FileJobs, "first at "+filepath.Base(gap.First)
		c := Caveat{Remedy: gap.Remedy}
		switch gap.Kind {
		case traces.LeftOut:
			jobs += gap.Jobs
			c.Topic = "work is left out: " + gap.What
			c.Problem = fmt.Sprintf("The replay leaves out %s: %s (%s).", outOf(gap.Jobs, jobs), gap.What, where)
			c.Remedy = cmp.Or(c.Remedy, "Supply that work as rows of jobs.csv.")
			caveats = append(caveats, gapScale.weigh(shareOf(gap.Jobs, jobs), c)...)
		case traces.Assumed:
			c.Topic = "the run times are assumed"
			c.Problem = fmt.Sprintf("The run time of %s is assumed: %s (%s).", outOf(gap.Jobs, jobs), gap.What, where)
			c.Remedy = cmp.Or(c.Remedy, "Supply their real run times.")
			if r.Changes.Fill == 0 {
				caveats = append(caveats, assumedScale.weigh(shareOf(gap.Jobs, jobs), c)...)
			}
		case traces.Unmodelled:
			c.Topic = "the work depends on " + gap.What + ", which is not modelled"
			c.Problem = fmt.Sprintf("Scoria does not model %s, which bears on %s (%s).", gap.What, outOf(gap.Jobs, jobs), where)
			c.Remedy = cmp.Or(c.Remedy, "Supply a trace of work that does not depend on it.")
			caveats = append(caveats, gapScale.weigh(shareOf(gap.Jobs, jobs), c)...)
		case traces.Unrecorded:
			c.Topic = "the use of " + gap.What + " is not recorded"
			c.Problem = fmt.Sprintf("The trace does not record which jobs use %s, so its use is unknown, and no job waits for it.", gap.What)
			c.Grave = r.changeIn(gap.What, q) != 0 || slices.ContainsFunc(q.Metrics, func(name string) bool { return strings.HasSuffix(name, "."+gap.What) })
			caveats = append(caveats, c)
		}
	}
	return caveats
}

func (r Run) unmodelled() (caveats []Caveat) {
	for _, finding := range r.Unmodelled {
		caveats = append(caveats, Caveat{
			Topic:   fmt.Sprintf("the work depends on line %d of %s, which is not modelled", finding.Line, r.Config),
			Problem: fmt.Sprintf("In %s, %s.", r.Config, finding.Message),
			Remedy:  "To study the rest, supply work that does not depend on it, or remove it from the configuration.",
			Grave:   finding.Grave,
		})
	}
	return caveats
}

// cutOff catches a snapshot that is taken for a history. It has the jobs that
// still run and few of those that ran before them, so it shows too little load.
func (r Run) cutOff() []Caveat {
	s := r.Summary
	if s.CutOff == 0 {
		return nil
	}
	c := Caveat{Topic: "much of the work is cut off", Remedy: supplyHistory}
	c.Problem = outOf(s.CutOff, s.Jobs) + " are cut off: they were still running when the trace ended"
	share := shareOf(s.CutOff, s.Jobs)
	if work := r.cutOffWork(); work > share {
		share, c.Problem = work, c.Problem+fmt.Sprintf(", and are %.0f%% of the work", 100*work)
	}
	c.Problem += "."
	if r.Changes.Until > 0 {
		c.Remedy = "Supply a later --until, or a longer trace."
	}
	return cutOffScale.weigh(share, c)
}

// cutOffWork returns the share of the work that is in jobs that are cut off. It
// leaves out services that run throughout, whose load the trace gives in full.
func (r Run) cutOffWork() float64 {
	w := r.World
	capacity := w.Vector(nil)
	for node := range w.Nodes {
		capacity.Add(w.Capacity(node), 1)
	}
	var cut, all float64
	for j := range w.Jobs {
		job := &w.Jobs[j]
		if job.CutOff && job.Submit <= r.Summary.Window.Start {
			continue
		}
		for i := range job.Roles {
			share, _ := w.ShapeOf(j, i).Requests.DominantShare(capacity)
			work := float64(share * podTime(&job.Roles[i]))
			all += work
			if job.CutOff {
				cut += work
			}
		}
	}
	return cut / all
}

func podTime(role *sim.RoleSpec) (seconds float64) {
	if role.Pods == nil {
		return float64(role.Replicas) * role.Duration.Seconds()
	}
	for _, pod := range role.Pods {
		seconds += pod.Duration.Seconds()
	}
	return seconds
}

func (r Run) warmup() []Caveat {
	left, all := r.Summary.WarmupJobs, r.Summary.WarmupJobs+r.Summary.Jobs
	if part := r.Changes.Part; part.End > 0 {
		// The warm-up of a later part is jobs that the first part measures.
		all = len(r.Account.Unscaled)
		if part.End == all {
			return nil
		}
	}
	return warmupScale.weigh(shareOf(left, all), Caveat{
		Topic:   "the warm-up leaves out most of the jobs",
		Problem: fmt.Sprintf("The warm-up leaves out %s.", outOf(left, all)),
		Remedy:  "Supply a shorter --warmup, or a longer trace.",
	})
}

// unrun is silent for a plan, which looks for a fleet that runs them all.
func (r Run) unrun(q Question) []Caveat {
	s := r.Summary
	if q.Present != nil {
		return nil
	}
	c := Caveat{Topic: Unrun, Problem: fmt.Sprintf("The times leave out %s that never finished.", outOf(s.Jobs-s.Completed, s.Jobs))}
	if len(s.Blockers) > 0 {
		c.Remedy = fmt.Sprintf("Supply a fleet and queues that can run them; the commonest reason is %s.", s.Blockers[0].Blocker)
		if s.Blockers[0].Blocker.Cause == sim.NotAdmitted && len(s.Pools) > 0 {
			c.Remedy = AdmissionRemedy
		}
	}
	return unrunScale.weigh(shareOf(s.Jobs-s.Completed, s.Jobs), c)
}

// lateWaits finds waiting that a job's own wait, which ends as its work begins, does not show.
func (r Run) lateWaits(q Question) []Caveat {
	s, late := r.Summary, r.Summary.LateWait
	named := slices.ContainsFunc(q.Metrics, func(name string) bool { return strings.HasPrefix(name, "late_wait.") })
	if late == nil || named || !(late.Max > max(2*s.Wait.Max, 60) || late.P95 > max(2*s.Wait.P95, 60)) {
		return nil
	}
	return []Caveat{{
		Topic:   "pods that come after their job wait longer than jobs do",
		Problem: fmt.Sprintf("Pods that come after their job has begun wait up to %s, which the jobs' waits leave out.", text.Duration(late.Max)),
		Remedy:  "Make late_wait.p95 a target or a goal too.",
		Grave:   q.Advises && late.P95 > max(2*s.Wait.P95, 60),
	}}
}

func (r Run) unlimited() []Caveat {
	if !r.Unlimited {
		return nil
	}
	return []Caveat{{
		Topic:   "the queues' limits do not hold under " + r.Config,
		Problem: fmt.Sprintf("Under %s the queues' limits do not hold, so its figures are those of a cluster without quotas.", r.Config),
		Remedy:  "To compare the schedulers alone, lift the limits for all with --quota.",
	}}
}

// drained is for pods that the autoscaler moves in the replay, and that their owners may not let it.
func (r Run) drained() []Caveat {
	s := r.Summary
	return scale{0.01, math.Inf(1)}.weigh(shareOf(s.Drained, s.Jobs), Caveat{
		Topic:   "the autoscaler drains running pods",
		Problem: fmt.Sprintf("The autoscaler drained %s, whose work began again.", text.Plural(s.Drained, "pod")),
		Remedy:  "If yours save their work, give --checkpoint. If they are marked as not safe to evict, set both utilization thresholds to 0.",
	})
}

func (r Run) ranShort() []Caveat {
	s := r.Summary
	return gapScale.weigh(shareOf(s.RanShort, s.Jobs), Caveat{
		Topic: "gangs ran on without some of their pods",
		Problem: fmt.Sprintf("%s ran on with fewer pods than the minimum, after a failure or an eviction. "+
			"Pods that work together would all have begun again, and lost more.", text.Plural(s.RanShort, "gang")),
		Remedy: "If its pods work together, say so with the column together, or else with a lower min_available.",
	})
}
