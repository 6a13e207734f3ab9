package whatif

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
)

// All stands for every kind of node at once.
const All = "all"

const shownKinds = 40

// A Kind is the nodes with equal resources and GPU model, or with one value of a label.
type Kind struct {
	Name string
	// Count is how many there are after the changes, or the most that its pool may have.
	Count int
	// Price is for an hour of a node, if it is Priced.
	Price  float64
	Priced bool
	// MTBF is 0 if its nodes never fail at random.
	MTBF sim.Time
	// Pool is nil unless the kind scales itself, from a count of unscaled.
	Pool     *sim.Pool
	unscaled int

	// members are in the order of the files. A new kind's one member is only a pattern.
	members []sim.NodeSpec
	isNew   bool
	// like is the kind whose labels and taints a new one has, if any.
	like string
}

// InService returns how many of the kind's nodes, after the changes, are neither
// cordoned nor tainted as unusable.
func (k Kind) InService() int {
	present := k.present()
	return k.Count - len(filter(present[:min(k.Count, len(present))], (*sim.NodeSpec).OutOfService))
}

// present returns the kind's nodes in the files. A kind that shrinks loses the
// last of them, so those out of service come last.
func (k Kind) present() []sim.NodeSpec {
	if k.isNew {
		return nil
	}
	return append(filter(k.members, inService), filter(k.members, (*sim.NodeSpec).OutOfService)...)
}

// patterns returns the nodes that further ones copy. One that is out of service
// may have more wrong with it than its cordon, so it is the last resort.
func (k Kind) patterns() []sim.NodeSpec {
	if sound := filter(k.members, inService); len(sound) > 0 {
		return sound
	}
	return k.members
}

func inService(node *sim.NodeSpec) bool { return !node.OutOfService() }

func filter(nodes []sim.NodeSpec, keep func(*sim.NodeSpec) bool) []sim.NodeSpec {
	return slices.DeleteFunc(slices.Clone(nodes), func(node sim.NodeSpec) bool { return !keep(&node) })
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
			key = fmt.Sprint(node.Labels[world.ModelLabel], slices.SortedFunc(slices.Values(amounts), byName))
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
	name := node.Labels[world.ModelLabel]
	if name != "" {
		names = append(names, name)
	}
	for _, part := range [][2]string{{sim.GPU, "gpu"}, {"cpu", "cpu"}, {"memory", ""}} {
		if amount, _ := node.Capacity.Of(part[0]); amount > 0 || part[0] == "cpu" {
			size := sim.Quantity(part[0], float64(amount)/float64(sim.Unit(part[0])))
			name = strings.TrimPrefix(name+"-"+strings.ReplaceAll(size, ",", "")+part[1], "-")
			names = append(names, name)
		}
	}
	return names
}

// Find returns the index of a kind, given its name, that of one of its nodes, or
// a part of its name that no other kind's has.
func (kinds Kinds) Find(name string) (int, error) {
	if i := kinds.named(name); i >= 0 {
		return i, nil
	}
	found := abbreviated(name, kinds.names())
	switch len(found) {
	case 0:
		return 0, fmt.Errorf("the fleet has no kind of node %q; it has %s", name, kinds)
	case 1:
		return found[0], nil
	}
	var meant Kinds
	for _, i := range found {
		meant = append(meant, kinds[i])
	}
	return 0, fmt.Errorf("%q could mean several kinds of node, so name one in full: %s", name, meant)
}

// named returns the index of the kind with that name or with a node of that name, or -1.
func (kinds Kinds) named(name string) int {
	for _, matches := range []func(Kind) bool{
		func(k Kind) bool { return k.Name == name },
		func(k Kind) bool { return strings.EqualFold(k.Name, name) },
		func(k Kind) bool {
			return slices.ContainsFunc(k.members, func(n sim.NodeSpec) bool { return n.Name == name })
		},
	} {
		if i := slices.IndexFunc(kinds, matches); i >= 0 {
			return i
		}
	}
	return -1
}

func (kinds Kinds) names() []string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = kind.Name
	}
	return names
}

// abbreviated returns the indexes of the names that have short as a whole word or,
// if none has, that contain it. It never splits a number, since an A10 is no A100.
func abbreviated(short string, names []string) (found []int) {
	if short == "" || !utf8.ValidString(short) {
		return nil
	}
	for _, edge := range []string{`[^\pL\d]`, `\D`} {
		pattern := regexp.MustCompile(`(?i)(^|` + edge + `)` + regexp.QuoteMeta(short) + `($|` + edge + `)`)
		for i, name := range names {
			if pattern.MatchString(name) {
				found = append(found, i)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// String lists the kinds with their counts.
func (kinds Kinds) String() string {
	var parts []string
	for _, kind := range kinds[:min(len(kinds), shownKinds)] {
		part := text.Count(kind.Count) + " of " + kind.Name
		if kind.Pool != nil {
			part = text.Count(kind.Pool.Min) + " to " + part
		} else if inService := kind.InService(); inService < kind.Count {
			part += " (" + text.Count(inService) + " in service)"
		}
		parts = append(parts, part)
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
