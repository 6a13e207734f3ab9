package step

import (
	"errors"
	"fmt"
	"math"

	"github.com/scoria-sim/scoria/policies/start"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
)

// A stepper is the action that does as a program says. It makes one change in a cycle and
// answers in the next, so the program sees only what the engine has settled.
type stepper struct {
	s       *sim.Session
	program *Program
	view
	// due is set while the program is owed a state, and until is the time of its timer.
	due   bool
	until sim.Time
	// begun is set once a job has arrived. Before that, there is nothing to decide.
	begun bool
}

func newStepper(s *sim.Session, program *Program) *stepper {
	a := &stepper{s: s, program: program, view: newView(s), until: sim.Never}
	s.Dispatch(sim.Dispatcher{Moved: a.moved, FleetChanged: func(node *sim.Node) { a.nodeChanged(node); a.due = true }})
	s.Assist(actionName, sim.Hooks{
		Admitted:  func(job *sim.Job) { a.jobChanged(job); a.due, a.begun = true, true },
		HoldsBack: func(*sim.Job) string { return "the program chose not to start it" },
		Promises:  sim.Promises{Gang: true},
	})
	if program.live() {
		program.tell(message{Hello: a.hello()})
	}
	return a
}

func (a *stepper) moved(pod *sim.Pod, from sim.Status) {
	// Room that is only held, as in a trial, is given back before the program looks again.
	if pod.Held() || pod.Status() == sim.PodPending && (from == sim.PodAllocated || from == sim.PodPipelined) {
		return
	}
	a.due = true
	a.jobChanged(pod.Job)
	if pod.Node() != nil {
		a.nodeChanged(pod.Node())
	}
}

func (a *stepper) cycle() {
	if a.begun && (a.due || a.s.Now() >= a.until) {
		a.until = sim.Never
		a.converse()
	}
	switch {
	case a.until == sim.Never:
	case len(a.fitting()) > 0:
		a.s.WakeAt(a.until)
	default: // jobs that can never start must not keep a periodic timer going
		a.s.TickAt(a.until)
	}
}

// converse shows what has changed, and takes choices until one changes the cluster or waits.
func (a *stepper) converse() {
	for a.show(); ; {
		c, mistake := a.program.next()
		var answer *message
		if mistake == nil {
			answer, mistake = a.obey(c)
		}
		switch {
		case mistake != nil:
			a.program.refuse(mistake)
		case answer != nil:
			a.program.tell(*answer)
		case c.Do == "order" && !a.unsettled():
			a.show() // it has left all as it was, so no cycle follows
		default:
			a.program.keep(c)
			return
		}
	}
}

func (a *stepper) show() {
	changes := a.changes()
	if a.program.live() {
		changes.Fits = a.fitting()
		a.program.tell(message{State: changes})
	}
	a.due = false
}

// obey answers a question, or carries out a choice. One that is wrong changes nothing.
func (a *stepper) obey(c choice) (answer *message, err error) {
	var job *sim.Job
	if c.Job != nil {
		if job, err = a.job(*c.Job); err != nil {
			return nil, err
		}
	}
	switch c.Do {
	case "start":
		return nil, a.start(job, c.On, c.Among)
	case "suspend":
		return nil, a.suspend(job)
	case "order":
		return nil, a.order(c.Jobs)
	case "speeds":
		return &message{Speeds: a.speedsOf(job)}, nil
	case "wait":
		return nil, a.wait(c.Until)
	case "candidates":
		nodes, err := candidates(a.s, job, c.Role)
		return &message{Candidates: nodes}, err
	default:
		return &message{Progress: a.progressOfRunning()}, nil
	}
}

func (a *stepper) wait(until *float64) error {
	if until == nil {
		return nil
	}
	at := math.Round(*until * float64(sim.Second))
	if at <= float64(a.s.Now()) || at > float64(world.MaxInstant) {
		return fmt.Errorf("cannot wait until %v: that must be an instant after %v, which is now, and that the clock can count to", *until, a.s.Now().Seconds())
	}
	a.until = sim.Time(at)
	return nil
}

func (a *stepper) suspend(job *sim.Job) error {
	switch {
	case job.Count(sim.PodRunning) == 0:
		return fmt.Errorf("job %s cannot be suspended: it is not running", job.Spec.Name)
	case !start.Suspendable(job):
		return fmt.Errorf("job %s cannot be suspended: the trace says that it is not preemptable", job.Spec.Name)
	}
	a.s.Suspend(job)
	return nil
}

func (a *stepper) order(ids []int) (err error) {
	jobs, listed := make([]*sim.Job, len(ids)), make(map[int]bool, len(ids))
	for i, id := range ids {
		if jobs[i], err = a.job(id); err != nil {
			return err
		}
		if listed[id] {
			return fmt.Errorf("job %s is in the order twice", jobs[i].Spec.Name)
		}
		listed[id] = true
	}
	start.InOrder(a.s, jobs)
	return nil
}

func (a *stepper) start(job *sim.Job, on, among []int) error {
	if on != nil && among != nil {
		return errors.New("give on or among, not both")
	}
	nodes, err := a.nodes(append(on, among...))
	if err != nil {
		return err
	}
	p := placer{s: a.s, job: job, explained: !a.program.live()}
	switch {
	case job.Count(sim.PodPending) == 0:
		err = errors.New("none of its pods waits")
	case on != nil:
		err = p.startOn(nodes)
	case among != nil:
		err = p.startAmong(nodes)
	default:
		err = p.start()
	}
	if err != nil {
		return fmt.Errorf("job %s cannot start: %w", job.Spec.Name, err)
	}
	return nil
}
