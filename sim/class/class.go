// Package class sorts pods by what filters and terms can tell of them, and keeps the answers that
// hold for a whole class.
//
// Invariants: all that is kept follows from specs, and so is never invalidated.
package class

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
)

// A Sorter serves one run.
type Sorter struct {
	c     *cluster.State
	hooks *hook.Set
	// filters and terms are the hooks', with what they read of the pods of one kind.
	filters []*hook.NamedFilter
	terms   []*hook.NamedTerm
	kinds   kinds
	classes
	all bitset.Set
	// What follows is scratch space.
	set    bitset.Set
	scores []float64
}

// NewSorter returns one that has met no pod yet.
func NewSorter(c *cluster.State, hooks *hook.Set) *Sorter {
	x := &Sorter{
		c: c, hooks: hooks, all: bitset.Full(len(c.Nodes)), set: bitset.New(len(c.Nodes)),
		classes: classes{plain: make([]*class, c.World.Classes), byTrait: map[[2]int]*class{}, lastTerms: make([]Term, len(hooks.Terms))},
	}
	x.initKinds()
	return x
}

// Shortcut Classes. What filters and terms that read only specs say is the same for all pods with
// the same constraints, and never changes. So a selector is matched against the fleet once, however
// many jobs have it.
type class struct {
	suited Suited
	// terms has an entry for each term, once a plan has asked.
	terms []Term
}

// A Term is what a term that reads only specs says of the suited nodes: one weighted score if
// it is flat, and otherwise which of them score alike.
type Term struct {
	Flat  bool
	Value float64
	Alike *hook.Topology
}

// Suited has the nodes, present or not, that no filter which reads only specs rejects. It is nil
// if that is all of them.
type Suited bitset.Set

// Has reports whether the node is suited.
func (s Suited) Has(node *cluster.Node) bool { return s == nil || bitset.Set(s).Has(node.Index) }

// Suited returns the nodes that a pod of this one's [Sorter.Kind] can ever be on.
func (x *Sorter) Suited(pod *cluster.Pod) Suited { return x.classOf(pod, x.traitOf(pod)).suited }

// Suits reports whether the filters that read only specs, and no trait, let the pod on the node.
func (x *Sorter) Suits(pod *cluster.Pod, node *cluster.Node) bool {
	if x.c.Shortcuts.On(shortcut.Classes) {
		return x.classOf(pod, noTrait).suited.Has(node)
	}
	return !slices.ContainsFunc(x.hooks.Filters, func(f *hook.NamedFilter) bool {
		return f.Reads == hook.ReadsSpecs && f.AppliesTo(pod.Shape) && f.Check(pod, node) != ""
	})
}

// classes keeps the classes of the shapes alone, and of those with a trait.
type classes struct {
	plain     []*class
	byTrait   map[[2]int]*class
	bytes     int
	lastTerms []Term
}

// classBudget bounds the bytes of the classes that are kept.
const classBudget = 64 << 20

func (x *Sorter) classOf(pod *cluster.Pod, trait int) *class {
	k, filters := &x.classes, x.hooks.Filters
	c := k.plain[pod.Shape.Class]
	if trait != noTrait {
		c, filters = k.byTrait[[2]int{pod.Shape.Class, trait}], x.filters
	}
	if c != nil && x.c.Shortcuts.On(shortcut.Classes) {
		x.c.Shortcuts.Hit(shortcut.Classes)
		return c
	}
	if k.bytes > classBudget {
		clear(k.plain)
		clear(k.byTrait)
		k.bytes = 0
	}
	c = &class{suited: x.narrow(pod, filters)}
	k.bytes += 8*len(c.suited) + 100
	if trait == noTrait {
		k.plain[pod.Shape.Class] = c
	} else {
		k.byTrait[[2]int{pod.Shape.Class, trait}] = c
	}
	return c
}

// narrow asks each filter that reads only specs about the nodes that the earlier ones leave.
func (x *Sorter) narrow(pod *cluster.Pod, filters []*hook.NamedFilter) Suited {
	nodes := x.set
	copy(nodes, x.all)
	for _, filter := range filters {
		switch {
		case filter.Reads != hook.ReadsSpecs || !filter.AppliesTo(pod.Shape):
		case filter.Narrow != nil && x.c.Shortcuts.On(shortcut.Classes):
			filter.Narrow(pod, nodes)
		default:
			for i := range nodes.All() {
				if filter.Check(pod, x.c.Nodes[i]) != "" {
					nodes.Remove(i)
				}
			}
		}
	}
	if slices.Equal(nodes, x.all) {
		return nil
	}
	return Suited(slices.Clone(nodes))
}

// members returns the suited nodes as a set, which must not be changed.
func (x *Sorter) members(s Suited) bitset.Set {
	if s == nil {
		return x.all
	}
	return bitset.Set(s)
}

// Survey returns the pod's suited nodes, and an entry for each of [Sorter.Terms].
func (x *Sorter) Survey(pod *cluster.Pod) (Suited, []Term) {
	c := x.classOf(pod, x.traitOf(pod))
	if c.terms == nil {
		c.terms = x.lastTerms // which most share
		shared := true
		for i, term := range x.terms {
			var t Term
			if term.Reads == hook.ReadsSpecs && term.AppliesTo(pod.Shape) {
				t = x.survey(term, pod, c.suited)
			}
			if shared && t != c.terms[i] {
				c.terms, shared = slices.Clone(c.terms), false
			}
			if !shared {
				c.terms[i] = t
			}
		}
		x.lastTerms = c.terms
	}
	return c.suited, c.terms
}

func (x *Sorter) survey(term *hook.NamedTerm, pod *cluster.Pod, suited Suited) Term {
	var first *cluster.Node
	var score float64
	var alike *hook.Topology
	if term.Alike != nil && x.c.Shortcuts.On(shortcut.Classes) {
		alike = term.Alike(pod)
	}
	if alike != nil && alike.Parts() == 1 {
		suited = nil // the fleet's first node will do, and is in the CPU's cache
	}
	for i := range x.members(suited).All() {
		node := x.c.Nodes[i]
		switch {
		case first == nil:
			first, score = node, term.Score(pod, node)
		case alike != nil && alike.Domain[i] == alike.Domain[first.Index]:
		case term.Score(pod, node) != score:
			if alike == nil && term.Normalize != nil {
				alike = x.divideByScore(term, pod, suited)
			}
			return Term{Alike: alike}
		}
		if alike != nil && alike.Parts() == 1 {
			break
		}
	}
	if first == nil {
		return Term{}
	}
	x.scores = append(x.scores[:0], score)
	if term.Normalize != nil {
		term.Normalize(pod, x.c.Nodes[first.Index:][:1], x.scores)
	}
	return Term{Flat: true, Value: term.Weigh(x.scores[0], first)}
}

func (x *Sorter) divideByScore(term *hook.NamedTerm, pod *cluster.Pod, suited Suited) *hook.Topology {
	x.bytes += 4 * len(x.c.Nodes)
	return hook.Divide(x.c.Nodes, func(node *cluster.Node) (float64, bool) {
		if !suited.Has(node) {
			return 0, false
		}
		return term.Score(pod, node), true
	})
}
