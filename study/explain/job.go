package explain

import (
	"context"
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
)

// A Job is why a job waited.
type Job struct {
	Job   string `json:"job"`
	Queue string `json:"queue"`
	// Path is the queue's place in the hierarchy, from the root down.
	Path         []string `json:"path"`
	Pods         int      `json:"pods"`
	MinAvailable int      `json:"min_available"`
	Submit       float64  `json:"submit"`
	// After is nil unless it comes after other jobs.
	After *After `json:"after,omitempty"`
	// Suspensions counts the times that it was suspended or moved.
	Suspensions int `json:"suspensions,omitempty"`
	// Work is its length at speed 1 and Took the time from its start to its end, if there are speeds and it completed.
	Work float64 `json:"work,omitzero"`
	Took float64 `json:"took,omitzero"`
	// Drained counts the times that the autoscaler removed the node of one of its pods, and NodeLost those that one left otherwise.
	Drained  int `json:"drained,omitempty"`
	NodeLost int `json:"node_lost,omitempty"`
	// Start is nil for a job that never ran, which waited until the run ended.
	Start *float64 `json:"start"`
	// Spans divide its wait, and Causes adds them up, longest first.
	Spans  []Span        `json:"spans"`
	Causes []BlockerTime `json:"causes"`
	// Later adds up the time for which some of its pods waited after it had started.
	Later []BlockerTime `json:"later"`
	// Every is 1 if the cause was found at each event, and n if only at every nth.
	Every int `json:"every"`
	// State is the cluster as the longest span began or, with no wait, as the job arrived.
	State     State       `json:"state"`
	Ahead     []*Ahead    `json:"ahead"`
	Evictions []*Eviction `json:"evictions"`
	Fate
}

// An After is a job's wait for others, which comes before its wait for the scheduler.
type After struct {
	// Released is nil if it never was. Jobs has those that did not complete, or else the last that did.
	Released *float64 `json:"released"`
	Jobs     []string `json:"jobs"`
}

func (r *Replay) afterOf(job int) *After {
	if len(r.world.Jobs[job].After()) == 0 {
		return nil
	}
	after, latest := &After{}, sim.Time(0)
	if released := r.released(job); released != sim.Never {
		after.Released = new(released.Seconds())
	}
	for other := range r.world.Jobs {
		if r.ends[other] < latest || !slices.Contains(r.world.Dependents(other), int32(job)) {
			continue
		}
		if r.ends[other] > latest {
			latest, after.Jobs = r.ends[other], nil
		}
		after.Jobs = append(after.Jobs, r.world.Jobs[other].Name)
	}
	return after
}

// A Span is a stretch of a wait with one cause.
type Span struct {
	Start float64 `json:"start"`
	End   float64 `json:"end"`
	Blocker
}

// A State is how a job and its queue stood against the fleet at some time.
type State struct {
	Time float64 `json:"time"`
	// Job is the dominant share of all that the job asks for, and Queue of what
	// its queue holds.
	Job       Share  `json:"job"`
	Queue     Share  `json:"queue"`
	Resources []Room `json:"resources"`
	// Priority has the terms of the job's priority, if the scheduler adds it up and the job waited.
	Priority []sim.Factor `json:"priority,omitempty"`
}

// A Share is a part of the fleet's capacity. It has no resource if it is 0.
type Share struct {
	Resource string  `json:"resource,omitempty"`
	Share    float64 `json:"share"`
}

// A Room is the amounts of one resource that bear on a job.
type Room struct {
	Resource   string  `json:"resource"`
	Asked      float64 `json:"asked"`
	LargestPod float64 `json:"largest_pod"`
	QueueHolds float64 `json:"queue_holds"`
	Free       float64 `json:"free"`
	// MostFree is the most that is free on any one node. Of shared GPUs, it is the
	// most that one pod could take there.
	MostFree float64 `json:"most_free"`
}

