package gpu_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/scoria-sim/scoria/policies/builtin"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

func pin(job *sim.JobSpec, node string) {
	job.Roles[0].Template.Constraints = &sim.Constraints{NodeSelector: labels.SelectorFromSet(labels.Set{"name": node})}
}

func scenario(t *testing.T, recipe string, nodes []sim.Amounts, pods ...sim.Amounts) pt.Scenario {
	s := pt.Scenario{Registry: builtin.Registry(), Config: pt.Recipe(t, recipe), Nodes: pt.Fleet(nodes...), Jobs: pt.Jobs(pods...)}
	for i := range s.Nodes {
		s.Nodes[i].Labels = labels.Set{"name": s.Nodes[i].Name}
	}
	s.Options.ShareGPUs = true
	return s
}

func TestHeuristicsWorkedOutOnPaper(t *testing.T) {
	// When the last pod comes, the nodes have free: a 64 CPUs and 8 GPUs, b 56 and 7.5,
	// c 32 and 6, and d 16 and 2.5.
	for recipe, want := range map[string][]float64{
		// 100 × (1 − the mean of CPUs left ÷ 64 and GPUs left ÷ 8)
		"best-fit": {14, 23, 51, 85},
		// 100 × (1 − the mean of free CPUs ÷ 64 × 1/4 and free GPUs ÷ 8 × 1/32)
		"dot-product": {85, 87, 92, 96},
		// idle with 8 GPUs; a device with 500 left; one fresh device; a device with 500 left
		"gpu-packing": {25, 95, 49, 95},
		// no pods; only shares; only others; both. Each adds 25 × (8 − free GPUs) ÷ 8.
		"gpu-clustering": {25, 76, 6, 67},
	} {
		s := scenario(t, recipe, pt.Times(4, pt.Size(64, 64, 8)),
			pt.Share(8, 500), pt.Share(32, 2000), pt.Share(40, 5000), pt.Share(8, 500), pt.Share(16, 250))
		for i, node := range []string{"b", "c", "d", "d"} {
			pin(&s.Jobs[i], node)
		}
		d := s.Decision(t, "j4")
		if got := d.Terms[0].Raw; !slices.Equal(got, want) || d.Chosen.Index != slices.Index(want, slices.Max(want)) {
			t.Errorf("%s scores %v and takes node %s, want %v and the first of the best", recipe, got, d.Chosen.Spec.Name, want)
		}
	}
}

func TestFGDWorkedOutOnPaper(t *testing.T) {
	// The typical pods are these four, so each has a quarter of the weight. j1 finds 600
	// left on node a, which only j2 and j3 cannot use: 300 is fragmented. After it, none
	// could use the 200 left, so the fall is 100. On node b it would leave 600, a rise of 300.
	s := scenario(t, "fgd", pt.Times(2, pt.Size(8, 64, 1)), pt.Share(1, 400), pt.Share(1, 400), pt.Share(1, 700), pt.Share(1, 1000))
	if got, want := s.Decision(t, "j1").Terms[0].Raw, []float64{52, 42}; !slices.Equal(got, want) {
		t.Errorf("j1 scores %v, want %v", got, want)
	}
	// A pod without GPUs keeps off the node where it would strand them, by taking the CPUs.
	s = scenario(t, "fgd", []sim.Amounts{pt.Size(8, 64, 4), pt.Size(16, 64, 4)}, pt.Size(6, 1, 0), pt.Share(4, 1000))
	if got := s.Placements(t); got[0] != 'b' {
		t.Errorf("the pods go to %s, want the first on b", got)
	}
}

func TestFGDChoosesTheDevice(t *testing.T) {
	// With 600 and 1000 left, the tightest fit for 300 leaves room for one pod of 600.
	pods := []sim.Amounts{pt.Share(1, 400), pt.Share(1, 300), pt.Share(1, 600), pt.Share(1, 600)}
	for recipe, waits := range map[string]bool{"fgd": false, "best-fit": true} {
		if last := scenario(t, recipe, []sim.Amounts{pt.Size(8, 64, 2)}, pods...).Run(t).Jobs[3]; last.Start > sim.Minute != waits {
			t.Errorf("under %s the last pod starts at %v s", recipe, last.Start.Seconds())
		}
	}
}

func TestRandomDrawsNodesAndDevices(t *testing.T) {
	nodes, sharedDevice := map[string]int{}, 0
	for seed := range uint64(120) {
		s := scenario(t, "random", pt.Times(3, pt.Size(8, 64, 1)), pt.Share(1, 100))
		s.Options.Seed = &seed
		nodes[s.Placements(t)]++
		s = scenario(t, "random", pt.Times(1, pt.Size(8, 64, 2)), pt.Share(1, 100), pt.Share(1, 100), pt.Share(1, 1000))
		if s.Options.Seed = &seed; s.Run(t).Jobs[2].Start < sim.Minute {
			sharedDevice++
		}
	}
	if min(nodes["a"], nodes["b"], nodes["c"]) < 25 || sharedDevice < 40 || sharedDevice > 80 {
		t.Errorf("of 120 draws, the nodes get %v, and two pods share one of two devices %d times", nodes, sharedDevice)
	}
}

func TestShortcutsChangeNothing(t *testing.T) {
	for _, recipe := range []string{"fgd", "best-fit", "dot-product", "gpu-packing", "gpu-clustering", "random"} {
		for seed := range uint64(4) {
			s, random := pt.Busy(seed, builtin.Registry(), pt.Recipe(t, recipe)), rand.New(rand.NewPCG(seed, 1))
			s.Options = sim.Options{Seed: &seed, ShareGPUs: seed > 0}
			shares := []*sim.Template{{Requests: pt.Share(2, 300)}, {Requests: pt.Share(1, 650)}, {Requests: pt.Share(4, 1500)}}
			for i := 0; i < len(s.Jobs); i += 2 {
				s.Jobs[i].Roles[0].Template = shares[random.IntN(len(shares))]
			}
			if stays := s.Run(t).Stays; len(stays) < len(s.Jobs) {
				t.Errorf("%s, seed %d: only %d pods ran", recipe, seed, len(stays))
			}
		}
	}
}
