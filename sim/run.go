package sim

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/diagnose"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/search"
	"github.com/scoria-sim/scoria/sim/waitq"
	"github.com/scoria-sim/scoria/sim/work"
	"github.com/scoria-sim/scoria/sim/world"
)

// ErrClockOverflow ends a run whose jobs would go on for thousands of years.
var ErrClockOverflow = work.ErrClockOverflow

// cyclesPerReport is how often a run reports progress.
const cyclesPerReport = 1024

// Run replays the world under the scheduler until no event is left. A panic in
// an action or a plugin becomes an error that gives the time and the pod.
func Run(ctx context.Context, w *World, scheduler Scheduler, options Options) (record *Record, err error) {
	s := newSession(w, scheduler, options)
	defer context.AfterFunc(ctx, func() { s.canceled.Store(true) })()
	s.canceled.CompareAndSwap(false, ctx.Err() != nil)
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case runtime.Error:
			err = s.fault(fmt.Errorf("%w\n%s", cause, debug.Stack()))
		case error:
			err = s.fault(cause)
		default:
			err = s.fault(fmt.Errorf("%v", cause))
		}
		if ctx.Err() != nil {
			record, err = nil, ctx.Err()
		}
	}()
	s.open(scheduler)
	s.replay()
	s.work.StopStays()
	return s.record, nil
}

// StopIfCanceled ends the run at once if its context is done. The session calls it
// in every cycle, statement and search, so only a long loop without those needs to.
func (s *Session) StopIfCanceled() {
	if s.canceled.Load() {
		panic(context.Canceled)
	}
}

func (s *Session) fault(cause error) error {
	when := "at " + strconv.FormatFloat(s.Now().Seconds(), 'f', -1, 64) + " s"
	if s.cluster.Deciding != nil {
		when += ", pod " + s.cluster.Deciding.Name()
	}
	return fmt.Errorf("%s: %w", when, cause)
}

func newSession(w *World, scheduler Scheduler, options Options) *Session {
	s := &Session{options: options, record: world.NewRecord(w), events: events{wake: Never, tick: Never}}
	s.held.open(w)
	for _, action := range scheduler.Actions {
		s.admits, s.evicts = s.admits || action.Admits, s.evicts || action.Evicts
	}
	if !scheduler.trusted() {
		w = world.Clone(w)
	}
	s.builtIn = scheduler.trusted() && options.Observer.Wants == nil && options.Observer.Evicting == nil
	shortcuts := cmp.Or(options.Shortcuts, &shortcut.Set{})
	if options.Exhaustive {
		shortcuts = shortcut.None()
	}
	s.cluster = cluster.New(w, shortcuts, scheduler.trusted() && !options.Observer.watches())
	s.work = work.New(s.cluster, s.record, &s.events.agenda, work.Options{Grace: options.Grace, Checkpoint: options.Checkpoint, Restore: options.Restore, Bound: options.Observer.Bound})
	if options.Seed != nil {
		s.cluster.Random.State = *options.Seed
	}
	return s
}

// open starts the plugins, the engine's parts and the actions.
func (s *Session) open(scheduler Scheduler) {
	c, seeded := s.cluster, s.options.Seed != nil
	s.events.scheduleNodes(c.Nodes)
	var plugins []hook.Plugin
	for tier, list := range scheduler.Tiers {
		for _, plugin := range list {
			h := plugin.Open(s)
			plugins = append(plugins, hook.Plugin{Hooks: h, Name: plugin.Name, Tier: tier})
			s.listen(&h)
			if c.ChooseDevice == nil {
				c.ChooseDevice = h.BestDevice
			}
		}
	}
	s.hooks = hook.NewSet(plugins)
	if !s.options.Exhaustive {
		s.hooks.Assume = hook.Assume(plugins, c.Shortcuts)
	}
	if gpu, found := c.World.Resource(GPU); found && s.options.ShareGPUs {
		s.shareGPUs(gpu)
	}
	s.work.Heed(&s.hooks, s.Suits)
	s.events.deadlines = hook.Collect(plugins, func(h *Hooks) func(*JobSpec) Time { return h.Deadline })
	s.search = search.New(c, &s.hooks, search.Options{RandomTies: seeded, Samples: seeded && !s.options.ScoreAllNodes, Evicts: s.evicts})
	s.waiting = waitq.New(c, &s.hooks, s.search, slices.ContainsFunc(scheduler.Actions, readsTried))
	c.JobWatcher = s.waiting
	s.diagnoser = diagnose.New(c, &s.hooks, s.search)
	s.openActions(slices.Concat(s.preludes(scheduler), scheduler.Actions))
	s.openScaler()
}

