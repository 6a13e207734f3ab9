package slurm

import (
	"cmp"
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// A block is neighbouring nodes of equal weight that all have room.
type block struct {
	first, end   int
	cpus, weight int64
}

// A chooser is the scratch space of the choice of nodes.
type chooser struct {
	// chosen has the nodes of the last choice, part by part.
	chosen     []int
	candidates nodeSet
	offers     []int64
	blocks     []block
}

// fitsNow reports whether each part of a job has enough nodes with room, which for a job of
// several parts is only necessary.
func (c *controller) fitsNow(j *job, among nodeSet) bool {
	for i := range j.parts {
		p := &j.parts[i]
		if room := c.roomFor(p.class); p.class.roomCount < p.nodes || room.shared(among) < p.nodes {
			return false
		}
	}
	return true
}

// choose finds nodes for a job as cons_tres does, once all jobs up to the horizon have ended.
// Weights is nil for the nodes' own.
func (c *controller) choose(j *job, among nodeSet, horizon release, weights []int64) bool {
	c.chosen = c.chosen[:0]
	for _, part := range j.parts {
		k := part.class
		c.candidates.intersect(c.roomFor(k), among)
		if horizon != atPresent {
			for _, o := range c.openingsFor(k) {
				if horizon.before(o.release) {
					break
				}
				c.candidates.put(o.node, among.has(o.node))
			}
		}
		for _, n := range c.chosen {
			c.candidates.remove(n)
		}
		if c.candidates.shared(among) < part.nodes {
			return false
		}
		if from := len(c.chosen); c.LeastLoaded || j.partition.LeastLoaded {
			c.takeLeastLoaded(part.nodes, horizon)
		} else {
			c.takeBlocks(part.nodes, c.offersTo(k, horizon), weights)
			slices.Sort(c.chosen[from:])
		}
	}
	return true
}

// offersTo returns the CPU that each candidate offers a class.
func (c *controller) offersTo(k *class, horizon release) []int64 {
	if horizon == atPresent && !k.flat {
		return c.idleCPUs
	}
	for n := range c.candidates.all {
		if c.offers[n] = k.need[sim.CPU]; !k.flat {
			c.offers[n] = c.idleCPUsAfter(n, horizon)
		}
	}
	return c.offers
}

func (c *controller) findBlocks(offers, weights []int64) {
	uniform := weights == nil && !c.weighted
	if c.blocks = c.blocks[:0]; weights == nil {
		weights = c.weights
	}
	for first := c.candidates.next(0); first >= 0; {
		b := block{first: first, end: c.candidates.gap(first), weight: weights[first]}
		for n := first; !uniform && n < b.end; n++ {
			if weights[n] != b.weight {
				b.end = n
			}
		}
		for _, cpus := range offers[first:b.end] {
			b.cpus += cpus
		}
		c.blocks, first = append(c.blocks, b), c.candidates.next(b.end)
	}
}

// takeBlocks takes the best block from its start, again and again. If just one node is still
// needed, it takes the block's tightest.
func (c *controller) takeBlocks(count int, offers, weights []int64) {
	for c.findBlocks(offers, weights); count > 0; {
		at := c.bestBlock(count)
		b := c.blocks[at]
		if count == 1 {
			b.first += slices.Index(offers[b.first:b.end], slices.Min(offers[b.first:b.end]))
		}
		for n := b.first; n < b.end && count > 0; n, count = n+1, count-1 {
			c.chosen = append(c.chosen, n)
		}
		c.blocks = slices.Delete(c.blocks, at, at+1)
	}
}

// bestBlock prefers the lowest weight, and then the tightest block that is long enough. As in
// Slurm, a later block that is too short but has more CPUs displaces one that is long enough.
func (c *controller) bestBlock(count int) (at int) {
	best := c.blocks[0]
	for i, b := range c.blocks {
		better := b.cpus > best.cpus
		if b.end-b.first >= count {
			better = best.end-best.first < count || b.cpus < best.cpus
		}
		if b.weight < best.weight || b.weight == best.weight && better {
			best, at = b, i
		}
	}
	return at
}

// takeLeastLoaded takes the nodes of lowest weight that have the greatest part of their CPUs idle.
func (c *controller) takeLeastLoaded(count int, horizon release) {
	from := len(c.chosen)
	for n := range c.candidates.all {
		c.chosen, c.offers[n] = append(c.chosen, n), c.idleCPUsAfter(n, horizon)
	}
	slices.SortStableFunc(c.chosen[from:], func(a, b int) int {
		return cmp.Or(cmp.Compare(c.weights[a], c.weights[b]), cmp.Compare(c.offers[b]*c.nodes[a].size[sim.CPU], c.offers[a]*c.nodes[b].size[sim.CPU]))
	})
	c.chosen = c.chosen[:from+count]
}

// weightsFor makes a job under a limit on nodes prefer those that count already, to others of
// their weight and size. It returns nil for any other job.
func (c *controller) weightsFor(j *job) []int64 {
	if !j.Policy.LimitsNodes() {
		return nil
	}
	type kind struct{ weight, cpus, memory int64 }
	kindOf := func(n int) kind { return kind{c.weights[n], c.nodes[n].size[sim.CPU], c.nodes[n].size[sim.Memory]} }
	held, kinds := c.newSet(), map[kind]bool{}
	for n := range j.Policy.CountedNodes {
		if j.partition.nodes.has(n) {
			held.add(n)
			kinds[kindOf(n)] = true
		}
	}
	weights := slices.Clone(c.weights)
	for n := range weights {
		if !held.has(n) && kinds[kindOf(n)] {
			weights[n]++
		}
	}
	return weights
}
