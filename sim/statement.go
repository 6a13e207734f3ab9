package sim

import (
	"errors"
	"fmt"
	"math/bits"
)

// A Statement is a series of changes that can be undone as one. Statements
// nest: what an inner one neither commits nor discards belongs to the outer.
// Placements that are never committed hold their room until the cycle ends.
type Statement struct {
	s      *Session
	mark   int
	chance chance
}

// chance is all that a seeded run draws on.
type chance struct {
	lots   uint64
	sample int // the node at which the next sample starts
}

// A change is an entry of the undo log: a pod that moved, or a value saved.
type change struct {
	pod      *Pod
	eviction *Eviction
	value    *int64
	was      int64
}

// Begin starts a statement.
func (s *Session) Begin() Statement { return Statement{s, len(s.log), s.chance} }

// Save remembers a value that a plugin is about to change, so that discarding
// the statement in progress restores it.
func (s *Session) Save(value *int64) {
	s.log = append(s.log, change{value: value, was: *value})
}

// Lot draws a number from 0 to n−1. Discarding a statement takes its draws back.
// A run with no seed draws as one with seed 0 does.
func (s *Session) Lot(n int) int {
	// SplitMix64, whose whole state is one word that a statement can save.
	s.chance.lots += 0x9e3779b97f4a7c15
	lot, _ := bits.Mul64(mix(s.chance.lots), uint64(n))
	return int(lot)
}

func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Place puts a pending pod on a node: allocated if there is room now, and
// pipelined if it must wait for releasing pods.
func (st Statement) Place(pod *Pod, node *Node) {
	status := PodPipelined
	if pod.Shape.BestEffort || node.releasing == 0 || node.idleFor(pod.Shape.Requests) {
		status = PodAllocated
	}
	st.place(pod, node, status, nil)
}

// Pipeline holds room on a node for a pending pod, which is not bound in this
// cycle. If that took evictions, pass nominate: the pod is then nominated to the
// node, even if the statement is discarded.
func (st Statement) Pipeline(pod *Pod, node *Node, nominate bool) {
	if !st.s.evicts {
		panic(errors.New("an action pipelined a pod, but does not declare Evicts"))
	}
	var proposed *Node
	if nominate {
		proposed = node
	}
	st.place(pod, node, PodPipelined, proposed)
}

func (st Statement) place(pod *Pod, node *Node, status Status, proposed *Node) {
	s := st.s
	s.current = pod
	if pod.status != PodPending {
		panic(errors.New("an action placed a pod that is not pending"))
	}
	if !node.present || !pod.Shape.BestEffort && !node.HasRoom(pod.Shape) {
		panic(fmt.Errorf("an action placed the pod on node %s, which has no room for it", node.Spec.Name))
	}
	pod.node, pod.placedIn = node, s.recording.serial
	s.chooseDevice(pod, status == PodAllocated)
	s.move(pod, status)
	pod.setNomination(pod.nominated, proposed)
	s.log = append(s.log, change{pod: pod})
	s.tentative = append(s.tentative, pod)
}

// Evict evicts a running pod to make room for another. The outcome is
// [Preempted] or [Reclaimed].
func (st Statement) Evict(pod, forPod *Pod, outcome Outcome) {
	s := st.s
	if pod.status != PodRunning || !s.evicts {
		panic(fmt.Errorf("pod %s was evicted while not running, or by an action that does not declare Evicts", pod.Name()))
	}
	eviction := s.eviction.note(pod, forPod, outcome)
	if evicting := s.options.Observer.Evicting; evicting != nil {
		evicting(s, new(*eviction))
	}
	s.move(pod, PodEvicted)
	s.prospects.evicted = append(s.prospects.evicted, pod)
	s.log = append(s.log, change{pod: pod, eviction: eviction})
	s.tentative = append(s.tentative, pod)
}

// Commit binds the pods that the statement allocated and carries out its evictions.
func (st Statement) Commit() {
	s := st.s
	for _, change := range st.changes() {
		switch {
		case change.pod == nil:
		case change.pod.status == PodAllocated:
			s.Bind(change.pod)
		case change.eviction != nil:
			s.beginGrace(change.eviction)
		}
	}
	st.forget()
}

// Discard undoes the statement, with its lots, its samples and what plugins saved.
func (st Statement) Discard() {
	changes := st.changes()
	for i := len(changes) - 1; i >= 0; i-- {
		if change := changes[i]; change.pod == nil {
			*change.value = change.was
		} else {
			st.s.revert(change.pod)
		}
	}
	st.forget()
	st.s.chance = st.chance
}

func (st Statement) changes() []change { return st.s.log[min(st.mark, len(st.s.log)):] }

func (st Statement) forget() { st.s.log = st.s.log[:min(st.mark, len(st.s.log))] }

// revert takes back a placement or an eviction that was not committed.
func (s *Session) revert(pod *Pod) {
	switch {
	case pod.status == PodAllocated, pod.status == PodPipelined:
		s.move(pod, PodPending)
	case pod.status == PodEvicted && s.record.Stays[pod.stay].Outcome == Completed:
		s.move(pod, PodRunning)
	}
}

// Unplace makes a pod that is allocated or pipelined pending again.
func (s *Session) Unplace(pod *Pod) {
	if pod.status == PodAllocated || pod.status == PodPipelined {
		s.move(pod, PodPending)
	}
}

// Admit lets a Pending job into its queue. Its pods exist from the next cycle.
func (s *Session) Admit(job *Job) {
	if job.phase == JobPending {
		s.touch(job)
		s.setPhase(job, JobInqueue)
		notify(s.plugins.admitted, job)
	}
}