// shareGPUs starts to track the devices, and keeps pods off nodes where none suits.
func (s *Session) shareGPUs(gpu Resource) {
	s.cluster.ShareGPUs(gpu)
	filter := Filter{
		Name: "devices", Reads: ReadsUsage, Resolvable: true,
		Applies: func(shape *Shape) bool { return shape.Requests[gpu] > 0 },
		Check: func(pod *Pod, node *Node) string {
			if node.FitsDevices(pod.Shape) {
				return ""
			}
			return "its free GPU is split among devices"
		},
	}
	if s.evicts {
		filter.Reads = ReadsAnything // a ranking cannot tell a device that is free from one that will be
	}
	s.hooks.Filters = slices.Insert(s.hooks.Filters, 0, &hook.NamedFilter{Filter: filter, Plugin: "gpu-sharing"})
}

// replay goes from instant to instant. At each, it runs cycles until one changes nothing.
func (s *Session) replay() {
	s.events.next = s.nextInstant()
	for s.events.next != Never {
		s.cluster.BeginInstant(s.events.next)
		s.applyEvents()
		for changed := true; changed; {
			s.StopIfCanceled()
			if s.Cycle()%cyclesPerReport == 0 || s.options.Exhaustive {
				s.report()
			}
			changed = s.runCycle()
		}
		if s.options.DropWaiting {
			s.dropWaiting()
		}
		s.events.next = s.nextInstant()
		if settled := s.options.Observer.Settled; settled != nil && !settled(s) {
			return
		}
		if s.work.Looping(s.expectsMore, s.scales) {
			s.record.Loops = s.work.Loops.Found()
			break
		}
	}
	s.noteBlockers()
	s.report()
}

// dropWaiting takes away the jobs that arrived in this instant and did not start.
// The record keeps what stopped each.
func (s *Session) dropWaiting() {
	// The plugins answer for the last cycle, so nothing may change until all are diagnosed.
	waiting := slices.DeleteFunc(s.cluster.Arrivals(), func(job *Job) bool {
		return s.record.Jobs[job.Index].Start != Never || job.Placed()+job.Count(PodReleasing) > 0
	})
	for _, job := range waiting {
		blocker, _ := s.Diagnose(job)
		s.record.Jobs[job.Index].Blocker = &blocker
	}
	for _, job := range waiting {
		s.Admit(job) // so that the hooks are told of its end as of any other job's
		for i := range job.Pods {
			s.cluster.Move(&job.Pods[i], PodSucceeded)
		}
		s.tellRevised(job)
		s.cluster.Complete(job)
		s.events.finished++
	}
}

func (s *Session) report() {
	if s.options.Progress != nil {
		s.options.Progress(s.events.finished)
	}
	if s.options.Recording != nil {
		s.options.Recording(s.record)
	}
}

// noteBlockers records why each unfinished job waits.
func (s *Session) noteBlockers() {
	for job := range s.Jobs() {
		if blocker, waits := s.Diagnose(job); waits {
			s.record.Jobs[job.Index].Blocker = &blocker
		}
	}
	s.noteDeadlock()
	s.noteHeld()
	for _, loop := range s.record.Loops {
		for _, job := range loop.Jobs {
			s.record.Jobs[job].Blocker = &Blocker{Cause: Looping}
		}
	}
}

// noteDeadlock is called when no event is left. A job that could not run even alone keeps that reason.
func (s *Session) noteDeadlock() {
	var halfPlaced []*Job
	for job := range s.Jobs() {
		if job.Together() && job.Placed() > 0 && job.Occupying() < int(job.Spec.MinAvailable) {
			halfPlaced = append(halfPlaced, job)
		}
	}
	for _, job := range halfPlaced {
		if _, never := s.diagnoser.NeverRuns(job); len(halfPlaced) > 1 && !never && job.Waiting() > 0 {
			s.record.Jobs[job.Index].Blocker = &Blocker{Cause: Deadlocked, Detail: "half-placed jobs hold each other's room"}
		}
	}
}
