package batch_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/internal/baseline/batch"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

var backlogs = flag.Int("backlogs", 120, "the number of random scenarios with a backlog")

// rigid returns gangs, some with two roles and some tied to a zone, on unlike
// nodes of which some join late and some leave.
func rigid(seed uint64, action, plugins string) pt.Scenario {
	random := rand.New(rand.NewPCG(seed, 1))
	s := pt.Busy(seed, builtin.Registry(), "actions: "+action+"\ntiers: [{plugins: [{name: predicates}, "+plugins+"]}]")
	s.Nodes, s.Jobs = s.Nodes[:7], s.Jobs[:40]
	s.Nodes[4].Join, s.Nodes[5].Leave = sim.Time(random.IntN(90))*sim.Second, sim.Time(30+random.IntN(90))*sim.Second
	s.Nodes[6].Join, s.Nodes[6].Leave = 20*sim.Second, sim.Time(60+random.IntN(90))*sim.Second
	for i := range s.Jobs {
		job := &s.Jobs[i]
		switch random.IntN(4) {
		case 0:
			job.Roles[0].Template = &sim.Template{Requests: job.Roles[0].Template.Requests, Constraints: inZone([]string{"0", "1"}[i%2])}
		case 1:
			other := s.Jobs[random.IntN(len(s.Jobs))].Roles[0]
			other.Name, other.Duration = "other", job.Roles[0].Duration
			job.Roles, job.MinAvailable = append(job.Roles, other), job.MinAvailable+other.MinAvailable
		}
	}
	return s
}

func TestReservationsAreKept(t *testing.T) {
	kept := 0
	for seed := range uint64(20) {
		for _, depth := range []int{1, math.MaxInt} {
			s, promised := rigid(seed, "promising", "{name: nodeorder}"), map[int]sim.Time{}
			s.Registry.Actions = append(s.Registry.Actions, batch.Promising("promising", depth, promised))
			// Estimates may be too long. Under easy, an early end could then make room on a
			// leaving node for a job that is ahead of the holder, and rightly comes first.
			for i := 0; i < len(s.Jobs) && seed%2 == 1; i++ {
				s.Jobs[i].Estimate = s.Jobs[i].Roles[0].Duration * sim.Time(1+i%3)
				if depth == 1 {
					s.Nodes[5].Leave, s.Nodes[6].Leave = 0, 0
				}
			}
			record := s.Run(t)
			for job, start := range promised {
				if kept++; record.Jobs[job].Start > start {
					t.Errorf("seed %d, depth %d: j%d was promised %v s, and starts at %v s", seed, depth, job, start.Seconds(), record.Jobs[job].Start.Seconds())
				}
			}
			if slices.ContainsFunc(record.Stays, func(stay sim.Stay) bool { return stay.Outcome != sim.Completed }) {
				t.Errorf("seed %d, depth %d: a pod was started on a node that left under it", seed, depth)
			}
		}
	}
	if kept < 400 {
		t.Errorf("only %d jobs had a reservation", kept)
	}
}

// This one looks only at what happens: a job starts no later than it would have if
// nothing had passed it once it was first in line.
func TestBackfillingNeverDelaysTheFirstJob(t *testing.T) {
	passed := 0
	for seed := range uint64(10) {
		s := rigid(seed, "easy", "{name: binpack}")
		jobs, first := s.Run(t).Jobs, sim.Time(0)
		for j, job := range jobs {
			if job.Start == sim.Never {
				continue
			}
			first = max(first, s.Jobs[j].Submit)
			if slices.ContainsFunc(jobs[j:], func(later sim.JobRecord) bool { return first <= later.Start && later.Start < job.Start }) {
				alone := s
				alone.Jobs = nil
				for i := range jobs {
					if i <= j || jobs[i].Start < first {
						alone.Jobs = append(alone.Jobs, s.Jobs[i])
					}
				}
				record, err := alone.Try(t)
				if passed++; err != nil || record.Jobs[j].Start < job.Start {
					t.Fatalf("seed %d: j%d would have started before %v s without backfilling (%v)", seed, j, job.Start.Seconds(), err)
				}
			}
			first = max(first, job.Start)
		}
	}
	if passed < 20 {
		t.Errorf("only %d jobs were passed", passed)
	}
}

func TestNothingIsLeftWaitingWhateverGoesWrong(t *testing.T) {
	plugins := []string{"{name: sjf}", "{name: user-drf}", "{name: gang}, {name: drf}", "{name: priority}, {name: gang}, {name: proportion}"}
	for seed := range uint64(48) {
		action := []string{"fcfs", "greedy", "easy", "conservative"}[seed%4]
		action = []string{action, "'enqueue, " + action + "'", "'" + action + ", preempt, backfill'"}[seed/16]
		s, random := rigid(seed, action, plugins[seed/4%4]), rand.New(rand.NewPCG(seed, 2))
		s.Options = sim.Options{Seed: &seed, Grace: 2 * sim.Second, ShareGPUs: true}
		s.Nodes[0].Outages = []sim.Span{{Start: 25 * sim.Second, End: 45 * sim.Second}}
		s.Nodes = append(s.Nodes, sim.NodeSpec{Name: "large", Capacity: pt.Fleet(pt.Size(64, 256, 16))[0].Capacity, Join: 200 * sim.Second})
		for i := range s.Jobs {
			job := &s.Jobs[i]
			job.Priority, job.Estimate = random.Int32N(2), sim.Time(random.IntN(90))*sim.Second
			if len(job.Roles) == 1 && i%3 == 0 {
				job.MinAvailable, job.Roles[0].MinAvailable = 1, 1
			}
		}
		record := s.Run(t)
		for j, job := range record.Jobs {
			if job.Blocker != nil && job.Blocker.Cause == sim.PassedOver && record.Loops == nil {
				t.Errorf("seed %d, %s: j%d is left waiting: %v", seed, action, j, job.Blocker)
			}
		}
		// Asking why jobs wait, as explain does, must change nothing.
		s.Options.Observer.Settled = func(session *sim.Session) bool {
			for job := range session.Jobs() {
				session.Diagnose(job)
			}
			return true
		}
		if watched, err := s.Try(t); err != nil || !slices.Equal(watched.Stays, record.Stays) {
			t.Errorf("seed %d, %s: diagnosing changes the run (%v)", seed, action, err)
		}
	}
}

