package hook

import (
	"fmt"
	"math"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// Reads declares what the answer of a filter or a term depends on. The less it
// reads, the longer the engine keeps its answers.
type Reads uint8

const (
	// ReadsAnything is asked afresh for every pod and node.
	ReadsAnything Reads = iota
	// ReadsUsage depends only on the pod's shape and on the node, with its pods.
	ReadsUsage
	// ReadsSpecs depends only on the shape's Constraints, the node's spec and,
	// if any queue has NodeGroups, the pod's queue.
	ReadsSpecs
)

// A Trait is for a filter or a term that reads anything only because it reads something that
// all the pods of a role share for good, such as their queue. It should have few values.
type Trait struct {
	// Append appends the pod's value to a key, such that no value begins another.
	Append func(key []byte, pod *cluster.Pod) []byte
	// Reads is what is read besides.
	Reads Reads
}

// A Topology divides the nodes into domains.
type Topology struct {
	// Domain is each node's, by its index: from 0 up to Domains, or −1 for none.
	Domain  []int32
	Domains int
	// Partial is set if some node has none.
	Partial bool
}

// Divide returns the topology in which nodes with the same value share a domain.
func Divide[V comparable](nodes []*cluster.Node, valueOf func(*cluster.Node) (value V, has bool)) *Topology {
	t, numbers := &Topology{Domain: make([]int32, len(nodes))}, map[V]int32{}
	for i, node := range nodes {
		value, has := valueOf(node)
		if !has {
			t.Domain[i], t.Partial = -1, true
			continue
		}
		if _, known := numbers[value]; !known {
			numbers[value] = int32(t.Domains)
			t.Domains++
		}
		t.Domain[i] = numbers[value]
	}
	return t
}

// Parts returns the number of domains, and one more if some node has none.
func (t *Topology) Parts() int {
	if t.Partial {
		return t.Domains + 1
	}
	return t.Domains
}

// A Filter keeps pods off nodes. Room for a pod's requests is checked first, by
// the engine.
type Filter struct {
	Name  string
	Reads Reads
	// Applies, if set, says whether the filter can ever reject a shape.
	Applies func(*world.Shape) bool
	// Prepare, if set, is called for a pod before its nodes are checked. It is
	// only for a filter that reads anything.
	Prepare func(*cluster.Pod)
	// Check returns why the pod may not run on the node, or "" if it may.
	Check func(*cluster.Pod, *cluster.Node) string
	// Narrow, if set, removes from a set of nodes' indexes all that Check rejects, and is much
	// faster. It is only for a filter that reads specs.
	Narrow func(*cluster.Pod, bitset.Set)
	Trait  *Trait
	// Resolvable filters may pass once pods are evicted, so a rejection does not
	// stop preempt or reclaim from trying the node.
	Resolvable bool
	// CountsPods promises that it rejects just the nodes whose [cluster.Node.Requested] pods
	// have reached their capacity.
	CountsPods bool
	// Original, in a wrapped filter, is the filter as its plugin gave it.
	Original *Filter
}

// A Term is one part of a node's total score.
type Term struct {
	Name   string
	Weight float64
	Reads  Reads
	// Applies, if set, says whether a shape is scored at all.
	Applies func(*world.Shape) bool
	// Prepare, if set, is called with a pod's candidates before they are scored.
	// It is only for a term that reads anything.
	Prepare func(*cluster.Pod, []*cluster.Node)
	// Score returns the raw score, before the pod is placed on the node.
	Score func(*cluster.Pod, *cluster.Node) float64
	// Normalize, if set, rescales the candidates' raw scores in place. For a term
	// that reads only specs, each result must follow from that raw score and
	// the set of raw scores.
	Normalize func(pod *cluster.Pod, nodes []*cluster.Node, scores []float64)
	// Scale is the points that a score of 1 is worth, if not 0: a weighted score
	// is score × (Scale × Weight), which rounds as Volcano's binpack does.
	Scale float64
	// Whole terms give whole numbers, which are summed apart and added to the
	// other terms last, as Volcano does with Kubernetes' scores.
	Whole bool
	// Formula, if set, gives what Score does, and is much faster. It is only for a
	// term that reads usage and is not normalized.
	Formula *Formula
	// Alike, if set, may return a topology in whose domains the pod's nodes score alike, as do those
	// without one. One candidate may then stand for its domain, in Prepare and Normalize too.
	Alike func(*cluster.Pod) *Topology
	Trait *Trait
	// Original, in a wrapped term, is the term as its plugin gave it.
	Original *Term
}

// AppliesTo reports whether the filter can ever reject the shape.
func (f *Filter) AppliesTo(shape *world.Shape) bool { return f.Applies == nil || f.Applies(shape) }

// AppliesTo reports whether the term scores the shape.
func (t *Term) AppliesTo(shape *world.Shape) bool { return t.Applies == nil || t.Applies(shape) }

// Factor returns what a score is multiplied by.
func (t *Term) Factor() float64 {
	if t.Scale == 0 {
		return t.Weight
	}
	return t.Scale * t.Weight
}

// Weigh returns the weighted score of a node, and ends the run if that is no number.
func (t *NamedTerm) Weigh(score float64, node *cluster.Node) float64 {
	weighted := float64(score * t.Factor())
	if math.IsNaN(weighted) || math.IsInf(weighted, 0) {
		panic(fmt.Errorf("plugin %s: term %s scored %v on node %s", t.Plugin, t.Name, score, node.Spec.Name))
	}
	return weighted
}

// A Candidate is a node that can take a pod, with its total score.
type Candidate struct {
	Node  *cluster.Node
	Total float64
}

// A Formula says that a term's Score is one of the usual measures of how full a pod
// leaves a node, which the engine can work out for many nodes at once.
type Formula struct {
	Measure Measure
	// Aims has an entry for each resource, if the measure is Fullness. For Balance it may
	// choose CPU, memory and at most one other, which need not be GPUs.
	Aims []Aim
}

// A Measure is the arithmetic of a [Formula]. Each counts the pod as on the node.
type Measure uint8

const (
	// Fullness is binpack's: the weighted mean of [cluster.Node.Used] ÷ capacity over the
	// resources that the pod asks for.
	Fullness Measure = iota
	// PercentFree and PercentUsed are leastrequested's and mostrequested's: the mean
	// whole percentage of CPU and memory by [cluster.Node.Assumed], rounded down.
	PercentFree
	PercentUsed
	// Balance is balancedresource's: ⌊(1 − σ) × 100⌋ for [cluster.Node.Requested] ÷ capacity
	// over CPU, memory and, if the pod asks for any, GPUs.
	Balance
)

// An Aim is how Fullness scores one resource. A weight of 0 leaves it out.
type Aim struct {
	Weight int
	// Free scores what is left in place of what is used.
	Free bool
}
