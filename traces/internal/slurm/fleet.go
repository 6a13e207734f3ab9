package slurm

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
)

// A fleet is what the nodes, from whatever file, say about how to read the jobs.
type fleet struct {
	set *build.Set
	// labelled has the nodes' labels, and the prefixes among them.
	labelled map[string]bool
	// generic lists the resources that stand for Slurm's generic ones, in order.
	generic []string
	// memories has the sizes of node, in order.
	memories    []int64
	constraints map[[2]string]*sim.Constraints
}

func surveyFleet(set *build.Set) *fleet {
	f := &fleet{set: set, labelled: map[string]bool{}, constraints: map[[2]string]*sim.Constraints{}}
	for i := range set.Nodes {
		for key := range set.Nodes[i].Labels {
			for _, prefix := range []string{partitionLabel, gpuLabel} {
				if strings.HasPrefix(key, prefix) {
					f.labelled[key], f.labelled[prefix] = true, true
				}
			}
		}
		for _, amount := range set.Nodes[i].Capacity {
			if amount.Resource == "memory" {
				f.memories = append(f.memories, amount.Value)
			} else if amount.Value > 0 && isGeneric(amount.Resource) && !slices.Contains(f.generic, amount.Resource) {
				f.generic = append(f.generic, amount.Resource)
			}
		}
	}
	slices.Sort(f.memories)
	slices.Sort(f.generic)
	return f
}

func isGeneric(resource string) bool {
	return resource == sim.GPU || strings.HasPrefix(resource, "gres/") && !strings.HasPrefix(resource, typedGPUs(""))
}

// fit gives a record its size and constraints, in the fleet's terms.
func (f *fleet) fit(rec *record, s size, partition string, gpuTypes gresList) {
	s.memory.bytes = f.unrounded(s.memory, max(s.nodes, 1))
	rec.nodes = s.nodes
	rec.total = slices.DeleteFunc(s.amounts(), func(a sim.Amount) bool {
		// Jobs also ask for what they do not use up, and for what the cluster no longer has.
		lacking := strings.HasPrefix(a.Resource, "gres/") && !slices.Contains(f.generic, a.Resource) &&
			(len(f.set.Nodes) > 0 || !cell.IsResource(a.Resource))
		if lacking {
			rec.unmodelled = append(rec.unmodelled, "a generic resource that no node counts ("+a.Resource+")")
		}
		return lacking
	})
	for _, g := range gpuTypes {
		if resource := typedGPUs(g.typ); f.set.Offers(resource) {
			rec.total = appendAmount(rec.total, resource, max(g.count, s.gres.count(gpu, g.typ)))
		}
	}
	build.Sort(rec.total)
	asked := [2]string{partition}
	if len(gpuTypes) == 1 {
		asked[1] = gpuTypes[0].typ
	}
	rec.constraints = f.selecting(rec, asked)
}

// unrounded returns a job's memory, which is that of its whole nodes if rounding
// may have taken it past them.
func (f *fleet) unrounded(m memory, nodes int64) int64 {
	if m.slack > 0 {
		if i, _ := slices.BinarySearch(f.memories, (m.bytes-m.slack)/nodes); i < len(f.memories) && f.memories[i] < m.bytes/nodes {
			return f.memories[i] * nodes
		}
	}
	return m.bytes
}

// selecting keeps a job to its partition and type of GPU, if the fleet tells which nodes have them.
func (f *fleet) selecting(rec *record, asked [2]string) *sim.Constraints {
	constraints, known := f.constraints[asked]
	if known {
		return constraints
	}
	selector := labels.Set{}
	for i, kind := range []struct{ name, prefix string }{{"partition", partitionLabel}, {"type of GPU", gpuLabel}} {
		if key := kind.prefix + asked[i]; asked[i] != "" && f.labelled[key] {
			selector[key] = "true"
		} else if asked[i] != "" && f.labelled[kind.prefix] {
			rec.at.Warnf(kind.name, "no node has the %s %.80q, so its jobs may run on any", kind.name, asked[i])
		}
	}
	if len(selector) > 0 {
		constraints = f.set.Constraints(sim.Constraints{NodeSelector: labels.SelectorFromSet(selector)})
	}
	f.constraints[asked] = constraints
	return constraints
}
