package strategyfit

import (
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/sim"
)

// listed returns the names in a list with commas.
func listed(list string) (names []string) {
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}

// orOne returns a setting, or 1 if it is missing or negative.
func orOne[T int | float64](settings map[string]T, key string) T {
	if value, set := settings[key]; set && value >= 0 {
		return value
	}
	return 1
}

// avoidance is the argument sra, for "scarce resource avoidance".
type avoidance struct {
	Enable         bool
	Resources      string
	Weight         int
	ResourceWeight map[string]int
}

// term scores a node by the weighted share of the scarce resources that it lacks.
func (a avoidance) term(w *sim.World) sim.Term {
	weights, total := make([]int, len(w.Resources)), 0
	for _, name := range listed(a.Resources) {
		total += orOne(a.ResourceWeight, name)
		if r, known := w.Resource(name); known {
			weights[r] = orOne(a.ResourceWeight, name)
		}
	}
	score := func(pod *sim.Pod, node *sim.Node) float64 {
		has := 0
		for r, capacity := range node.Capacity() {
			if capacity > 0 {
				has += weights[r]
			} else if pod.Shape.Requests[r] > 0 {
				return 0
			}
		}
		if total == 0 {
			return 0
		}
		return 1 - float64(has)/float64(total)
	}
	return sim.Term{Name: "sra", Weight: float64(a.Weight), Scale: 100, Reads: sim.ReadsUsage, Score: score}
}

// reservation is the argument proportional.
type reservation struct {
	Enable             bool
	Resources          string
	ResourceProportion map[string]float64
}

// A reserve is the CPU and memory kept for each idle unit of a scarce resource.
type reserve struct {
	// resource is -1 if no node has any and no pod asks for it.
	resource    sim.Resource
	cpu, memory float64
	// scale turns the engine's units of the resource into Volcano's.
	scale  float64
	reason string
	// listedBy marks the nodes that list the resource, even as 0.
	listedBy []bool
}

func (c reservation) reserve(w *sim.World, name string) reserve {
	k := reserve{
		cpu: orOne(c.ResourceProportion, name+".cpu"), memory: orOne(c.ResourceProportion, name+".memory"),
		scale: 1000 / float64(sim.Unit(name)), reason: "keeps its CPU and memory for its idle " + name,
	}
	k.resource, _ = w.Resource(name)
	if k.resource == sim.Pods {
		k.scale = 1
	}
	for i := range w.Nodes {
		_, lists := w.Nodes[i].Capacity.Of(name)
		k.listedBy = append(k.listedBy, lists)
	}
	return k
}

// filter keeps pods that ask for no scarce resource from using up the CPU and
// memory that a node's idle ones will need.
func (c reservation) filter(w *sim.World) sim.Filter {
	var reserves []reserve
	for _, name := range listed(c.Resources) {
		if name != "cpu" && name != "memory" {
			reserves = append(reserves, c.reserve(w, name))
		}
	}
	applies := func(shape *sim.Shape) bool {
		return len(reserves) > 0 && !slices.ContainsFunc(reserves, func(k reserve) bool { return k.resource >= 0 && shape.Requests[k.resource] > 0 })
	}
	filter := sim.Filter{Name: "proportional", Reads: sim.ReadsUsage, Applies: applies}
	filter.Check = func(pod *sim.Pod, node *sim.Node) string {
		left := func(r sim.Resource) float64 {
			return float64(node.Capacity()[r] - node.Used()[r] - pod.Shape.Requests[r])
		}
		for _, k := range reserves {
			var idle float64
			if k.resource >= 0 {
				idle = left(k.resource) * k.scale
			}
			if k.listedBy[node.Index] && (left(sim.CPU) < idle*k.cpu || left(sim.Memory) < idle*k.memory*1000*1000) {
				return k.reason
			}
		}
		return ""
	}
	if mixesRoles(w, applies) {
		// One role's pod can make a node pass that another's has just failed, and the
		// engine remembers rejections, as Volcano does, only for such a filter.
		filter.Reads = sim.ReadsAnything
	}
	return filter
}

// mixesRoles reports whether a job has both several pods that pass the test and
// some that do not.
func mixesRoles(w *sim.World, test func(*sim.Shape) bool) bool {
	for j := range w.Jobs {
		var several, others bool
		for r := range w.Jobs[j].Roles {
			passes := test(w.ShapeOf(j, r))
			several, others = several || passes && w.Jobs[j].Roles[r].Replicas > 1, others || !passes
		}
		if several && others {
			return true
		}
	}
	return false
}
