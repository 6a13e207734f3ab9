package preemptive

import (
	"container/heap"
	"errors"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/baseline/follow"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/hook"
)

// discretized is Tiresias' order: by queue, and then by first start.
//
// Under the shortcut JobRanks, a job is ranked again only after one of its pods has moved, or when
// its timer is among the next to run out.
type discretized struct {
	s          *sim.Session
	thresholds []float64
	knob       float64
	ranking    hook.Ranking
	standings  []standing // by job index
	moved      follow.List
	timers     heapOf[timer]
}

type standing struct {
	history
	queue int64
	// start is its first, and due when its queue will change or Never. Both are set once it is known.
	start, due sim.Time
	known      bool
}

// A history is what has become of a job since it was last promoted.
type history struct {
	// forgiven is the service that it had then.
	forgiven float64
	// It has run for so long, and since it began has been off its nodes for so long.
	ran, waited sim.Time
	seenAt      sim.Time
	running     bool
}

// A timer is void once its job is due at another time.
type timer struct {
	follow.Ref
	at sim.Time
}

// timerSlack is far more than rounding can move a timer that is set again.
const timerSlack = 10 * sim.Second / 1000

func tiresias(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
	var thresholds []float64
	if err := args.Decode("thresholds", &thresholds); err != nil || len(thresholds) == 0 || !slices.IsSorted(thresholds) || !(thresholds[0] >= 1) {
		return nil, &policies.ArgumentError{Key: "thresholds", Err: errors.New("want a rising list of GPU-seconds, from 1 up, such as [3600, 36000]")}
	}
	knob := args.Float("promoteKnob")
	if !(knob >= 0) {
		return nil, &policies.ArgumentError{Key: "promoteKnob", Err: errors.New("want a number above 0, or 0 for no promotion")}
	}
	return func(s *sim.Session) sim.Hooks {
		d := &discretized{s: s, thresholds: thresholds, knob: knob, standings: make([]standing, len(s.World().Jobs)), moved: follow.NewList(s)}
		d.ranking.Key, d.timers.before = d.key, func(a, b timer) bool { return a.at < b.at }
		hooks := ordered(&d.ranking)
		hooks.Placed = func(pod *sim.Pod) { d.moved.Add(pod.Job) }
		hooks.Removed, hooks.BeginCycle = hooks.Placed, d.beginCycle
		return hooks
	}, nil
}

func (d *discretized) key(job *sim.Job) key {
	if st := &d.standings[job.Index]; st.known {
		return key{st.queue, int64(st.start)}
	}
	return key{0, int64(sim.Never)}
}

func (d *discretized) beginCycle() {
	if !d.s.Shortcuts().On(shortcut.JobRanks) {
		for job := range d.s.Jobs() {
			d.rank(job)
		}
		d.timers.items = d.timers.items[:0]
		return
	}
	d.ring(d.s.Now())
	d.rankMoved()
	d.ring(sim.Never)
	d.rankMoved()
}

func (d *discretized) rankMoved() {
	d.moved.Visit(func(job *sim.Job) (again bool) {
		d.rank(job)
		// Service goes on in a grace period, and work may begin some time after a pod is bound.
		return job.Count(sim.PodEvicted)+job.Count(sim.PodReleasing) > 0 || job.Placed() > 0 && d.s.FirstStart(job) == sim.Never
	})
}

// ring lists as moved the jobs that are due by about a time or, for Never, those that are due first.
func (d *discretized) ring(by sim.Time) {
	for len(d.timers.items) > 0 && d.timers.items[0].at-timerSlack <= by {
		t := d.timers.items[0]
		heap.Pop(&d.timers)
		if st := &d.standings[t.Index]; st.due == t.at && t.Live() {
			if by == sim.Never {
				by = t.at
			}
			st.due = sim.Never
			d.moved.Add(t.Job)
		}
	}
}

// rank also sets a timer for when the job's queue will next change.
func (d *discretized) rank(job *sim.Job) {
	now, st, was := d.s.Now(), &d.standings[job.Index], d.key(job)
	if st.running {
		st.ran += now - st.seenAt
	} else if st.ran > 0 {
		st.waited += now - st.seenAt
	}
	st.seenAt, st.running = now, job.Placed() > 0
	service, queue, dueIn := d.s.Service(job)-st.forgiven, 0, math.Inf(1)
	for queue < len(d.thresholds) && service >= d.thresholds[queue] {
		queue++
	}
	switch rate := d.s.ServiceRate(job); {
	case rate > 0 && queue < len(d.thresholds):
		dueIn = (d.thresholds[queue] - service) / rate * float64(sim.Second)
	case !st.running && queue > 0 && d.knob > 0:
		if left := float64(d.knob*float64(st.ran)) - float64(st.waited); left > 0 {
			dueIn = left
		} else {
			st.history, queue = history{forgiven: st.forgiven + service, seenAt: now}, 0
		}
	}
	due := sim.Never
	if dueIn < float64(sim.Never/2) {
		due = now + sim.Time(math.Ceil(dueIn))
		if d.s.TickAt(due); due != st.due {
			d.timers.add(timer{follow.To(job), due})
		}
	}
	st.queue, st.start, st.due, st.known = int64(queue), d.s.FirstStart(job), due, true
	if d.key(job) != was && d.ranking.Changed != nil {
		d.ranking.Changed(job)
	}
}