// Job replays the run for as long as any pod of the job waits. The name may also
// be that of one of its pods.
func (r *Replay) Job(ctx context.Context, name string) (*Job, error) {
	index := r.jobNamed(name)
	if index < 0 {
		ref, _, found := r.findPod(name)
		if !found {
			return nil, r.unknown("job", name)
		}
		index = ref.job
	}
	w := r.newJobWatch(index)
	if r.released(index) == sim.Never {
		w.report.Queue = r.world.Queues[r.world.QueueOf(index)].Name
		for _, role := range r.world.Jobs[index].Roles {
			w.report.Pods += int(role.Replicas)
		}
		return w.report, nil
	}
	evictions := w.logEvictions(
		func(e *sim.Eviction) bool { return e.Victim.Job == w.job },
		func(_ *sim.Pod, e *Eviction) { w.report.Evictions = append(w.report.Evictions, e) })
	record, err := w.watch(ctx, evictions.observer(), sim.Observer{Arrived: w.arrived, Wants: w.trying, Bound: w.started, Settled: w.settled})
	if err != nil {
		return nil, err
	}
	if w.job == nil {
		return nil, r.tooLate(index)
	}
	w.closeSpan()
	report := w.report
	report.Causes, report.Later, report.Fate = w.before.blockers(), w.after.blockers(), r.fateOf(record, index)
	slices.SortStableFunc(report.Ahead, func(a, b *Ahead) int { return len(b.Jobs) - len(a.Jobs) })
	return report, nil
}

// A jobWatch follows one job through a replay.
type jobWatch struct {
	*play
	index int
	// start is when its wait ends, and until is when the replay may stop.
	start, until sim.Time
	job          *sim.Job
	report       *Job

	// The open span, if there is one, began at since.
	open    bool
	since   sim.Time
	blocker sim.Blocker
	state   State
	events  int

	longest       sim.Time
	before, after ledger
	// turns has how each job that is being tried ranked as its attempt began.
	turns map[*sim.Job]*Order
	seen  map[int]bool
}

func (r *Replay) newJobWatch(index int) *jobWatch {
	spec := &r.world.Jobs[index]
	w := &jobWatch{
		play: r.newPlay(), index: index, start: r.starts[index], until: sim.Never,
		before: ledger{}, after: ledger{}, turns: map[*sim.Job]*Order{}, seen: map[int]bool{},
		report: &Job{
			Job: spec.Name, MinAvailable: int(spec.MinAvailable), Submit: spec.Submit.Seconds(), After: r.afterOf(index), Every: 1,
			Spans: []Span{}, Ahead: []*Ahead{}, Evictions: []*Eviction{},
		},
	}
	if w.start != sim.Never {
		w.report.Start = new(w.start.Seconds())
	} else if r.run.Engine().DropWaiting {
		w.until = spec.Submit
	}
	rows, suspendedAt := r.stored.rowsWith(r.stored.job, spec.Name), map[float64]bool{}
	for _, row := range rows {
		switch r.stored.outcome(row) {
		case sim.Suspended.String():
			suspendedAt[r.stored.end(row)] = true
		case sim.Drained.String():
			w.report.Drained++
		case sim.NodeLost.String():
			w.report.NodeLost++
		}
	}
	w.report.Suspensions = len(suspendedAt)
	if r.ends[index] != sim.Never && len(rows) > 0 {
		if r.world.Speeds != nil {
			w.report.Work, w.report.Took = spec.Length().Seconds(), r.ends[index].Seconds()-r.stored.start(rows[0])
		}
		w.until = scenario.Instant(r.stored.start(rows[len(rows)-1]))
	}
	// One job may have what the waits of a whole run get several times over.
	const allowance = 5
	if !r.Exact {
		w.report.Every += countBetween(r.instants(), spec.Submit, w.until) * r.diagnosisCost(index) / (allowance * r.effort)
	}
	return w
}

