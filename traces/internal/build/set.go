// Package build gathers what the readers find into one consistent set of specs.
// It holds the rules that are the same for every format: unique names, limits,
// defaults, and the sharing of templates.
//
// Errors from the Add methods do not say where; the reader knows.
package build

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// DefaultPods is how many pods a node holds unless it says otherwise.
const DefaultPods = 110

// A Set is the inputs read so far.
type Set struct {
	Nodes  []sim.NodeSpec
	Jobs   []sim.JobSpec
	Queues []sim.QueueSpec
	Speeds []sim.Speed
	// Attributes names the columns that are to be the jobs' attributes.
	Attributes []string
	// Warnings are those that concern no single file.
	Warnings []string
	// DefaultDuration, unless 0, is for jobs whose file gives them no time. Readers
	// take it from [Set.AssumeDuration].
	DefaultDuration sim.Time
	// GPUSharing and IgnoreTimes are those of the sources.
	GPUSharing, IgnoreTimes bool
	// Numbered is set by the readers of formats that number their jobs.
	Numbered bool

	nodeIndex      map[string]int32
	jobIndex       map[string]int32 // nil for as long as names arrive in order
	queuePlaces    map[string]input.Place
	parentPlaces   map[string]input.Place
	roles          slab[sim.RoleSpec]
	kept           strings.Builder
	assumed        []bool // by job: whether it has the default duration
	empty          []emptyCell
	pods           int
	offered, asked float64 // over all resources, which is cheaper than one sum for each
	resources      []string
	sizes          map[string][]nodeSize
	names          map[string]string
	share          sim.Amounts
	sharing
	calendar
	traits
	speedRows
}

// NewSet returns an empty set.
func NewSet() *Set {
	return &Set{
		names:        make(map[string]string, 64), // a smaller map is searched by comparing, which is slower
		sizes:        map[string][]nodeSize{},
		nodeIndex:    map[string]int32{},
		queuePlaces:  map[string]input.Place{},
		parentPlaces: map[string]input.Place{},
		traits:       traits{map[string]*sim.Traits{}, map[string]input.Place{}, map[string]bool{}, map[string]bool{}},
		speedRows:    speedRows{map[sim.Speed]input.Place{}, map[string]bool{}, map[string]bool{}},
		sharing:      sharing{templates: map[string]*sim.Template{}, constraints: map[string]*sim.Constraints{}},
	}
}

// ExpectNodes makes room for about so many nodes, if there are none yet.
func (s *Set) ExpectNodes(count int) {
	if len(s.Nodes) == 0 {
		room := min(count+count/16, limit.Nodes)
		s.Nodes, s.nodeIndex = make([]sim.NodeSpec, 0, room), make(map[string]int32, room)
	}
}

// AddNode adds a node, giving it room for pods if it lacks that. It copies the
// capacity. Nodes may share their labels, which [Set.Finish] copies.
func (s *Set) AddNode(node sim.NodeSpec) error {
	if _, twice := s.nodeIndex[node.Name]; twice {
		return fmt.Errorf("there is already a node named %q", node.Name)
	}
	if len(s.Nodes) == limit.Nodes {
		return limit.ErrNodes
	}
	s.share = append(s.share[:0], node.Capacity...)
	if _, listed := node.Capacity.Of("pods"); !listed {
		s.share = append(s.share, sim.Amount{Resource: "pods", Value: DefaultPods})
	}
	node.Capacity = s.amountSlab.clone(s.share...)
	s.offered += total(node.Capacity)
	if s.offered > limit.Total {
		return errors.New("the nodes' resources add up to more than Scoria can count; check their units")
	}
	Sort(node.Capacity)
	if last := len(s.Nodes) - 1; last >= 0 && maps.Equal(node.Labels, s.Nodes[last].Labels) {
		node.Labels = s.Nodes[last].Labels
	}
	s.nodeIndex[node.Name] = int32(len(s.Nodes))
	s.Nodes = append(s.Nodes, node)
	return s.noteResources(node.Capacity)
}