// erlangC returns the chance that a job waits in an M/M/c queue with so much offered load.
func erlangC(servers int64, load float64) float64 {
	blocking := 1.0
	for n := 1.0; n <= float64(servers); n++ {
		blocking = load * blocking / (n + load*blocking)
	}
	return blocking / (1 - load/float64(servers)*(1-blocking))
}

func TestMMcAgreesWithErlangC(t *testing.T) {
	const runs, jobs, warmup, service = 12, 2500, 250, 100.0
	for _, queue := range []struct {
		servers int64
		load    float64
		recipe  string
	}{{1, 0.5, "fcfs"}, {4, 3, "default"}, {16, 13, "easy"}} {
		var chances, waits []float64
		for run := range uint64(runs) {
			random := rand.New(rand.NewPCG(run, uint64(queue.servers)))
			draw := func(mean float64) sim.Time { return sim.Time(random.ExpFloat64() * mean * float64(sim.Second)) }
			s := scenario(pt.Recipe(t, queue.recipe), pt.Fleet(pt.Times(int(queue.servers), pt.Size(1, 1, 0))...), make([]job, jobs)...)
			template, now := &sim.Template{Requests: pt.Size(1, 1, 0)}, sim.Time(0)
			for i := range s.Jobs {
				now += draw(service / queue.load)
				s.Jobs[i].Submit, s.Jobs[i].Roles[0].Duration, s.Jobs[i].Roles[0].Template = now, draw(service), template
			}
			record, err := s.Try(t)
			if err != nil {
				t.Fatal(err)
			}
			var waited, wait float64
			for i := warmup; i < jobs; i++ {
				if w := record.Jobs[i].Start - s.Jobs[i].Submit; w > 0 {
					waited, wait = waited+1, wait+w.Seconds()
				}
			}
			chances, waits = append(chances, waited/(jobs-warmup)), append(waits, wait/(jobs-warmup))
		}
		agree := func(what string, samples []float64, want float64) {
			mean, deviation := stat.MeanStdDev(samples, nil)
			margin := distuv.StudentsT{Sigma: 1, Nu: runs - 1}.Quantile(0.995) * stat.StdErr(deviation, runs)
			if math.Abs(mean-want) > margin || margin > want/3 {
				t.Errorf("M/M/%d: the %s is %.3f ± %.3f at 99%%, and Erlang C gives %.3f", queue.servers, what, mean, margin, want)
			}
		}
		chance := erlangC(queue.servers, queue.load)
		agree("chance of waiting", chances, chance)
		agree("mean wait", waits, chance*service/(float64(queue.servers)-queue.load))
	}
}

// The engine's own random scenarios have short lines. These have long ones, with many early ends.
func TestShortcutsChangeNothingWithABacklog(t *testing.T) {
	plugins := []string{"{name: nodeorder}", "{name: sjf}", "{name: gang}, {name: drf}", "{name: priority}, {name: proportion}"}
	var hits [shortcut.Count]int64
	for seed := range uint64(*backlogs) {
		action := []string{"conservative", "easy", "greedy"}[seed%3]
		s, random := rigid(seed, action, plugins[seed/3%4]), rand.New(rand.NewPCG(seed, 3))
		if seed%5 == 0 {
			s.Nodes[0].Outages = []sim.Span{{Start: 25 * sim.Second, End: 45 * sim.Second}}
		}
		for i := range s.Jobs {
			job := &s.Jobs[i]
			other := s.Jobs[random.IntN(1+i/4)].Roles[0]
			job.Submit, job.Priority, job.DistinctNodes = job.Submit/4, random.Int32N(2), i%7 == 0
			job.Roles[0].Template, job.Estimate = other.Template, job.Roles[0].Duration*sim.Time(1+random.IntN(4))
			if seed%7 == 0 && i%9 == 0 {
				job.Estimate /= 3
			}
			if len(job.Roles) == 1 && i%4 == 0 {
				job.MinAvailable, job.Roles[0].MinAvailable = 1, 1
			}
		}
		s.Options.Shortcuts = &shortcut.Set{}
		fast, err := s.Try(t)
		for id, count := range s.Options.Shortcuts.Hits {
			hits[id] += count
		}
		s.Options = sim.Options{Exhaustive: true}
		if plain := must.Get(s.Try(t))(t); err != nil || !slices.Equal(fast.Stays, plain.Stays) {
			t.Fatalf("seed %d, %s: the shortcuts change the run (%v)", seed, action, err)
		}
	}
	if hits[shortcut.BatchPlans] == 0 || hits[shortcut.BatchRefusals] == 0 {
		t.Errorf("%d plans and %d refusals were foreseen", hits[shortcut.BatchPlans], hits[shortcut.BatchRefusals])
	}
}
