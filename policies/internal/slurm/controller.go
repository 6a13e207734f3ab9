package slurm

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/policies/internal/slurm/accounting"
	"github.com/scoria-sim/scoria/sim"
)

// A controller is one run's slurmctld.
type controller struct {
	*Config
	s         *sim.Session
	shortcuts *shortcut.Set
	fleet
	chooser
	ledger   *accounting.Ledger
	tres     *accounting.TRESTable
	factors  factors
	backfill backfill

	partitions      []*partition
	partitionByName map[string]*partition
	classes         map[classKey]*class
	classLimit      int
	filters         map[filter]nodeSet
	features        map[string]bool
	arrays          map[string]*array

	// queue has the waiting jobs in order, less those that can never start. waiting has all, by index.
	queue, waiting []*job
	running        []*job
	// arrived have pods that are not yet in the queue, and shrunk have lost some of their pods.
	arrived []*sim.Job
	shrunk  []*job
	// admittedIn is the last cycle that admitted a job, and passedAt the time of the last pass.
	admittedIn int64
	passedAt   sim.Time
	// dirty is set if a pod has ended or a job has arrived since then.
	dirty bool
	// nextPeriod is when priorities are next recalculated.
	nextPeriod sim.Time
	// starting is the job that is being bound, and backfilling is set during backfill's pass.
	starting    *job
	backfilling bool
	starts      int32

	open, usable  nodeSet
	trial         []int64
	newJobs       []*job
	ranked        []rankedJob
	movedOpenings []opening
}

func newController(config *Config, s *sim.Session) *controller {
	w := s.World()
	ledger := accounting.NewLedger(w, &config.Accounting)
	c := &controller{
		Config: config, s: s, shortcuts: s.Shortcuts(), fleet: newFleet(config, s.Nodes()), ledger: ledger, tres: &ledger.TRES,
		partitionByName: map[string]*partition{}, classes: map[classKey]*class{}, filters: map[filter]nodeSet{}, features: map[string]bool{},
		arrays: map[string]*array{}, waiting: make([]*job, len(w.Jobs)), passedAt: -1, nextPeriod: sim.Never,
	}
	c.open, c.usable, c.candidates, c.offers, c.trial = c.newSet(), c.newSet(), c.newSet(), make([]int64, len(c.nodes)), c.tres.Vector()
	c.factors, c.backfill = c.newFactors(), c.newBackfill()
	if len(w.Jobs) > 0 {
		c.nextPeriod = w.Jobs[0].Submit
	}
	s.Assist(Name, sim.Hooks{Admitted: c.admitted, Removed: c.removed, Promises: sim.Promises{Gang: true}})
	s.GiveReasons(sim.Reasons{Waits: c.whyWaiting, Suits: c.suits, Priority: c.priorityOf, Started: c.whyStarted})
	return c
}

func (c *controller) newSet() nodeSet { return newNodeSet(len(c.nodes)) }

// cycle schedules once for all that has happened at an instant.
func (c *controller) cycle() {
	if due, periodic := c.catchUp(); due {
		c.passes(periodic)
	}
}

// catchUp takes in the ends and arrivals since the last pass, and then any new period.
func (c *controller) catchUp() (due, periodic bool) {
	now := c.s.Now()
	c.s.AdmitByDefault()
	if c.admittedIn == c.s.Cycle() || !c.dirty && c.passedAt == now {
		return false, false // the next cycle has the new jobs' pods
	}
	if c.follow(c.s) {
		for _, p := range c.partitions {
			p.up = p.nodes.shared(c.up)
		}
	}
	c.passPeriods(now - 1)
	c.recount()
	c.submit()
	periodic = c.nextPeriod == now
	c.passPeriods(now)
	return true, periodic
}

// passes runs the main scheduler and backfill in turn, until they start nothing.
func (c *controller) passes(periodic bool) {
	for started := true; started && len(c.queue) > 0; {
		started = c.schedule(periodic || len(c.running) == 0)
		started = c.backfillPass() || started
	}
	c.dirty, c.passedAt = false, c.s.Now()
	c.setTimers()
}

func (c *controller) setTimers() {
	if len(c.queue) == 0 {
		return
	}
	c.s.TickAt(c.nextPeriod)
	if b := &c.backfill; b.On && b.passedAt < c.s.Now() {
		c.s.WakeAt(b.passedAt + b.Interval)
	}
	if len(c.running) == 0 && slices.ContainsFunc(c.queue, func(j *job) bool { return c.ledger.AwaitsDecay(&j.Job, j.exclusive) }) {
		c.s.WakeAt(c.nextPeriod)
	}
}

func (c *controller) admitted(of *sim.Job) {
	if of.Finished() { // it was dropped
		c.withdraw(of.Index)
		return
	}
	c.arrived, c.admittedIn, c.dirty = append(c.arrived, of), c.s.Cycle(), true
}

// submit puts the jobs that have arrived in the queue.
func (c *controller) submit() {
	slices.SortFunc(c.arrived, func(a, b *sim.Job) int { return a.Index - b.Index })
	c.newJobs = c.newJobs[:0]
	for _, of := range slices.Compact(c.arrived) {
		if c.withdraw(of.Index); of.Count(sim.PodPending) == 0 || of.AwaitsPods() {
			continue
		}
		j := c.newJob(of)
		c.waiting[j.index], j.priority = j, c.priorityAt(j, c.s.Now())
		if j.partition.waiting++; j.refusal.Detail == "" {
			c.newJobs = append(c.newJobs, j)
		} else {
			c.leave(j)
		}
	}
	c.queue, c.arrived = merge(c.queue, c.newJobs, inOrder), c.arrived[:0]
}

