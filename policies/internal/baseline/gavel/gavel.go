// Package gavel is the heterogeneity-aware max-min fairness of Narayanan et al. (OSDI 2020), without
// space sharing. An allocation says what part of its time each job is to spend on each type of GPU,
// and rounds approach that by giving each type to the jobs that are furthest behind on it.
package gavel

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/baseline/follow"
	"github.com/scoria-sim/scoria/policies/start"
	"github.com/scoria-sim/scoria/sim"
)

// Action declares the action.
func Action() policies.Action {
	return policies.Action{
		Name:    "gavel",
		Summary: "shares the types of GPU among jobs in rounds, for max-min fairness in their speeds",
		Arguments: []policies.Argument{
			{Name: "round", Kind: policies.Float, Default: "360"},
			{Name: "reallocateAfter", Kind: policies.Float, Default: "1920"},
			{Name: "heterogeneityAware", Kind: policies.Bool, Default: "true"},
		},
		New: func(args policies.Arguments) (func(*sim.Session) func(), error) {
			round, badRound := policies.Seconds(args, "round", 1)
			lasts, badLasts := policies.Seconds(args, "reallocateAfter", 0)
			o := options{round, lasts, args.Bool("heterogeneityAware")}
			return o.open, errors.Join(badRound, badLasts)
		},
	}
}

type options struct {
	// An allocation lasts at least so long.
	round, lasts sim.Time
	aware        bool
}

type action struct {
	options
	s     *sim.Session
	types []*gpuType
	// random is its own, since the session takes back the draws of a round that moves no job.
	random *rand.Rand
	// tenants has the jobs that ask for GPUs, in order of arrival. One that has finished stays until the next round.
	tenants []*tenant
	known   map[int]*tenant // by job index
	// moved has the jobs of that kind that have come or changed, and others has the rest.
	moved  follow.List
	others *follow.Backlog

	roundEnds, allocatedAt sim.Time
	// outdated is set if a job or a node has come or gone since the allocation.
	outdated   bool
	fleetEpoch int64
}

func (o options) open(s *sim.Session) func() {
	a := &action{options: o, s: s, types: typesOf(s), known: map[int]*tenant{}, moved: follow.NewList(s), others: follow.NewBacklog(s), fleetEpoch: -1}
	a.random = rand.New(rand.NewPCG(uint64(s.Lot(math.MaxInt32)), 0))
	watch := start.NewWatch(s, "gavel", func(job *sim.Job) string {
		if t := a.known[job.Index]; t != nil && t.allocation == nil {
			return "it has no allocation yet"
		}
		return "it waits for the next round"
	})
	watch.Tell = func(job *sim.Job) {
		if a.inRounds(job) {
			a.moved.Add(job)
		} else {
			a.others.Moved.Add(job)
		}
	}
	return func() {
		watch.Pass(a.pass)
		if slices.ContainsFunc(a.tenants, (*tenant).runs) {
			s.WakeAt(a.roundEnds)
		}
	}
}

func (a *action) inRounds(job *sim.Job) bool { return len(a.types) > 0 && job.Spec.GPUs() > 0 }

func (a *action) pass() {
	s := a.s
	a.moved.Visit(a.follow)
	if s.Now() >= a.roundEnds || !slices.ContainsFunc(a.tenants, (*tenant).runs) {
		a.beginRound()
		a.moved.Visit(a.follow)
	}
	for _, job := range a.others.Hopeful() {
		if !a.inRounds(job) {
			start.Job(s, job)
		}
	}
}

func (a *action) beginRound() {
	a.takeStock()
	if a.outdated && a.s.Now()-a.allocatedAt >= a.lasts {
		a.allocate()
	}
	a.assign()
	if a.outdated && !slices.ContainsFunc(a.tenants, (*tenant).runs) {
		a.allocate() // or the new jobs would wait beside idle GPUs
		a.assign()
	}
	a.roundEnds = a.s.Now() + a.round
}

// A claim is a job's on one type.
type claim struct {
	*tenant
	kind int
}

// claims lists them type by type, the most urgent first.
func (a *action) claims() (claims []claim) {
	order := make([]int, len(a.types))
	for i := range order {
		order[i] = i
	}
	if !a.aware {
		a.random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	}
	for _, kind := range order {
		first := len(claims)
		for _, t := range a.tenants {
			if t.allocation != nil && t.speeds[kind] > 0 {
				claims = append(claims, claim{t, kind})
			}
		}
		slices.SortStableFunc(claims[first:], func(x, y claim) int {
			if c := cmp.Compare(y.priority(), x.priority()); c != 0 {
				return c
			}
			return cmp.Or(cmp.Compare(y.deficit[kind], x.deficit[kind]), cmp.Compare(y.allocation[kind], x.allocation[kind]))
		})
	}
	return claims
}

func (c claim) priority() float64 { return c.allocation[c.kind] / float64(c.received[c.kind]) }

// assign chooses the round's jobs by their numbers of GPUs. Those that keep their type keep their
// nodes, and the others are placed, the largest first.
func (a *action) assign() {
	claims, left := a.claims(), make([]int64, len(a.types))
	for kind, t := range a.types {
		left[kind] = t.capacity
	}
	for _, t := range a.tenants {
		t.next = none
		if t.runs() && !start.Suspendable(t.Job) {
			t.next, left[t.kind] = t.kind, left[t.kind]-t.gpus
		}
	}
	var chosen []*tenant
	for _, c := range claims {
		if gpus := min(c.gpus, a.types[c.kind].capacity); c.next == none && gpus <= left[c.kind] {
			c.next, left[c.kind], chosen = c.kind, left[c.kind]-gpus, append(chosen, c.tenant)
		}
	}
	for _, t := range a.tenants {
		if t.next != t.kind {
			a.s.Suspend(t.Job)
		}
	}
	slices.SortStableFunc(chosen, func(x, y *tenant) int { return cmp.Compare(y.gpus, x.gpus) })
	failed := false
	for _, t := range chosen {
		failed = !a.place(t, t.next) || failed
	}
	// A job may lack something other than GPUs, which then go to those next in line.
	for i := 0; failed && i < len(claims); i++ {
		if c := claims[i]; !c.runs() {
			a.place(c.tenant, c.kind)
		}
	}
}

func (a *action) place(t *tenant, kind int) bool {
	if start.Job(a.s, t.Job, a.types[kind].filter) {
		t.kind = kind
	}
	return t.runs()
}
