package sim

// Reasons are an action's own account of its decisions, for one that does not decide by the
// plugins' hooks. They must change no decision. Any may be nil.
type Reasons struct {
	// Waits returns what keeps a job waiting. [Session.Diagnose] then makes no attempt of its own.
	Waits func(*Job) Blocker
	// Suits reports whether a pod may ever run on a node, room aside.
	Suits func(*Pod, *Node) bool
	// Priority returns the terms of a waiting job's priority, or none if it is not a sum.
	Priority func(*Job) []Factor
	// Started says in a phrase why the job that is being bound goes before one that waits.
	Started func(job, waiting *Job) string
	// Unschedulable returns the scheduler's own message on a pending pod that no node takes, or "".
	Unschedulable func(*Pod) string
	// Rejected puts the rejections of a decision that was just made into the scheduler's words, and
	// Evicted says how the victim of an eviction that is about to be made was chosen.
	Rejected func(*Decision)
	Evicted  func(*Eviction) string
}

// A Factor is one term of a job's priority, which adds Weight × Value to it.
type Factor struct {
	Name   string  `json:"name"`
	Weight float64 `json:"weight"`
	Value  float64 `json:"value"`
}

// GiveReasons is for an action's Open.
func (s *Session) GiveReasons(r Reasons) { s.reasons = r }

// Reasons returns what an action gave.
func (s *Session) Reasons() Reasons { return s.reasons }
