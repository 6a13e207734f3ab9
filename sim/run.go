package sim

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"
)

// ErrClockOverflow ends a run whose jobs would go on for thousands of years.
var ErrClockOverflow = errors.New("the jobs run on for longer than the clock can count")

// cyclesPerCheck is how often a run looks at its context and reports progress.
const cyclesPerCheck = 1024

// Run replays the world under the scheduler until no event is left. A panic in
// an action or a plugin becomes an error that gives the time and the pod.
func Run(ctx context.Context, world *World, scheduler Scheduler, options Options) (record *Record, err error) {
	s := newSession(world, scheduler, options)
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
	}()
	if err := s.replay(ctx, s.open(scheduler)); err != nil {
		return nil, err
	}
	s.endStays()
	return s.record, nil
}

func (s *Session) fault(cause error) error {
	when := "at " + strconv.FormatFloat(s.now.Seconds(), 'f', -1, 64) + " s"
	if s.current != nil {
		when += ", pod " + s.current.Name()
	}
	return fmt.Errorf("%s: %w", when, cause)
}

// open starts the plugins and the actions.
func (s *Session) open(scheduler Scheduler) *cycle {
	s.events.scheduleNodes(s.nodes)
	s.plugins = openPlugins(s, scheduler.Tiers)
	s.shareGPUs()
	s.lines.init(s)
	s.slots.init(s)
	s.search.init(s)
	s.prospects.init(s)
	return s.openCycle(scheduler.Actions)
}

func (s *Session) replay(ctx context.Context, c *cycle) error {
	for s.events.next = s.nextInstant(); s.events.next != Never; {
		s.now = s.events.next
		s.loops.waverings = nil
		s.spares.collect()
		s.applyEvents()
		for s.progress = true; s.progress; {
			if s.cycle%cyclesPerCheck == 0 || s.options.Exhaustive {
				if err := s.report(ctx); err != nil {
					return err
				}
			}
			s.runCycle(c)
		}
		if s.options.DropWaiting {
			s.dropWaiting()
		}
		s.events.next = s.nextInstant()
		if settled := s.options.Observer.Settled; settled != nil && !settled(s) {
			return nil
		}
		if s.looping() {
			s.record.Loops = s.loops.found()
			break
		}
	}
	s.noteBlockers()
	return s.report(ctx)
}

func (s *Session) report(ctx context.Context) error {
	if s.options.Progress != nil {
		s.options.Progress(s.events.finished)
	}
	return ctx.Err()
}

// noteBlockers records why each unfinished job waits.
func (s *Session) noteBlockers() {
	for job := range s.Jobs() {
		if blocker, waits := s.Diagnose(job); waits {
			s.record.Jobs[job.Index].Blocker = &blocker
		}
	}
	for _, loop := range s.record.Loops {
		for _, job := range loop.Jobs {
			s.record.Jobs[job].Blocker = &Blocker{Cause: Looping}
		}
	}
}

// endStays ends the stays that are left of a run that was cut short.
func (s *Session) endStays() {
	for _, node := range s.nodes {
		for _, pod := range node.Pods() {
			stay := s.endStay(pod)
			if pod.status == PodRunning {
				stay.Outcome = Stopped
			} else {
				stay.Lost += stay.End - stay.Start
			}
		}
	}
}
