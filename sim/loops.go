package sim

import (
	"cmp"
	"maps"
	"slices"

	"github.com/scoria-sim/scoria/sim/cluster"
)

const (
	// loopEvictions is how often every pod on the fleet must have been evicted, with
	// no work finished or saved and nothing left to arrive, for a run to be ended.
	loopEvictions = 100
	// hopelessEvictions ends a run whatever else goes on. With little or no grace
	// period, the clock would otherwise never reach the next event.
	hopelessEvictions, hopelessPace = 10_000, Second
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
	// began is when the first of the streaks did, and scalings counts the autoscaler's changes since.
	began    Time
	scalings int
	// away has the outages that go on.
	away map[*Node]outage
}

type outage struct {
	start Time
	// tookOthers is set if it took a pod that the evictions spare.
	tookOthers bool
}

// awaited reports whether the outage's end may end the evictions. It may have caused them if it
// began before they did.
func (l *loops) awaited(o outage) bool { return o.tookOthers || o.start <= l.began }

// headway notes that work was finished or saved, or that something new happened.
func (l *loops) headway() {
	if len(l.streaks) > 0 {
		clear(l.streaks)
		l.longest = 0
	}
}

// comesOrGoes notes a change that the fleet is about to have. Random outages never cease,
// so one is no headway.
func (l *loops) comesOrGoes(e nodeEvent) {
	switch {
	case !e.outage:
		l.headway()
	case !e.joins:
		if l.away == nil {
			l.away = map[*Node]outage{}
		}
		l.away[e.node] = outage{e.at, slices.ContainsFunc(e.node.UnsortedPods(), func(pod *Pod) bool { return l.streaks[pod] == nil })}
	default:
		if l.awaited(l.away[e.node]) {
			for _, run := range l.streaks {
				run.count = 0
			}
			l.longest = 0
		}
		delete(l.away, e.node)
	}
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
		l.began, l.scalings = now, 0
	}
	run := l.streaks[e.Victim]
	if run == nil {
		run = &streak{Loop: Loop{Start: now}}
		l.streaks[e.Victim] = run
	}
	run.count++
	join(&run.Loop, Loop{Start: now, Jobs: []int{e.Victim.Job.Index, cmp.Or(e.For, e.Victim).Job.Index}, Plugins: e.Plugins, Outcomes: []Outcome{e.Outcome}})
	l.longest = max(l.longest, run.count)
	l.hopeless = l.hopeless || run.count >= hopelessEvictions && (now-run.Start)/Time(run.count) < hopelessPace
}

func join(l *Loop, other Loop) {
	l.Start = min(l.Start, other.Start)
	l.Jobs = include(l.Jobs, other.Jobs...)
	l.Plugins = include(l.Plugins, other.Plugins...)
	l.Outcomes = include(l.Outcomes, other.Outcomes...)
}

// looping reports whether nothing is left to happen but more of the same evictions.
func (s *Session) looping() bool {
	l, q := &s.loops, &s.events
	if l.hopeless || l.longest < loopEvictions || q.arrived < len(s.World().Jobs) || s.Now() < q.fleetSettles || s.held.next() != Never {
		return l.hopeless
	}
	// New nodes may end the evictions, but not if the autoscaler has had time to add them all, and take them away.
	if s.scaler != nil && s.scaler.NextChange() != Never && l.scalings <= 2*len(s.Nodes()) {
		return false
	}
	for _, o := range l.away {
		if l.awaited(o) {
			return false
		}
	}
	return !q.agenda.contains(func(e event) bool {
		if e.kind == jobOverdue {
			return !e.pod.Job.Finished()
		}
		run := l.streaks[e.pod]
		return !e.void() && (run == nil || run.count < loopEvictions)
	})
}

// found returns the loops. Streaks that have a job in common are one loop.
func (l *loops) found() []Loop {
	var found []Loop
	pods := slices.SortedFunc(maps.Keys(l.streaks), func(a, b *Pod) int { return cmp.Or(a.Job.Index-b.Job.Index, cluster.ByName(a, b)) })
	for _, pod := range pods {
		run := l.streaks[pod]
		if run.count < loopEvictions {
			continue
		}
		loop := run.Loop
		found = slices.DeleteFunc(found, func(other Loop) bool {
			shared := slices.ContainsFunc(other.Jobs, func(job int) bool { return slices.Contains(run.Jobs, job) })
			if shared {
				join(&loop, other)
			}
			return shared
		})
		slices.Sort(loop.Jobs)
		slices.Sort(loop.Outcomes)
		found = append(found, loop)
	}
	return found
}
