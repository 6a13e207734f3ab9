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
		if lot.hopeful == nil || l.slots(w, roleOf(w.job, lot.shape), lot.pods, lot) == lot.pods {
			next = w
		} else if w == lot.first() {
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

// slots counts, up to enough, the pods of a role that would have room if all later jobs made way.
// The lot is the waiter's own, or nil.
func (l *line) slots(w waiter, role *sim.Role, enough int, own *lot) (slots int) {
	l.followRises()
	among, learns := l.all, false
	if own != nil && own.shape == role.Shape {
		if own.hopeful == nil {
			own.hopeful = slices.Clone(l.all)
		}
		among, learns = own.hopeful, own.first() == w
	}
	for n := range among.All() {
		found := l.slotsOn(l.s.Nodes()[n], w, role)
		if found == 0 && learns {
			among.Remove(n)
		}
		if slots += found; slots >= enough {
			return enough
		}
	}
	return slots
}

func (l *line) slotsOn(node *sim.Node, w waiter, role *sim.Role) int {
	room, requests := node.Free(), role.Shape.Requests
	if w.rank.before(l.latest[node.Index]) && requests.Fits(node.Capacity()) {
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
	if !requests.Fits(room) || !node.Present() || !l.s.Suits(w.job.FirstPod(role), node) {
		return 0
	}
	return int(requests.Times(room, int64(role.Shape.MostPerNode())))
}

// followRises takes note, once at each instant, of running jobs that have fallen behind a lot's first.
func (l *line) followRises() {
	if !l.ranking.Rises || l.followedAt == l.s.Now() {
		return
	}
	l.followedAt, l.firsts = l.s.Now(), l.firsts[:0]
	for _, lot := range l.lots {
		if lot.hopeful != nil {
			l.firsts = append(l.firsts, lot.first().rank)
		}
	}
	slices.SortFunc(l.firsts, rank.compare)
	for n, node := range l.s.Nodes() {
		l.latest[n] = foremost
		for _, pod := range node.UnsortedPods() {
			st, now := &l.seats[pod.Job.Index], l.rankOf(pod.Job)
			if at := sort.Search(len(l.firsts), func(i int) bool { return st.rank.before(l.firsts[i]) }); at < len(l.firsts) && l.firsts[at].before(now) {
				l.visitNodes(pod.Job, l.relieve)
			}
			if st.rank = now; l.latest[n].before(now) {
				l.latest[n] = now
			}
		}
	}
}
