package slurm

import (
	"slices"
	"strconv"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
)

// A release is a running job's place in the order in which backfill expects jobs to end: by the
// end of its time limit, then by its number, and then, if it has started in parts, by their order.
type release struct {
	end        sim.Time
	job, start int32
}

// atPresent comes before every release, and whenEmpty after all.
var atPresent, whenEmpty = release{end: -1}, release{end: sim.Never}

func (a release) before(b release) bool { return a.compare(b) < 0 }

func (a release) compare(b release) int {
	switch {
	case a.end < b.end:
		return -1
	case a.end > b.end:
		return 1
	case a.job != b.job:
		return int(a.job - b.job)
	}
	return int(a.start - b.start)
}

// A hold is what one pod has of its node.
type hold struct {
	release
	job    *job
	pod    *sim.Pod
	amount sim.Vector
}

type node struct {
	// size leaves out what is reserved for work outside the trace.
	size, free sim.Vector
	// holds are in order of release. If exclusive is set, they are all one job's.
	holds     []hold
	exclusive bool
	features  []string
}

// A fleet is the nodes as the controller sees them.
type fleet struct {
	nodes []node
	// idleCPUs repeats each node's free CPU, side by side for the choice of nodes.
	idleCPUs, weights []int64
	weighted          bool // the weights differ
	all, up           nodeSet
	// epoch is the cluster's FleetEpoch as of up.
	epoch int64
	// log lists the nodes whose holds changed. Of all upToDate changes, it has the last.
	log      []int
	upToDate int
	scratch  sim.Vector
}

func newFleet(config *Config, nodes []*sim.Node) fleet {
	f := fleet{nodes: make([]node, len(nodes)), epoch: -1, all: newNodeSet(len(nodes)), up: newNodeSet(len(nodes))}
	for i, n := range nodes {
		defined, known := config.Nodes[n.Spec.Name]
		if !known {
			defined.Weight = 1
			if weight, err := strconv.ParseInt(n.Spec.Labels[world.WeightLabel], 10, 64); err == nil {
				defined.Weight = weight
			}
		}
		f.nodes[i] = node{size: slices.Clone(n.Free()), free: slices.Clone(n.Free()), features: defined.Features}
		f.idleCPUs, f.weights = append(f.idleCPUs, n.Free()[sim.CPU]), append(f.weights, defined.Weight)
		f.weighted = f.weighted || defined.Weight != f.weights[0]
		f.all.add(i)
	}
	return f
}

// follow takes note of the nodes that have joined or left, and reports whether any has.
func (f *fleet) follow(s *sim.Session) bool {
	epoch := s.Parts().Cluster.FleetEpoch
	if epoch == f.epoch {
		return false
	}
	f.epoch = epoch
	for i, n := range s.Nodes() {
		f.up.put(i, n.Present() && !n.Spec.OutOfService())
	}
	return true
}

func (f *fleet) take(n int, h hold) {
	node := &f.nodes[n]
	at := len(node.holds)
	for at > 0 && h.before(node.holds[at-1].release) {
		at--
	}
	node.holds, node.exclusive = slices.Insert(node.holds, at, h), h.job.exclusive
	node.free.Add(h.amount, -1)
	f.changed(n)
}

// give takes a pod off its node, and returns its job.
func (f *fleet) give(n int, pod *sim.Pod) *job {
	node := &f.nodes[n]
	at := slices.IndexFunc(node.holds, func(h hold) bool { return h.pod == pod })
	h := node.holds[at]
	node.holds = slices.Delete(node.holds, at, at+1)
	node.exclusive = node.exclusive && len(node.holds) > 0
	node.free.Add(h.amount, 1)
	f.changed(n)
	return h.job
}

func (f *fleet) changed(n int) {
	f.idleCPUs[n] = f.nodes[n].free[sim.CPU]
	// Whoever is further behind than the size of the fleet does better to look at every node.
	if keep := len(f.nodes); len(f.log) >= 2*keep {
		f.log = append(f.log[:0], f.log[len(f.log)-keep:]...)
	}
	f.log, f.upToDate = append(f.log, n), f.upToDate+1
}

// changesSince returns the nodes that changed since a reader's last call, if they are still known.
func (f *fleet) changesSince(seen *int) (nodes []int, known bool) {
	from := len(f.log) - (f.upToDate - *seen)
	*seen = f.upToDate
	if from < 0 {
		return nil, false
	}
	return f.log[from:], true
}

func (f *fleet) hasRoom(n int, k *class) bool {
	node := &f.nodes[n]
	return len(node.holds) == 0 || !k.exclusive && !node.exclusive && k.need.Fits(node.free)
}

// roomAfter returns the release that gives a node room for a class that it suits.
func (f *fleet) roomAfter(n int, k *class) release {
	node := &f.nodes[n]
	if f.hasRoom(n, k) {
		return atPresent
	}
	if !k.exclusive && !node.exclusive {
		f.scratch = append(f.scratch[:0], node.free...)
		for i := range node.holds {
			if f.scratch.Add(node.holds[i].amount, 1); k.need.Fits(f.scratch) {
				return node.holds[i].release
			}
		}
	}
	return node.holds[len(node.holds)-1].release
}

func (f *fleet) idleCPUsAfter(n int, horizon release) int64 {
	cpus, holds := f.idleCPUs[n], f.nodes[n].holds
	for i := 0; i < len(holds) && !horizon.before(holds[i].release); i++ {
		cpus += holds[i].amount[sim.CPU]
	}
	return cpus
}
