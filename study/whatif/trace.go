package whatif

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"sort"
	"strconv"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces"
)

// MinDays is the fewest days with arrivals that can stand for others like them.
const MinDays = 7

// dayStream keeps the days drawn apart from all else that a seed draws.
const dayStream = 0x64617973

func (c Changes) changeTrace(in *traces.Inputs, account *Account) (err error) {
	if len(in.Jobs) == 0 {
		return nil
	}
	account.first = in.Jobs[0].Submit
	if in.Jobs, err = c.window(in.Jobs, account); err != nil {
		return err
	}
	if in.Jobs, err = c.grow(in.Jobs, in.Queues, account); err != nil {
		return err
	}
	account.Unscaled, account.nodes = in.Jobs, in.Nodes
	account.start, account.origin, account.load = in.Jobs[0].Submit, in.Jobs[world.CountServices(in.Jobs)].Submit, cmp.Or(c.Load, 1)
	if in.Jobs, err = densify(in.Jobs, account); err != nil {
		return err
	}
	if c.Part != (Part{}) {
		if c.Part.First < 0 || c.Part.First >= c.Part.End || c.Part.End > len(in.Jobs) {
			return fmt.Errorf("the trace has no jobs %d to %d", c.Part.First+1, c.Part.End)
		}
		account.note("Only jobs %s to %s of %s are replayed.", text.Count(c.Part.First+1), text.Count(c.Part.End), text.Count(len(in.Jobs)))
		in.Jobs, account.start = in.Jobs[c.Part.First:c.Part.End], account.Unscaled[c.Part.First].Submit
	}
	if c.Resample {
		if in.Jobs, err = c.resample(in.Jobs, account); err != nil {
			return err
		}
	}
	if c.Until > 0 {
		in.Jobs = cutOff(in.Jobs, account.scaled(account.first+c.Until))
	}
	in.Jobs = world.Detach(in.Jobs)
	return nil
}

// Before returns how many of the jobs, which are in order, arrive before t.
func Before(jobs []sim.JobSpec, t sim.Time) int {
	return sort.Search(len(jobs), func(i int) bool { return jobs[i].Submit >= t })
}

func (c Changes) window(jobs []sim.JobSpec, account *Account) ([]sim.JobSpec, error) {
	first, end := Before(jobs, account.first+c.From), len(jobs)
	if c.Until > 0 {
		end = Before(jobs, account.first+c.Until)
	}
	if first >= end {
		return nil, fmt.Errorf("no job arrives between --from and --until, which count from the first submit; the last job arrives %s after it",
			text.Time(jobs[len(jobs)-1].Submit-account.first))
	}
	if c.From > 0 {
		account.note("--from %s leaves out %s.", text.Time(c.From), text.Plural(first, "job"))
	}
	running := 0
	for i := range first {
		if jobs[i].Submit+jobs[i].Length() > account.first+c.From {
			running++
		}
	}
	if running > 0 {
		account.note("%s of them would still be running then; --warmup in place of --from keeps their load.", text.Count(running))
	}
	if c.Until > 0 {
		account.note("--until %s leaves out %s, and cuts off those that would run on.", text.Time(c.Until), text.Plural(len(jobs)-end, "job"))
	}
	return jobs[first:end], nil
}

// resample fills each day with the arrivals of a day drawn with replacement.
// Jobs keep their time of day, so the daily cycle and bursts are kept.
func (c Changes) resample(jobs []sim.JobSpec, account *Account) ([]sim.JobSpec, error) {
	start := max(account.origin, jobs[0].Submit+account.Warmup(c.Settle))
	dayOf := func(day int) []sim.JobSpec {
		return jobs[Before(jobs, start+sim.Time(day)*sim.Day):Before(jobs, start+sim.Time(day+1)*sim.Day)]
	}
	days, busy := int((jobs[len(jobs)-1].Submit-start)/sim.Day)+1, 0
	for day := range days {
		busy += min(1, len(dayOf(day)))
	}
	if busy < MinDays {
		return nil, fmt.Errorf("--resample needs arrivals on at least %d days, and has them on %d: too few to stand for other days", MinDays, busy)
	}
	drawn := append(make([]sim.JobSpec, 0, len(jobs)), world.Detach(jobs[:Before(jobs, start)])...)
	random, uses := rand.New(rand.NewPCG(c.Seed, dayStream)), make([]int, days)
	for day := range days {
		source := random.IntN(days)
		uses[source]++
		for _, job := range world.Detach(dayOf(source)) {
			job.Submit += sim.Time(day-source) * sim.Day
			if uses[source] > 1 {
				suffix, after := "~"+strconv.Itoa(uses[source]), slices.Clone(job.After())
				for i := range after {
					after[i] += suffix
				}
				rename(&job, suffix)
				job.SetAfter(after)
			}
			drawn = append(drawn, job)
		}
	}
	account.note("The trace's %d days are redrawn with seed %d.", days, c.Seed)
	return drawn, nil
}

func rename(job *sim.JobSpec, suffix string) {
	job.Name += suffix
	if slices.ContainsFunc(job.Roles, func(role sim.RoleSpec) bool { return role.Pods != nil }) {
		editPods(job, func(pod *sim.PodSpec) { pod.Name += suffix })
	}
}

// editPods gives a job roles of its own, and edits the pods that they list.
func editPods(job *sim.JobSpec, edit func(*sim.PodSpec)) {
	job.Roles = slices.Clone(job.Roles)
	for r := range job.Roles {
		role := &job.Roles[r]
		role.Pods = slices.Clone(role.Pods)
		for p := range role.Pods {
			edit(&role.Pods[p])
		}
	}
}

// cutOff shortens the jobs that would run past the end even if they never
// waited, as if the trace's record had ended there.
func cutOff(jobs []sim.JobSpec, end sim.Time) []sim.JobSpec {
	jobs = slices.Clone(jobs[:Before(jobs, end+1)])
	for i := range jobs {
		job := &jobs[i]
		if left := end - job.Submit; job.Length() > left {
			job.CutOff = true
			editPods(job, func(pod *sim.PodSpec) { pod.Duration = min(pod.Duration, left) })
			for r := range job.Roles {
				job.Roles[r].Duration = min(job.Roles[r].Duration, left)
			}
		}
	}
	return jobs
}
