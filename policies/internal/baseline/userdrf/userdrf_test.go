package userdrf_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/config"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

const tasksEach = 60

func weighing(t *testing.T, weights string) string {
	return strings.Replace(pt.Recipe(t, "user-drf"), "weights: {}", "weights: {"+weights+"}", 1)
}

// tasks returns how many tasks each user gets, when all want more than there is room for.
// Users u0, u1 and so on have a size each. The odd ones submit one elastic job, and
// the even ones many jobs to two queues, neither of which must matter.
func tasks(t *testing.T, weights string, nodes []sim.NodeSpec, sizes ...sim.Amounts) []int64 {
	s := pt.Scenario{Registry: builtin.Registry(), Config: weighing(t, weights), Nodes: nodes}
	for u, size := range sizes {
		jobs := pt.Jobs(pt.Times(tasksEach, size)...)
		if u%2 == 1 {
			jobs[0].Roles[0].Replicas, jobs = tasksEach, jobs[:1]
		}
		for i, job := range jobs {
			job.Name, job.User, job.Queue, job.Submit = fmt.Sprint(u, job.Name), fmt.Sprint("u", u), fmt.Sprint("q", i%2), 0
			s.Jobs = append(s.Jobs, job)
		}
	}
	s.Options.Observer.Settled = func(*sim.Session) bool { return false }
	record, got := s.Run(t), make([]int64, len(sizes))
	for _, stay := range record.Stays {
		got[record.World.Jobs[stay.Job].User[1]-'0']++
	}
	return got
}

func TestThePapersExample(t *testing.T) {
	a, b, nodes := pt.Size(1, 4, 0), pt.Size(3, 1, 0), pt.Fleet(pt.Size(9, 18, 0))
	got := tasks(t, "", nodes, a, b)
	if !slices.Equal(got, []int64{3, 2}) {
		t.Fatalf("the users get %v tasks, want 3 and 2", got)
	}
	w, _ := sim.NewWorld(nodes, nil, nil)
	for u, want := range []sim.Resource{sim.Memory, sim.CPU} {
		held := w.Vector(nil)
		held.Add(w.Vector([]sim.Amounts{a, b}[u]), got[u])
		if share, dominant := held.DominantShare(w.Capacity(0)); share != 2.0/3 || dominant != want {
			t.Errorf("user %d has %v of %s, want two thirds of %s", u, share, w.Resources[dominant], w.Resources[want])
		}
	}
}

func TestWeightsDivideTheFleet(t *testing.T) {
	if got := tasks(t, "u0: 3, u2: 2", pt.Fleet(pt.Size(12, 99, 0)), pt.Times(3, pt.Size(1, 1, 0))...); !slices.Equal(got, []int64{6, 2, 4}) {
		t.Errorf("the users get %v tasks, want 6, 2 and 4", got)
	}
	for _, weights := range []string{"u0: 0", "u0: -1", "u0: .nan", "u0: much"} {
		if c := builtin.Formats.Parse("test", []byte(weighing(t, weights)), builtin.Registry()); config.Worst(c.Findings) != config.Error {
			t.Errorf("%s is accepted: %v", weights, c.Findings)
		}
	}
}

func TestSharingIncentiveAndParetoEfficiency(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		nodes := pt.Fleet(pt.Size(60+random.Int64N(50), 60+random.Int64N(50), 40+random.Int64N(20)))
		w, _ := sim.NewWorld(nodes, nil, nil)
		var sizes []sim.Amounts
		var weights []float64
		var written []string
		var allWeights, granularity float64
		for u := range 2 + random.IntN(3) {
			sizes, weights = append(sizes, pt.Size(2+random.Int64N(4), 1+random.Int64N(6), random.Int64N(3))), append(weights, float64(1+random.IntN(3)))
			one, _ := w.Vector(sizes[u]).DominantShare(w.Capacity(0))
			written, allWeights, granularity = append(written, fmt.Sprintf("u%d: %v", u, weights[u])), allWeights+weights[u], granularity+one
		}
		got, left := tasks(t, strings.Join(written, ", "), nodes, sizes...), slices.Clone(w.Capacity(0))
		for u, size := range sizes {
			left.Add(w.Vector(size), -got[u])
		}
		for u, size := range sizes {
			if w.Vector(size).Fits(left) {
				t.Errorf("seed %d: u%d could have another task at no one's cost", seed, u)
			}
			// When a user is first refused, no other is ahead by more than one task. So
			// whole tasks cost it at most its part of one task of each user.
			one, _ := w.Vector(size).DominantShare(w.Capacity(0))
			if share, due := float64(got[u])*one, weights[u]/allWeights; share < due*(1-granularity) {
				t.Errorf("seed %d: u%d has a share of %.3f, and would have %.3f of a divided pool", seed, u, share, due)
			}
		}
	}
}
