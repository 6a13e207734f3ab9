package sim_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/scoria-sim/scoria/internal/must"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

func TestAJobThatCanNeverRunIsBlamedOnThat(t *testing.T) {
	nodes := likeNodes(3, 8)
	nodes[0].Reserved, nodes[1].Reserved = amounts(1, 0), amounts(1, 0)
	nodes[2].Labels, nodes[2].Taints = map[string]string{"pool": "gpu"}, []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}
	selecting := func(pool string) sim.JobSpec {
		job := cpuJob("", "", 1, 1, 4)
		job.Roles[0].Template.Constraints = &sim.Constraints{NodeSelector: labels.SelectorFromSet(labels.Set{"pool": pool})}
		return job
	}
	apart, chiefless, loose := cpuJob("", "", 3, 3, 1), cpuJob("", "", 2, 2, 1), cpuJob("", "", 1, 1, 9)
	apart.DistinctNodes = true
	chiefless.Roles[0].MinAvailable, loose.Roles[0].MinAvailable = 0, 0
	chiefless.Roles = append(chiefless.Roles, sim.RoleSpec{Name: "chief", MinAvailable: 1, Template: &sim.Template{}})

	for _, test := range []struct {
		job  sim.JobSpec
		want string
	}{
		{cpuJob("", "", 1, 1, 9), "larger than any node: cpu"},
		{loose, "larger than any node: cpu"},
		{cpuJob("", "", 1, 1, 8), "constraints: has a taint that is not tolerated (predicates)"},
		{selecting("gpu"), "constraints: has a taint that is not tolerated (predicates)"},
		{selecting("none"), "constraints: does not match the node selector (predicates)"},
		{cpuJob("", "", 3, 3, 5), "gang minimum: the nodes that suit it are too few, even when empty"},
		{apart, "gang minimum: each pod needs a node of its own, and too few nodes suit it"},
		{chiefless, "gang minimum: it has 0 of the 1 pods that it needs of the role chief"},
		{cpuJob("", "capped", 1, 1, 4), "not admitted: cpu (proportion, queue capped)"},
	} {
		// The first few are admitted for ever, so that overcommit refuses the others.
		jobs := slices.Concat(slices.Repeat([]sim.JobSpec{selecting("gpu")}, 10), slices.Repeat([]sim.JobSpec{test.job}, 10))
		for _, recipe := range []string{"default", "easy"} {
			if recipe == "easy" && (test.job.Queue != "" || len(test.job.Roles) > 1) {
				continue // it has neither proportion nor gang
			}
			world := must.Get(sim.NewWorld(nodes, jobs, []sim.QueueSpec{{Name: "capped", Capability: amounts(2, 0)[:1]}}))(t)
			for j, job := range must.Get(sim.Run(t.Context(), world, scheduler(t, pt.Recipe(t, recipe)), sim.Options{}))(t).Jobs[10:] {
				if job.Blocker == nil || job.Blocker.String() != test.want {
					t.Errorf("under %s, job %d waits for %v, want %s", recipe, j, job.Blocker, test.want)
				}
			}
		}
	}
}
