package work

import (
	"cmp"
	"maps"
	"slices"

	"github.com/scoria-sim/scoria/sim/agenda"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

const (
	// loopEvictions is how often every pod on the fleet must have been evicted, with
	// no work finished or saved and nothing left to arrive, for a run to be ended.
	loopEvictions = 100
	// hopelessEvictions ends a run whatever else goes on. With little or no grace
	// period, the clock would otherwise never reach the next event.
	hopelessEvictions, hopelessPace = 10_000, world.Second
)

// A streak is one pod's evictions since the run last made headway.
type streak struct {
	world.Loop
	count int
}

// Loops watches for evictions that lead nowhere.
type Loops struct {
	streaks  map[*cluster.Pod]*streak
	longest  int
	hopeless bool
	// began is when the first of the streaks did, and scalings counts the autoscaler's changes since.
	began    world.Time
	scalings int
	// away has the outages that go on.
	away map[*cluster.Node]outage
}

type outage struct {
	start world.Time
	// tookOthers is set if it took a pod that the evictions spare.
	tookOthers bool
}

// awaited reports whether the outage's end may end the evictions. It may have caused them if it
// began before they did.
func (l *Loops) awaited(o outage) bool { return o.tookOthers || o.start <= l.began }

// Headway notes that work was finished or saved, or that something new happened.
func (l *Loops) Headway() {
	if len(l.streaks) > 0 {
		clear(l.streaks)
		l.longest = 0
	}
}

// BeginOutage notes that a node is about to fail. Random outages never cease, so one is no headway.
func (l *Loops) BeginOutage(node *cluster.Node, now world.Time) {
	if l.away == nil {
		l.away = map[*cluster.Node]outage{}
	}
	l.away[node] = outage{now, slices.ContainsFunc(node.UnsortedPods(), func(pod *cluster.Pod) bool { return l.streaks[pod] == nil })}
}

// EndOutage notes that it is back.
func (l *Loops) EndOutage(node *cluster.Node) {
	if l.awaited(l.away[node]) {
		for _, run := range l.streaks {
			run.count = 0
		}
		l.longest = 0
	}
	delete(l.away, node)
}

// Scale notes that the autoscaler is about to add or remove a node, and drains it.
func (t *Tracker) Scale(node *cluster.Node) {
	t.Loops.scalings++
	for _, pod := range slices.Clone(node.Pods()) {
		eviction := &cluster.Eviction{Victim: pod, Outcome: world.Drained}
		t.Loops.evicted(eviction, t.c.Now)
		t.remove(pod, world.Drained, eviction)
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

func (l *Loops) evicted(e *cluster.Eviction, now world.Time) {
	if l.streaks == nil {
		l.streaks = map[*cluster.Pod]*streak{}
	}
	if len(l.streaks) == 0 {
		l.began, l.scalings = now, 0
	}
	run := l.streaks[e.Victim]
	if run == nil {
		run = &streak{Loop: world.Loop{Start: now}}
		l.streaks[e.Victim] = run
	}
	run.count++
	join(&run.Loop, world.Loop{Start: now, Jobs: []int{e.Victim.Job.Index, cmp.Or(e.For, e.Victim).Job.Index}, Plugins: e.Plugins, Outcomes: []world.Outcome{e.Outcome}})
	l.longest = max(l.longest, run.count)
	l.hopeless = l.hopeless || run.count >= hopelessEvictions && (now-run.Start)/world.Time(run.count) < hopelessPace
}

func join(l *world.Loop, other world.Loop) {
	l.Start = min(l.Start, other.Start)
	l.Jobs = include(l.Jobs, other.Jobs...)
	l.Plugins = include(l.Plugins, other.Plugins...)
	l.Outcomes = include(l.Outcomes, other.Outcomes...)
}

// Looping reports whether nothing is left to happen but more of the same evictions. The caller
// says whether any job or node is still to come or go, and whether the autoscaler has plans.
func (t *Tracker) Looping(expectsMore, scales func() bool) bool {
	l := &t.Loops
	if l.hopeless || l.longest < loopEvictions || expectsMore() {
		return l.hopeless
	}
	// New nodes may end the evictions, but not if the autoscaler has had time to add them all, and take them away.
	if scales() && l.scalings <= 2*len(t.c.Nodes) {
		return false
	}
	for _, o := range l.away {
		if l.awaited(o) {
			return false
		}
	}
	return !t.agenda.Contains(func(e agenda.Event) bool {
		if e.Kind == agenda.JobOverdue {
			return !e.Pod.Job.Finished()
		}
		run := l.streaks[e.Pod]
		return !e.Void() && (run == nil || run.count < loopEvictions)
	})
}

// Found returns the loops. Streaks that have a job in common are one loop.
func (l *Loops) Found() []world.Loop {
	var found []world.Loop
	pods := slices.SortedFunc(maps.Keys(l.streaks), func(a, b *cluster.Pod) int { return cmp.Or(a.Job.Index-b.Job.Index, cluster.ByName(a, b)) })
	for _, pod := range pods {
		run := l.streaks[pod]
		if run.count < loopEvictions {
			continue
		}
		loop := run.Loop
		found = slices.DeleteFunc(found, func(other world.Loop) bool {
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
