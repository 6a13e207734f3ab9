package slurm

import (
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// A plan says which nodes backfill has not reserved, from now to the end of its window.
type plan struct {
	// slots follow each other without gaps.
	slots []slot
	// made counts the slots that there have been, which bf_node_space_size limits.
	made int
	// sets has memory for them, which passes share.
	sets []nodeSet
}

type slot struct {
	sim.Span
	free nodeSet
}

func (p *plan) reset(window sim.Span, up nodeSet) {
	p.made = 0
	p.slots = append(p.slots[:0], slot{window, p.copyOf(up)})
}

func (p *plan) copyOf(nodes nodeSet) nodeSet {
	if p.made == len(p.sets) {
		p.sets = append(p.sets, slices.Clone(nodes))
	}
	copy(p.sets[p.made], nodes)
	p.made++
	return p.sets[p.made-1]
}

// after returns the index of the first slot that ends after a time.
func (p *plan) after(t sim.Time) int {
	low, high := 0, len(p.slots)
	for low < high {
		if middle := (low + high) / 2; p.slots[middle].End > t {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

// narrow sets free to those of some nodes that are not reserved from start up to and including end.
// It may leave out those that are not wanted. It returns when another of the nodes first comes free, or 0.
func (p *plan) narrow(free, nodes, wanted nodeSet, start, end sim.Time) (later sim.Time) {
	copy(free, nodes)
	i := p.after(start)
	for ; i < len(p.slots) && later == 0; i++ {
		s := &p.slots[i]
		for w := 0; later == 0 && i+1 < len(p.slots) && w < len(free); w++ {
			if nodes[w]&p.slots[i+1].free[w]&^(free[w]&s.free[w]) != 0 {
				later = s.End
			}
		}
		if s.Start > end {
			return later
		}
		free.keep(s.free)
	}
	for left := free.keep(wanted); left && i < len(p.slots) && p.slots[i].Start <= end; i++ {
		left = free.keep(p.slots[i].free)
	}
	return later
}

// collides reports whether any of the nodes is reserved during a span.
func (p *plan) collides(nodes []int, span sim.Span) bool {
	for i := p.after(span.Start); i < len(p.slots) && p.slots[i].Start < span.End; i++ {
		for _, n := range nodes {
			if !p.slots[i].free.has(n) {
				return true
			}
		}
	}
	return false
}

// reserve takes whole nodes for a span.
func (p *plan) reserve(nodes []int, span sim.Span) {
	first := p.split(span.Start)
	end := p.split(span.End)
	for _, s := range p.slots[first:end] {
		for _, n := range nodes {
			s.free.remove(n)
		}
	}
	// Slurm joins one pair of like slots at the most.
	for i := max(first, 1); i <= end && i < len(p.slots); i++ {
		if slices.Equal(p.slots[i-1].free, p.slots[i].free) {
			p.slots[i-1].End = p.slots[i].End
			p.slots = slices.Delete(p.slots, i, i+1)
			return
		}
	}
}

// split returns the index of a slot that starts at a time, or past the last.
func (p *plan) split(t sim.Time) int {
	i := p.after(t)
	if i == len(p.slots) || p.slots[i].Start >= t {
		return i
	}
	p.slots = slices.Insert(p.slots, i+1, slot{sim.Span{Start: t, End: p.slots[i].End}, p.copyOf(p.slots[i].free)})
	p.slots[i].End = t
	return i + 1
}
