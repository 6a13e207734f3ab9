package sim_test

import (
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

func TestPodsThatWereRunningStartOnTheirOwnNodes(t *testing.T) {
	underway := func(name string, cpus int64, nodes ...string) sim.JobSpec {
		job := cpuJob(name, "", int32(len(nodes)), int32(len(nodes)), cpus)
		job.Underway = true
		for _, node := range nodes {
			job.Roles[0].Pods = append(job.Roles[0].Pods, sim.PodSpec{Name: name + node, Duration: sim.Hour, Node: node})
		}
		return job
	}
	for _, actions := range []string{"enqueue, allocate, backfill", "allocate, preempt", "fcfs", "easy", "conservative"} {
		// Packing would fill a first. The node of z is gone, so it is placed afresh.
		scenario := packing(actions, 3, underway("x", 2, "c", "b"), underway("y", 4, "c"), underway("z", 6, "gone"), at(1, cpuJob("later", "", 1, 1, 2)))
		if got := scenario.Placements(t); got != "cbcbc" {
			t.Errorf("under %s, the pods went to %s", actions, got)
		}
	}
}
