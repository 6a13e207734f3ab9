// Package autoscale decides, as Kubernetes' cluster-autoscaler does, when the nodes of pools join
// the fleet and leave it.
//
// Invariants: a scan happens between two instants and sees the cluster as the first left it. It
// leaves no trace but the changes that it orders, which the event loop carries out. So a scan that
// orders nothing runs no cycle, and one that could only repeat the last may be skipped.
package autoscale

import (
	"slices"

	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/search"
	"github.com/scoria-sim/scoria/sim/world"
)

// A state is where a node is in its life.
type state uint8

const (
	// An unavailable node cannot be had, and a spare one can.
	unavailable state = iota
	spare
	booting
	up
	leaving
)

// A member is a node of a pool.
type member struct {
	*cluster.Node
	pool  *pool
	state state
	// initial is set until a node that the run begins with has joined.
	initial bool
	// low is set while it is under the threshold, and changed if its pods have since it was judged.
	low, changed bool
	// unneeded is since when it could go, or Never. It is not judged before recheck.
	unneeded, recheck world.Time
	// expectsIn is the last scan that found room on it for a waiting pod.
	expectsIn world.Time
}

type pool struct {
	*world.Pool
	nodes []*cluster.Node
	// largest has the most of each resource that any of the nodes has.
	largest world.Vector
	counts  [leaving + 1]int
}

func (p *pool) size() int { return p.counts[booting] + p.counts[up] }

func (m *member) become(to state) {
	m.pool.counts[m.state]--
	m.pool.counts[to]++
	m.state, m.unneeded, m.recheck = to, world.Never, 0
}

// A Change is a node's joining or leaving.
type Change struct {
	At    world.Time
	Node  *cluster.Node
	Joins bool
}

// Rules are what a scheduler that does not decide by the plugins' hooks adds to them. Either may be nil.
type Rules struct {
	// Held reports whether a limit keeps a job waiting, whatever room there is.
	Held func(*cluster.Job) bool
	// Suits reports whether the pod may ever run on the node.
	Suits func(*cluster.Pod, *cluster.Node) bool
}

// A Scaler serves one run.
type Scaler struct {
	world.Scaling
	c       *cluster.State
	search  *search.Search
	rules   Rules
	pools   []*pool
	members []*member // by node, and nil for one of no pool
	gpu     world.Resource

	waiting waitingPods
	// places has all nodes and then, during a scan, those that boot.
	places []*cluster.Node
	trial  trial
	usage  *cluster.Feed
	// low has the members that are under the threshold, in the fleet's order.
	low []*member
	// booting and leaving have the changes that are ordered, by time.
	booting, leaving []Change

	// origin is when the scans count from, and now is the time of the last.
	origin, now world.Time
	// begins is when the trace does. The fleet was not idle before, when only its old services are known.
	begins world.Time
	// calm is when nodes may go again after the last were added, and timer when one next needs judging.
	calm, timer world.Time
	// unsettled is set if the last scan left pods for the next, and scannedCycle is the cycle that it saw.
	unsettled    bool
	scannedCycle int64
}

// New returns nil if the world has no pools. It must be called after the actions are opened.
func New(c *cluster.State, x *search.Search, rules Rules) *Scaler {
	if len(c.World.Jobs) == 0 || !slices.ContainsFunc(c.Nodes, func(n *cluster.Node) bool { return n.Spec.Pool != nil }) {
		return nil
	}
	a := &Scaler{c: c, search: x, rules: rules, members: make([]*member, len(c.Nodes)), usage: c.Watch(cluster.NodeUsage), timer: world.Never}
	a.origin, a.begins = c.World.Jobs[0].Submit, c.World.Jobs[world.CountServices(c.World.Jobs)].Submit
	a.now, a.places = a.origin, slices.Clone(c.Nodes)
	a.gpu, _ = c.World.Resource(world.GPU)
	for _, node := range c.Nodes {
		if node.Spec.Pool != nil {
			a.enrol(node)
		}
	}
	a.Scaling = a.pools[0].Scaling
	a.trial.init(c, x, rules.Suits)
	a.waiting.watch(c)
	return a
}

