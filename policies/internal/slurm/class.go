package slurm

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
)

// A class is what jobs ask of each of their nodes.
//
// Shortcut SlurmRoom. A class keeps the nodes that have room for it, and when each of the others
// will, and looks again only at those that changed.
type class struct {
	// each is what a pod holds, and need what all the pods on one node do.
	each, need sim.Vector
	exclusive  bool
	// flat is set if a node offers the job only the CPUs that it asks for, as for shared GPU nodes.
	flat bool
	// suited nodes could take it if they were empty. Unless mixed, all have as many CPUs.
	suited nodeSet
	count  int
	mixed  bool
	// waiting counts the parts of waiting jobs that are of the class.
	waiting int

	// room has the suited nodes that have room, and roomCount how many.
	room                nodeSet
	roomCount, roomSeen int
	// openings has the suited nodes that lack room, in order, and opensAfter the same by node.
	openings     []opening
	opensAfter   []release
	openingsSeen int
}

type opening struct {
	release
	node int
}

func (a opening) compare(b opening) int {
	if a.release != b.release {
		return a.release.compare(b.release)
	}
	return a.node - b.node
}

type classKey struct {
	filter
	shape     *sim.Shape
	pods      int
	exclusive bool
	// asked is the CPU, memory and GPUs of an exclusive job's request, for one node.
	asked [3]int64
}

// A filter is what keeps a job off nodes, whatever their size.
type filter struct {
	partition   *partition
	constraints *sim.Constraints
	features    string
}

func (c *controller) classOf(key classKey) *class {
	if k := c.classes[key]; k != nil {
		return k
	}
	if len(c.classes) > c.classLimit {
		maps.DeleteFunc(c.classes, func(_ classKey, k *class) bool { return k.waiting == 0 })
		c.classLimit = 2*len(c.classes) + 1000
	}
	k := &class{each: slices.Clone(key.shape.Requests), exclusive: key.exclusive, suited: c.newSet(), room: c.newSet(), roomSeen: -1, openingsSeen: -1}
	if key.asked[0] > 0 {
		k.each[sim.CPU], k.each[sim.Memory] = key.asked[0], key.asked[1]
	}
	if gpu := c.tres.GPU; gpu > 0 {
		if key.asked[0] > 0 {
			k.each[gpu] = key.asked[2]
		}
		k.each[gpu] = ceilDiv(k.each[gpu], c.tres.Units[gpu]) * c.tres.Units[gpu] // Slurm has no parts of a GPU
		k.flat = k.each[gpu] > 0 && !k.exclusive
	}
	if !c.CountsMemory {
		k.each[sim.Memory] = 0
	}
	k.need = c.s.World().Vector(nil)
	k.need.Add(k.each, int64(key.pods))
	var cpus int64
	for n := range c.passing(key.filter).all {
		if size := c.nodes[n].size; k.need.Fits(size) && !c.s.World().Bars(key.shape.Reach, n) {
			k.suited.add(n)
			k.count, k.mixed, cpus = k.count+1, k.mixed || k.count > 0 && size[sim.CPU] != cpus, size[sim.CPU]
		}
	}
	c.classes[key] = k
	return k
}

// passing returns the nodes that a filter lets through.
func (c *controller) passing(f filter) nodeSet {
	if set := c.filters[f]; set != nil {
		return set
	}
	var required labels.Requirements
	selects := true
	if f.constraints.NodeSelector != nil {
		required, selects = f.constraints.NodeSelector.Requirements()
	}
	set := c.newSet()
	for n := range f.partition.nodes.all {
		has := labels.Set(c.s.Nodes()[n].Spec.Labels)
		// The configuration, and not the fleet's file, says which nodes the job's partition has.
		fails := func(r labels.Requirement) bool {
			name, isPartition := strings.CutPrefix(r.Key(), world.PartitionLabel)
			if isPartition {
				return !c.partitionNamed(name).nodes.has(n)
			}
			return !r.Matches(has)
		}
		set.put(n, selects && !slices.ContainsFunc(required, fails) && Satisfies(f.features, func(feature string) bool {
			return c.hasFeature(n, feature) || !c.knowsFeature(feature)
		}))
	}
	c.filters[f] = set
	return set
}

