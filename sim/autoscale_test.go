package sim_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
)

// spans writes when each node of a pool was in the fleet, in seconds.
func spans(record *sim.Record) string {
	var all []string
	for n, spans := range record.Scaled {
		for _, span := range spans {
			all = append(all, strings.TrimSuffix(fmt.Sprintf("%s %g-%g", record.World.Nodes[n].Name, span.Start.Seconds(), span.End.Seconds()), fmt.Sprint(sim.Never.Seconds())))
		}
	}
	return strings.Join(all, ", ")
}

// A scaling is a scenario whose nodes after the first are one pool, unless a test says otherwise. The first is
// too small for anything but a job that keeps the run going for two hours.
type scaling struct {
	policytest.Scenario
	pool *sim.Pool
}

func newScaling(nodes int, jobs ...sim.Amounts) *scaling {
	s := &scaling{pool: &sim.Pool{Name: "pool", Scaling: world.DefaultScaling()}}
	s.Registry, s.Config = builtin.Registry(), policytest.With()
	s.Nodes = policytest.Fleet(append([]sim.Amounts{policytest.Size(1, 1, 0)}, policytest.Times(nodes, policytest.Size(8, 32, 0))...)...)
	s.Jobs = policytest.Jobs(append([]sim.Amounts{policytest.Size(1, 1, 0)}, jobs...)...)
	for j := range s.Jobs {
		s.Jobs[j].Submit, s.Jobs[j].Roles[0].Duration = 0, 1000*sim.Second
	}
	s.Jobs[0].Roles[0].Duration = 2 * sim.Hour
	for n := range nodes {
		s.Nodes[1+n].Pool = s.pool
	}
	return s
}

func (s *scaling) gang(job int, pods int32) {
	s.Jobs[job].MinAvailable, s.Jobs[job].Roles[0].Replicas, s.Jobs[job].Roles[0].MinAvailable = pods, pods, pods
}

