package evict

import (
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/cluster"
)

// Shortcut ReclaimableQueues. Reclaim counts as possible victims only the pods of queues from
// which a plugin would take any: under proportion, those with more than they deserve. A queue is
// asked again when the feed QueueAllocation has it, and all are when the revision has changed.
type donors struct {
	tiers    [][]sim.Promises
	changed  *cluster.Feed
	revision int64
	// flags has a byte for each queue, and last is the same as a string.
	flags []byte
	last  string
}

// mask returns a byte for each queue, which is 0 if none of its pods would be offered.
func (d *donors) mask(c *cluster.State) string {
	if d.changed == nil {
		d.changed, d.flags = c.Watch(cluster.QueueAllocation), make([]byte, len(c.Queues))
	}
	changed := d.changed.Drain()
	if len(changed) == 0 && d.revision == c.Revision {
		return d.last
	}
	for _, i := range changed {
		d.assess(c.Queues[i], c.Shortcuts)
	}
	if d.revision != c.Revision {
		d.revision = c.Revision
		for _, queue := range c.ActiveQueues {
			d.assess(queue, c.Shortcuts)
		}
	}
	if d.last != string(d.flags) {
		d.last = string(d.flags)
	}
	return d.last
}

func (d *donors) assess(queue *sim.Queue, shortcuts *shortcut.Set) {
	d.flags[queue.Index] = 0
	switch {
	case queue.Allocated()[sim.Pods] == 0 || queue.Spec.Unreclaimable:
	case !shortcuts.On(shortcut.ReclaimableQueues) || d.mayOffer(queue):
		d.flags[queue.Index] = 1
	default:
		shortcuts.Hit(shortcut.ReclaimableQueues)
	}
}

func (d *donors) mayOffer(queue *sim.Queue) bool {
	for _, tier := range d.tiers {
		refused := false
		for i := range tier {
			refused = refused || tier[i].ReclaimsFrom != nil && !tier[i].ReclaimsFrom(queue)
		}
		if !refused {
			return true
		}
	}
	return false
}
