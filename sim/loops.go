package sim

import (
	"cmp"
	"maps"
	"slices"
)

// A Loop is a set of jobs whose pods are evicted and replaced without end.
type Loop struct {
	// Start is the first of its evictions after which no work was finished or saved.
	Start Time
	// Jobs indexes the world's jobs that evict or are evicted.
	Jobs []int
	// Plugins offered the victims, and Outcomes tells by which actions they went.
	Plugins  []string
	Outcomes []Outcome
}

const (
	// loopStrikes is how often every pod on the fleet must have been evicted, with
	// no work finished or saved and nothing left to arrive, for a run to be ended.
	loopStrikes = 100
	// hopelessStrikes ends a run whatever else goes on. With little or no grace
	// period, the clock would otherwise never reach the next event.
	hopelessStrikes, hopelessPace = 10_000, Second
)

// A streak is one pod's evictions since the run last made headway.
type streak struct {
	Loop
	count int
}

// loops watches for evictions that lead nowhere.
type loops struct {
	streaks  map[*Pod]*streak
	longest  int
	hopeless bool
	// began is when the first of the streaks did.
	began Time
	// away has the start of each outage that goes on, or 0 if it is waited for in any case.
	away map[*Node]Time
	// waverings counts, for this instant, the jobs' changes between Pending and Unknown.
	waverings map[*Job]int
}

// headway notes that work was finished or saved, or that something new happened.
func (l *loops) headway() {
	if len(l.streaks) > 0 {
		clear(l.streaks)
		l.longest = 0
	}
}

// comesOrGoes notes a change that the fleet is about to have. Random outages never cease,
// so one is no headway. Its end is waited for if it began before the evictions, which
// it may have caused, or if it takes a pod that they spare.
func (l *loops) comesOrGoes(e nodeEvent) {
	switch {
	case !e.outage:
		l.headway()
	case !e.joins:
		if l.away == nil {
			l.away = map[*Node]Time{}
		}
		l.away[e.node] = e.at
		if slices.ContainsFunc(e.node.pods, func(pod *Pod) bool { return l.streaks[pod] == nil }) {
			l.away[e.node] = 0
		}
	default:
		if l.away[e.node] <= l.began {
			for _, run := range l.streaks {
				run.count = 0
			}
			l.longest = 0
		}
		delete(l.away, e.node)
	}
}

// wavers notes a job's change of phase, and reports whether it only goes back and forth.
// Pods that it holds without binding can make an Unknown job Pending, which then holds none.
func (l *loops) wavers(job *Job) bool {
	if min(job.phase, job.openingPhase) != JobPending || max(job.phase, job.openingPhase) != JobUnknown {
		return false
	}
	if l.waverings == nil {
		l.waverings = map[*Job]int{}
	}
	l.waverings[job]++
	return l.waverings[job] > 2
}

func include[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func (l *loops) evicted(e *Eviction, now Time) {
	if l.streaks == nil {
		l.streaks = map[*Pod]*streak{}
	}
	if len(l.streaks) == 0 {
		l.began = now
	}
	run := l.streaks[e.Victim]
	if run == nil {
		run = &streak{Loop: Loop{Start: now}}
		l.streaks[e.Victim] = run
	}
	run.count++
	run.join(Loop{now, []int{e.Victim.Job.Index, e.For.Job.Index}, e.Plugins, []Outcome{e.Outcome}})
	l.longest = max(l.longest, run.count)
	l.hopeless = l.hopeless || run.count >= hopelessStrikes && (now-run.Start)/Time(run.count) < hopelessPace
}

func (l *Loop) join(other Loop) {
	l.Start = min(l.Start, other.Start)
	l.Jobs = include(l.Jobs, other.Jobs...)
	l.Plugins = include(l.Plugins, other.Plugins...)
	l.Outcomes = include(l.Outcomes, other.Outcomes...)
}

// looping reports whether nothing is left to happen but more of the same evictions.
func (s *Session) looping() bool {
	l, q := &s.loops, &s.events
	if l.hopeless || l.longest < loopStrikes || q.arrived < len(s.world.Jobs) || s.now < q.fleetSettles {
		return l.hopeless
	}
	for _, since := range l.away {
		if since <= l.began {
			return false
		}
	}
	return !q.agenda.contains(func(e event) bool {
		if e.kind == jobOverdue {
			return !e.pod.Job.gone()
		}
		run := l.streaks[e.pod]
		return !e.void() && (run == nil || run.count < loopStrikes)
	})
}

// found returns the loops. Streaks that have a job in common are one loop.
func (l *loops) found() []Loop {
	var found []Loop
	pods := slices.SortedFunc(maps.Keys(l.streaks), func(a, b *Pod) int { return cmp.Or(a.Job.Index-b.Job.Index, byName(a, b)) })
	for _, pod := range pods {
		run := l.streaks[pod]
		if run.count < loopStrikes {
			continue
		}
		loop := run.Loop
		found = slices.DeleteFunc(found, func(other Loop) bool {
			shared := slices.ContainsFunc(other.Jobs, func(job int) bool { return slices.Contains(run.Jobs, job) })
			if shared {
				loop.join(other)
			}
			return shared
		})
		slices.Sort(loop.Jobs)
		slices.Sort(loop.Outcomes)
		found = append(found, loop)
	}
	return found
}
