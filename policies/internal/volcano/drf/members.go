package drf

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// Shortcut HierarchyTotals. A job that holds nothing adds nothing to its branch, and one that has
// all its pods is saturated, and adds just what it holds. So a branch follows its pods as they come
// and go, and its jobs are looked at one by one only while some job has part of its pods.
type members struct {
	// jobs counts them all. listed has, in order of arrival, at least those that hold something.
	jobs   int
	listed []*sim.Job
	// held is what they hold, and partial how many have some of their pods but not all.
	held    sim.Vector
	partial int
}

// follow takes in a pod that was placed or, with a sign of −1, removed.
func (m *members) follow(pod *sim.Pod, sign int64) {
	m.held.Add(pod.Shape.Requests, sign)
	now, all := pod.Job.Allocated()[sim.Pods], int64(len(pod.Job.Pods))
	if was := now - sign; was == 0 {
		m.list(pod.Job)
	} else if was < all {
		m.partial--
	}
	if now == 0 {
		m.unlist(pod.Job)
	} else if now < all {
		m.partial++
	}
}

// summable reports whether held is what adding up the jobs in float64 would give.
func (m *members) summable() bool { return m.partial == 0 && slices.Max(m.held) <= 1<<53 }

func (m *members) find(job *sim.Job) (at int, found bool) {
	return slices.BinarySearchFunc(m.listed, job.Index, func(other *sim.Job, index int) int { return other.Index - index })
}

// list reports whether the job was not yet listed.
func (m *members) list(job *sim.Job) bool {
	at, found := m.find(job)
	if !found {
		m.listed = slices.Insert(m.listed, at, job)
	}
	return !found
}

func (m *members) unlist(job *sim.Job) {
	at, _ := m.find(job)
	m.listed = slices.Delete(m.listed, at, at+1)
}
