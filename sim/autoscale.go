package sim

import (
	"slices"

	"github.com/scoria-sim/scoria/sim/autoscale"
)

func (s *Session) openScaler() {
	rules := autoscale.Rules{Suits: s.reasons.Suits}
	if waits := s.reasons.Waits; waits != nil {
		rules.Held = func(job *Job) bool {
			return !job.AwaitsPods() && slices.Contains([]Cause{NotAdmitted, QueueLimit}, waits(job).Cause)
		}
	}
	s.scaler = autoscale.New(s.cluster, s.search, rules)
	if s.scaler != nil {
		s.record.Scaled = make([][]Span, len(s.Nodes()))
	}
}

// allowForBoots blames a job's want of a node on the time to boot, if one is coming for it.
func (s *Session) allowForBoots(job *Job, blocker Blocker) Blocker {
	if s.scaler != nil && slices.Contains([]Cause{NoRoom, Fragmented, Constrained, GangMinimum}, blocker.Cause) && s.scaler.Boots(job) {
		return Blocker{Cause: NoRoom, Detail: "until a new node has booted"}
	}
	return blocker
}

// scan runs the autoscaler's scans up to the limit or the next event. It returns when the
// autoscaler will next act, or Never.
func (s *Session) scan(limit Time) Time {
	q, a := &s.events, s.scaler
	// Once no work is left to arrive or to end, giving nodes back could only keep the run going.
	shrinks := q.arrived < len(s.World().Jobs) || s.held.next() != Never || q.agenda.Busy()
	for {
		s.StopIfCanceled()
		useful := a.NextUsefulScan(shrinks)
		at := useful
		if s.options.Exhaustive && shrinks {
			at = a.NextScan()
		}
		if at == Never || at > min(limit, a.NextChange()) || q.agenda.Advance(at) < at {
			return min(useful, a.NextChange())
		}
		a.Scan(at, shrinks)
	}
}

func (s *Session) scales() bool { return s.scaler != nil && s.scaler.NextChange() != Never }

// offer lets a pool's node come or go by its own spec, as when it fails.
func (s *Session) offer(node *Node, available bool) {
	if present := s.scaler.Offer(node, available); present != node.Present() {
		s.setScaled(node, present)
	}
}

// scale makes the autoscaler's changes of this instant.
func (s *Session) scale() {
	for change, due := s.scaler.TakeChange(); due; change, due = s.scaler.TakeChange() {
		s.work.Scale(change.Node)
		s.setScaled(change.Node, change.Joins)
	}
}

func (s *Session) setScaled(node *Node, present bool) {
	spans := &s.record.Scaled[node.Index]
	if present {
		*spans = append(*spans, Span{Start: s.Now(), End: Never})
	} else {
		(*spans)[len(*spans)-1].End = s.Now()
	}
	s.setPresent(node, present)
}
