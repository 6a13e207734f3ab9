package gavel

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/scoria-sim/scoria/policies/internal/baseline/follow"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
)

// A gpuType is the nodes with one model of GPU.
type gpuType struct {
	nodes  []*sim.Node
	filter sim.Filter
	// capacity is that of the nodes that are present.
	capacity int64
	// speed is the sum of the trace's jobs' speeds on it.
	speed float64
}

// typesOf returns the fleet's types, the fastest first.
func typesOf(s *sim.Session) (types []*gpuType) {
	w := s.World()
	gpu, found := w.Resource(sim.GPU)
	byModel, of := map[string]*gpuType{}, make([]*gpuType, len(w.Nodes))
	for _, node := range s.Nodes() {
		if !found || node.Capacity()[gpu] == 0 {
			continue
		}
		model := node.Spec.Labels[world.ModelLabel]
		if byModel[model] == nil {
			t := &gpuType{}
			t.filter = sim.Filter{Name: "type", Check: func(pod *sim.Pod, node *sim.Node) string {
				if of[node.Index] != t && pod.Shape.Requests[gpu] > 0 {
					return "does not have the type of GPU that the round gives the job"
				}
				return ""
			}}
			for j := range w.Jobs {
				t.speed += w.Speeds.Levels(w.Jobs[j].Profile(), w.Jobs[j].GPUs(), w.Speeds.ModelOf(node.Index))[0].Speed
			}
			byModel[model], types = t, append(types, t)
		}
		of[node.Index] = byModel[model]
		byModel[model].nodes = append(byModel[model].nodes, node)
	}
	slices.SortStableFunc(types, func(a, b *gpuType) int { return cmp.Compare(b.speed, a.speed) })
	return types
}

const none = -1

// A tenant is a job that asks for GPUs. Its lists are by type.
type tenant struct {
	follow.Ref
	gpus   int64
	weight float64
	// speeds is 0 for a type that it cannot use, and allocation is nil until it has been in one.
	speeds, allocation []float64
	// received is its time since then, and half a round. deficit is what earlier allocations still owe it.
	received []sim.Time
	deficit  []float64
	// kind is the type that it runs on or last did, and next the one that it has in the coming round.
	kind, next int
	// ran is set if it has been running since countedAt.
	ran       bool
	countedAt sim.Time
}

func (t *tenant) runs() bool { return t.Live() && t.Job.Placed() > 0 }

// count adds the time that it has had since it was last counted.
func (t *tenant) count(now sim.Time) {
	if t.ran && t.kind != none {
		t.received[t.kind] += now - t.countedAt
	}
	t.ran, t.countedAt = t.runs(), now
}

// follow takes in a job that has come, or may have begun or ceased to run.
func (a *action) follow(job *sim.Job) (again bool) {
	if a.known[job.Index] == nil {
		t := a.newTenant(job)
		a.tenants, a.known[job.Index], a.outdated = append(a.tenants, t), t, true
	}
	a.known[job.Index].count(a.s.Now())
	return false
}

// takeStock counts every job's time, drops those that have finished, and takes in the nodes that came and went.
func (a *action) takeStock() {
	a.tenants = slices.DeleteFunc(a.tenants, func(t *tenant) bool {
		t.count(a.s.Now())
		if !t.Live() {
			delete(a.known, t.Index)
			a.outdated = true
		}
		return !t.Live()
	})
	if epoch := a.s.Parts().Cluster.FleetEpoch; epoch != a.fleetEpoch {
		a.fleetEpoch, a.outdated = epoch, true
		a.measure()
	}
}

func (a *action) measure() {
	gpu, _ := a.s.World().Resource(sim.GPU)
	for _, t := range a.types {
		t.capacity = 0
		for _, node := range t.nodes {
			if node.Present() {
				t.capacity += node.Capacity()[gpu]
			}
		}
	}
}

func (a *action) newTenant(job *sim.Job) *tenant {
	n := len(a.types)
	t := &tenant{
		Ref: follow.To(job), gpus: job.Spec.GPUs(), weight: 1, kind: none,
		speeds: make([]float64, n), deficit: make([]float64, n), received: slices.Repeat([]sim.Time{a.round / 2}, n),
	}
	if text, given := job.Spec.Attributes()["weight"]; given {
		var err error
		if t.weight, err = strconv.ParseFloat(text, 64); err != nil || !(t.weight >= 1e-3 && t.weight <= 1e3) {
			panic(fmt.Errorf("job %s has the weight %.80q, and gavel wants a number from 0.001 to 1000", job.Spec.Name, text))
		}
	}
	for kind, of := range a.types {
		if a.holds(of, job) {
			t.speeds[kind] = a.s.SpeedOn(job, of.nodes[0])
		}
	}
	return t
}

// holds reports whether the type's nodes, if they were empty, could take the job's minimum of GPU pods.
func (a *action) holds(t *gpuType, job *sim.Job) bool {
	gpu, _ := a.s.World().Resource(sim.GPU)
	for r := range job.Roles {
		role := &job.Roles[r]
		if role.Shape.Requests[gpu] == 0 || role.Spec.Replicas == 0 {
			continue
		}
		lacks := int64(max(min(role.Spec.MinAvailable, job.Spec.MinAvailable), 1))
		for i := 0; i < len(t.nodes) && lacks > 0; i++ {
			if a.s.Suits(job.FirstPod(role), t.nodes[i]) {
				lacks -= role.Shape.Requests.Times(t.nodes[i].Capacity(), int64(role.Shape.MostPerNode()))
			}
		}
		if lacks > 0 {
			return false
		}
	}
	return true
}

// allocate maximizes the least of the jobs' speeds, each against its speed on an even share of every
// type, times its GPUs and divided by its weight.
func (a *action) allocate() {
	unit, elapsed := float64(sim.Unit(sim.GPU)), a.s.Now()-a.allocatedAt
	capacity, total := make([]float64, len(a.types)), 0.0
	for kind, t := range a.types {
		capacity[kind] = max(float64(t.capacity), 1) / unit // the program needs some room to start from
		total += capacity[kind]
	}
	var demands []demand
	var served []*tenant
	for _, t := range a.tenants {
		for kind := range t.allocation {
			t.deficit[kind] += float64(t.allocation[kind]*float64(elapsed)) - float64(t.received[kind]-a.round/2)
			t.received[kind] = a.round / 2
		}
		t.allocation = make([]float64, len(a.types))
		d, even := demand{float64(t.gpus) / unit, make([]float64, len(a.types))}, 0.0
		for kind, speed := range t.speeds {
			if speed > 0 && a.types[kind].capacity > 0 {
				if d.worth[kind] = speed; !a.aware {
					d.worth[kind] = 1
				}
				even += d.worth[kind] * capacity[kind] / total
			}
		}
		for kind := range d.worth {
			d.worth[kind] *= d.gpus / t.weight / even
		}
		if even > 0 {
			demands, served = append(demands, d), append(served, t)
		}
	}
	if len(demands) > 0 {
		for i, allocation := range maxMin(demands, capacity) {
			served[i].allocation = allocation
		}
	}
	a.outdated, a.allocatedAt = false, a.s.Now()
}
