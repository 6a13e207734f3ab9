package explain

import (
	"context"
	"fmt"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
)

// A PodQuestion asks about one stay of a pod.
type PodQuestion struct {
	// Pod may also be a job's name, which stands for its first pod.
	Pod string
	// Stay counts from 1. If 0, it is the last.
	Stay int
	// Node, if not empty, asks why the pod did not go there.
	Node string
}

// A Pod is why a pod went where it did.
type Pod struct {
	Pod      string   `json:"pod"`
	Job      string   `json:"job"`
	Queue    string   `json:"queue"`
	Submit   float64  `json:"submit"`
	Requests []Amount `json:"requests"`
	// JobPods is how many pods its job has.
	JobPods int    `json:"job_pods"`
	Stays   []Stay `json:"stays"`
	// Stay is the one that Decision began, from 1. For a pod that never ran it is 0,
	// and Decision is an attempt made as the run ended or dropped its job. That is
	// nil if an eviction loop cut the trace short.
	Stay     int       `json:"stay"`
	Decision *Decision `json:"decision"`
	WhyNot   *WhyNot   `json:"why_not,omitempty"`
	// Unschedulable has what the scheduler says of the pod as its wait for that stay begins and,
	// if that differs, just before it ends.
	Unschedulable []Message `json:"unschedulable,omitempty"`
	// Evictions ended its stays, and MadeRoom are those made for it before this stay.
	Evictions []*Eviction `json:"evictions"`
	MadeRoom  []*Eviction `json:"made_room"`
	// Withdrawn is set if it still waited when its job's shared work was done.
	Withdrawn bool `json:"withdrawn,omitempty"`
	Fate

	// Asked is the name in the question, which may be the job's.
	Asked string `json:"-"`
}

// A Message is a scheduler's own words.
type Message struct {
	Time float64 `json:"time"`
	Text string  `json:"text"`
}

// Pod replays the run for as long as the pod has a part in it.
func (r *Replay) Pod(ctx context.Context, q PodQuestion) (*Pod, error) {
	ref, name, found := r.findPod(q.Pod)
	if !found {
		return nil, r.unknown("pod", q.Pod)
	}
	w := &podWatch{play: r.newPlay(), ref: ref, rows: r.stored.rowsWith(r.stored.pod, name), node: -1}
	if q.Stay > len(w.rows) {
		return nil, fmt.Errorf("pod %s had %s, so there is no placement %d", name, text.Plural(len(w.rows), "placement"), q.Stay)
	} else if q.Stay == 0 {
		q.Stay = len(w.rows)
	}
	if q.Node != "" {
		var err error
		if w.node, err = r.findNode(q.Node); err != nil {
			return nil, err
		}
	}
	w.report = &Pod{Pod: name, Asked: q.Pod, Stay: q.Stay, Stays: []Stay{}, Evictions: []*Eviction{}, MadeRoom: []*Eviction{}}
	w.plan()
	w.evictions = w.logEvictions(func(e *sim.Eviction) bool { return e.Victim == w.pod || e.For == w.pod }, w.evicted)
	w.offered = w.evictions.noteOffer
	record, err := w.watch(ctx, w.evictions.observer(),
		sim.Observer{Arrived: w.arrived, Wants: w.wants, Decided: w.decided, Bound: w.started, Settled: w.settled})
	if err != nil {
		return nil, err
	}
	if w.pod == nil {
		return nil, r.tooLate(ref.job)
	}
	for _, late := range record.Arrivals {
		if int(late.Job) == ref.job && int(late.Role) == w.pod.Role.Index && int(late.Pod) == w.pod.Index {
			w.report.Submit = late.At.Seconds()
		}
	}
	w.report.Withdrawn = r.ends[ref.job] != sim.Never && (len(w.rows) == 0 || w.report.Stays[len(w.rows)-1].Outcome != sim.Completed.String())
	if w.until == sim.Never {
		w.report.Fate = r.fateOf(record, ref.job)
	}
	return w.report, nil
}