func (a *Scaler) enrol(node *cluster.Node) {
	at := slices.IndexFunc(a.pools, func(p *pool) bool { return p.Name == node.Spec.Pool.Name })
	if at < 0 {
		at, a.pools = len(a.pools), append(a.pools, &pool{Pool: node.Spec.Pool, largest: a.c.World.Vector(nil)})
	}
	p := a.pools[at]
	a.members[node.Index] = &member{Node: node, pool: p, initial: len(p.nodes) < p.Initial, unneeded: world.Never}
	p.nodes = append(p.nodes, node)
	p.counts[unavailable]++
	for r, amount := range node.Capacity() {
		p.largest[r] = max(p.largest[r], amount)
	}
}

// Offer notes that a pool's node can be had from now on, or no longer, and returns whether it is
// to be in the fleet. One that fails is given back, and joins again only if it is asked for.
func (a *Scaler) Offer(node *cluster.Node, available bool) (present bool) {
	m := a.members[node.Index]
	switch {
	case !available:
		ordered := func(c Change) bool { return c.Node == node }
		a.booting, a.leaving = slices.DeleteFunc(a.booting, ordered), slices.DeleteFunc(a.leaving, ordered)
		m.become(unavailable)
	case m.initial:
		m.become(up)
	default:
		m.become(spare)
	}
	m.initial = false
	return m.state == up
}

// NextChange returns the time of the first change that is ordered, or [world.Never].
func (a *Scaler) NextChange() world.Time {
	switch {
	case len(a.leaving) > 0:
		return a.leaving[0].At
	case len(a.booting) > 0:
		return a.booting[0].At
	}
	return world.Never
}

// TakeChange returns the next change that is due now, which the caller must make.
func (a *Scaler) TakeChange() (change Change, due bool) {
	switch {
	case a.NextChange() != a.c.Now:
		return change, false
	case len(a.leaving) > 0:
		change, a.leaving = a.leaving[0], a.leaving[1:]
		a.members[change.Node.Index].become(spare)
	default:
		change, a.booting = a.booting[0], a.booting[1:]
		a.members[change.Node.Index].become(up)
	}
	return change, true
}

// Boots reports whether a node is on its way that could take one of the job's pending pods.
func (a *Scaler) Boots(job *cluster.Job) bool {
	for r := range job.Roles {
		role := &job.Roles[r]
		if role.Count(cluster.PodPending) > 0 && slices.ContainsFunc(a.booting, func(c Change) bool {
			return c.Node.HasRoom(role.Shape) && a.search.Suits(job.FirstPod(role), c.Node)
		}) {
			return true
		}
	}
	return false
}

// NextScan returns the time of the next scan.
func (a *Scaler) NextScan() world.Time { return a.scanAfter(max(a.now, a.c.Now)) }

func (a *Scaler) scanAfter(t world.Time) world.Time {
	return t + a.ScanInterval - (t-a.origin)%a.ScanInterval
}

// NextUsefulScan returns the time of the first scan that may differ from the last, or [world.Never].
// Unless it shrinks the pools, that is one which may add nodes.
func (a *Scaler) NextUsefulScan(shrinks bool) world.Time {
	switch {
	case a.unsettled || a.scannedCycle != a.c.Cycle:
		return a.NextScan()
	case shrinks && a.timer != world.Never:
		return a.scanAfter(max(a.now, a.timer-1))
	}
	return world.Never
}

// Scan orders nodes for the pods that wait and, if it shrinks the pools, orders unneeded ones away.
func (a *Scaler) Scan(at world.Time, shrinks bool) {
	a.now, a.scannedCycle, a.unsettled = at, a.c.Cycle, false
	a.replaceLost()
	a.noteUsage()
	mayShrink := true
	if len(a.low) > 0 || slices.ContainsFunc(a.pools, func(p *pool) bool { return p.counts[spare] > 0 }) {
		mayShrink = a.scaleUp(a.expect())
	}
	if shrinks && at > a.begins {
		a.scaleDown(mayShrink && at >= a.calm)
	}
	a.trial.undo(0)
	a.c.Deciding = nil
}

// replaceLost keeps each pool at its minimum, as a cloud's own group does.
func (a *Scaler) replaceLost() {
	for _, p := range a.pools {
		for i := 0; i < len(p.nodes) && p.size() < p.Min; i++ {
			a.boot(p.nodes[i])
		}
	}
}

// boot orders a node, if it is spare.
func (a *Scaler) boot(node *cluster.Node) {
	if m := a.members[node.Index]; m.state == spare {
		m.become(booting)
		a.booting = append(a.booting, Change{a.now + a.Boot, node, true})
	}
}
