package slurm

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/policies/internal/slurm/accounting"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
)

type partition struct {
	Partition
	nodes nodeSet
	// total is its nodes' TRES, and fewestCPUs the CPU of the smallest.
	total      []int64
	fewestCPUs int64
	billing    []accounting.TRESWeight
	// up counts its nodes that are in service, and waiting its jobs in the queue.
	up, waiting int

	// blocker is the job at which the main scheduler last gave the partition up.
	blocker *job
	// tried counts its jobs in a pass of either scheduler, and reserved their reservations.
	tried, reserved int
}

// partitionOf returns the partition that a job names or, if its trace has none, the one that is
// named as its queue, or else the default.
func (c *controller) partitionOf(spec *sim.JobSpec) *partition {
	if spec.Batch != nil && spec.Batch.Partition != "" {
		return c.partitionNamed(spec.Batch.Partition)
	}
	name := ""
	for i := range c.Partitions {
		if p := &c.Partitions[i]; p.Name == spec.Queue {
			return c.partitionNamed(p.Name)
		} else if p.Default {
			name = p.Name
		}
	}
	return c.partitionNamed(name)
}

func (c *controller) partitionNamed(name string) *partition {
	if p := c.partitionByName[name]; p != nil {
		return p
	}
	p := &partition{Partition: c.Undefined, nodes: c.newSet(), total: c.tres.Vector(), fewestCPUs: math.MaxInt64}
	at := slices.IndexFunc(c.Partitions, func(p Partition) bool { return p.Name == name })
	if at >= 0 {
		p.Partition = c.Partitions[at]
	}
	listed := map[string]bool{}
	for _, node := range p.Nodes {
		listed[node] = true
	}
	for n, node := range c.s.Nodes() {
		_, defined := c.Nodes[node.Spec.Name]
		labelled := node.Spec.Labels[world.PartitionLabel+name] != ""
		p.nodes.put(n, p.AllNodes || listed[node.Spec.Name] || labelled && (at < 0 || !defined))
	}
	// The fleet is not the configuration's, or the partition is no more.
	if p.nodes.next(0) < 0 {
		copy(p.nodes, c.all)
	}
	for n := range p.nodes.all {
		c.tres.Add(p.total, c.nodes[n].size, c.s.Nodes()[n].Spec.Labels)
		p.total[accounting.NodeTRES] += 1 - c.nodes[n].size[accounting.NodeTRES]
		p.fewestCPUs = min(p.fewestCPUs, c.nodes[n].size[sim.CPU])
	}
	p.billing, p.up = c.tres.Weights(p.Billing), p.nodes.shared(c.up)
	c.partitionByName[name], c.partitions = p, append(c.partitions, p)
	return p
}
