package step

import (
	"container/list"
	"fmt"
	"maps"
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// A view is the cluster as the program knows it. Only what changes is sent, so the cost of a
// decision does not grow with the fleet, nor with the number of like jobs that wait.
type view struct {
	session *sim.Session
	// known has the jobs that have arrived and not finished, by index.
	known        map[int]*knownJob
	running      map[int]*sim.Job
	changedJobs  map[int]*sim.Job
	changedNodes map[int]*sim.Node

	// demands are in the order of their ids.
	demands    []*demand
	demandOf   map[demandKey]*demand
	lastDemand int
}

type knownJob struct {
	*sim.Job
	pending int
	// demand is nil unless the job waits, and place is then its own in the demand's list.
	demand *demand
	place  *list.Element
}

// A demand is some jobs that wait for the same, so that one fits if and only if all do.
type demand struct {
	id   int
	key  demandKey
	jobs list.List
}

type demandKey struct {
	shape      *sim.Shape
	queue      *sim.Queue
	pods, need int
	// alone is set for a job that may be unlike any other.
	alone *sim.Job
}

func newView(s *sim.Session) view {
	return view{
		session: s, known: map[int]*knownJob{}, running: map[int]*sim.Job{},
		changedJobs: map[int]*sim.Job{}, changedNodes: map[int]*sim.Node{}, demandOf: map[demandKey]*demand{},
	}
}

func (v *view) jobChanged(job *sim.Job)    { v.changedJobs[job.Index] = job }
func (v *view) nodeChanged(node *sim.Node) { v.changedNodes[node.Index] = node }

func (v *view) job(id int) (*sim.Job, error) {
	if job := v.known[id]; job != nil {
		return job.Job, nil
	}
	if jobs := v.session.World().Jobs; id >= 0 && id < len(jobs) {
		return nil, fmt.Errorf("job %s is not in the cluster: it has finished, or is yet to come", jobs[id].Name)
	}
	return nil, fmt.Errorf("no job has the id %d", id)
}

func (v *view) nodes(ids []int) ([]*sim.Node, error) {
	fleet, nodes := v.session.Nodes(), make([]*sim.Node, len(ids))
	for i, id := range ids {
		if id < 0 || id >= len(fleet) {
			return nil, fmt.Errorf("no node has the id %d: they go from 0 to %d", id, len(fleet)-1)
		}
		nodes[i] = fleet[id]
	}
	return nodes, nil
}

func (v *view) hello() *hello {
	h := &hello{Protocol: Protocol}
	for _, node := range v.session.Nodes() {
		h.Nodes = append(h.Nodes, nodeSpec{node.Spec.Name, node.Spec.Labels, amountsOf(v.session.World(), node.Capacity())})
	}
	return h
}

// drain returns the values in the order of their keys, and leaves a new map: one that was
// once large stays slow to range over.
func drain[T any](changed *map[int]T) []T {
	values := make([]T, 0, len(*changed))
	for _, index := range slices.Sorted(maps.Keys(*changed)) {
		values = append(values, (*changed)[index])
	}
	*changed = map[int]T{}
	return values
}

// changes brings the view up to date, and returns what it took.
func (v *view) changes() *state {
	changes := &state{Time: v.session.Now().Seconds()}
	for _, job := range drain(&v.changedJobs) {
		known := v.known[job.Index]
		if known == nil {
			known = &knownJob{Job: job}
			v.known[job.Index], changes.Arrived = known, append(changes.Arrived, v.specOf(job))
		}
		v.file(known)
		if job.Finished() {
			delete(v.known, job.Index)
			changes.Finished = append(changes.Finished, v.progressOf(job))
		} else {
			changes.Jobs = append(changes.Jobs, v.stateOf(known))
		}
	}
	for _, node := range drain(&v.changedNodes) {
		free := node.Free()
		if !node.Present() {
			free = v.session.World().Vector(nil)
		}
		changes.Nodes = append(changes.Nodes, nodeState{node.Index, node.Present(), amountsOf(v.session.World(), free)})
	}
	v.demands = slices.DeleteFunc(v.demands, func(d *demand) bool {
		if d.jobs.Len() == 0 {
			delete(v.demandOf, d.key)
		}
		return d.jobs.Len() == 0
	})
	return changes
}

// file lists a job as running, and under its demand, as far as it is either.
func (v *view) file(job *knownJob) {
	delete(v.running, job.Index)
	if job.Placed() > 0 {
		v.running[job.Index] = job.Job
	}
	if job.demand != nil {
		job.demand.jobs.Remove(job.place)
		job.demand = nil
	}
	if job.pending = job.Count(sim.PodPending); job.pending == 0 {
		return
	}
	role := &job.Roles[0]
	key := demandKey{shape: role.Shape, queue: job.Queue, pods: job.pending, need: int(job.Spec.MinAvailable)}
	if len(job.Roles) > 1 || job.pending < len(job.Pods) || v.session.Parts().Search.Volatile(role.Shape) || v.session.Exhaustive() {
		key = demandKey{alone: job.Job}
	}
	if job.demand = v.demandOf[key]; job.demand == nil {
		v.lastDemand++
		job.demand = &demand{id: v.lastDemand, key: key}
		v.demandOf[key], v.demands = job.demand, append(v.demands, job.demand)
	}
	job.place = job.demand.jobs.PushBack(job.Job)
}

// fitting returns the demands that could be met now.
func (v *view) fitting() (ids []int) {
	for _, d := range v.demands {
		if (placer{s: v.session, job: d.jobs.Front().Value.(*sim.Job)}).fits() {
			ids = append(ids, d.id)
		}
	}
	v.session.Parts().Cluster.Deciding = nil // or an error would name the last pod that was tried
	return ids
}

func (v *view) specOf(job *sim.Job) jobSpec {
	s := job.Spec
	spec := jobSpec{
		ID: job.Index, Name: s.Name, Queue: job.Queue.Spec.Name, User: s.User, Submit: s.Submit.Seconds(), Priority: s.Priority,
		Estimate: s.ExpectedLength().Seconds(), MinPods: s.MinAvailable, Profile: s.Profile(), Attributes: s.Attributes(),
	}
	for r := range job.Roles {
		role := &job.Roles[r]
		spec.Roles = append(spec.Roles, roleSpec{role.Spec.Name, role.Spec.Replicas, amountsOf(v.session.World(), role.Shape.Requests)})
	}
	return spec
}

func (v *view) stateOf(job *knownJob) jobState {
	state := jobState{progress: v.progressOf(job.Job), Waiting: job.pending, On: make([]int, 0, job.Placed())}
	for i := range job.Pods {
		if pod := &job.Pods[i]; pod.Working() {
			state.On = append(state.On, pod.Node().Index)
		}
	}
	if job.demand != nil {
		state.Demand = job.demand.id
	}
	if start := v.session.FirstStart(job.Job); start != sim.Never {
		state.FirstStart = new(start.Seconds())
	}
	return state
}

func (v *view) progressOf(job *sim.Job) progress {
	p := progress{ID: job.Index, Service: v.session.Service(job)}
	if job.Finished() {
		return p
	}
	p.Remaining = v.session.JobRemaining(job).Seconds()
	for i := range job.Pods {
		if speed, _ := v.session.Speed(&job.Pods[i]); speed > 0 && (p.Speed == 0 || speed < p.Speed) {
			p.Speed = speed
		}
	}
	return p
}

func (v *view) speedsOf(job *sim.Job) []float64 {
	speeds := make([]float64, len(v.session.Nodes()))
	for i, node := range v.session.Nodes() {
		speeds[i] = v.session.SpeedOn(job, node)
	}
	return speeds
}

// unsettled reports whether this cycle has bound or suspended a pod for good.
func (v *view) unsettled() bool {
	for index, job := range v.changedJobs {
		if job.Count(sim.PodBound) > 0 || job.Count(sim.PodPending) != v.known[index].pending {
			return true
		}
	}
	return false
}

// progressOfRunning is sent only when asked for, since it changes with the time.
func (v *view) progressOfRunning() []progress {
	all := make([]progress, 0, len(v.running))
	for _, index := range slices.Sorted(maps.Keys(v.running)) {
		all = append(all, v.progressOf(v.running[index]))
	}
	return all
}
