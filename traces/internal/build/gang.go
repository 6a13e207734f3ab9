package build

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// A Gang is a job, or one part of a job, as batch systems record it: by its totals.
type Gang struct {
	// Total is in order of name. Amounts of 0 are left out of the pods.
	Total sim.Amounts
	// Pods is how many nodes it had. If 0, it gets as few pods as the fleet allows.
	Pods        int64
	Duration    sim.Time
	Constraints *sim.Constraints
}

// AddGang adds a job whose parts work together, and whose pods share each part's
// totals evenly. CPUs and devices stay whole, so some pods may have one more than
// others, and form a role of their own.
//
// If the record says how many nodes the job had, they are different nodes. If not,
// its pods are only a division of its processors, and may share a node.
func (s *Set) AddGang(job sim.JobSpec, parts ...Gang) error {
	job.DistinctNodes = parts[0].Pods > 1 || len(parts) > 1 && parts[0].Pods > 0
	roles := 0
	for _, part := range parts {
		pods := part.Pods
		if pods == 0 {
			pods = s.podsFor(part.Total, part.Constraints)
		}
		if pods > limit.Replicas {
			return fmt.Errorf("a job may have at most %d pods", limit.Replicas)
		}
		job.Together = pods > 1 || len(parts) > 1
		for first := int64(0); first < pods; roles++ {
			var end int64
			s.share, end = share(s.share[:0], part.Total, pods, first)
			template, err := s.Template(sim.Template{Requests: s.share, Constraints: part.Constraints})
			if err != nil {
				return err
			}
			role := sim.RoleSpec{
				Name: "main", Replicas: int32(end - first), MinAvailable: int32(end - first),
				Duration: part.Duration, Template: template, Priority: job.Priority,
			}
			if roles == 0 {
				err = s.AddJob(job, role)
			} else {
				role.Name = "rest" + strconv.Itoa(roles)
				err = s.AddRole(len(s.Jobs)-1, role)
			}
			if err != nil {
				return err
			}
			first = end
		}
	}
	return nil
}

// share appends what the pod of the given index gets, and returns the index of
// the next pod that gets less.
func share(amounts, total sim.Amounts, pods, index int64) (_ sim.Amounts, end int64) {
	end = pods
	for _, amount := range total {
		each := amount.Value / pods
		unit := sim.Unit(amount.Resource)
		// Fewer CPUs than pods are shared, so that no pod is left with none.
		if whole := amount.Value / unit; unit > 1 && amount.Value%unit == 0 && (whole >= pods || amount.Resource != "cpu") {
			each = whole / pods * unit
			if index < whole%pods {
				each, end = each+unit, min(end, whole%pods)
			}
		}
		if each > 0 {
			amounts = append(amounts, sim.Amount{Resource: amount.Resource, Value: each})
		}
	}
	return amounts, end
}

// podsFor returns over how many nodes a job spreads, going by its GPUs or else
// its CPUs. It takes the commonest size of node at which the fleet holds the job.
func (s *Set) podsFor(total sim.Amounts, constraints *sim.Constraints) int64 {
	resource := sim.GPU
	if gpus, _ := total.Of(resource); gpus == 0 {
		resource = "cpu"
	}
	width, _ := total.Of(resource)
	for _, size := range s.nodeSizes(resource, constraints) {
		if pods := (width + size.each - 1) / size.each; pods <= size.room {
			return max(pods, 1)
		}
	}
	return 1 // it can never run, and the results will say so
}

// A nodeSize is a whole amount of a resource, and how many times it fits in the fleet.
type nodeSize struct{ each, room int64 }

// maxNodeSizes bounds the work on a fleet in which hardly two nodes are alike.
const maxNodeSizes = 32

// nodeSizes lists the sizes of node, starting with the one that holds most of
// the resource, and ending with a single unit. It counts only the nodes that the
// constraints select.
func (s *Set) nodeSizes(resource string, constraints *sim.Constraints) []nodeSize {
	key, selects := resource, constraints != nil && constraints.NodeSelector != nil
	if selects {
		key += " " + strconv.FormatUint(address(constraints), 10)
	}
	if sizes, known := s.sizes[key]; known {
		return sizes
	}
	unit, counts := sim.Unit(resource), map[int64]int64{}
	for i := range s.Nodes {
		if selects && !constraints.NodeSelector.Matches(labels.Set(s.Nodes[i].Labels)) {
			continue
		}
		capacity, _ := s.Nodes[i].Capacity.Of(resource)
		reserved, _ := s.Nodes[i].Reserved.Of(resource)
		if whole := (capacity - reserved) / unit; whole > 0 {
			counts[whole]++
		}
	}
	common := slices.SortedFunc(maps.Keys(counts), func(a, b int64) int {
		return cmp.Or(cmp.Compare(b*counts[b], a*counts[a]), cmp.Compare(b, a))
	})
	var sizes []nodeSize
	for _, each := range append(common[:min(len(common), maxNodeSizes)], 1) {
		size := nodeSize{each: each * unit}
		for whole, count := range counts {
			size.room += whole / each * count
		}
		sizes = append(sizes, size)
	}
	s.sizes[key] = sizes
	return sizes
}

// Offers reports whether any node has some of a resource. Like [Set.AddGang], it
// may be used only once the fleet is complete.
func (s *Set) Offers(resource string) bool { return s.nodeSizes(resource, nil)[0].room > 0 }

// UsualCPUs returns the CPUs of the size of node that makes up most of the fleet,
// or one CPU if there is no fleet.
func (s *Set) UsualCPUs() int64 { return s.nodeSizes("cpu", nil)[0].each }
