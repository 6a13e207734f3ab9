package sim_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/policies/builtin"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

const evictingConfig = `
actions: enqueue, allocate, preempt, backfill
tiers:
- plugins: [{name: priority}, {name: gang, enablePreemptable: false}]
- plugins: [{name: predicates}, {name: nodeorder}]
`

func sharing(configuration string, gpus int64, requests ...int64) pt.Scenario {
	var sizes []sim.Amounts
	for _, request := range requests {
		sizes = append(sizes, pt.Share(1, request))
	}
	return pt.Scenario{
		Registry: builtin.Registry(), Config: configuration, Nodes: pt.Fleet(pt.Size(64, 64, gpus)), Jobs: pt.Jobs(sizes...),
		Options: sim.Options{ShareGPUs: true, Grace: 30 * sim.Second},
	}
}

func TestSharesDoNotSpanDevices(t *testing.T) {
	for _, test := range []struct {
		why      string
		gpus     int64
		requests []int64
		waits    bool
	}{
		{"400 is left of each device", 2, []int64{600, 600, 500}, true},
		{"a share may fill a device", 2, []int64{600, 600, 400}, false},
		{"no device is wholly free", 3, []int64{600, 600, 600, 1000}, true},
		{"shares take the tightest fit", 2, []int64{300, 300, 1000}, false},
		{"one device and half of another", 2, []int64{400, 1500}, false},
	} {
		s := sharing(pt.With("name: nodeorder"), test.gpus, test.requests...)
		last := len(s.Jobs) - 1
		if waits := s.Run(t).Jobs[last].Start > s.Jobs[last].Submit; waits != test.waits {
			t.Errorf("%v: the last pod waits: %v, but %s", test.requests, waits, test.why)
		}
	}
}

func TestPreemptionFreesADevice(t *testing.T) {
	// The totals have room for j2 throughout, but no device has until the grace is over.
	s := sharing(evictingConfig, 2, 600, 600, 700)
	s.Jobs[2].Priority, s.Jobs[2].Roles[0].Priority = 1, 1
	record := s.Run(t)
	if start := record.Jobs[2].Start; start != 32*sim.Second || record.Stays[1].Outcome != sim.Preempted || record.Stays[0].Outcome != sim.Completed {
		t.Errorf("j2 starts at %v, want 32 s in place of j1 alone: %+v", start.Seconds(), record.Stays)
	}
}

func TestDroppedJobsNeverRun(t *testing.T) {
	s := sharing(pt.With("name: overcommit"), 2, 600, 600, 700, 400)
	s.Options.DropWaiting = true
	jobs := s.Run(t).Jobs
	want := sim.Blocker{Cause: sim.Fragmented, Detail: sim.GPU}
	if jobs[2].Start != sim.Never || *jobs[2].Blocker != want || jobs[3].Start != 3*sim.Second {
		t.Errorf("got %+v, with j2 stopped by %v", jobs, jobs[2].Blocker)
	}
}

// packs reports whether the requests can be spread over devices with so much left.
func packs(requests, left []int64) bool {
	if len(requests) == 0 {
		return true
	}
	for i := range left {
		if left[i] >= requests[0] && !slices.Contains(left[:i], left[i]) {
			rest := slices.Clone(left)
			if rest[i] -= requests[0]; packs(requests[1:], rest) {
				return true
			}
		}
	}
	return false
}

func TestNoDeviceIsEverOverfull(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 1))
		s := pt.Busy(seed, builtin.Registry(), []string{evictingConfig, pt.With("name: binpack")}[seed%2])
		s.Nodes, s.Options = pt.Fleet(pt.Times(4, pt.Size(64, 64, 3))...), sim.Options{ShareGPUs: true, Grace: 3 * sim.Second}
		s.Nodes[0].Outages = []sim.Span{{Start: 40 * sim.Second, End: 50 * sim.Second}}
		s.Jobs = s.Jobs[:60]
		for i := range s.Jobs {
			job := &s.Jobs[i]
			job.Priority, job.Queue = random.Int32N(3), ""
			job.Roles[0].Priority = job.Priority
			job.Roles[0].Template = &sim.Template{Requests: pt.Share(1, []int64{350, 550, 700, 1000}[random.IntN(4)])}
		}
		record := s.Run(t)
		for _, stay := range record.Stays {
			var held []int64
			for _, other := range record.Stays {
				if other.Node == stay.Node && other.Start <= stay.Start && stay.Start < other.End {
					request, _ := s.Jobs[other.Job].Roles[0].Template.Requests.Of(sim.GPU)
					held = append(held, request)
				}
			}
			if !packs(held, []int64{1000, 1000, 1000}) {
				t.Fatalf("seed %d: at %v s, three devices hold %v", seed, stay.Start.Seconds(), held)
			}
		}
		if slices.ContainsFunc(record.Jobs, func(j sim.JobRecord) bool { return j.End == sim.Never }) && record.Loops == nil {
			t.Errorf("seed %d: a job never finished", seed)
		}
	}
}