func (w *jobWatch) arrived(job *sim.Job) {
	if job.Index != w.index {
		return
	}
	w.job, w.report.Queue, w.report.Pods, w.report.State = job, job.Queue.Spec.Name, len(job.Pods), w.stateOf(job)
	for queue := job.Queue; queue != nil; queue = queue.Parent {
		w.report.Path = slices.Insert(w.report.Path, 0, queue.Spec.Name)
	}
}

func (w *jobWatch) settled(s *sim.Session) bool {
	clear(w.turns)
	if w.job == nil {
		return true
	}
	if s.Now() >= w.start && w.since < w.start || w.job.Waiting() == 0 {
		w.closeSpan()
	}
	w.events++
	if !w.open || w.events%w.report.Every == 0 {
		if blocker, waits := s.Diagnose(w.job); waits && (!w.open || blocker != w.blocker) {
			w.closeSpan()
			w.open, w.since, w.blocker, w.state = true, s.Now(), blocker, w.stateOf(w.job)
		}
	}
	return s.Now() < w.until || w.open
}

func (w *jobWatch) closeSpan() {
	lasted, wasOpen := w.s.Now()-w.since, w.open
	w.open = false
	if !wasOpen || lasted == 0 {
		return
	}
	if w.since >= w.start {
		w.after[w.blocker] += lasted.Seconds()
		return
	}
	w.before[w.blocker] += lasted.Seconds()
	if lasted > w.longest {
		w.longest, w.report.State = lasted, w.state
	}
	// A cause that lasted no time may have come between two spans of one cause.
	span, spans := Span{w.since.Seconds(), w.s.Now().Seconds(), blockerOf(w.blocker)}, w.report.Spans
	if last := len(spans) - 1; last >= 0 && spans[last].Blocker == span.Blocker {
		spans[last].End = span.End
	} else {
		w.report.Spans = append(w.report.Spans, span)
	}
}

func (w *jobWatch) stateOf(job *sim.Job) State {
	asked, largest, free, mostFree := w.world.Vector(nil), w.world.Vector(nil), w.world.Vector(nil), w.world.Vector(nil)
	for i := range job.Roles {
		asked.Add(job.Roles[i].Shape.Requests, int64(job.Roles[i].Spec.Replicas))
		raise(largest, job.Roles[i].Shape.Requests)
	}
	for _, node := range w.s.Nodes() {
		if node.Present() {
			free.Add(node.Free(), 1)
			raise(mostFree, w.usable(node))
		}
	}
	held := job.Queue.Allocated()
	state := State{Time: w.s.Now().Seconds(), Job: w.shareOf(asked), Queue: w.shareOf(held), Resources: []Room{}}
	for r, name := range w.world.Resources {
		if asked[r] > 0 && (sim.Resource(r) != sim.Pods || name == state.Job.Resource || asked[r] > free[r]) {
			state.Resources = append(state.Resources,
				Room{name, w.inUnits(asked, r), w.inUnits(largest, r), w.inUnits(held, r), w.inUnits(free, r), w.inUnits(mostFree, r)})
		}
	}
	if priority := w.s.Reasons().Priority; priority != nil {
		state.Priority = priority(job)
	}
	return state
}

// usable returns what is free on a node, less the scraps of shared GPUs that one
// pod could not put together. A pod of several GPUs takes them whole.
func (p *play) usable(node *sim.Node) sim.Vector {
	shared := node.SharedGPUs(nil)
	if len(shared) == 0 {
		return node.Free()
	}
	gpu, _ := p.world.Resource(sim.GPU)
	room := slices.Clone(node.Free())
	for _, left := range shared {
		room[gpu] -= left
	}
	if room[gpu] <= 0 {
		room[gpu] = slices.Max(shared)
	}
	return room
}

func raise(v, floor sim.Vector) {
	for r := range v {
		v[r] = max(v[r], floor[r])
	}
}

func (w *jobWatch) shareOf(v sim.Vector) Share {
	if share, resource := v.DominantShare(w.s.Capacity()); share > 0 {
		return Share{w.world.Resources[resource], share}
	}
	return Share{}
}
