package explain

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
)

const noQueueLimits = "actions: allocate\ntiers:\n- plugins:\n  - name: gang\n  - name: predicates\n"

// Two nodes of 4 CPUs are full until 100, have 1 CPU free each until 250, and
// then one is empty. Job b may run only on the other, which is taken until 400.
func paperCase(t *testing.T) string {
	return inputs(t, "scheduler.conf", noQueueLimits,
		"nodes.csv", "name,cpu,memory,labels\nn1,4,1Gi,zone=1\nn2,4,1Gi,zone=2\n",
		"jobs.csv", `job,queue,submit,duration,cpu,node_selector
big1,,0,250,3,zone=1
big2,,0,400,3,zone=2
small1,,0,100,1,zone=1
small2,,0,100,1,zone=2
b,ads,10,10,2,zone=2
`)
}

func secondsByCause(causes []CauseTime) map[string]float64 {
	seconds := map[string]float64{}
	for _, c := range causes {
		seconds[c.Cause] = c.Seconds
	}
	return seconds
}

func TestWaitsOnPaper(t *testing.T) {
	waits := must.Get(replay(t, paperCase(t)).Waits(t.Context()))(t)
	want := map[string]float64{"too little free": 90, "fragmented": 150, "constraints": 150}
	if !maps.Equal(secondsByCause(waits.Causes), want) || waits.Seconds != 390 || waits.Jobs != 1 || waits.Samples != 0 {
		t.Errorf("got %+v, want %v", waits, want)
	}
	if len(waits.Queues) != 1 || waits.Queues[0].Queue != "ads" || !maps.Equal(secondsByCause(waits.Queues[0].Causes), want) {
		t.Errorf("the queues are %+v", waits.Queues)
	}
}

// This also shows that diagnosing every job at every instant changes no run,
// since the replay would then depart.
func TestCausesAddUpToTheWaits(t *testing.T) {
	for _, dir := range cases(t, "*/*[14]") {
		t.Run(dir[len(reference):], func(t *testing.T) {
			t.Parallel()
			waits, sum := must.Get(replay(t, dir).Waits(t.Context()))(t), 0.0
			for _, cause := range waits.Causes {
				sum += cause.Seconds
				if slices.ContainsFunc(cause.Blockers, func(b BlockerTime) bool { return b.Detail == "" }) {
					t.Errorf("a wait has no reason beyond its kind: %+v", cause)
				}
			}
			if math.Abs(sum-waits.Seconds) > 1e-6 {
				t.Errorf("the causes add up to %v s of %v s", sum, waits.Seconds)
			}
		})
	}
}

// crowded is a few hundred jobs that queue for six nodes.
func crowded(t *testing.T) string {
	random, jobs := rand.New(rand.NewPCG(1, 2)), "job,queue,submit,duration,replicas,cpu,memory\n"
	for i := range 300 {
		jobs += fmt.Sprintf("j%d,q%d,%d,%d,%d,%d,%dGi\n", i, random.IntN(3), 9*i, 20+random.IntN(200), 1+random.IntN(2), 1+random.IntN(7), 1+random.IntN(12))
	}
	return inputs(t, "jobs.csv", jobs, "nodes.csv", "name,cpu,memory\na,8,32Gi\nb,8,16Gi\nc,16,32Gi\nd,8,32Gi\ne,12,16Gi\nf,8,64Gi\n")
}

func TestSampledWaitsAreCloseToExactOnes(t *testing.T) {
	r := replay(t, crowded(t))
	exact := must.Get(r.Waits(t.Context()))(t)
	r.effort = 1
	sampled := must.Get(r.Waits(t.Context()))(t)
	if exact.Samples != 0 || sampled.Samples == 0 || sampled.Seconds != exact.Seconds || len(exact.Causes) < 3 {
		t.Fatalf("exact: %+v\nsampled: %+v", exact, sampled)
	}
	for cause, want := range secondsByCause(exact.Causes) {
		if got := secondsByCause(sampled.Causes)[cause]; math.Abs(got-want) > 0.02*exact.Seconds {
			t.Errorf("%s: %v s in the sample, %v s in truth", cause, got, want)
		}
	}
}
