package explain

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
)

// Waits divides the time that jobs waited, from submit to the start of their
// first pod, by cause. As in the metrics, jobs that never ran are left out.
type Waits struct {
	// Seconds is the sum of the waits, and Jobs how many jobs waited at all.
	Seconds float64 `json:"seconds"`
	Jobs    int     `json:"jobs"`
	// Samples is 0 if the division is exact. Otherwise the causes were found at
	// that many moments, spread evenly over each queue's waiting. The totals of the
	// run and of its queues are exact either way.
	Samples int `json:"samples"`
	// Causes and Queues have the longest first.
	Causes []CauseTime  `json:"causes"`
	Queues []QueueWaits `json:"queues"`
	// Record is that of the replay, if [Replay.Waits] made it.
	Record *sim.Record `json:"-"`
}

// QueueWaits is the waiting of one queue's jobs.
type QueueWaits struct {
	Queue   string      `json:"queue"`
	Seconds float64     `json:"seconds"`
	Causes  []CauseTime `json:"causes"`
}

// A CauseTime is the time that was spent waiting for one kind of reason.
type CauseTime struct {
	Cause    string        `json:"cause"`
	Seconds  float64       `json:"seconds"`
	Blockers []BlockerTime `json:"blockers"`
}

// Mostly names the resource or reason, and the plugin, behind most of a cause.
func (c CauseTime) Mostly() string {
	var most string
	seconds := map[string]float64{}
	for _, b := range c.Blockers {
		name := b.Detail
		if b.Plugin != "" {
			name += " (" + b.Plugin + ")"
		}
		seconds[name] += b.Seconds
		if seconds[name] > seconds[most] {
			most = name
		}
	}
	if len(seconds) > 1 {
		most += fmt.Sprintf(", %.0f%% of it", 100*seconds[most]/c.Seconds)
	}
	return most
}

// A BlockerTime is the time that was spent waiting for one exact reason.
type BlockerTime struct {
	Blocker
	Seconds float64 `json:"seconds"`
}

