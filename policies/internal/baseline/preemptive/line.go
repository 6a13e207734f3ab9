package preemptive

import (
	"container/heap"
	"slices"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/policies/internal/baseline/follow"
	"github.com/scoria-sim/scoria/policies/start"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
)

// Shortcut PreemptiveLots. A line decides as [start.InOrder] does for all jobs, without a look at most.
// Jobs that wait stay in order, in lots, and a lot that is short of room looks again only at the nodes
// that a pod has left, or whose jobs have fallen behind. A job that runs is looked at only if
// its node could serve one that waits: any other would be suspended only to be resumed.
type line struct {
	s       *sim.Session
	ranking *hook.Ranking
	seats   []seat // by job index
	lots    []*lot
	lotOf   map[lack]*lot
	// moved jobs are to be filed again.
	moved follow.List
	freed *cluster.Feed
	// latest has, for each node, a rank that no job which runs there is behind.
	latest  []rank
	rosters []roster
	all     bitset.Set
	stocks  []stock
	rises

	// What follows is scratch space.
	room  sim.Vector
	nodes heapOf[int]
}

// newLine returns nil unless one ranking is the whole order, and only room on a node decides whether a job can be there.
func newLine(s *sim.Session) *line {
	hooks, w := s.Parts().Hooks, s.World()
	orders := slices.DeleteFunc(slices.Clone(hooks.Plugins), func(p hook.Plugin) bool { return p.JobOrder == nil })
	steers := func(p hook.Plugin) bool {
		return p.Overused != nil || p.Allocatable != nil || p.BestNode != nil || p.Speed != nil || (p.Valid != nil || p.Ready != nil) && !p.Promises.Local
	}
	looksAround := func(shape *sim.Shape) bool {
		return slices.ContainsFunc(hooks.Terms, func(t *hook.NamedTerm) bool { return t.Reads == sim.ReadsAnything && t.AppliesTo(shape) }) ||
			slices.ContainsFunc(hooks.Filters, func(f *hook.NamedFilter) bool {
				return f.Reads != sim.ReadsSpecs && f.Plugin != "gpu-sharing" && f.AppliesTo(shape)
			})
	}
	// A job that is underway may be on a node to which the filters would not let it return.
	if len(orders) != 1 || orders[0].Ranking == nil || !s.Shortcuts().On(shortcut.PreemptiveLots) || s.Evicts() || slices.ContainsFunc(hooks.Plugins, steers) ||
		slices.ContainsFunc(w.Shapes, looksAround) || slices.ContainsFunc(w.Jobs, func(job sim.JobSpec) bool { return job.Underway }) {
		return nil
	}
	nodes := len(s.Nodes())
	l := &line{
		s: s, ranking: orders[0].Ranking, seats: make([]seat, len(w.Jobs)), lotOf: map[lack]*lot{}, moved: follow.NewList(s),
		freed: s.Parts().Cluster.Watch(cluster.NodeFreed), latest: slices.Repeat([]rank{foremost}, nodes),
		rosters: make([]roster, nodes), all: bitset.Full(nodes), stocks: stocksOf(s), room: w.Vector(nil),
	}
	l.rises = rises{followedAt: -1, horizon: -1, span: sim.Minute, ceilings: slices.Clone(l.latest)}
	l.ranking.Changed, l.nodes.before = l.moved.Add, func(a, b int) bool { return l.latest[b].before(l.latest[a]) }
	return l
}

func (l *line) rankOf(job *sim.Job) rank {
	k := l.ranking.Key(job)
	return rank{k[0], k[1], int64(job.Index)}
}

func (l *line) pass() {
	l.catchUp()
	for w := l.next(foremost); w.job != nil; w = l.next(w.rank) {
		l.turn(w)
		l.file(w.job)
	}
}

func (l *line) catchUp() {
	for _, r := range l.moved.Refs {
		if !r.Live() {
			l.unfile(r.Index)
		}
	}
	l.moved.Visit(func(job *sim.Job) (again bool) {
		st := &l.seats[job.Index]
		st.suspendable = start.Suspendable(job)
		// A newcomer will mostly start at once, and its lot need not forget what it knows for that.
		if lot := l.lotOf[lackOf(job)]; st.lot == nil && lot != nil && lot.hopeful != nil && l.rankOf(job).before(lot.first().rank) {
			l.fileIn(job, lack{})
		} else {
			l.file(job)
		}
		l.raise(job)
		l.visitNodes(job, l.relieve)
		// The rank of a job that runs and also waits changes with time.
		return job.Placed() > 0 && job.Count(sim.PodPending) > 0 || follow.Unsettled(job)
	})
}

func (l *line) visitNodes(job *sim.Job, visit func(*sim.Node)) {
	for i := 0; i < len(job.Pods) && job.Placed() > 0; i++ {
		if pod := &job.Pods[i]; pod.Status() == sim.PodRunning {
			visit(pod.Node())
		}
	}
}

