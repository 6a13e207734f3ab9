package preemptive

import (
	"slices"
	"sort"

	"github.com/scoria-sim/scoria/internal/bitset"
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/policies/start"
	"github.com/scoria-sim/scoria/sim"
)

// A rank is a job's key, and then its index.
type rank [3]int64

func (a rank) before(b rank) bool {
	return a[0] < b[0] || a[0] == b[0] && (a[1] < b[1] || a[1] == b[1] && a[2] < b[2])
}

func (a rank) compare(b rank) int { return slices.Compare(a[:], b[:]) }

func (a *rank) raiseTo(b rank) {
	if a.before(b) {
		*a = b
	}
}

// foremost is before every job's rank.
var foremost = rank{-1}

// A lack is so many pods of one shape, without which a job gains none. The zero value is no such need.
type lack struct {
	shape *sim.Shape
	pods  int
}

// A lot is the jobs that wait with one lack. If one has no room though all later jobs make way, nor
// have those behind it.
type lot struct {
	lack
	// waiters has the first last.
	waiters []waiter
	// hopeful has every node with a slot for the first, or is nil if none was looked at.
	hopeful bitset.Set
	// short is set while those are known to have too few.
	short bool
}

type waiter struct {
	rank rank
	job  *sim.Job
}

func (l *lot) first() waiter { return l.waiters[len(l.waiters)-1] }

// behind counts the waiters that rank after a rank.
func (l *lot) behind(r rank) int {
	if len(l.waiters) > 0 && r.before(l.first().rank) {
		return len(l.waiters)
	}
	return sort.Search(len(l.waiters), func(i int) bool { return !r.before(l.waiters[i].rank) })
}

// A seat is where a job was last filed.
type seat struct {
	rank rank
	lot  *lot
	// ceiling is for a job that runs: see rises.
	ceiling rank
	// suspended is set if this pass has suspended it, and its turn is to come.
	suspended, suspendable bool
}

// lackOf returns the need of the role that can spare the fewest pods.
func lackOf(job *sim.Job) (most lack) {
	spare := job.Count(sim.PodPending) - start.Lacks(job)
	for r := range job.Roles {
		role := &job.Roles[r]
		if pods := role.Count(sim.PodPending) - max(spare, 0); pods > most.pods && !role.Shape.BestEffort {
			most = lack{role.Shape, pods}
		}
	}
	return most
}

// file puts a job in the lot where it now belongs, or in none.
func (l *line) file(job *sim.Job) {
	if l.seats[job.Index].suspended {
		l.fileIn(job, lack{})
	} else {
		l.fileIn(job, lackOf(job))
	}
}

func (l *line) fileIn(job *sim.Job, key lack) {
	st, r, waits := &l.seats[job.Index], l.rankOf(job), job.Count(sim.PodPending) > 0
	if waits && st.lot != nil && st.lot.lack == key && st.rank == r {
		return
	}
	l.unfile(job.Index)
	if st.rank = r; !waits {
		return
	}
	if st.lot = l.lotOf[key]; st.lot == nil {
		st.lot = &lot{lack: key}
		l.lots, l.lotOf[key] = append(l.lots, st.lot), st.lot
	}
	at := st.lot.behind(r)
	if at == len(st.lot.waiters) {
		st.lot.hopeful, st.lot.short = nil, false
	}
	st.lot.waiters = slices.Insert(st.lot.waiters, at, waiter{r, job})
}

func (l *line) unfile(index int) {
	st := &l.seats[index]
	from := st.lot
	if from == nil {
		return
	}
	at := from.behind(st.rank)
	if st.lot, from.waiters = nil, slices.Delete(from.waiters, at, at+1); len(from.waiters) == 0 {
		delete(l.lotOf, from.lack)
		l.lots = slices.DeleteFunc(l.lots, func(other *lot) bool { return other == from })
	}
}

