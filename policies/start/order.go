package start

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// InOrder runs each of the jobs that fits beside those before it. A job that runs stays where it is,
// unless an earlier one needs its room: the latest are suspended first, and go on elsewhere if they can.
// Jobs that are not listed are left alone, as are those with pods that may not be evicted.
func InOrder(s *sim.Session, jobs []*sim.Job) {
	l := line{s: s, suspended: map[*sim.Job]bool{}}
	for _, job := range jobs {
		if job.Count(sim.PodRunning) > 0 && Suspendable(job) {
			l.later = append(l.later, job)
		}
	}
	for _, job := range jobs {
		if len(l.later) > 0 && l.later[0] == job {
			l.later = l.later[1:]
			l.count(job, -1)
		}
		if job.Count(sim.PodPending) > 0 {
			l.turn(job)
		}
	}
}

// Suspendable reports whether a scheduler may take the job off its nodes.
func Suspendable(job *sim.Job) bool {
	return !job.Foreign() && !slices.ContainsFunc(job.Spec.Roles, func(role sim.RoleSpec) bool { return role.Unpreemptable })
}

// Preempts reports whether other jobs may be suspended for the job.
func Preempts(job *sim.Job) bool {
	return !slices.ContainsFunc(job.Spec.Roles, func(role sim.RoleSpec) bool { return role.NeverPreempts })
}

// A Victim is a job that has made way, with the pods that it had running. Only those are to be put
// back: one that an earlier suspension left pending would take the room of another victim.
type Victim struct {
	Job  *sim.Job
	Pods []*sim.Pod
}

// Suspend makes the job a victim.
func Suspend(s *sim.Session, job *sim.Job) Victim {
	v := Victim{Job: job}
	for i := range job.Pods {
		if pod := &job.Pods[i]; pod.Status() == sim.PodRunning {
			v.Pods = append(v.Pods, pod)
		}
	}
	s.Suspend(job)
	return v
}

type line struct {
	s *sim.Session
	// later has the jobs that were running, and whose turn is still to come.
	later     []*sim.Job
	suspended map[*sim.Job]bool
	// held has what those hold on each node. It is nil until a job does not fit.
	held map[*sim.Node]sim.Vector
	// most has the most pods of a shape that there was room for, with those jobs gone. It can only fall.
	most map[*sim.Shape]int
}

func (l *line) count(job *sim.Job, sign int64) {
	for i := 0; l.held != nil && i < len(job.Pods); i++ {
		if pod := &job.Pods[i]; pod.Status() == sim.PodRunning {
			if l.held[pod.Node()] == nil {
				l.held[pod.Node()] = l.s.World().Vector(nil)
			}
			l.held[pod.Node()].Add(pod.Shape.Requests, sign)
		}
	}
}

func (l *line) turn(job *sim.Job) {
	if l.suspended[job] {
		l.s.Resume(job)
	}
	if l.hopeless(job, false) {
		return
	}
	Job(l.s, job)
	for job.Count(sim.PodPending) > 0 && Preempts(job) && !l.hopeless(job, true) && l.displace(job) {
	}
}

// hopeless reports whether the job could gain no pod even if all later jobs made way. It counts afresh if asked to.
func (l *line) hopeless(job *sim.Job, afresh bool) bool {
	possible := 0
	for r := range job.Roles {
		role := &job.Roles[r]
		pending := role.Count(sim.PodPending)
		most, known := l.most[role.Shape]
		if pending > 0 && afresh && (!known || most > 0) {
			most, known = l.slots(job.FirstPod(role)), true
		}
		if !known || role.Shape.BestEffort {
			most = pending
		}
		possible += min(most, pending)
	}
	return possible < Lacks(job)
}

func (l *line) slots(pod *sim.Pod) (slots int) {
	if l.held == nil {
		l.held, l.most = map[*sim.Node]sim.Vector{}, map[*sim.Shape]int{}
		for _, job := range l.later {
			l.count(job, 1)
		}
	}
	room := l.s.World().Vector(nil)
	for _, node := range l.s.Nodes() {
		if copy(room, node.Free()); l.held[node] != nil {
			room.Add(l.held[node], 1)
		}
		if node.Present() && pod.Shape.Requests.Fits(room) && l.s.Suits(pod, node) {
			slots += int(pod.Shape.Requests.Times(room, int64(pod.Shape.MostPerNode())))
		}
	}
	l.most[pod.Shape] = slots
	return slots
}

// displace suspends later jobs until the job gains a pod, and resumes those that still have their room.
func (l *line) displace(job *sim.Job) (gained bool) {
	var victims []Victim
	for i := len(l.later) - 1; i >= 0 && !gained; i-- {
		if victim := l.later[i]; victim.Count(sim.PodRunning) > 0 {
			l.count(victim, -1)
			victims = append(victims, Suspend(l.s, victim))
			gained = Job(l.s, job)
		}
	}
	for _, victim := range slices.Backward(victims) {
		l.suspended[victim.Job] = !l.s.ResumePods(victim.Pods)
		l.count(victim.Job, 1)
	}
	return gained
}
