package sim

// donors tracks which queues might be reclaimed from.
type donors struct {
	// mask has a byte for each queue, as of the last refresh, and changes counts its changes.
	mask    string
	changes int64

	flags      []byte // nil if no action evicts
	unassessed []*Queue
	revision   int64
}

// reassess notes that a queue's allocation has changed.
func (d *donors) reassess(queue *Queue) {
	if d.flags != nil && !queue.unassessed {
		queue.unassessed, d.unassessed = true, append(d.unassessed, queue)
	}
}

func (d *donors) refresh(s *Session) {
	if d.revision != s.revision || len(d.unassessed) > 0 {
		d.assess(s)
	}
}

func (d *donors) assess(s *Session) {
	if d.revision != s.revision {
		d.revision = s.revision
		for _, queue := range s.active {
			d.reassess(queue)
		}
	}
	for _, queue := range d.unassessed {
		queue.unassessed, d.flags[queue.Index] = false, 0
		if queue.allocated[Pods] > 0 && !queue.Spec.Unreclaimable && s.plugins.foresight.reclaimsFrom(queue) {
			d.flags[queue.Index] = 1
		}
	}
	if d.unassessed = d.unassessed[:0]; d.mask != string(d.flags) {
		d.mask = string(d.flags)
		d.changes++
	}
}
