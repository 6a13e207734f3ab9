package preemptive_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenariotest"
	"github.com/scoria-sim/scoria/traces"
)

// textbook returns the ends of jobs in one pool: at every event, they run in order of remaining time if they fit.
func textbook(jobs []sim.JobSpec, cpus int64) []sim.Time {
	left, ends := make([]sim.Time, len(jobs)), make([]sim.Time, len(jobs))
	var active []int
	for now, next := sim.Time(0), 0; next < len(jobs) || len(active) > 0; {
		for ; next < len(jobs) && jobs[next].Submit == now; next++ {
			left[next], active = jobs[next].Length(), append(active, next)
		}
		slices.SortFunc(active, func(a, b int) int { return cmp.Or(cmp.Compare(left[a], left[b]), a-b) })
		free, step, running := cpus, sim.Never, []int{}
		if next < len(jobs) {
			step = jobs[next].Submit - now
		}
		for _, j := range active {
			if width, _ := jobs[j].Roles[0].Template.Requests.Of("cpu"); width*int64(jobs[j].MinAvailable) <= free {
				free, step, running = free-width*int64(jobs[j].MinAvailable), min(step, left[j]), append(running, j)
			}
		}
		now += step
		for _, j := range running {
			left[j], ends[j] = left[j]-step, now
		}
		active = slices.DeleteFunc(active, func(j int) bool { return left[j] == 0 })
	}
	return ends
}

func TestSRTFIsTheTextbooks(t *testing.T) {
	for seed := range uint64(20) {
		random, rows := rand.New(rand.NewPCG(seed, 0)), "job,submit,duration,cpu,replicas"
		for j := range 60 {
			rows += fmt.Sprintf(" j%d,%d,%d,%d,%d", j, random.IntN(200), 1+random.IntN(40), 1+random.IntN(4), 1+random.IntN(3))
		}
		s := scenariotest.Tables(t, policytest.Recipe(t, "srtf"), "name,cpu n,12", rows, "")
		record := s.Run(t)
		for j, want := range textbook(s.Jobs, 12_000) {
			if record.Jobs[j].End != want {
				t.Fatalf("seed %d: job %s ends at %v, want %v", seed, s.Jobs[j].Name, record.Jobs[j].End, want)
			}
		}
		for _, stay := range record.Stays {
			if stay.Outcome == sim.Suspended && slices.ContainsFunc(record.Stays, func(o sim.Stay) bool { return o.Job == stay.Job && o.Start == stay.End }) {
				t.Fatalf("seed %d: %+v was suspended for no time", seed, stay)
			}
		}
	}
}

func TestSRTFOnKTH(t *testing.T) {
	s := scenariotest.Files(t, policytest.Recipe(t, "srtf"), traces.Sources{Trace: []string{"../../../../../shared/data/swf/KTH-SP2-filtered.swf.gz"}})
	if got := s.MeanCompletion(t); math.Abs(got-10_246.989) > 0.0005 {
		t.Errorf("the mean completion time is %f s", got)
	}
}

func TestOnlyJobsInTheWayAreSuspended(t *testing.T) {
	srtf := policytest.Recipe(t, "srtf")
	// The longest is tried first, but its room would not do.
	scenariotest.Tables(t, srtf, "name,cpu x,2 y,4", "job,submit,duration,cpu a,0,900,2 b,1,100,4 c,11,10,4", "").
		WantStays(t, "a x 0-900, b y 1-11 suspended, c y 11-21, b y 21-111")
	scenariotest.Tables(t, srtf, "name,cpu x,4", "job,submit,duration,cpu,preemptable a,0,100,4,false b,1,10,4,", "").WantStays(t, "a x 0-100, b x 100-110")
}

func TestLASCountsGPUTime(t *testing.T) {
	// With twice the GPUs, wide has had as much after one quantum as thin after two.
	scenariotest.Tables(t, policytest.Recipe(t, "las"), "name,nvidia.com/gpu n,2", "job,submit,duration,nvidia.com/gpu thin,0,1100,1 wide,0,500,2", "").
		WantStays(t, "thin n 0-360 suspended, wide n 360-720 suspended, thin n 720-1440 suspended, wide n 1440-1580, thin n 1580-1600")
}

// With many instants in a quantum, jobs fall behind those that wait while no pod moves on their nodes.
func TestLASMissesNoJobThatFallsBehind(t *testing.T) {
	for seed := range uint64(10) {
		random, rows := rand.New(rand.NewPCG(seed, 0)), "job,submit,duration,cpu,nvidia.com/gpu,replicas"
		for j := range 20 {
			rows += fmt.Sprintf(" long%d,%d,%d,0,%d,%d", j, random.IntN(2000), 1+random.IntN(2000), 1+random.IntN(4), 1+random.IntN(2))
		}
		for j := range 300 {
			rows += fmt.Sprintf(" brief%d,%d,%d,1,0,1", j, random.IntN(4000), 1+random.IntN(10))
		}
		s := scenariotest.Tables(t, policytest.Recipe(t, "las"), "name,cpu,nvidia.com/gpu a,0,4 b,0,4 c,0,4 d,0,4 e,64,0", rows, "")
		// Run compares the stays with those of an exhaustive run.
		if !slices.ContainsFunc(s.Run(t).Stays, func(stay sim.Stay) bool { return stay.Outcome == sim.Suspended }) {
			t.Errorf("seed %d: no job is suspended", seed)
		}
	}
}

func TestTiresias(t *testing.T) {
	const nodes, jobs = "name,nvidia.com/gpu n,4", "job,submit,duration,nvidia.com/gpu a,0,3000,4 b,10,2000,4 c,1000,100,4"
	recipe := policytest.Recipe(t, "tiresias")
	// Each drops to the second queue after 900 s. Within a queue, the one that started first goes on.
	scenariotest.Tables(t, recipe, nodes, jobs, "").
		WantStays(t, "a n 0-900 suspended, b n 900-1800 suspended, c n 1800-1900, a n 1900-4000, b n 4000-5100")
	// Having waited for twice its 900 s, b is promoted.
	scenariotest.Tables(t, strings.Replace(recipe, "promoteKnob: 0", "promoteKnob: 2", 1), nodes, jobs, "").
		WantStays(t, "a n 0-900 suspended, b n 900-1800 suspended, c n 1800-1900, a n 1900-3600 suspended, b n 3600-4500 suspended, a n 4500-4900, b n 4900-5100")
}

func TestARestoreLongerThanTheQuantumIsALoop(t *testing.T) {
	s := scenariotest.Tables(t, policytest.Recipe(t, "las"), "name,cpu n,1", "job,submit,duration,cpu a,0,1000,1 b,0,1000,1", "")
	s.Options.Restore = sim.Hour
	if loops := s.Run(t).Loops; len(loops) == 0 {
		t.Error("the run ended with no loop")
	}
}
