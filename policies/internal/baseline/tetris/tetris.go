// Package tetris is the multi-resource packing of Grandl et al. (SIGCOMM 2014): a plugin that scores
// a pod's alignment with a node, and an action that weighs that against the jobs' remaining work.
package tetris

import (
	"errors"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/baseline/follow"
	"github.com/scoria-sim/scoria/policies/start"
	"github.com/scoria-sim/scoria/sim"
)

// Plugin declares the plugin alignment.
func Plugin() policies.Plugin {
	return policies.Plugin{
		Name:    "alignment",
		Summary: "scores the dot product of a pod's requests and what a node has free, as Tetris does",
		New: policies.Fixed(func(*sim.Session) sim.Hooks {
			score := func(pod *sim.Pod, node *sim.Node) float64 { return 100 * alignment(pod, node) }
			return sim.Hooks{Terms: []sim.Term{{Name: "alignment", Weight: 1, Reads: sim.ReadsUsage, Score: score}}}
		}),
	}
}

// alignment counts both vectors in fractions of the node.
func alignment(pod *sim.Pod, node *sim.Node) (sum float64) {
	for r, capacity := range node.Capacity() {
		if sim.Resource(r) != sim.Pods && capacity > 0 {
			sum += float64(float64(pod.Shape.Requests[r]) / float64(capacity) * (float64(node.Free()[r]) / float64(capacity)))
		}
	}
	return sum
}

// Action declares the action.
func Action() policies.Action {
	return policies.Action{
		Name:      "tetris",
		Summary:   "starts the job that best combines alignment with a node and little work left",
		Arguments: []policies.Argument{{Name: "fairness", Kind: policies.Float, Default: "0.25"}},
		New: func(args policies.Arguments) (func(*sim.Session) func(), error) {
			fairness := args.Float("fairness")
			if !(fairness >= 0 && fairness < 1) {
				return nil, &policies.ArgumentError{Key: "fairness", Err: errors.New("want a number from 0 up to, but not including, 1")}
			}
			return func(s *sim.Session) func() {
				a := &action{s: s, fairness: fairness, backlog: follow.NewBacklog(s)}
				watch := start.NewWatch(s, "tetris", nil)
				watch.Tell = a.backlog.Moved.Add
				return func() { watch.Pass(a.pass) }
			}, nil
		},
	}
}

type action struct {
	s          *sim.Session
	fairness   float64
	backlog    *follow.Backlog
	candidates []candidate
}

// A candidate is a job with pods that wait.
type candidate struct {
	job                    *sim.Job
	pod                    *sim.Pod
	share, work, alignment float64
}

func (a *action) pass() {
	a.candidates = a.candidates[:0]
	for _, job := range a.backlog.Hopeful() {
		share, _ := job.Allocated().DominantShare(a.s.Capacity())
		a.candidates = append(a.candidates, candidate{job: job, pod: a.s.PendingPods(job, nil)[0], share: share, work: -1})
	}
	for a.align(); len(a.candidates) > 0; {
		best := a.best()
		job := a.candidates[best].job
		a.candidates = slices.Delete(a.candidates, best, best+1)
		if start.Job(a.s, job) {
			a.align()
		}
	}
}

// align scores each candidate on its pod's best node, and drops those that have none.
func (a *action) align() {
	search, kept := a.s.Parts().Search, a.candidates[:0]
	for _, c := range a.candidates {
		node := search.Peek(c.pod)
		if node == nil {
			continue
		}
		c.alignment = alignment(c.pod, node)
		if c.work < 0 {
			c.work = a.work(c.job)
		}
		kept = append(kept, c)
	}
	a.candidates = kept
}

// work sums, over the pods that wait, the time left times the fractions of the fleet that they ask for.
func (a *action) work(job *sim.Job) (work float64) {
	left := a.s.JobRemaining(job)
	for i := range job.Pods {
		pod := &job.Pods[i]
		if !job.Spec.SharesWork {
			left = a.s.Remaining(pod)
		}
		for r, capacity := range a.s.Capacity() {
			if pod.Status() == sim.PodPending && sim.Resource(r) != sim.Pods && capacity > 0 {
				work += float64(left.Seconds() * float64(pod.Shape.Requests[r]) / float64(capacity))
			}
		}
	}
	return work
}

// best returns the candidate with the highest alignment − ε × work, among those with the lowest
// shares. ε gives the two terms the same mean.
func (a *action) best() (best int) {
	var alignments, works float64
	shares := make([]float64, len(a.candidates))
	for i, c := range a.candidates {
		alignments, works, shares[i] = alignments+c.alignment, works+c.work, c.share
	}
	slices.Sort(shares)
	limit, epsilon := shares[int(math.Ceil((1-a.fairness)*float64(len(shares))))-1], 0.0
	if works > 0 {
		epsilon = alignments / works
	}
	top := math.Inf(-1)
	for i, c := range a.candidates {
		if score := c.alignment - float64(epsilon*c.work); c.share <= limit && score > top {
			best, top = i, score
		}
	}
	return best
}