// A Blocker is a [sim.Blocker] as reports hold it.
type Blocker struct {
	Cause  string `json:"cause"`
	Plugin string `json:"plugin,omitempty"`
	Queue  string `json:"queue,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Text says all of that in a phrase.
	Text string      `json:"text"`
	Of   sim.Blocker `json:"-"`
}

func blockerOf(b sim.Blocker) Blocker {
	return Blocker{b.Cause.String(), b.Plugin, b.Queue, b.Detail, b.String(), b}
}

// Waits replays the whole run and returns why its jobs waited.
func (r *Replay) Waits(ctx context.Context) (*Waits, error) {
	tally := r.newWaitTally()
	record, err := r.newPlay().watch(ctx, tally.observer())
	if err != nil {
		return nil, err
	}
	waits := tally.waits()
	waits.Record = record
	return waits, nil
}

// A ledger has the seconds that each blocker cost.
type ledger map[sim.Blocker]float64

// blockers returns the ledger's entries, longest first.
func (l ledger) blockers() []BlockerTime {
	all := []BlockerTime{}
	for blocker, seconds := range l {
		all = append(all, BlockerTime{blockerOf(blocker), seconds})
	}
	slices.SortFunc(all, func(a, b BlockerTime) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Text, b.Text))
	})
	return all
}

func (l ledger) causes() []CauseTime {
	causes := []CauseTime{}
	for _, b := range l.blockers() {
		at := slices.IndexFunc(causes, func(c CauseTime) bool { return c.Cause == b.Cause })
		if at < 0 {
			at, causes = len(causes), append(causes, CauseTime{Cause: b.Cause})
		}
		causes[at].Seconds += b.Seconds
		causes[at].Blockers = append(causes[at].Blockers, b)
	}
	slices.SortStableFunc(causes, func(a, b CauseTime) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return causes
}

// A waitTally diagnoses the waiting jobs: all at every instant or, where that
// would take too long, one at each of its probes.
type waitTally struct {
	*Replay
	// waiters has the jobs that waited, by queue.
	waiters map[int][]int
	probes  []probe // by time
	samples int

	jobs    []*sim.Job // by index, from their arrival
	waiting []*sim.Job
	ledgers []ledger // by queue
}

// A probe is a moment of a job's wait that stands for some seconds of waiting.
type probe struct {
	at      sim.Time
	job     int
	seconds float64
}

// The number of probes is kept between these, and no queue gets too few to say anything.
const leastProbes, mostProbes, leastProbesOfQueue = 2_000, 50_000, 20

func (r *Replay) wait(job int) sim.Time { return r.starts[job] - r.released(job) }

func (r *Replay) waited(job int) bool { return r.starts[job] != sim.Never && r.wait(job) > 0 }

func (r *Replay) totalWait(jobs []int) (seconds float64) {
	for _, job := range jobs {
		seconds += r.wait(job).Seconds()
	}
	return seconds
}

// diagnosisCost is about what diagnosing a job takes, in looks at a node.
func (r *Replay) diagnosisCost(job int) int {
	const perPod = 50
	cost := len(r.world.Nodes)
	for _, role := range r.world.Jobs[job].Roles {
		cost += perPod * int(role.Replicas)
	}
	return cost
}

func (r *Replay) newWaitTally() *waitTally {
	t := &waitTally{Replay: r, waiters: map[int][]int{}, jobs: make([]*sim.Job, r.Jobs())}
	for range r.world.Queues {
		t.ledgers = append(t.ledgers, ledger{})
	}
	instants, diagnoses, cost := r.instants(), 0, 0
	for job := range r.world.Jobs {
		if r.waited(job) {
			queue, count := r.world.QueueOf(job), countBetween(instants, r.released(job), r.starts[job])
			t.waiters[queue] = append(t.waiters[queue], job)
			diagnoses, cost = diagnoses+count, cost+count*r.diagnosisCost(job)
		}
	}
	if !r.Exact && cost > r.effort && diagnoses > leastProbes {
		t.spreadProbes(min(max(r.effort/(cost/diagnoses), leastProbes), mostProbes))
	}
	return t
}

func (t *waitTally) queues() []int { return slices.Sorted(maps.Keys(t.waiters)) }

// spreadProbes lays each queue's waits end to end, and probes them at equal steps.
func (t *waitTally) spreadProbes(count int) {
	total := 0.0
	for _, queue := range t.queues() {
		total += t.totalWait(t.waiters[queue])
	}
	for _, queue := range t.queues() {
		jobs := t.waiters[queue]
		seconds := t.totalWait(jobs)
		probes := max(int(float64(count)*seconds/total), leastProbesOfQueue)
		step, passed := seconds/float64(probes), 0.0
		for i := range probes {
			offset := float64((float64(i) + 0.5) * step)
			for len(jobs) > 1 && offset >= passed+t.wait(jobs[0]).Seconds() {
				passed, jobs = passed+t.wait(jobs[0]).Seconds(), jobs[1:]
			}
			into := min(scenario.Instant(offset-passed), t.wait(jobs[0])-1)
			t.probes = append(t.probes, probe{t.released(jobs[0]) + into, jobs[0], step})
		}
	}
	slices.SortStableFunc(t.probes, func(a, b probe) int { return cmp.Compare(a.at, b.at) })
	t.samples = len(t.probes)
}

func (t *waitTally) observer() sim.Observer {
	if t.samples > 0 {
		return sim.Observer{Settled: t.probeSome, Arrived: func(job *sim.Job) {
			if t.waited(job.Index) {
				t.jobs[job.Index] = job
			}
		}}
	}
	return sim.Observer{Settled: t.diagnoseAll, Arrived: func(job *sim.Job) {
		if t.waited(job.Index) {
			t.waiting = append(t.waiting, job)
		}
	}}
}

func (t *waitTally) probeSome(s *sim.Session) bool {
	for next := s.NextEvent(); len(t.probes) > 0 && t.probes[0].at < next; t.probes = t.probes[1:] {
		t.charge(s, t.jobs[t.probes[0].job], t.probes[0].seconds)
	}
	return true
}

func (t *waitTally) diagnoseAll(s *sim.Session) bool {
	t.waiting = slices.DeleteFunc(t.waiting, func(job *sim.Job) bool { return t.starts[job.Index] <= s.Now() })
	if lasts := s.NextEvent() - s.Now(); lasts > 0 {
		for _, job := range t.waiting {
			t.charge(s, job, lasts.Seconds())
		}
	}
	return true
}

func (t *waitTally) charge(s *sim.Session, job *sim.Job, seconds float64) {
	if blocker, waits := s.Diagnose(job); waits {
		t.ledgers[job.Queue.Index][blocker] += seconds
	}
}

func (t *waitTally) waits() *Waits {
	w, all := &Waits{Samples: t.samples, Queues: []QueueWaits{}}, ledger{}
	for _, queue := range t.queues() {
		for blocker, seconds := range t.ledgers[queue] {
			all[blocker] += seconds
		}
		seconds := t.totalWait(t.waiters[queue])
		w.Seconds, w.Jobs = w.Seconds+seconds, w.Jobs+len(t.waiters[queue])
		w.Queues = append(w.Queues, QueueWaits{t.world.Queues[queue].Name, seconds, t.ledgers[queue].causes()})
	}
	slices.SortStableFunc(w.Queues, func(a, b QueueWaits) int { return cmp.Compare(b.Seconds, a.Seconds) })
	w.Causes = all.causes()
	return w
}
