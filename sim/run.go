package sim

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"
)

var errClockOverflow = errors.New("the jobs run on for longer than the clock can count")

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

// open starts the plugins and returns the steps of a cycle.
func (s *Session) open(scheduler Scheduler) []func() {
	s.events.nodes = nodeEvents(s.nodes)
	s.plugins = openPlugins(s, scheduler.Tiers)
	s.lines.init(s)
	s.search.init(s)
	s.prospects.init(s)
	steps := s.plugins.beginCycle
	for _, action := range scheduler.Actions {
		steps = append(steps, action.Open(s))
	}
	return steps
}

func (s *Session) replay(ctx context.Context, steps []func()) error {
	for next := s.nextInstant(); next != Never; next = s.nextInstant() {
		s.now = next
		s.applyEvents()
		for s.progress = true; s.progress; {
			if s.cycle%cyclesPerCheck == 0 || s.options.Exhaustive {
				if err := s.report(ctx); err != nil {
					return err
				}
			}
			s.beginCycle()
			for _, step := range steps {
				step()
			}
			s.endCycle()
		}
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

func (s *Session) beginCycle() {
	s.cycle++
	s.progress = false
	if s.options.Exhaustive {
		for job := range s.Jobs() {
			s.touch(job)
		}
	}
	s.updateBooks()
}

// endCycle settles the jobs' phases, and then what the cycle did to their pods.
func (s *Session) endCycle() {
	// Jobs that get new pods stay touched, at the front of the list.
	again := s.touched[:0]
	for _, job := range s.touched {
		job.touched = false
		if !job.gone() && s.settlePhase(job) {
			again = append(again, job)
		}
	}
	clear(s.touched[len(again):])
	s.touched = again[:0]
	for _, job := range again {
		job.fresh = s.cycle + 1
		for i := range job.Pods {
			if pod := &job.Pods[i]; pod.status == PodAbsent {
				s.create(pod)
			}
		}
	}
	for i, pod := range s.tentative {
		s.settlePod(pod)
		s.tentative[i] = nil
	}
	s.prospects.evicted = s.prospects.evicted[:0]
	s.tentative, s.log, s.current = s.tentative[:0], s.log[:0], nil
}

// settlePhase reports whether the job is now owed pods.
func (s *Session) settlePhase(job *Job) bool {
	if phase := job.nextPhase(s.plugins.gangPhase); phase != job.phase {
		s.amend(job)
		job.phase = phase
	}
	s.progress = s.progress || job.phase != job.openingPhase
	return job.phase != JobPending && job.Count(PodAbsent) > 0
}

func (s *Session) settlePod(pod *Pod) {
	s.revert(pod)
	switch {
	case pod.status == PodBound:
		s.move(pod, PodRunning)
	case pod.status == PodEvicted:
		s.move(pod, PodReleasing)
		s.prospects.note(pod.node)
	case pod.proposed != nil:
		pod.setNomination(pod.proposed, nil)
	}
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
