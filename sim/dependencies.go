package sim

import (
	"container/heap"

	"github.com/scoria-sim/scoria/sim/world"
)

// held has the jobs that wait for others to complete. The cluster does not have them until their release.
type held struct {
	// lacks counts, by job, those that it still waits for. It is nil if the world has no dependencies.
	lacks []int32
	due   releases
}

// releases is a heap of the jobs that lack nothing, and whose time is still to come.
type releases []release

type release struct {
	at  Time
	job int
}

func (r releases) Len() int      { return len(r) }
func (r releases) Swap(i, j int) { r[i], r[j] = r[j], r[i] }
func (r releases) Less(i, j int) bool {
	return r[i].at < r[j].at || r[i].at == r[j].at && r[i].job < r[j].job
}
func (r *releases) Push(x any) { *r = append(*r, x.(release)) }
func (r *releases) Pop() any   { *r = (*r)[:len(*r)-1]; return nil }

func (h *held) open(w *World) {
	if w.HasDependencies() {
		h.lacks = make([]int32, len(w.Jobs))
		for j := range w.Jobs {
			h.lacks[j] = int32(len(w.Jobs[j].After()))
		}
	}
}

func (h *held) next() Time {
	if len(h.due) == 0 {
		return Never
	}
	return h.due[0].at
}

// submit lets a job arrive at its submit time, unless it comes after others.
func (s *Session) submit(index int) {
	if s.held.lacks == nil || len(s.World().Jobs[index].After()) == 0 {
		s.arriveReleased(index)
		s.arrive(index)
	}
}

// arriveReleased lets the jobs arrive that are released now, as far as they come before the one of that index.
func (s *Session) arriveReleased(before int) {
	for h := &s.held; h.next() == s.Now() && h.due[0].job < before; heap.Pop(&h.due) {
		s.record.Releases[h.due[0].job] = s.Now()
		s.arrive(h.due[0].job)
	}
}

// releaseDependents is called when a job completes.
func (s *Session) releaseDependents(job *Job) {
	for _, j := range s.World().Dependents(job.Index) {
		if s.held.lacks[j]--; s.held.lacks[j] == 0 {
			spec := &s.World().Jobs[j]
			heap.Push(&s.held.due, release{max(spec.Submit, s.work.After(spec.Traits.Pause)), int(j)})
		}
	}
}

// noteHeld blames each job that was never released on the first that it still waits for.
func (s *Session) noteHeld() {
	for j := range s.held.lacks {
		for _, dependent := range s.World().Dependents(j) {
			if record := &s.record.Jobs[dependent]; s.record.Jobs[j].End == Never && record.Blocker == nil {
				record.Blocker = &Blocker{Cause: world.Dependency, Detail: "a job that it comes after did not complete"}
			}
		}
	}
}
