package class

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
)

// Shortcut Traits. A filter that reads a pod's queue gives other answers for two pods of one shape,
// but the same for those of one queue. So a shape is split into kinds by the [hook.Trait] of its
// pods, and whatever is kept for a shape is kept for each kind.
type kinds struct {
	traits []*hook.Trait
	// numbers has the number of each combination of traits, and indexes that of each kind.
	numbers map[string]int
	indexes map[[2]int]int
	// byJob has each role's, once asked for.
	byJob [][]kind
	key   []byte
}

type kind struct{ index, trait int }

const noTrait = 0

// initKinds sets the sorter's own filters and terms, which read what they do within a kind.
func (x *Sorter) initKinds() {
	k := &x.kinds
	x.filters, x.terms = slices.Clone(x.hooks.Filters), slices.Clone(x.hooks.Terms)
	if !x.c.Shortcuts.On(shortcut.Traits) {
		return
	}
	for i, f := range x.filters {
		if f.Trait != nil {
			k.traits, x.filters[i] = append(k.traits, f.Trait), new(*f)
			x.filters[i].Reads = f.Trait.Reads
		}
	}
	for i, t := range x.terms {
		if t.Trait != nil {
			k.traits, x.terms[i] = append(k.traits, t.Trait), new(*t)
			x.terms[i].Reads = t.Trait.Reads
		}
	}
	if k.traits != nil {
		k.numbers, k.indexes, k.byJob = map[string]int{}, map[[2]int]int{}, make([][]kind, len(x.c.World.Jobs))
	}
}

// Filters returns the filters with what each reads of the pods of one kind.
func (x *Sorter) Filters() []*hook.NamedFilter { return x.filters }

// Terms is Filters for the terms.
func (x *Sorter) Terms() []*hook.NamedTerm { return x.terms }

// Kind returns a number that pods share only if no filter or term tells them apart, but for those
// that read anything. The numbers are dense, and most runs have one for each shape.
func (x *Sorter) Kind(pod *cluster.Pod) int {
	if x.kinds.traits == nil {
		return pod.Shape.Index
	}
	return x.kindOf(pod).index
}

func (x *Sorter) traitOf(pod *cluster.Pod) int {
	if x.kinds.traits == nil {
		return noTrait
	}
	return x.kindOf(pod).trait
}

func (x *Sorter) kindOf(pod *cluster.Pod) kind {
	k := &x.kinds
	roles := &k.byJob[pod.Job.Index]
	if *roles == nil {
		*roles = make([]kind, len(pod.Job.Roles))
	}
	own := &(*roles)[pod.Role.Index]
	if own.trait == noTrait {
		x.c.Shortcuts.Hit(shortcut.Traits)
		k.key = k.key[:0]
		for _, trait := range k.traits {
			k.key = trait.Append(k.key, pod)
		}
		own.trait = 1 + number(k.numbers, string(k.key))
		own.index = number(k.indexes, [2]int{pod.Shape.Index, own.trait})
	}
	return *own
}

// number numbers the keys from 0, as they come.
func number[K comparable](numbers map[K]int, key K) int {
	n, known := numbers[key]
	if !known {
		n = len(numbers)
		numbers[key] = n
	}
	return n
}

// ByKind has a value for each [Sorter.Kind], which is at first the zero value.
type ByKind[T any] []T

// At returns the place of a kind's value, which is valid until the next call.
func (b *ByKind[T]) At(kind int) *T {
	if kind >= len(*b) {
		*b = append(*b, make([]T, kind+1-len(*b))...)
	}
	return &(*b)[kind]
}