// Scans are at 10 s, 20 s and so on. A node that is asked for at 10 s joins at 190 s, so a job of 1,000 s
// ends at 1,190 s. The scan at 1,200 s finds its node unneeded, and that at 1,810 s is the first over ten minutes later.
func TestAutoscalerOnPaper(t *testing.T) {
	whole, most, small := policytest.Size(8, 8, 0), policytest.Size(5, 8, 0), policytest.Size(2, 8, 0)
	for name, c := range map[string]struct {
		nodes  int
		jobs   []sim.Amounts
		change func(*scaling)
		want   string
	}{
		"one pod brings one node":      {3, []sim.Amounts{whole}, nil, "b 190-1810"},
		"pods are packed on new nodes": {3, []sim.Amounts{small, most, small, most}, nil, "b 190-1810, c 190-1810"},
		"the maximum holds":            {2, []sim.Amounts{whole, whole, whole}, nil, "b 190-2810, c 190-1810"},
		"a pod too large brings none":  {2, []sim.Amounts{policytest.Size(9, 1, 0)}, nil, ""},
		"the minimum holds": {3, nil, func(s *scaling) { s.pool.Min, s.pool.Initial = 1, 3 },
			"b 0-, c 0-620, d 0-620"},
		"none goes while only old services are known": {1, []sim.Amounts{whole}, func(s *scaling) {
			s.pool.Initial, s.Jobs[0].CutOff, s.Jobs[0].Roles[0].Duration, s.Jobs[1].Submit = 1, true, 2*sim.Day, sim.Day
		}, "b 0-88020"},
		"ten go in a scan": {12, nil, func(s *scaling) { s.pool.Initial = 12 },
			"b 0-630, c 0-630, d 0-620, e 0-620, f 0-620, g 0-620, h 0-620, i 0-620, j 0-620, k 0-620, l 0-620, m 0-620"},
		"a booting node is counted": {3, []sim.Amounts{most, small}, func(s *scaling) { s.Jobs[2].Submit = 60 * sim.Second }, "b 190-1810"},
		"a pod of under two seconds waits for the next scan": {1, []sim.Amounts{whole},
			func(s *scaling) { s.Jobs[1].Submit = 9 * sim.Second }, "b 200-1820"},
		"a pod with a GPU waits 30 s for others": {1, []sim.Amounts{policytest.Size(1, 1, 4)},
			func(s *scaling) { s.Nodes[1].Capacity = policytest.Fleet(policytest.Size(8, 32, 4))[0].Capacity }, "b 210-1830"},
		"other settings": {1, []sim.Amounts{whole}, func(s *scaling) {
			c := &s.pool.Scaling
			c.Boot, c.ScanInterval, c.NewPodScaleUpDelay, c.ScaleDownUnneededTime = sim.Minute, 20*sim.Second, 30*sim.Second, sim.Minute
		}, "b 100-1200"},
		"no node goes for ten minutes after one is asked for": {2, []sim.Amounts{whole}, func(s *scaling) {
			s.pool.Initial, s.Jobs[1].Submit, s.Nodes[1].Capacity = 1, 295*sim.Second, policytest.Fleet(small)[0].Capacity
		}, "b 0-900, c 480-2100"},
		"the pool that wastes least grows": {2, []sim.Amounts{small}, func(s *scaling) {
			s.Nodes[2].Pool, s.Nodes[2].Capacity = &sim.Pool{Name: "small", Scaling: s.pool.Scaling}, policytest.Fleet(policytest.Size(3, 8, 0))[0].Capacity
		}, "c 190-1810"},
		"one pool grows in a scan": {2, []sim.Amounts{whole, whole},
			func(s *scaling) { s.Nodes[2].Pool = &sim.Pool{Name: "other", Scaling: s.pool.Scaling} }, "b 190-1810, c 200-1820"},
		"a taint keeps a pool from growing": {1, []sim.Amounts{whole},
			func(s *scaling) {
				s.Nodes[1].Taints = []corev1.Taint{{Key: "spot", Effect: corev1.TaintEffectNoSchedule}}
			}, ""},
		"a gang whose pods avoid each other gets a node for each": {4, []sim.Amounts{small}, func(s *scaling) {
			s.gang(1, 3)
			own := map[string]string{"job": "j1"}
			s.Jobs[1].Roles[0].Template.Constraints = &sim.Constraints{Labels: own, Affinity: &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
				RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{LabelSelector: &metav1.LabelSelector{MatchLabels: own}, TopologyKey: "host"}},
			}}}
			for n := range s.Nodes {
				s.Nodes[n].Labels = map[string]string{"host": s.Nodes[n].Name}
			}
			// Its nodes are under the threshold, cannot be drained, and are looked at again every five minutes from 200 s.
		}, "b 190-2010, c 190-2010, d 190-2010"},
		"a job that is not admitted brings no node": {2, []sim.Amounts{whole},
			func(s *scaling) { s.Config = policytest.Recipe(t, "default") }, ""},
		"a pod of a priority under -10 brings no node": {1, []sim.Amounts{whole}, func(s *scaling) { s.Jobs[1].Roles[0].Priority = -11 }, ""},
		"a node that fails is replaced by another": {2, []sim.Amounts{whole},
			func(s *scaling) { s.Nodes[1].Outages = []sim.Span{{Start: 505 * sim.Second, End: sim.Hour}} }, "b 190-505, c 690-2310"},
		"so is one of the minimum": {2, nil, func(s *scaling) {
			s.pool.Min, s.pool.Initial, s.Nodes[1].Outages = 1, 1, []sim.Span{{Start: 505 * sim.Second, End: sim.Hour}}
		}, "b 0-505, c 690-"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScaling(c.nodes, c.jobs...)
			if c.change != nil {
				c.change(s)
			}
			if got := spans(s.Run(t)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAutoscalerDrainsANodeWhosePodsCanMove(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*scaling)
		want   string
	}{
		"a plain pod moves, and begins again": {func(*scaling) {}, "j2-main-0,c,0,620,drained j2-main-0,b,620,1620,completed"},
		"a gang's pod stays":                  {func(s *scaling) { s.Jobs[2].Together = true }, "j2-main-0,c,0,1000,completed"},
		"unless custom controllers' may move": {func(s *scaling) {
			s.Jobs[2].Together, s.pool.Scaling.SkipNodesWithCustomControllerPods = true, false
		}, "j2-main-0,c,0,620,drained j2-main-0,b,620,1620,completed"},
		"one with no room elsewhere stays": {func(s *scaling) { s.Jobs[2].Roles[0].Template.Requests = policytest.Size(4, 8, 0) }, "j2-main-0,c,0,1000,completed"},
		"one over the threshold stays":     {func(s *scaling) { s.pool.Scaling.ScaleDownUtilizationThreshold = 0.2 }, "j2-main-0,c,0,1000,completed"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScaling(2, policytest.Size(5, 8, 0), policytest.Size(2, 8, 0))
			s.pool.Initial, s.Config = 2, policytest.With("{name: nodeorder}")
			s.Jobs[0].Roles[0].Template.Constraints = constraints["zone0"]
			s.Nodes[0].Labels, s.Jobs[1].Roles[0].Duration = map[string]string{"zone": "0"}, sim.Hour
			c.change(s)
			stays := slices.DeleteFunc(transcript(s.Run(t)), func(line string) bool { return !strings.HasPrefix(line, "j2") })
			if got := strings.Join(stays, " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// The action puts the small pod only on c, and never the large one anywhere. While the small one runs it could
// move to b. While it waits it is expected on a, which leaves the large one no room but on c.
// If it has a teammate, on d, that one is restarted at each drain, and is as much in the loop.
func TestDrainsWithoutEndAreALoop(t *testing.T) {
	stubborn := sim.Action{Name: "stubborn", Open: func(s *sim.Session) func() {
		return func() {
			s.AdmitByDefault()
			for job := range s.Jobs() {
				for i := range job.Pods {
					if pod, node := &job.Pods[i], s.Nodes()[2+i]; job.Index == 0 && pod.Status() == sim.PodPending && node.Present() {
						statement := s.Begin()
						statement.Place(pod, node)
						statement.Commit()
					}
				}
			}
		}
	}}
	for _, together := range []bool{false, true} {
		nodes := policytest.Fleet(policytest.Size(8, 8, 0), policytest.Size(2, 8, 0), policytest.Size(8, 8, 0), policytest.Size(2, 8, 0))
		nodes[2].Pool = &sim.Pool{Name: "pool", Initial: 1, Scaling: world.DefaultScaling()}
		nodes[2].Pool.Scaling.SkipNodesWithCustomControllerPods = false
		jobs := policytest.Jobs(policytest.Size(2, 1, 0), policytest.Size(7, 1, 0))
		if together {
			jobs[0].Together, jobs[0].Roles[0].Replicas = true, 2
		}
		w := must.Get(sim.NewWorld(nodes, jobs, nil))(t)
		endless := sim.Observer{Settled: func(s *sim.Session) bool { return s.Now() < 1000*sim.Hour }}
		record := must.Get(sim.Run(t.Context(), w, sim.Scheduler{Actions: []sim.Action{stubborn}}, sim.Options{Observer: endless}))(t)
		if len(record.Loops) != 1 || !slices.Equal(record.Loops[0].Outcomes, []sim.Outcome{sim.Drained}) {
			t.Errorf("with a teammate %v: got the loops %+v", together, record.Loops)
		}
	}
}

func TestAWaitIsBlamedOnTheBoot(t *testing.T) {
	s := newScaling(1, policytest.Size(8, 8, 0))
	s.Options.Observer.Settled = func(session *sim.Session) bool {
		for job := range session.Jobs() {
			if blocker, waits := session.Diagnose(job); waits && blocker.Detail != "until a new node has booted" {
				t.Errorf("at %v, %s waits for %s", session.Now(), job.Spec.Name, blocker)
			}
		}
		return true
	}
	if wait := s.Run(t).Jobs[1].Start; wait != 190*sim.Second {
		t.Errorf("the job waits %v", wait)
	}
}

func TestEverySchedulerUsesNewNodes(t *testing.T) {
	for _, recipe := range []string{"kube", "slurm", "fcfs", "easy", "conservative"} {
		s := newScaling(3, policytest.Size(8, 8, 0))
		s.gang(1, 2)
		s.Config = policytest.Recipe(t, recipe)
		if got, want := spans(s.Run(t)), "b 190-1810, c 190-1810"; got != want {
			t.Errorf("under %s: got %q, want %q", recipe, got, want)
		}
	}
}

// withPools returns a world with each node twice, most of them in one of two pools.
func withPools(t *testing.T, w *sim.World, random *rand.Rand, fixed bool) *sim.World {
	settings := world.DefaultScaling()
	settings.Boot, settings.ScaleDownDelayAfterAdd = sim.Time(random.IntN(3))*15*sim.Second, sim.Time(random.IntN(2))*sim.Minute
	settings.ScaleDownUnneededTime, settings.NewPodScaleUpDelay = sim.Time(random.IntN(4))*20*sim.Second, sim.Time(random.IntN(4)/3)*25*sim.Second
	settings.SkipNodesWithCustomControllerPods = random.IntN(2) == 0
	pools := []*sim.Pool{nil, {Name: "one", Scaling: settings}, {Name: "two", Min: random.IntN(2), Initial: 1 + random.IntN(3), Scaling: settings}}
	nodes := slices.Clone(w.Nodes)
	if fixed {
		pools[1].Min, pools[1].Initial, pools = len(nodes), len(nodes), pools[:2]
	} else {
		nodes = slices.Repeat(nodes, 2)
	}
	for n := range nodes {
		nodes[n].Name, nodes[n].Pool = fmt.Sprint("n", n), pools[random.IntN(len(pools))]
	}
	return must.Get(sim.NewWorld(nodes, w.Jobs, w.Queues, w.Speeds.Rows()...))(t)
}

func TestRandomScenariosWithPools(t *testing.T) {
	for _, kind := range kinds {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			added := 0
			for i := range uint64(kind.count / 6 * *effort) {
				seed := *firstSeed + i
				k := kind.sketch(seed)
				k.drop = false
				w, scheduler := withPools(t, must.Get(k.world())(t), rand.New(rand.NewPCG(seed, 1)), false), must.Get(k.scheduler())(t)
				exhaustive, watched := k.options(), k.options()
				exhaustive.Exhaustive, watched.Observer = true, closeWatch(3)
				record := must.Get(sim.Run(t.Context(), w, scheduler, k.options()))(t)
				err := errors.Join(checkPresence(record), checkInvariants(record, k.startsWholeGangs()))
				for _, options := range []sim.Options{exhaustive, watched} {
					other := must.Get(sim.Run(t.Context(), w, scheduler, options))(t)
					err = errors.Join(err, compareRecords(record, other), firstDifference([]string{spans(record)}, []string{spans(other)}))
				}
				if err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
				added += len(slices.DeleteFunc(slices.Concat(record.Scaled...), func(span sim.Span) bool { return span.Start == 0 }))
			}
			if added == 0 && kind.count >= 6 {
				t.Error("no node was added, so the scenarios are too tame")
			}
		})
	}
}

// checkPresence finds every pod on a node that is in the fleet, and every pool's node there only when it can be had.
func checkPresence(record *sim.Record) error {
	within := func(spans []sim.Span, span sim.Span) bool {
		return slices.ContainsFunc(spans, func(in sim.Span) bool { return in.Start <= span.Start && span.End <= in.End })
	}
	for _, stay := range record.Stays {
		if !within(record.Presence(int(stay.Node)), sim.Span{Start: stay.Start, End: stay.End}) {
			return fmt.Errorf("%+v is on a node that is absent", stay)
		}
	}
	for n, spans := range record.Scaled {
		for _, span := range spans {
			if span.End == sim.Never {
				span.End = span.Start
			}
			if !within(record.World.Nodes[n].Presence(), span) {
				return fmt.Errorf("node %d is in the fleet during %v, when it has failed", n, span)
			}
		}
	}
	return nil
}

func TestAPoolThatCannotScaleChangesNothing(t *testing.T) {
	for _, kind := range kinds {
		for seed := range uint64(min(kind.count/10, 2)) {
			kind.churn = false
			k := kind.sketch(seed)
			w, scheduler := must.Get(k.world())(t), must.Get(k.scheduler())(t)
			plain := must.Get(sim.Run(t.Context(), w, scheduler, k.options()))(t)
			pooled := must.Get(sim.Run(t.Context(), withPools(t, w, rand.New(rand.NewPCG(seed, 1)), true), scheduler, k.options()))(t)
			if !reflect.DeepEqual(plain.Stays, pooled.Stays) {
				t.Errorf("%s, seed %d: %v", kind.name, seed, firstDifference(transcript(pooled), transcript(plain)))
			}
		}
	}
}