// raise makes latest and the rosters cover a job.
func (l *line) raise(job *sim.Job) {
	r := l.latestOf(job)
	l.visitNodes(job, func(node *sim.Node) {
		l.rosters[node.Index].cycle = 0
		l.latest[node.Index].raiseTo(r)
	})
}

// A roster has the pods that run on a node and may be suspended, the last first. Some may have been since.
type roster struct {
	tenants []tenant
	cycle   int64
}

type tenant struct {
	rank rank
	pod  *sim.Pod
}

// tenantsOf returns a node's roster, whose first still runs, and makes latest the rank of that.
func (l *line) tenantsOf(node *sim.Node) []tenant {
	r := &l.rosters[node.Index]
	if r.cycle != l.s.Cycle() {
		r.cycle, r.tenants = l.s.Cycle(), r.tenants[:0]
		for _, pod := range node.UnsortedPods() {
			if pod.Status() == sim.PodRunning && l.seats[pod.Job.Index].suspendable {
				r.tenants = append(r.tenants, tenant{l.rankOf(pod.Job), pod})
			}
		}
		slices.SortFunc(r.tenants, func(a, b tenant) int { return b.rank.compare(a.rank) })
	}
	for i, t := range r.tenants {
		if t.pod.Status() == sim.PodRunning {
			l.latest[node.Index] = t.rank
			return r.tenants[i:]
		}
	}
	l.latest[node.Index] = foremost
	return nil
}

func (l *line) turn(w waiter) {
	if st := &l.seats[w.job.Index]; st.suspended {
		st.suspended = false
		l.s.Resume(w.job)
	}
	start.Job(l.s, w.job)
	for w.job.Count(sim.PodPending) > 0 && !l.hopeless(w) && start.Preempts(w.job) && l.displace(w) {
	}
}

// hopeless reports whether the job could gain no pod even if all later jobs made way.
func (l *line) hopeless(w waiter) bool {
	lacks := start.Lacks(w.job)
	for r := 0; r < len(w.job.Roles) && lacks > 0; r++ {
		role := &w.job.Roles[r]
		if pods := min(role.Count(sim.PodPending), lacks); role.Shape.BestEffort || pods == 0 {
			lacks -= pods
		} else {
			slots, _ := l.slots(w, role, pods, l.seats[w.job.Index].lot)
			lacks -= slots
		}
	}
	return lacks > 0
}

// displace suspends later jobs until the job gains a pod, and resumes those that still have their room.
func (l *line) displace(w waiter) (gained bool) {
	among := l.all
	if shape := w.job.Roles[0].Shape; len(w.job.Roles) == 1 && !shape.BestEffort {
		among = l.nodesFor(shape, l.seats[w.job.Index].lot)
	}
	l.nodes.items = l.nodes.items[:0]
	for n := range among.All() {
		if w.rank.before(l.latest[n]) {
			l.nodes.items = append(l.nodes.items, n)
		}
	}
	heap.Init(&l.nodes)
	var victims []start.Victim
	var left []*sim.Node
	for !gained {
		victim := l.nextVictim(w)
		if victim == nil {
			break
		}
		left = left[:0]
		l.visitNodes(victim, func(node *sim.Node) { left = append(left, node) })
		victims = append(victims, start.Suspend(l.s, victim))
		// Unless one of those nodes has room, an attempt would fail as the last did.
		gained = slices.ContainsFunc(left, func(node *sim.Node) bool {
			return anyPending(w.job, func(role *sim.Role) bool { return node.HasRoom(role.Shape) })
		}) && start.Job(l.s, w.job)
	}
	for _, victim := range slices.Backward(victims) {
		l.seats[victim.Job.Index].suspended = !l.s.ResumePods(victim.Pods)
		l.file(victim.Job)
		l.raise(victim.Job)
	}
	return gained
}

// nextVictim returns the last of the later jobs that run on a node which could serve the waiter, or nil.
func (l *line) nextVictim(w waiter) *sim.Job {
	for len(l.nodes.items) > 0 {
		node := l.s.Nodes()[l.nodes.items[0]]
		bound := l.latest[node.Index]
		serves := anyPending(w.job, func(role *sim.Role) bool {
			if role.Shape.BestEffort {
				return true
			}
			slots, _ := l.slotsOn(node, w, role)
			return slots > 0
		})
		if !serves {
			heap.Pop(&l.nodes)
			continue
		}
		switch tenants := l.tenantsOf(node); {
		case !w.rank.before(l.latest[node.Index]):
			heap.Pop(&l.nodes)
		case l.latest[node.Index] == bound:
			return tenants[0].pod.Job
		default:
			heap.Fix(&l.nodes, 0)
		}
	}
	return nil
}

func anyPending(job *sim.Job, test func(*sim.Role) bool) bool {
	for r := range job.Roles {
		if role := &job.Roles[r]; role.Count(sim.PodPending) > 0 && test(role) {
			return true
		}
	}
	return false
}
