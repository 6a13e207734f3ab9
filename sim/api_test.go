package sim_test

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

// interrupt runs a job of a minute, and at 25 s passes its pod to act.
func interrupt(t *testing.T, options sim.Options, act func(s *sim.Session, pod *sim.Pod)) (*sim.Record, error) {
	world := must.Get(sim.NewWorld(likeNodes(1, 8), []sim.JobSpec{cpuJob("a", "", 1, 1, 1), at(25, cpuJob("b", "", 1, 1, 1))}, nil))(t)
	custom, done := scheduler(t, gangOnly), false
	custom.Actions = append(custom.Actions, sim.Action{Name: "interrupt", Evicts: true, Open: func(s *sim.Session) func() {
		return func() {
			if s.Now() == 25*sim.Second && !done {
				done = true
				act(s, s.Nodes()[0].Pods()[0])
			}
		}
	}})
	return sim.Run(t.Context(), world, custom, options)
}

func TestAPodEvictedForNobodyKeepsItsCheckpoint(t *testing.T) {
	record := must.Get(interrupt(t, sim.Options{Grace: 5 * sim.Second, Checkpoint: 10 * sim.Second}, func(s *sim.Session, pod *sim.Pod) {
		expect := func(when string, attained sim.Time) {
			if attained *= sim.Second; pod.Duration() != sim.Minute || s.Attained(pod) != attained || s.Remaining(pod) != sim.Minute-attained {
				t.Errorf("%s, the pod has done %v of %v, with %v to go", when, s.Attained(pod), pod.Duration(), s.Remaining(pod))
			}
		}
		expect("running", 25)
		st := s.Begin()
		st.Evict(pod, nil, sim.Preempted)
		expect("before the commit", 25)
		st.Commit()
		expect("evicted", 20)
	}))(t)
	requireSame(t, "stays", transcript(record), []string{"a-main-0,n0,0,30,preempted", "b-main-0,n0,25,85,completed", "a-main-0,n0,30,70,completed"})
}

func TestAnEvictionNeedsAnOutcomeThatIsOne(t *testing.T) {
	for _, outcome := range []sim.Outcome{sim.Completed, sim.NodeLost, sim.Stopped, 99} {
		_, err := interrupt(t, sim.Options{}, func(s *sim.Session, pod *sim.Pod) { s.Begin().Evict(pod, pod, outcome) })
		if err == nil || !strings.Contains(err.Error(), "other than Preempted or Reclaimed") {
			t.Errorf("outcome %d gives the error %v", outcome, err)
		}
	}
}

func TestOneRunCannotChangeAnother(t *testing.T) {
	build := func() *sim.World {
		return must.Get(sim.NewWorld(pt.Zoned("ab"), pt.Constrained(t, "Labels: {app: web}"), []sim.QueueSpec{{Name: "default", Capability: amounts(9, 9)}}))(t)
	}
	world, custom := build(), scheduler(t, gangOnly)
	custom.Tiers = append(custom.Tiers, []sim.Plugin{{Name: "vandal", Open: func(s *sim.Session) sim.Hooks {
		return sim.Hooks{Placed: func(pod *sim.Pod) {
			pod.Role.Spec.Duration, pod.Job.Spec.Priority, pod.Role.Spec.Template.Requests[0].Value = sim.Second, 7, 7
			pod.Shape.Assumed[0], pod.Shape.Constraints.Labels["app"], pod.Node().Spec.Labels["zone"] = 7, "x", "x"
			pod.Job.Queue.Spec.Capability[0].Value, s.World().Capacity(0)[0] = 7, 7
		}}
	}}})
	must.Get(sim.Run(t.Context(), world, custom, sim.Options{}))(t)
	if !reflect.DeepEqual(world, build()) {
		t.Error("a hook changed the world that runs share")
	}
}

// An action that would never end its cycle stands for one that takes minutes.
func TestCancelingEndsARunInTheMiddleOfACycle(t *testing.T) {
	world := must.Get(sim.NewWorld(likeNodes(1, 8), []sim.JobSpec{cpuJob("a", "", 1, 1, 1)}, nil))(t)
	for name, work := range map[string]func(*sim.Session, *sim.Pod){
		"attempts": func(s *sim.Session, _ *sim.Pod) { s.Begin().Discard() },
		"searches": func(s *sim.Session, pod *sim.Pod) { s.BestNode(pod) },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		endless := sim.Action{Name: name, Open: func(s *sim.Session) func() {
			return func() {
				cancel()
				for job := range s.Jobs() {
					for {
						work(s, &job.Pods[0])
					}
				}
			}
		}}
		if _, err := sim.Run(ctx, world, sim.Scheduler{Actions: []sim.Action{endless}}, sim.Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("amid %s, the run ended with %v", name, err)
		}
	}
}

func TestQuantitiesOfBytesHaveASuffix(t *testing.T) {
	got := []string{sim.Quantity("memory", 1.5*(1<<30)), sim.Quantity("pods", 2048), sim.Quantity("cpu", 2048)}
	requireSame(t, "quantities", got, []string{"1.5Gi", "2,048", "2,048"})
}

// overcommit admits 9.6 CPUs here. The first job's 9 must not count against the second's 1.
func TestADroppedJobReservesNothing(t *testing.T) {
	sketch{
		actions: "enqueue, allocate", tiers: [][]string{{"gang", "overcommit"}}, drop: true,
		nodes: []node{{cpu: 8}},
		jobs:  []job{{roles: []role{{n: 1, cpu: 9}}}, {submit: 10, roles: []role{{n: 1, cpu: 1, duration: 5}}}},
	}.check(t, "j0 larger than any node: cpu", "j1 from 10 to 15")
}