// ReplaceNode is like AddNode, but takes the place of any node of the same name.
func (s *Set) ReplaceNode(node sim.NodeSpec) error {
	i, known := s.nodeIndex[node.Name]
	delete(s.nodeIndex, node.Name)
	if err := s.AddNode(node); err != nil || !known {
		return err
	}
	last := len(s.Nodes) - 1
	s.Nodes[i], s.Nodes, s.nodeIndex[node.Name] = s.Nodes[last], s.Nodes[:last], i
	return nil
}

// labelNodes gives each node labels of its own, with its hostname among them. They
// take more memory than the rest of it, so this waits until the fleet is accepted.
func (s *Set) labelNodes() {
	for i := range s.Nodes {
		labels := map[string]string{corev1.LabelHostname: s.Nodes[i].Name}
		maps.Copy(labels, s.Nodes[i].Labels)
		s.Nodes[i].Labels = labels
	}
}

// Node returns the node of the given name until the next is added, or nil.
func (s *Set) Node(name string) *sim.NodeSpec {
	if i, known := s.nodeIndex[name]; known {
		return &s.Nodes[i]
	}
	return nil
}

// Sort puts amounts in the order that every reader gives them: by name.
func Sort(amounts sim.Amounts) {
	slices.SortFunc(amounts, func(a, b sim.Amount) int { return strings.Compare(a.Resource, b.Resource) })
}

func total(amounts sim.Amounts) (sum float64) {
	for _, amount := range amounts {
		sum += float64(amount.Value)
	}
	return sum
}

func (s *Set) noteResources(amounts sim.Amounts) error {
	for _, amount := range amounts {
		if slices.Contains(s.resources, amount.Resource) {
			continue
		}
		if err := cell.CheckName(amount.Resource); err != nil {
			return fmt.Errorf("resource %.80q: %w", amount.Resource, err)
		}
		s.resources = append(s.resources, amount.Resource)
		if len(s.resources) > limit.Resources {
			return fmt.Errorf("the inputs may name at most %d resources", limit.Resources)
		}
	}
	return nil
}

// Finish checks what no single file could show, and puts the jobs in order of
// submit time, then name.
func (s *Set) Finish() error {
	if err := cmp.Or(s.checkCalendar(), s.checkAncestry(), s.checkEmptyCells(), s.checkTraits()); err != nil {
		return err
	}
	s.labelNodes()
	world.SortJobs(s.Jobs)
	if s.Numbered {
		padNumbers(s.Jobs)
	}
	s.warnOfMissingResources()
	s.warnOfUnlistedSpeeds()
	s.setApartOtherSchedulers()
	s.warnOfUndefinedQueues()
	return nil
}

// warnOfMissingResources catches an extended resource that is misspelt, which
// no header alone can show.
func (s *Set) warnOfMissingResources() {
	var offered []string
	for i := range s.Nodes {
		for _, amount := range s.Nodes[i].Capacity {
			if amount.Value > 0 && !slices.Contains(offered, amount.Resource) {
				offered = append(offered, amount.Resource)
			}
		}
	}
	for _, name := range s.requested {
		if len(s.Nodes) > 0 && !slices.Contains(offered, name) {
			s.Warnings = append(s.Warnings, fmt.Sprintf("jobs ask for %s, which no node has%s", name, suggest(name, offered)))
		}
	}
}

func suggest(name string, known []string) string {
	if nearest := text.Misspelt(name, known); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

// A slab hands out short slices of long ones, to spare the allocator.
type slab[T any] struct{ free []T }

func (s *slab[T]) clone(items ...T) []T {
	if len(items) == 0 {
		return nil
	}
	if len(s.free) < len(items) {
		s.free = make([]T, max(len(items), 512))
	}
	n := copy(s.free, items)
	cloned := s.free[:n:n]
	s.free = s.free[n:]
	return cloned
}

// Capacity returns how much of a resource some nodes have together.
func Capacity(nodes []sim.NodeSpec, resource string) (total int64) {
	for i := range nodes {
		amount, _ := nodes[i].Capacity.Of(resource)
		total += amount
	}
	return total
}