// withdraw takes a job's request out of the queue, if it has one there.
func (c *controller) withdraw(index int) {
	if j := c.waiting[index]; j != nil && !j.gone {
		c.leave(j)
		c.sweep(slices.Index(c.queue, j) + 1)
	}
}

// leave marks a job as gone from the queue, for [controller.sweep].
func (c *controller) leave(j *job) {
	j.gone = true
	j.partition.waiting--
	for _, part := range j.parts {
		part.class.waiting--
	}
}

// sweep removes the jobs that are gone, all of which are before end. It moves none behind that.
func (c *controller) sweep(end int) {
	kept := end
	for _, j := range slices.Backward(c.queue[:end]) {
		if !j.gone {
			kept--
			c.queue[kept] = j
		}
	}
	clear(c.queue[:kept])
	c.queue = c.queue[kept:]
}

// within sets c.usable to those of some nodes that the job may have.
func (c *controller) within(j *job, nodes nodeSet) nodeSet {
	if copy(c.usable, nodes); !j.heterogeneous {
		c.usable.intersect(nodes, j.partition.nodes)
	}
	for i := 0; j.partial && j.of.Spec.DistinctNodes && i < len(j.of.Pods); i++ {
		if node := j.of.Pods[i].Node(); node != nil {
			c.usable.remove(node.Index)
		}
	}
	return c.usable
}

// An attempt is what came of trying to start a job.
type attempt uint8

const (
	started attempt = iota
	overLimit
	nodesBusy
)

// try starts a job on some of the given nodes, if they have room and its limits allow.
func (c *controller) try(j *job, among nodeSet) attempt {
	if !c.fitsNow(j, among) || !c.choose(j, among, atPresent, c.weightsFor(j)) {
		if j.BrokenRule(j.Counted, nil) != nil {
			return overLimit
		}
		return nodesBusy
	}
	c.size(j)
	cost := c.tresOn(j, c.trial)
	if j.BrokenRule(c.trial, c.chosen) != nil {
		return overLimit
	}
	c.start(j, cost)
	return started
}

// start binds a job to the chosen nodes.
func (c *controller) start(j *job, cost float64) {
	now := c.s.Now()
	j.Nodes, j.Held, j.Cost, j.Charged, j.End = slices.Clone(c.chosen), slices.Clone(c.trial), cost, now, now+j.Limit
	j.release = release{j.End, int32(j.index), c.starts}
	statement, nodes := c.s.Begin(), j.Nodes
	for _, part := range j.parts {
		for i, pod := range part.pods {
			n := nodes[i/(len(part.pods)/part.nodes)]
			// The pods have what the trace recorded, which Slurm may not count or may give otherwise.
			statement.Overcommit(pod, c.s.Nodes()[n])
			c.take(n, hold{j.release, j, pod, part.class.each})
		}
		nodes, j.pods = nodes[part.nodes:], j.pods+len(part.pods)
	}
	c.starting, c.starts = j, c.starts+1
	statement.Commit()
	c.leave(j)
	c.waiting[j.index], j.position, c.running = nil, len(c.running), append(c.running, j)
	j.count(+1)
	c.backfill.noteStart(j)
}

// removed is told of each pod that ends or loses its node.
func (c *controller) removed(pod *sim.Pod) {
	c.passPeriods(c.s.Now() - 1)
	j := c.give(pod.Node().Index, pod)
	if c.dirty = true; pod.Status() != sim.PodSucceeded {
		c.arrived = append(c.arrived, pod.Job)
	}
	if len(c.shrunk) == 0 || c.shrunk[len(c.shrunk)-1] != j {
		c.shrunk = append(c.shrunk, j)
	}
	j.pods--
}

// recount books the usage of the jobs that have ended, or have given up some of their nodes.
func (c *controller) recount() {
	for _, j := range c.shrunk {
		if j.Nodes == nil {
			continue
		}
		c.ledger.Charge(&j.Job, c.s.Now(), false)
		j.count(-1)
		if j.pods > 0 {
			c.shrink(j)
			j.count(+1)
			continue
		}
		last := c.running[len(c.running)-1]
		c.running[j.position], last.position = last, j.position
		c.running, j.Nodes, j.parts = c.running[:len(c.running)-1], nil, nil
		c.backfill.ended = true
	}
	c.shrunk = c.shrunk[:0]
}

// shrink leaves a job the nodes that it still holds, and their part of its TRES.
func (c *controller) shrink(j *job) {
	before := int64(len(j.Nodes))
	j.Nodes = slices.DeleteFunc(j.Nodes, func(n int) bool {
		return !slices.ContainsFunc(c.nodes[n].holds, func(h hold) bool { return h.job == j })
	})
	for t := range j.Held {
		j.Held[t] = j.Held[t] / before * int64(len(j.Nodes))
	}
	j.Cost = c.ledger.Bill(j.Held, j.partition.billing)
}