func (c *controller) hasFeature(n int, feature string) bool {
	return slices.Contains(c.nodes[n].features, feature) || c.s.Nodes()[n].Spec.Labels[world.FeatureLabel+feature] != ""
}

func (c *controller) knowsFeature(feature string) bool {
	known, asked := c.features[feature]
	for n := 0; !asked && !known && n < len(c.nodes); n++ {
		known = c.hasFeature(n, feature)
	}
	c.features[feature] = known
	return known
}

// Satisfies evaluates a job's constraint from left to right, as Slurm does. Brackets count as
// parentheses, and a count after * is ignored.
func Satisfies(constraint string, has func(feature string) bool) bool {
	type level struct{ value, or bool }
	top, outer := level{value: true}, []level(nil)
	for constraint != "" {
		var operand bool
		end := strings.IndexAny(constraint+"&", "&,|()[]")
		switch mark := constraint[0]; {
		case end > 0:
			feature, _, _ := strings.Cut(constraint[:end], "*")
			operand = feature == "" || has(feature)
		case mark == '(' || mark == '[':
			top, outer, constraint = level{value: true}, append(outer, top), constraint[1:]
			continue
		case (mark == ')' || mark == ']') && len(outer) > 0:
			operand, top, outer, end = top.value, outer[len(outer)-1], outer[:len(outer)-1], 1
		default:
			top.or, constraint = mark == '|', constraint[1:]
			continue
		}
		top, constraint = level{value: top.value && operand || top.or && (top.value || operand)}, constraint[end:]
	}
	return top.value
}

// roomFor returns the nodes that have room for a class now, present or not.
func (c *controller) roomFor(k *class) nodeSet {
	if k.roomSeen != c.upToDate {
		c.findRoom(k)
	}
	return k.room
}

func (c *controller) findRoom(k *class) {
	changed, known := c.changesSince(&k.roomSeen)
	if !known || !c.shortcuts.On(shortcut.SlurmRoom) {
		for n := range k.suited.all {
			k.room.put(n, c.hasRoom(n, k))
		}
		k.roomCount = k.room.shared(k.room)
		return
	}
	c.shortcuts.Hit(shortcut.SlurmRoom)
	for _, n := range changed {
		switch had := k.room.has(n); {
		case !k.suited.has(n) || had == c.hasRoom(n, k):
		case had:
			k.room.remove(n)
			k.roomCount--
		default:
			k.room.add(n)
			k.roomCount++
		}
	}
}

// openingsFor returns the nodes that lack room for a class, in the order in which they will have it.
func (c *controller) openingsFor(k *class) []opening {
	changed, known := c.changesSince(&k.openingsSeen)
	if !known || !c.shortcuts.On(shortcut.SlurmRoom) {
		k.openings, k.opensAfter = k.openings[:0], slices.Grow(k.opensAfter[:0], len(c.nodes))[:len(c.nodes)]
		for n := range k.suited.all {
			if k.opensAfter[n] = c.roomAfter(n, k); k.opensAfter[n] != atPresent {
				k.openings = append(k.openings, opening{k.opensAfter[n], n})
			}
		}
		slices.SortFunc(k.openings, opening.compare)
		return k.openings
	}
	moved, stale := c.movedOpenings[:0], false
	for _, n := range changed {
		if !k.suited.has(n) {
			continue
		}
		if after := c.roomAfter(n, k); after != k.opensAfter[n] {
			stale, k.opensAfter[n] = stale || k.opensAfter[n] != atPresent, after
			if after != atPresent {
				moved = append(moved, opening{after, n})
			}
		}
	}
	if stale {
		k.openings = slices.DeleteFunc(k.openings, func(o opening) bool { return k.opensAfter[o.node] != o.release })
	}
	k.openings, c.movedOpenings = merge(k.openings, moved, opening.compare), moved
	return k.openings
}

// merge adds items, which it sorts, to a sorted list.
func merge[T any](list, items []T, compare func(a, b T) int) []T {
	slices.SortFunc(items, compare)
	end := len(list)
	list = append(list, items...)
	for i, item := range slices.Backward(items) {
		at, _ := slices.BinarySearchFunc(list[:end], item, compare)
		copy(list[at+i+1:], list[at:end])
		list[at+i], end = item, at
	}
	return list
}

func ceilDiv[T ~int | ~int64](a, b T) T { return (a + b - 1) / b }
