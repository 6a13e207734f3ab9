package explain

import (
	"context"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
)

const repeatAdvice = "it was made by another version of Scoria or of a plugin, or a plugin does not repeat itself; repeat the run"

// A play is one replay in progress.
type play struct {
	*Replay
	s *sim.Session
	// plugins has each plugin's hooks, in the order of the configuration.
	plugins []plugin
	// action is the one that is running, and bound counts the stays so far.
	action string
	bound  int
	// offered, if set, is told of each plugin's answer on who may be evicted.
	offered func(plugin string, candidates, victims []*sim.Pod)

	departure error
}

type plugin struct {
	name string
	sim.Hooks
}

func (r *Replay) newPlay() *play { return &play{Replay: r} }

// watch replays the run until an observer's Settled ends it. Every observer that
// has Decided gets each decision that any of them wants. It fails if the replay
// departs from the stored placements.
func (p *play) watch(ctx context.Context, observers ...sim.Observer) (*sim.Record, error) {
	scheduler, err := p.run.Config.Scheduler()
	if err != nil {
		return nil, err
	}
	stopped := false
	observer := combine(observers)
	options := p.run.Engine()
	options.Exhaustive, options.Progress, options.Observer = false, p.Progress, observer
	options.Observer.Bound = func(pod *sim.Pod, stay sim.Stay) {
		p.checkStart(pod, stay)
		observer.Bound(pod, stay)
		p.bound++
	}
	options.Observer.Settled = func(s *sim.Session) bool {
		if p.bound < p.stored.rows && scenario.Instant(p.stored.start(p.bound)) < s.Now() {
			p.depart(p.bound, "has not placed it by then")
		}
		stopped = p.departure != nil || !observer.Settled(s)
		return !stopped
	}
	record, err := sim.Run(ctx, p.world, p.tap(scheduler), options)
	if err != nil {
		return nil, err
	}
	p.checkEnds(record, stopped)
	return record, p.departure
}

func combine(observers []sim.Observer) sim.Observer {
	all := sim.Observer{Bound: func(*sim.Pod, sim.Stay) {}, Settled: func(*sim.Session) bool { return true }}
	for _, o := range observers {
		before := all
		all.Arrived, all.Decided = both(before.Arrived, o.Arrived), both(before.Decided, o.Decided)
		all.Bound, all.Evicting = both2(before.Bound, o.Bound), both2(before.Evicting, o.Evicting)
		if o.Wants != nil {
			all.Wants = func(pod *sim.Pod) bool { return before.Wants != nil && before.Wants(pod) || o.Wants(pod) }
		}
		if o.Settled != nil {
			all.Settled = func(s *sim.Session) bool { return before.Settled(s) && o.Settled(s) }
		}
	}
	return all
}

func both[A any](f, g func(A)) func(A) {
	switch {
	case f == nil:
		return g
	case g == nil:
		return f
	}
	return func(a A) { f(a); g(a) }
}

func both2[A, B any](f, g func(A, B)) func(A, B) {
	switch {
	case f == nil:
		return g
	case g == nil:
		return f
	}
	return func(a A, b B) { f(a, b); g(a, b) }
}

// tap returns the scheduler with the play listening in on its actions and plugins.
func (p *play) tap(scheduler sim.Scheduler) sim.Scheduler {
	tapped := sim.Scheduler{Actions: slices.Clone(scheduler.Actions)}
	for i, action := range scheduler.Actions {
		tapped.Actions[i].Open = func(s *sim.Session) func() {
			p.s = s
			step := action.Open(s)
			return func() { p.action = action.Name; step() }
		}
	}
	for _, tier := range scheduler.Tiers {
		var plugins []sim.Plugin
		for _, listed := range tier {
			plugins = append(plugins, sim.Plugin{Name: listed.Name, Trusted: listed.Trusted, Open: func(s *sim.Session) sim.Hooks {
				hooks := listed.Open(s)
				p.s, p.plugins = s, append(p.plugins, plugin{listed.Name, hooks})
				hooks.Preemptable = p.tapOffers(listed.Name, hooks.Preemptable)
				hooks.Reclaimable = p.tapOffers(listed.Name, hooks.Reclaimable)
				return hooks
			}})
		}
		tapped.Tiers = append(tapped.Tiers, plugins)
	}
	return tapped
}

type offerHook = func(pod *sim.Pod, candidates, victims []*sim.Pod) []*sim.Pod

func (p *play) tapOffers(plugin string, offer offerHook) offerHook {
	if offer == nil || p.offered == nil {
		return offer
	}
	return func(pod *sim.Pod, candidates, victims []*sim.Pod) []*sim.Pod {
		all := offer(pod, candidates, victims)
		p.offered(plugin, candidates, all[len(victims):])
		return all
	}
}

func (p *play) checkStart(pod *sim.Pod, stay sim.Stay) {
	row, node := p.bound, p.world.Nodes[stay.Node].Name
	if row >= p.stored.rows || p.stored.pod(row) != pod.Name() || p.stored.node(row) != node || p.stored.start(row) != stay.Start.Seconds() {
		p.depart(row, fmt.Sprintf("puts %s on %s at %s", pod.Name(), node, Clock(stay.Start.Seconds())))
	}
}

// checkEnds compares how the stays ended, as far as the replay has gone.
func (p *play) checkEnds(record *sim.Record, stopped bool) {
	if !stopped && p.bound < p.stored.rows {
		p.depart(p.bound, "ends without it")
	}
	for row := 0; row < len(record.Stays) && p.departure == nil; row++ {
		stay := record.Stays[row]
		if stopped && stay.End == p.s.Now() {
			continue // Stopping the replay may be what ended it.
		}
		if p.stored.end(row) != stay.End.Seconds() || p.stored.outcome(row) != stay.Outcome.String() {
			p.depart(row, fmt.Sprintf("has that placement %s at %s", stay.Outcome, Clock(stay.End.Seconds())))
		}
	}
}

func (p *play) depart(row int, replayed string) {
	if p.departure != nil {
		return
	}
	stored := "has no more placements"
	if row < p.stored.rows {
		stay := p.stored.stay(row)
		stored = fmt.Sprintf("put %s on %s at %s", stay.Pod, stay.Node, Clock(stay.Start))
	}
	p.departure = fmt.Errorf("the replay departs from the run in %s, which %s: the replay %s.\nPerhaps %s", p.Path, stored, replayed, repeatAdvice)
}