// A podWatch follows one pod through a replay.
type podWatch struct {
	*play
	ref  podRef
	rows []int // its stays in the stored table
	node int   // the one asked about, or -1
	// at is the time of the decision, and until is when the replay may stop.
	at, until sim.Time

	pod       *sim.Pod
	stays     int // so far
	evictions *evictionLog
	report    *Pod
}

func (w *podWatch) plan() {
	for _, row := range w.rows {
		w.report.Stays = append(w.report.Stays, w.stored.stay(row))
	}
	w.until = sim.Never
	if len(w.rows) == 0 {
		instants := w.instants()
		w.at = instants[len(instants)-1]
		if w.run.Engine().DropWaiting {
			w.at = w.world.Jobs[w.ref.job].Submit
		}
		return
	}
	w.at = scenario.Instant(w.report.Stays[w.report.Stay-1].Start)
	if last := w.report.Stays[len(w.rows)-1]; last.Outcome == sim.Completed.String() {
		w.until = scenario.Instant(last.Start)
	}
}

func (w *podWatch) arrived(job *sim.Job) {
	if job.Index == w.ref.job {
		w.pod = &job.Pods[w.ref.index]
		w.evictions.subject = w.pod
		r := w.report
		r.Job, r.Queue, r.Submit, r.JobPods = job.Spec.Name, job.Queue.Spec.Name, w.released(job.Index).Seconds(), len(job.Pods)
		r.Requests = w.requests(w.pod.Shape.Requests)
	}
}

// deciding reports whether the stay that was asked about is the next to begin.
func (w *podWatch) deciding() bool { return w.stays == max(w.report.Stay-1, 0) }

func (w *podWatch) wants(pod *sim.Pod) bool { return pod == w.pod && w.s.Now() == w.at && w.deciding() }

// decided keeps the latest decision, since earlier ones were undone.
func (w *podWatch) decided(d *sim.Decision) {
	w.report.Decision = w.describe(d)
	if w.node >= 0 {
		w.report.WhyNot = w.whyNot(d, w.s.Nodes()[w.node])
	}
}

func (w *podWatch) started(pod *sim.Pod, stay sim.Stay) {
	if pod != w.pod {
		return
	}
	node := w.world.Nodes[stay.Node].Name
	if d := w.report.Decision; w.deciding() && (d == nil || d.Chosen != node) {
		w.report.Decision = &Decision{Time: stay.Start.Seconds(), Action: w.action, Chosen: node, By: ByAction, Rejections: []Rejection{}, Candidates: []Candidate{}}
		w.report.WhyNot = nil
	}
	w.stays++
}

func (w *podWatch) evicted(victim *sim.Pod, e *Eviction) {
	if victim == w.pod {
		w.report.Evictions = append(w.report.Evictions, e)
	} else if w.deciding() {
		w.report.MadeRoom = append(w.report.MadeRoom, e)
	}
}

func (w *podWatch) noteMessage(s *sim.Session) {
	say, said := s.Reasons().Unschedulable, &w.report.Unschedulable
	if say == nil || w.pod == nil || w.pod.Status() != sim.PodPending || !w.deciding() || s.Now() > w.at || len(*said) > 0 && s.NextEvent() < w.at {
		return
	}
	if message := say(w.pod); message != "" && (len(*said) == 0 || message != (*said)[0].Text) {
		*said = append((*said)[:min(len(*said), 1)], Message{s.Now().Seconds(), message})
	}
}

func (w *podWatch) settled(s *sim.Session) bool {
	w.noteMessage(s)
	if len(w.rows) == 0 && s.Now() == w.at && w.pod != nil && !w.pod.Job.Finished() {
		attempt := s.Begin()
		w.action = ""
		s.BestNode(w.pod)
		attempt.Discard()
	}
	return s.Now() < w.until || w.stays < len(w.rows)
}

// EvictionOf returns the eviction that ended a stay, counted from 1, or nil.
func (r *Pod) EvictionOf(stay int) *Eviction {
	earlier := 0
	for _, s := range r.Stays[:stay-1] {
		if s.Evicted() {
			earlier++
		}
	}
	if !r.Stays[stay-1].Evicted() || earlier >= len(r.Evictions) {
		return nil
	}
	return r.Evictions[earlier]
}
