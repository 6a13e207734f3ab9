// Package work follows each pod from its binding to its end: its stays on nodes, the work that it
// does in them, and what evictions and suspensions take of that. It writes the record's stays.
//
// Invariants: a pod on a node for good has one stay that has not ended. A pod that works has one
// event that is not void, or shares its job's. Nothing here decides where a pod goes.
package work

import (
	"errors"

	"github.com/scoria-sim/scoria/internal/prefetch"
	"github.com/scoria-sim/scoria/sim/agenda"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/world"
)

// ErrClockOverflow ends a run whose jobs would go on for thousands of years.
var ErrClockOverflow = errors.New("the jobs run on for longer than the clock can count")

// Options are those of the run, and of its observer, with the same names.
type Options struct {
	Grace, Checkpoint, Restore world.Time
	Bound                      func(*cluster.Pod, world.Stay)
}

// A Tracker serves one run.
type Tracker struct {
	// Progress is set whenever a pod is bound, evicted or suspended for good. The cycle clears it.
	Progress bool
	Loops    Loops

	c       *cluster.State
	record  *world.Record
	agenda  *agenda.Agenda
	options Options
	suits   func(*cluster.Pod, *cluster.Node) bool

	teams        teams
	suspensions  suspensions
	served       served
	pacing       *pacing // nil if work is just time
	knownLevels  map[levelsKey][]world.Level
	knownSpreads map[levelsKey][]string
}

// New returns a tracker that adds to the record and to the agenda.
func New(c *cluster.State, record *world.Record, agenda *agenda.Agenda, options Options) *Tracker {
	agenda.Soon = func(pod *cluster.Pod) {
		prefetch.Of(pod.Job)
		if node := pod.Node(); node != nil {
			prefetch.Of(node)
			prefetch.Of(&record.Stays[:cap(record.Stays)][cluster.ProgressOf(pod).Stay])
		}
	}
	return &Tracker{
		c: c, record: record, agenda: agenda, options: options,
		knownLevels: map[levelsKey][]world.Level{}, knownSpreads: map[levelsKey][]string{},
	}
}

// Heed takes the plugins' speeds, and adds the filters that keep pods from a speed of 0. suits is
// the session's method.
func (t *Tracker) Heed(set *hook.Set, suits func(*cluster.Pod, *cluster.Node) bool) {
	hooks := hook.Collect(set.Plugins, func(h *hook.Hooks) func(*cluster.Pod, float64) float64 { return h.Speed })
	if w := t.c.World; w.Speeds != nil || w.HasSharedWork || t.options.Restore > 0 || hooks != nil {
		t.pacing = &pacing{hooks: hooks, jobs: make([]*pacedJob, len(w.Jobs))}
	}
	t.suits = suits
	t.addFilters(set)
}
