package sim

import "github.com/scoria-sim/scoria/internal/shortcut"

// DefaultGrace is Kubernetes' grace period, which the commands give evicted pods.
const DefaultGrace = 30 * Second

// Options are the settings of a run that are not the scheduler's.
type Options struct {
	// Seed, if not nil, makes the run break ties among nodes at random, and score only
	// a rotating sample of a fleet of over 100 nodes.
	Seed *uint64
	// ScoreAllNodes turns off the sample in a seeded run.
	ScoreAllNodes bool
	// ShareGPUs tracks each GPU. A request of under one is then a share of a single
	// device, and whole GPUs must be wholly free.
	ShareGPUs bool
	// DropWaiting drops every job that does not start as it arrives.
	DropWaiting bool
	// Exhaustive turns every shortcut off. The results are the same.
	Exhaustive bool
	// Shortcuts is for Scoria's own tests. It turns some off, and gets the counts of all.
	Shortcuts *shortcut.Set
	// Grace is how long an evicted pod holds its resources.
	Grace Time
	// Checkpoint, if not 0, is how often a pod saves its work.
	Checkpoint Time
	// Restore is how long a pod holds its room without working when it takes up saved work again.
	Restore Time
	// Progress, if set, is told now and then how many jobs have finished.
	Progress func(finished int)
	// Recording, if set, is shown the record now and then. Stays, Ends, Arrivals and Withdrawals only
	// grow, and what they say of the time before the latest end is final, so another goroutine may
	// read that through a copy of the struct while the run goes on.
	Recording func(*Record)
	Observer  Observer
}

// An Observer watches a run without changing it. Any field may be left out.
type Observer struct {
	// Arrived is told of each job as it arrives.
	Arrived func(*Job)
	// Wants asks for a pod's next choice of node to be passed to Decided. Such a
	// choice takes the plain path. It may be undone later: see Bound.
	Wants   func(*Pod) bool
	Decided func(*Decision)
	// Bound is told of each stay as it starts.
	Bound func(*Pod, Stay)
	// Evicting is told of each eviction just before it is made. It may be undone
	// later: the record shows whether the victim's stay ended so.
	Evicting func(*Session, *Eviction)
	// Settled is called after the last cycle of each instant, and returns whether
	// the run is to go on.
	Settled func(*Session) bool
}

func (o *Observer) watches() bool {
	return o.Arrived != nil || o.Wants != nil || o.Bound != nil || o.Evicting != nil || o.Settled != nil
}
