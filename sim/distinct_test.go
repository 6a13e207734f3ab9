package sim_test

import (
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/policies/builtin"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

func packing(actions string, nodes int, jobs ...sim.JobSpec) pt.Scenario {
	return pt.Scenario{
		Registry: builtin.Registry(), Nodes: pt.Fleet(pt.Times(nodes, pt.Size(8, 64, 0))...), Jobs: jobs, Options: sim.Options{Grace: sim.Second},
		Config: "actions: " + actions + "\ntiers: [{plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: binpack}]}]",
	}
}

func apart(job sim.JobSpec) sim.JobSpec {
	job.DistinctNodes = true
	return job
}

func at(seconds sim.Time, job sim.JobSpec) sim.JobSpec {
	job.Submit = seconds * sim.Second
	return job
}

func TestDistinctNodesHoldUnderEveryAction(t *testing.T) {
	for _, actions := range []string{"allocate, backfill", "fcfs", "greedy", "easy", "conservative"} {
		twoRoles := apart(cpuJob("a", "", 2, 2, 1))
		twoRoles.Roles, twoRoles.MinAvailable = append(twoRoles.Roles, cpuJob("", "", 2, 2, 2).Roles[0]), 4
		twoRoles.Roles[1].Name = "other"
		for _, job := range []sim.JobSpec{apart(cpuJob("a", "", 4, 4, 1)), apart(cpuJob("a", "", 4, 4, 0)), twoRoles} {
			if got := packing(actions, 5, job).Placements(t); got != "abcd" {
				t.Errorf("under %s, the pods went to %s", actions, got)
			}
		}
		// A job of the same template still packs its pods.
		together := cpuJob("a", "", 4, 4, 1)
		if got := packing(actions, 5, together, at(1, apart(together))).Placements(t); got != "aaaaabcd" {
			t.Errorf("under %s, a job without distinct nodes and one with went to %s", actions, got)
		}
	}
}

func TestAReservationHasDistinctNodes(t *testing.T) {
	// The wide job has room on b at once, but must wait for a too. The long job would
	// still be on b by then, and the short one not.
	long, short := at(2, cpuJob("long", "", 1, 1, 8)), at(3, cpuJob("short", "", 1, 1, 8))
	short.Roles[0].Duration = 10 * sim.Second
	for _, action := range []string{"easy", "conservative"} {
		jobs := packing(action, 2, cpuJob("full", "", 1, 1, 8), at(1, apart(cpuJob("wide", "", 2, 2, 1))), long, short).Run(t).Jobs
		for j, want := range []sim.Time{0, 60, 120, 3} {
			if jobs[j].Start != want*sim.Second {
				t.Errorf("under %s, job %d starts at %v s, want %d", action, j, jobs[j].Start.Seconds(), want)
			}
		}
	}
}

func TestPreemptionMakesRoomOnDistinctNodes(t *testing.T) {
	urgent := at(1, apart(cpuJob("urgent", "", 2, 2, 1)))
	urgent.Priority, urgent.Roles[0].Priority = 1, 1
	s := packing("allocate, preempt", 2, cpuJob("low", "", 1, 1, 8), urgent)
	requireSame(t, "stays", transcript(s.Run(t))[:3], []string{"low-main-0,a,0,2,preempted", "urgent-main-0,a,2,62,completed", "urgent-main-1,b,2,62,completed"})
}

func TestASiblingIsGivenAsTheReason(t *testing.T) {
	s := packing("allocate", 2, cpuJob("full", "", 1, 1, 8), at(1, apart(cpuJob("wide", "", 2, 2, 1))))
	var reasons []string
	s.Options.Observer = sim.Observer{
		Wants: func(pod *sim.Pod) bool { return pod.Index == 1 },
		Decided: func(d *sim.Decision) {
			for _, rejection := range d.Rejections {
				reasons = append(reasons, rejection.Node.Spec.Name+" "+rejection.Reason)
			}
		},
		Settled: func(s *sim.Session) bool {
			for job := range s.Jobs() {
				if blocker, waits := s.Diagnose(job); waits {
					reasons = append(reasons, blocker.String())
				}
			}
			return true
		},
	}
	must.Get(s.Try(t))(t)
	for _, want := range []string{"b has another pod of the job", "gang minimum: each pod needs a node of its own"} {
		if !strings.Contains(strings.Join(reasons, "\n"), want) {
			t.Errorf("%q lacks %q", reasons, want)
		}
	}
}

func TestPodsWithoutARoleDoNotShareRejections(t *testing.T) {
	job := cpuJob("web", "", 4, 4, 1)
	job.Roles[0].Template.Constraints = pt.Constraints(t, `Labels: {app: web}, Spread: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]`)
	for roleless, want := range map[bool]string{false: "", true: "abab"} {
		job.Roles[0].Roleless = roleless
		s := pt.Scenario{Registry: builtin.Registry(), Config: pt.Recipe(t, "default"), Nodes: pt.Zoned("ab"), Jobs: []sim.JobSpec{job}}
		if got := s.Placements(t); got != want {
			t.Errorf("with Roleless %v, the pods went to %q, want %q", roleless, got, want)
		}
	}
}

func TestAPodWithoutARoleDoesNotSpeakForTheOthers(t *testing.T) {
	job := cpuJob("web", "", 3, 1, 1)
	for roleless, want := range map[bool]string{false: "", true: "aa"} {
		job.Roles[0].Roleless = roleless
		s := pt.Scenario{Registry: builtin.Registry(), Config: pt.With("{name: expr, arguments: {filter: pod.index > 0}}"), Nodes: pt.Zoned("a"), Jobs: []sim.JobSpec{job}}
		if got := s.Placements(t); got != want {
			t.Errorf("with Roleless %v, the pods went to %q, want %q", roleless, got, want)
		}
	}
}