// next returns the first waiter after a rank that may gain a pod. Its job is nil if there is none.
func (l *line) next(after rank) (next waiter) {
	for _, n := range l.freed.Drain() {
		l.relieve(l.s.Nodes()[n])
	}
	for _, lot := range l.lots {
		if lot.hopeful != nil {
			l.followRises()
		}
		if lot.short {
			continue
		}
		behind := lot.behind(after)
		if behind == 0 {
			continue
		}
		w := lot.waiters[behind-1]
		if next.job != nil && next.rank.before(w.rank) {
			continue
		}
		if lot.hopeful == nil {
			next = w
		} else if now, soon := l.slots(w, roleOf(w.job, lot.shape), lot.pods, lot); now == lot.pods {
			next = w
		} else if soon < lot.pods && w == lot.first() {
			lot.short = true
			l.s.Shortcuts().Hit(shortcut.PreemptiveLots)
		}
	}
	return next
}

func roleOf(job *sim.Job, shape *sim.Shape) *sim.Role {
	r := 0
	for job.Roles[r].Shape != shape || job.Roles[r].Count(sim.PodPending) == 0 {
		r++
	}
	return &job.Roles[r]
}

// relieve notes that a node may have gained a slot for any job.
func (l *line) relieve(node *sim.Node) {
	for _, lot := range l.lots {
		if lot.hopeful != nil && lot.shape.Requests.Fits(node.Capacity()) {
			lot.hopeful.Add(node.Index)
			lot.short = false
		}
	}
}

// nodesFor returns at least the nodes that have a slot for a shape of a waiter, whose lot may be nil.
func (l *line) nodesFor(shape *sim.Shape, own *lot) bitset.Set {
	if own != nil && own.shape == shape && own.hopeful != nil {
		return own.hopeful
	}
	for _, s := range l.stocks {
		if shape.Requests[s.resource] > 0 {
			return s.nodes
		}
	}
	return l.all
}

// A stock is the nodes that have a resource.
type stock struct {
	resource sim.Resource
	nodes    bitset.Set
}

// stocksOf returns the rarest resource's first.
func stocksOf(s *sim.Session) (stocks []stock) {
	for r := range sim.Resource(len(s.Capacity())) {
		nodes := bitset.New(len(s.Nodes()))
		for i, node := range s.Nodes() {
			if node.Capacity()[r] > 0 {
				nodes.Add(i)
			}
		}
		stocks = append(stocks, stock{r, nodes})
	}
	slices.SortFunc(stocks, func(a, b stock) int { return a.nodes.Len() - b.nodes.Len() })
	return stocks
}

// slots counts, up to enough, the pods of a role that would have room if all later jobs made way:
// now, and as more jobs may fall behind it before the horizon. The lot is the waiter's own, or nil.
func (l *line) slots(w waiter, role *sim.Role, enough int, own *lot) (now, soon int) {
	l.followRises()
	among, learns := l.nodesFor(role.Shape, own), false
	if own != nil && own.shape == role.Shape {
		if own.hopeful == nil {
			own.hopeful = slices.Clone(among)
		}
		among, learns = own.hopeful, own.first() == w
	}
	for n := range among.All() {
		found, hoped := l.slotsOn(l.s.Nodes()[n], w, role)
		if hoped == 0 && learns {
			among.Remove(n)
		}
		if now, soon = now+found, soon+hoped; now >= enough {
			return enough, enough
		}
	}
	return now, soon
}

func (l *line) slotsOn(node *sim.Node, w waiter, role *sim.Role) (now, soon int) {
	room, requests := node.Free(), role.Shape.Requests
	if !requests.Fits(node.Capacity()) {
		return 0, 0
	}
	if l.ranking.Ceiling != nil {
		if soon = l.slotsIn(l.roomSoon(node, w), node, w, role); soon == 0 {
			return 0, 0
		}
	}
	if w.rank.before(l.latest[node.Index]) {
		room = append(l.room[:0], room...)
		for _, t := range l.tenantsOf(node) {
			if !w.rank.before(t.rank) {
				break
			}
			if t.pod.Status() == sim.PodRunning {
				room.Add(t.pod.Shape.Requests, 1)
			}
		}
	}
	now = l.slotsIn(room, node, w, role)
	return now, max(now, soon)
}

func (l *line) slotsIn(room sim.Vector, node *sim.Node, w waiter, role *sim.Role) int {
	if !role.Shape.Requests.Fits(room) || !node.Present() || !l.s.Suits(w.job.FirstPod(role), node) {
		return 0
	}
	return int(role.Shape.Requests.Times(room, int64(role.Shape.MostPerNode())))
}
