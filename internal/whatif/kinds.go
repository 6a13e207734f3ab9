package whatif

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
)

// All stands for every kind of node at once.
const All = "all"

const (
	modelLabel = "nvidia.com/gpu.product"
	shownKinds = 40
)

// A Kind is the nodes with equal resources and GPU model, or with one value of a label.
type Kind struct {
	Name string
	// Count is how many there are after the changes.
	Count int

	// members are in the order of the files. Further nodes are copies of them.
	members []sim.NodeSpec
}

// Kinds are in the order of their first nodes.
type Kinds []Kind

func classify(nodes []sim.NodeSpec, label string) (Kinds, error) {
	var kinds Kinds
	index := map[string]int{}
	for _, node := range nodes {
		key := cmp.Or(node.Labels[label], "unlabelled")
		if label == "" {
			byName := func(a, b sim.Amount) int { return strings.Compare(a.Resource, b.Resource) }
			amounts := slices.DeleteFunc(slices.Clone(node.Capacity), func(a sim.Amount) bool { return a.Value == 0 })
			key = fmt.Sprint(node.Labels[modelLabel], slices.SortedFunc(slices.Values(amounts), byName))
		}
		if _, known := index[key]; !known {
			index[key], kinds = len(kinds), append(kinds, Kind{Name: key})
		}
		kind := &kinds[index[key]]
		kind.Count, kind.members = kind.Count+1, append(kind.members, node)
	}
	if label == "" {
		kinds.name()
	} else if !slices.ContainsFunc(nodes, func(n sim.NodeSpec) bool { return n.Labels[label] != "" }) {
		return nil, fmt.Errorf("--kind-label: no node has the label %q", label)
	}
	return kinds, nil
}

// name gives each kind the shortest of its names that no other has.
func (kinds Kinds) name() {
	uses, taken := map[string]int{}, map[string]int{}
	for _, kind := range kinds {
		for _, name := range namesOf(&kind.members[0]) {
			uses[name]++
		}
	}
	for i := range kinds {
		names := namesOf(&kinds[i].members[0])
		if shortest := slices.IndexFunc(names, func(name string) bool { return uses[name] == 1 }); shortest >= 0 {
			kinds[i].Name = names[shortest]
			continue
		}
		full := names[len(names)-1]
		taken[full]++
		kinds[i].Name = fmt.Sprintf("%s-%d", full, taken[full])
	}
}

// namesOf returns ever longer names, such as T4, T4-2gpu, T4-2gpu-96cpu and T4-2gpu-96cpu-384Gi.
func namesOf(node *sim.NodeSpec) []string {
	var names []string
	name := node.Labels[modelLabel]
	if name != "" {
		names = append(names, name)
	}
	for _, part := range [][2]string{{sim.GPU, "gpu"}, {"cpu", "cpu"}, {"memory", ""}} {
		if amount, _ := node.Capacity.Of(part[0]); amount > 0 || part[0] == "cpu" {
			size := text.Quantity(part[0], float64(amount)/float64(sim.Unit(part[0])))
			name = strings.TrimPrefix(name+"-"+strings.ReplaceAll(size, ",", "")+part[1], "-")
			names = append(names, name)
		}
	}
	return names
}

// Find returns the index of a kind, given its name or that of one of its nodes.
func (kinds Kinds) Find(name string) (int, error) {
	for _, matches := range []func(Kind) bool{
		func(k Kind) bool { return k.Name == name },
		func(k Kind) bool { return strings.EqualFold(k.Name, name) },
		func(k Kind) bool {
			return slices.ContainsFunc(k.members, func(n sim.NodeSpec) bool { return n.Name == name })
		},
	} {
		if i := slices.IndexFunc(kinds, matches); i >= 0 {
			return i, nil
		}
	}
	return 0, fmt.Errorf("the fleet has no kind of node %q; it has %s", name, kinds)
}

// String lists the kinds with their counts.
func (kinds Kinds) String() string {
	var parts []string
	for _, kind := range kinds[:min(len(kinds), shownKinds)] {
		parts = append(parts, text.Count(kind.Count)+" of "+kind.Name)
	}
	if more := len(kinds) - shownKinds; more > 0 {
		parts = append(parts, "and "+text.Plural(more, "more kind")+" (--kind-label groups them by a label)")
	}
	return strings.Join(parts, ", ")
}

// Counts returns the count of each kind.
func (kinds Kinds) Counts() []int {
	counts := make([]int, len(kinds))
	for i, kind := range kinds {
		counts[i] = kind.Count
	}
	return counts
}

// Total returns the number of nodes.
func (kinds Kinds) Total() (total int) {
	for _, kind := range kinds {
		total += kind.Count
	}
	return total
}

// Apportion divides a total in proportion to the weights, by Adams's method:
// every kind gets one before any gets two, and none loses as the total grows.
func Apportion(total int, weights []int) []int {
	counts := make([]int, len(weights))
	for range total {
		next := 0
		for i, weight := range weights {
			// Cross-multiplied: the lowest count ÷ weight is next, and on a tie the larger kind.
			if behind := counts[next]*weight - counts[i]*weights[next]; behind > 0 || behind == 0 && weight > weights[next] {
				next = i
			}
		}
		counts[next]++
	}
	return counts
}
