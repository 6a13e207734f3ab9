package sim_test

import (
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
)

// These scenarios are too rare for the random ones to meet. Each was shrunk from a long search.
// A job whose pods ask for nothing is "passed over" wherever backfill is missing.

// run requires that the scenario is sound without any one shortcut, or all.
func (k sketch) run(t *testing.T) *sim.Record {
	t.Helper()
	var each []shortcut.ID
	for id := range shortcut.Count {
		each = append(each, id)
	}
	return must.Get(k.verify(t.Context(), each...))(t).Record
}

// check also requires the jobs' fates, in order of arrival.
func (k sketch) check(t *testing.T, want ...string) {
	t.Helper()
	requireSame(t, "fates", fates(k.run(t)), want)
}

// checkAllFinish is for scenarios too long to follow on paper. Pods are evicted in each,
// and yet every job fits the fleet and must finish.
func (k sketch) checkAllFinish(t *testing.T) {
	t.Helper()
	record := k.run(t)
	if slices.ContainsFunc(record.Jobs, func(job sim.JobRecord) bool { return job.End == sim.Never }) {
		t.Errorf("not all jobs finish: %q", fates(record))
	}
	if !slices.ContainsFunc(record.Stays, func(stay sim.Stay) bool { return stay.Outcome == sim.Preempted || stay.Outcome == sim.Reclaimed }) {
		t.Error("no pod is evicted")
	}
}

func TestARoleMayHaveNoReplicas(t *testing.T) {
	sketch{
		actions: "enqueue, reclaim",
		jobs: []job{
			{roles: []role{{n: 1}, {}}},
		},
	}.check(t, "j0 larger than any node: pods")
}

func TestAllocateAdmitsAfterAnEvictingAction(t *testing.T) {
	sketch{
		actions: "preempt, allocate",
		nodes:   []node{{}},
		jobs: []job{
			{queue: "b", submit: 330, roles: []role{{n: 1}}},
			{queue: "b", roles: []role{{n: 1}}},
		},
	}.check(t, "j1 passed over", "j0 passed over")
	sketch{
		actions: "preempt, allocate",
		nodes:   []node{{cpu: 16}},
		jobs: []job{
			{queue: "c", submit: 130, roles: []role{{n: 1}}},
			{queue: "c", roles: []role{{n: 1, duration: 210, cpu: 12}}},
		},
		drop: true,
	}.check(t, "j1 from 0 to 210", "j0 passed over")
}

func TestHeldRoomIsDiagnosedAlike(t *testing.T) {
	sketch{
		actions: "allocate, preempt",
		tiers:   [][]string{{"gang"}, {"predicates"}},
		nodes:   []node{{cpu: 16, pods: 2}},
		jobs: []job{
			{roles: []role{{n: 1}}},
			{queue: "c", roles: []role{{n: 1}, {n: 1, gpu: 4000}}},
			{queue: "c", roles: []role{{n: 3, cpu: 1}}},
			{roles: []role{{n: 1, cpu: 1}}},
		},
	}.check(t, "j0 passed over: room is held for job j2", "j1 larger than any node: nvidia.com/gpu",
		"j2 gang minimum: the nodes that suit it are too few, even when empty", "j3 from 0 to 0")
	sketch{
		actions: "preempt, enqueue",
		tiers:   [][]string{{"priority"}},
		nodes:   []node{{gpu: 4000}, {gpu: 4000}},
		jobs: []job{
			{queue: "a", roles: []role{{n: 1, gpu: 2000}}},
			{submit: 390, roles: []role{{n: 1}}},
			{queue: "a", priority: 1, roles: []role{{n: 1, gpu: 2000}}},
			{roles: []role{{n: 2, gpu: 4000}}},
		},
	}.check(t, "j0 passed over", "j2 passed over", "j3 passed over: room is held for job j0", "j1 passed over")
	sketch{
		actions: "preempt",
		tiers:   [][]string{{"priority"}},
		nodes:   []node{{}},
		jobs: []job{
			{submit: 60, roles: []role{{n: 1}}},
			{submit: 60, spare: 1, roles: []role{{n: 1}}},
		},
		drop: true,
	}.check(t, "j0 passed over: no action admits it", "j1 passed over")
	sketch{
		actions: "preempt, enqueue",
		tiers:   [][]string{{"gang"}},
		nodes:   []node{{}},
		jobs: []job{
			{submit: 40, roles: []role{{n: 1}}},
			{submit: 40, roles: []role{{n: 1}}},
		},
		drop: true,
	}.check(t, "j0 passed over", "j1 passed over")
	sketch{
		actions: "enqueue, reclaim, allocate",
		tiers:   [][]string{{"gang"}},
		nodes:   []node{{mem: 32, join: 105, down: 210, downFor: 40}, {mem: 64}},
		jobs: []job{
			{submit: 110, roles: []role{{n: 1, duration: 110, mem: 24}}},
			{submit: 210, roles: []role{{n: 1}}},
			{queue: "a", roles: []role{{n: 2, duration: 200, stagger: 20, mem: 24}}},
		},
		drop: true,
	}.check(t, "j2 from 0 to 220", "j0 from 110 to 330", "j1 passed over")
}

func TestAFailedAttemptWithdrawsAProposedNomination(t *testing.T) {
	sketch{
		actions: "reclaim, allocate",
		tiers:   [][]string{{"gang"}, {"nodeorder, arguments: {leastrequested.weight: 0, mostrequested.weight: 0}"}},
		nodes:   []node{{cpu: 8, mem: 32}, {cpu: 16, mem: 64}, {cpu: 8, mem: 32}},
		jobs: []job{
			{roles: []role{{n: 4, cpu: 8}}},
			{queue: "d", spare: 1, roles: []role{{n: 1, cpu: 8}}},
		},
	}.check(t, "j0 from 0 to 0", "j1 from 0 to 0")
	sketch{
		actions: "reclaim, allocate",
		tiers:   [][]string{{"gang, enableReclaimable: false", "conformance"}, {"binpack, arguments: {binpack.resources: nvidia.com/gpu}"}},
		nodes:   []node{{cpu: 16, mem: 64}, {cpu: 16, mem: 64}, {cpu: 16, mem: 32}},
		jobs: []job{
			{submit: 160, roles: []role{{n: 1, duration: 180, cpu: 8}}},
			{submit: 280, roles: []role{{n: 1}}},
			{queue: "d", submit: 170, roles: []role{{n: 3, cpu: 12, mem: 8}}},
		},
	}.check(t, "j0 from 160 to 340", "j2 from 340 to 340", "j1 passed over")
}

func TestAWaveringPhaseDoesNotKeepTheClockStill(t *testing.T) {
	sketch{
		actions: "enqueue, allocate, preempt",
		tiers:   [][]string{{"priority", "gang, enablePreemptable: false"}, {"overcommit, arguments: {overcommit-factor: 1}", "predicates", "nodeorder, arguments: {leastrequested.weight: 2, mostrequested.weight: 0}"}},
		nodes:   []node{{cpu: 16, zone: 1, down: 220, downFor: 160}, {cpu: 16, zone: 1}, {cpu: 16, mem: 64, zone: 1}, {cpu: 16, down: 130, downFor: 190}},
		jobs: []job{
			{submit: 130, roles: []role{{n: 1, duration: 140, cpu: 8}}},
			{roles: []role{{n: 1, duration: 230, cpu: 8}}},
			{submit: 120, roles: []role{{n: 1, duration: 40, cpu: 1, where: "zone0"}, {n: 1, duration: 270, cpu: 8}, {n: 1, duration: 210, cpu: 8}}},
			{submit: 190, priority: 1, spare: 1, roles: []role{{n: 1, duration: 220, cpu: 8}, {n: 1, duration: 230, cpu: 8}, {n: 1, spare: 1, cpu: 8}}},
		},
		grace: 100,
	}.checkAllFinish(t)
	sketch{
		actions: "enqueue, allocate, reclaim",
		tiers:   [][]string{{"gang, enableReclaimable: false, enableJobStarving: false", "priority", "conformance", "proportion, enableJobEnqueued: false, enableReclaimable: false, enablePreemptive: false"}, {"overcommit, arguments: {overcommit-factor: 1.2}", "nodeorder, arguments: {leastrequested.weight: 1, mostrequested.weight: 2}"}},
		nodes:   []node{{cpu: 8, mem: 32}, {cpu: 16, mem: 32}, {cpu: 16, mem: 64}, {cpu: 16, mem: 64}},
		queues:  []queue{{name: "a", capability: size{cpu: 24}}, {name: "b", weight: 2}, {name: "c", weight: 2}},
		jobs: []job{
			{queue: "a", submit: 170, spare: 1, roles: []role{{n: 3, duration: 40, cpu: 3}, {n: 4, spare: 1, duration: 110, cpu: 4, mem: 2}}},
			{queue: "b", submit: 190, roles: []role{{n: 1, cpu: 8}, {n: 4, duration: 10, cpu: 4, mem: 1}}},
			{queue: "c", roles: []role{{n: 2, duration: 230, cpu: 8, mem: 24}}},
			{submit: 160, roles: []role{{n: 1, duration: 90, cpu: 8, mem: 24}, {n: 1, duration: 210, cpu: 4}}},
		},
		grace: 5,
	}.checkAllFinish(t)
	sketch{
		actions: "enqueue, allocate, preempt",
		tiers:   [][]string{{"priority", "gang, enablePreemptable: false"}, {"overcommit, arguments: {overcommit-factor: 1}", "drf", "nodeorder, arguments: {leastrequested.weight: 0, mostrequested.weight: 1}"}},
		nodes:   []node{{cpu: 8, mem: 32}, {cpu: 8, mem: 32}, {cpu: 8, mem: 32}, {cpu: 16}, {cpu: 16, mem: 32}},
		jobs: []job{
			{submit: 90, roles: []role{{n: 4, duration: 160, cpu: 1, mem: 3}}},
			{queue: "a", submit: 100, priority: 1, spare: 1, roles: []role{{n: 3, duration: 140, cpu: 4, mem: 4}, {n: 1, spare: 1, mem: 4}, {n: 4, duration: 290, mem: 4}}},
			{queue: "a", priority: 2, spare: 5, roles: []role{{n: 3, duration: 260, mem: 4}, {n: 3, duration: 70, stagger: 20, cpu: 4, mem: 4}, {n: 4, duration: 140, cpu: 1, mem: 4}}},
			{queue: "a", submit: 120, priority: 1, roles: []role{{n: 2, cpu: 1, mem: 4}}},
			{roles: []role{{n: 1, duration: 290, mem: 4}}},
			{queue: "a", submit: 110, priority: 2, spare: 1, roles: []role{{n: 4, spare: 1, duration: 220, cpu: 1, mem: 4}, {n: 3, mem: 4}}},
			{roles: []role{{n: 3, duration: 280, cpu: 8}, {n: 1, duration: 180, cpu: 4, mem: 4}}},
			{queue: "a", priority: 2, roles: []role{{n: 1, duration: 240, cpu: 1, mem: 3}}},
			{queue: "a", submit: 160, roles: []role{{n: 1, cpu: 4}}},
		},
		grace: 30,
	}.checkAllFinish(t)
}

func TestDiagnosisLeavesABatchLineAlone(t *testing.T) {
	sketch{
		actions: "fcfs",
		nodes:   []node{{cpu: 16, mem: 64}, {cpu: 16, mem: 64, reserved: 1}, {cpu: 16}},
		jobs: []job{
			{roles: []role{{n: 4, cpu: 2, mem: 1}, {n: 3, cpu: 8}}},
			{roles: []role{{n: 2, stagger: 20, cpu: 1}}},
		},
	}.check(t, "j0 passed over", "j1 from 0 to 20")
}

func TestDroppedJobsLeaveABatchLine(t *testing.T) {
	sketch{
		actions: "greedy",
		nodes:   []node{{cpu: 8}},
		jobs: []job{
			{submit: 90, roles: []role{{n: 1, cpu: 8}}},
			{submit: 80, roles: []role{{n: 1, duration: 50, cpu: 8}}},
		},
		drop: true,
	}.check(t, "j1 from 80 to 130", "j0 too little free: cpu")
	sketch{
		actions: "conservative",
		nodes:   []node{{cpu: 16}},
		jobs: []job{
			{submit: 90, roles: []role{{n: 1, duration: 290, cpu: 12}}},
			{submit: 320, roles: []role{{n: 1, cpu: 12}}},
		},
		drop: true,
	}.check(t, "j0 from 90 to 380", "j1 too little free: cpu")
}

func TestASearchThatWasUndoneIsMadeAgain(t *testing.T) {
	sketch{
		actions: "allocate, reclaim, reclaim",
		tiers:   [][]string{{"proportion", "random"}, {"gang, enableReclaimable: false", "conformance"}},
		nodes:   []node{{cpu: 8}, {cpu: 16}, {cpu: 16, pods: 1}, {cpu: 16, pods: 2}},
		queues:  []queue{{name: "a", unreclaimable: true}, {name: "c", unreclaimable: true}},
		jobs: []job{
			{queue: "a", submit: 150, roles: []role{{n: 1, cpu: 8}, {n: 1, cpu: 8}}},
			{queue: "b", submit: 170, roles: []role{{n: 2, cpu: 8}}},
			{queue: "a", submit: 20, roles: []role{{n: 2, duration: 190, cpu: 1}}},
			{queue: "a", submit: 70, roles: []role{{n: 2, duration: 150, cpu: 3}, {n: 2, duration: 190, cpu: 4}}},
			{submit: 200, roles: []role{{n: 1}}},
			{queue: "b", roles: []role{{n: 1, duration: 190, cpu: 1}}},
			{queue: "c", roles: []role{{n: 2, duration: 270, cpu: 4}}},
		},
		grace: 30,
	}.check(t, "j5 from 0 to 190", "j6 from 0 to 270", "j2 from 20 to 210", "j3 from 70 to 260",
		"j0 from 220 to 220", "j1 from 210 to 270", "j4 passed over")
}

func TestABatchPassBearsOnWhoMayPreempt(t *testing.T) {
	sketch{
		actions: "fcfs, preempt",
		tiers:   [][]string{{"priority"}, {"drf", "predicates", "best-fit"}},
		nodes:   []node{{mem: 32}, {mem: 64}, {cpu: 16, mem: 64}, {cpu: 8, mem: 32}},
		jobs: []job{
			{submit: 120, roles: []role{{n: 1, duration: 280, cpu: 2}}},
			{submit: 330, priority: 1, roles: []role{{n: 2, duration: 240, cpu: 2}}},
			{queue: "a", submit: 240, priority: 2, roles: []role{{n: 5, duration: 270, mem: 24}}},
			{queue: "a", submit: 190, priority: 1, roles: []role{{n: 1, duration: 140, mem: 24}}},
			{queue: "a", submit: 130, roles: []role{{n: 1, duration: 150, cpu: 2, mem: 24}}},
			{submit: 220, roles: []role{{n: 4, duration: 230, cpu: 1}}},
			{submit: 110, roles: []role{{n: 4, duration: 260, cpu: 1}}},
		},
		grace: 100,
	}.checkAllFinish(t)
	sketch{
		actions: "enqueue, conservative, preempt",
		tiers:   [][]string{{"sla", "gang, enablePreemptable: false", "priority"}, {"drf", "predicates", "proportion", "nodeorder, arguments: {leastrequested.weight: 1, mostrequested.weight: 0}"}},
		nodes:   []node{{cpu: 8, mem: 32}, {cpu: 16, mem: 64, zone: 1}, {cpu: 8}, {cpu: 8, mem: 32}, {cpu: 8, mem: 32}},
		jobs: []job{
			{queue: "c", submit: 280, priority: 1, roles: []role{{n: 2, cpu: 8, mem: 8}}},
			{submit: 250, roles: []role{{n: 1, duration: 290, cpu: 1}}},
			{queue: "c", submit: 260, roles: []role{{n: 1, duration: 240, cpu: 8}}},
			{queue: "c", submit: 310, maxWait: 40, roles: []role{{n: 2, cpu: 8, mem: 8}}},
			{queue: "c", submit: 210, roles: []role{{n: 1, duration: 150, cpu: 1, mem: 24, where: "zone0"}}},
			{queue: "c", submit: 110, priority: 1, roles: []role{{n: 2, duration: 220, cpu: 8, mem: 8}}},
		},
		grace: 20,
	}.checkAllFinish(t)
	sketch{
		actions: "greedy, preempt",
		tiers:   [][]string{{"priority", "gang, enablePreemptable: false"}, {"drf, enablePreemptable: false", "proportion", "nodeorder, arguments: {leastrequested.weight: 2, mostrequested.weight: 0}", "binpack, arguments: {binpack.resources: pods}", "expr, arguments: {name: e1, filter: 'node.pods < 3'}"}},
		nodes:   []node{{cpu: 16, mem: 32, pods: 4}, {cpu: 16, mem: 64, pods: 3}, {cpu: 16, mem: 32, pods: 3}, {cpu: 16, mem: 64}, {cpu: 16, mem: 32, pods: 4, reserved: 2}},
		jobs: []job{
			{roles: []role{{n: 1, duration: 280, cpu: 1}}},
			{submit: 70, roles: []role{{n: 1, cpu: 8}}},
			{queue: "b", submit: 10, roles: []role{{n: 1, duration: 260, cpu: 8, mem: 8}, {n: 2, duration: 70, mem: 24}}},
			{submit: 10, priority: 1, roles: []role{{n: 1, duration: 180, mem: 1}}},
			{submit: 10, roles: []role{{n: 1, duration: 270, cpu: 1, mem: 24}, {n: 1, duration: 50, mem: 1}, {n: 2, duration: 40, cpu: 2, mem: 1}}},
			{queue: "b", submit: 40, priority: 1, roles: []role{{n: 2, cpu: 8, mem: 8}, {n: 2, cpu: 1}}},
			{submit: 20, roles: []role{{n: 1, duration: 140}, {n: 1, mem: 24}}},
			{submit: 30, priority: 2, roles: []role{{n: 1, duration: 110, cpu: 8, mem: 8}, {n: 2, duration: 160, cpu: 1}}},
			{queue: "b", spare: 2, roles: []role{{n: 2, duration: 160, cpu: 1, mem: 24, priority: -1}, {n: 1, duration: 180, cpu: 8, mem: 8}}},
			{submit: 50, priority: 2, roles: []role{{n: 1, duration: 220}, {n: 1, duration: 250, cpu: 8, mem: 8}}},
		},
		grace: 20,
	}.checkAllFinish(t)
}

func TestJobsAreDiagnosedBeforeAnyIsDropped(t *testing.T) {
	sketch{
		actions: "easy",
		tiers:   [][]string{{"priority"}, {"proportion"}},
		nodes:   []node{{cpu: 8, pods: 2}, {cpu: 16, mem: 64, pods: 3}, {cpu: 8, mem: 32}},
		queues:  []queue{{name: "b", weight: 3}},
		jobs: []job{
			{roles: []role{{n: 3, cpu: 3, mem: 24}}},
			{priority: 1, roles: []role{{n: 4}}},
			{queue: "b", roles: []role{{n: 3, cpu: 8}}},
		},
		drop: true,
	}.check(t, "j0 queue limit: cpu (proportion, queue default)", "j1 from 0 to 0", "j2 fragmented: pods")
}

func TestDiagnosisRemembersRejectionsIfAllocateWould(t *testing.T) {
	sketch{
		actions: "preempt, allocate",
		tiers:   [][]string{{"gang"}, {"proportion", "expr, arguments: {name: e4, filter: 'pod.index != node.index'}"}},
		nodes:   []node{{cpu: 16}, {cpu: 16}, {cpu: 16}, {cpu: 16}},
		jobs: []job{
			{roles: []role{{n: 4, cpu: 8}}},
			{roles: []role{{n: 3, cpu: 8}}},
			{queue: "a", submit: 170, roles: []role{{n: 1, cpu: 8}, {n: 1, cpu: 1}}},
		},
	}.check(t, "j0 gang minimum: was rejected for an earlier pod of the role, and predicateErrorCacheEnable keeps it so",
		"j1 passed over: room is held for job j0", "j2 passed over")
}

func TestABatchActionSeesUndoneAttempts(t *testing.T) {
	sketch{
		actions: "conservative, preempt",
		tiers:   [][]string{{"priority", "gang, enablePreemptable: false"}, {"drf", "predicates"}},
		nodes:   []node{{cpu: 16, mem: 64}, {cpu: 16, mem: 32, join: 280}, {cpu: 16, mem: 32, zone: 1}},
		jobs: []job{
			{submit: 280, priority: 2, roles: []role{{n: 1, duration: 170, cpu: 2}}},
			{submit: 340, priority: 2, roles: []role{{n: 1, duration: 200, cpu: 3}}},
			{queue: "a", submit: 70, priority: 2, spare: 1, estimate: 90, roles: []role{{n: 4, duration: 210, cpu: 4, where: "zone0"}}},
			{queue: "a", submit: 240, estimate: 20, roles: []role{{n: 1, duration: 80, cpu: 3, where: "zone0"}}},
			{queue: "a", priority: 1, roles: []role{{n: 4, cpu: 4, where: "zone0"}, {n: 4, cpu: 4, mem: 24}}},
		},
	}.checkAllFinish(t)
}

func TestHeldRoomHeedsSharedDevices(t *testing.T) {
	sketch{
		actions: "reclaim, allocate",
		tiers:   [][]string{{"gang, enableReclaimable: false", "conformance"}},
		nodes:   []node{{cpu: 16, gpu: 4000}, {cpu: 16, gpu: 4000, down: 610, downFor: 130}},
		jobs: []job{
			{submit: 630, roles: []role{{n: 2, duration: 240, cpu: 1, gpu: 300}}},
			{queue: "a", submit: 920, roles: []role{{n: 2, gpu: 700}}},
			{submit: 490, roles: []role{{n: 4, duration: 100, cpu: 4, gpu: 300}}},
			{queue: "b", submit: 460, roles: []role{{n: 1, duration: 80, cpu: 1, gpu: 300}}},
			{queue: "b", submit: 770, roles: []role{{n: 3, gpu: 500}}},
		},
		grace: 100,
		share: true,
	}.checkAllFinish(t)
}

func TestAnAttemptAfterPreemptIsNotRecalledBeforeIt(t *testing.T) {
	sketch{
		actions: "allocate, preempt, enqueue, reclaim, allocate",
		tiers:   [][]string{{"drf", "conformance"}, {"binpack, arguments: {binpack.resources: pods}", "gang", "predicates", "nodeorder, arguments: {leastrequested.weight: 0, mostrequested.weight: 0}", "proportion"}},
		nodes:   []node{{cpu: 16, mem: 32}, {cpu: 8}, {cpu: 8}, {cpu: 16, mem: 64}, {cpu: 16, mem: 32, reserved: 2}},
		queues:  []queue{{name: "b", unreclaimable: true}},
		jobs: []job{
			{queue: "c", submit: 70, roles: []role{{n: 1, duration: 150, cpu: 3, mem: 1}}},
			{queue: "a", submit: 160, roles: []role{{n: 1, cpu: 3}, {n: 6, duration: 280, cpu: 4}}},
			{queue: "b", submit: 280, roles: []role{{n: 3, duration: 270, cpu: 3}}},
			{submit: 360, roles: []role{{n: 1, duration: 170, cpu: 3}}},
			{submit: 140, roles: []role{{n: 5, duration: 210, cpu: 4, unpreemptable: true}}},
			{queue: "a", submit: 200, roles: []role{{n: 1, cpu: 3}, {n: 1, duration: 290, cpu: 3}, {n: 1, duration: 80, cpu: 3}}},
			{queue: "a", submit: 270, roles: []role{{n: 5, duration: 200, cpu: 4, neverPreempts: true}, {n: 1, duration: 230, cpu: 2}}},
			{submit: 320, roles: []role{{n: 1, duration: 140, cpu: 3}}},
			{submit: 70, spare: 1, roles: []role{{n: 3, duration: 160, cpu: 4}}},
			{queue: "a", submit: 180, roles: []role{{n: 1, duration: 130, cpu: 4}}},
		},
		grace: 1,
	}.checkAllFinish(t)
}

// Without gang, j1 is ready with no pod placed, so allocate tries its second pod after the first has
// found no node. Both must be marked as tried.
func TestEveryRolelessPodOfAReadyNomineeIsTried(t *testing.T) {
	sketch{
		actions: "allocate, preempt",
		tiers:   [][]string{{"priority"}, {"predicates", "drf"}},
		nodes:   []node{{gpu: 4000}},
		jobs: []job{
			{queue: "b", priority: 1, roles: []role{{n: 3, gpu: 2000}}},
			{queue: "b", roles: []role{{n: 2, gpu: 1000, roleless: true}}},
		},
	}.checkAllFinish(t)
}

const stockKube = "podMaxBackoffSeconds: 10"

// The diagnosis places a nominated pod and goes on to its sibling, for which the first must not count twice.
func TestDiagnosingAJobWithSeveralNominees(t *testing.T) {
	one := func(submit sim.Time, priority int32, duration sim.Time) job {
		return job{submit: submit, priority: priority, roles: []role{{n: 1, duration: duration}}}
	}
	jobs := slices.Concat(slices.Repeat([]job{one(0, 0, 0)}, 4), []job{one(0, 0, 200), one(0, 0, 0), one(230, 2, 0)}, slices.Repeat([]job{one(0, 0, 0)}, 4), []job{
		one(0, 0, 230),
		{submit: 30, priority: 2, roles: []role{{n: 1, duration: 180, gpu: 4000}, {n: 1, duration: 40, gpu: 4000}}},
		{submit: 140, priority: 2, roles: []role{{n: 2, gpu: 1000}, {n: 2}}},
	})
	sketch{kube: stockKube, grace: 30, nodes: []node{{gpu: 4000, pods: 3}, {join: 277}}, jobs: jobs}.checkAllFinish(t)
}

// The half-placed job's one pod is evicted as it arrives. It is still on its node, so the job cannot be dropped.
func TestAHalfPlacedJobIsNotDroppedWhileItsPodReleases(t *testing.T) {
	record := sketch{kube: stockKube, drop: true, nodes: []node{{mem: 32}, {mem: 32}}, jobs: []job{
		{submit: 30, priority: 1, roles: []role{{n: 2, duration: 100, ordered: true, mem: 24}}},
		{submit: 30, together: true, roles: []role{{n: 2, mem: 24}}},
	}}.run(t)
	if record.Jobs[0].End != 130*sim.Second || record.Jobs[1].Start != sim.Never {
		t.Errorf("got %q", fates(record))
	}
}

// At 180 s, j2 resumes a pod that was suspended at 160 s before one that has only just left the same node.
// The node has slots for only one of them.
func TestAResumedPodDoesNotTakeItsSiblingsSlot(t *testing.T) {
	requireSound(t, sketch{actions: "preemptive", tiers: [][]string{{"srtf", "predicates", "drf"}},
		nodes: []node{{cpu: 16, pods: 3}, {cpu: 16, gpu: 4000, pods: 3}},
		jobs: []job{
			{roles: []role{{n: 1, duration: 180}}},
			{submit: 150, spare: 1, distinct: true, roles: []role{{n: 1, duration: 110}, {n: 2, duration: 100, cpu: 8}}},
			{spare: 1, roles: []role{{n: 3, duration: 290}}},
			{submit: 130, roles: []role{{n: 1, duration: 30, cpu: 1}}},
			{submit: 120, roles: []role{{n: 1, duration: 140, cpu: 8, gpu: 4000}}},
		},
	}, 0)
}

// At 250 s j3 needs j2's GPUs, and j1 and j0 are tried as victims first. j0 has a pod that has waited
// since it left n2 at 140 s, and must not come back with it in j1's place.
func TestAVictimComesBackAsItWas(t *testing.T) {
	record := sketch{actions: "shuffle, preemptive", tiers: [][]string{{"tiresias, arguments: {thresholds: [100], promoteKnob: 2}", "predicates"}},
		nodes: []node{{cpu: 16, gpu: 4000}, {}, {cpu: 16}},
		jobs: []job{
			{submit: 120, spare: 1, roles: []role{{n: 2, duration: 270, cpu: 12, neverPreempts: true}}},
			{submit: 140, roles: []role{{n: 1, duration: 270, cpu: 8}}},
			{submit: 230, roles: []role{{n: 1, duration: 100, gpu: 4000}}},
			{submit: 130, roles: []role{{n: 1, duration: 280, gpu: 4000, unpreemptable: true}}},
			{submit: 120, roles: []role{{n: 1, duration: 110, gpu: 4000}}},
			{roles: []role{{n: 1, gpu: 2000}}},
		},
	}.run(t)
	if stays := transcript(record); !slices.Contains(stays, "j1-r0-0,n2,240,360,suspended") {
		t.Errorf("got %q", stays)
	}
}

// The job may run only on model 1. Its pod with GPUs has no room, so the other does all 20 s of work, at half speed.
func TestAnElasticJobKeepsItsModelsSpeedWithNoGPUAtWork(t *testing.T) {
	record := sketch{actions: "preemptive", tiers: [][]string{{"predicates"}}, nodes: []node{{model: 1}}, speeds: []speed{{}, {model: 1, tenths: 5}},
		jobs: []job{{spare: 1, shares: true, roles: []role{{n: 1, duration: 10, gpu: 4000}, {n: 1, duration: 10}}}},
	}.run(t)
	requireSame(t, "stays", transcript(record), []string{"j0-r1-0,n0,0,40,completed"})
}

// To see whether any node has room must not move a plugin that takes the nodes in turn.
func TestALookAtTheNodesIsNoChoice(t *testing.T) {
	tiers := [][]string{{"predicates", "bestnode, arguments: {strategy: round-robin}"}}
	for _, actions := range []string{"preemptive", "tetris"} {
		record := sketch{actions: actions, tiers: tiers, nodes: []node{{}, {}}, speeds: []speed{{tenths: 20, spread: "zone"}},
			jobs: []job{{roles: []role{{n: 2}}}},
		}.run(t)
		requireSame(t, "stays", transcript(record), []string{"j0-r0-0,n0,0,0,completed", "j0-r0-1,n0,0,0,completed"})
	}
}

// At 300 s, j1 and j0 both wait on their nominations to n0. When each job has its own turn, j1 takes that
// node's last slot, which frees j0 to look again, so it is not bound to n2 in that instant.
func TestANominationIsSpoiledInTheSameTurn(t *testing.T) {
	record := sketch{actions: "reclaim, backfill, preempt, allocate", tiers: [][]string{{"priority", "conformance"}, {"predicates"}}, grace: 30,
		nodes: []node{{cpu: 8, pods: 3, zone: 1}, {gpu: 4000, zone: 1}, {cpu: 16}},
		jobs: []job{
			{queue: "a", submit: 300, roles: []role{{n: 1, cpu: 4}}},
			{queue: "a", roles: []role{{n: 1, cpu: 4, where: "spread"}}},
			{roles: []role{{n: 1, cpu: 2}}},
			{roles: []role{{n: 1, cpu: 1}}},
			{queue: "c", roles: []role{{n: 3}}},
			{queue: "a", roles: []role{{n: 1, gpu: 2000, where: "spread"}}},
		},
	}.run(t)
	if stays := transcript(record); !slices.Contains(stays, "j0-r0-0,n0,330,330,completed") {
		t.Errorf("got %q", stays)
	}
}

// j8's first pod holds room for its gang in vain, and again on its own after j0 and j10 have theirs.
// A replay that held it first would pack the devices otherwise, and leave two whole ones for j11.
func TestAReplayHoldsRoomInTheSameOrder(t *testing.T) {
	record := sketch{actions: "preempt, allocate", tiers: [][]string{{"priority", "gang"}, {"predicates"}}, nodes: []node{{gpu: 4000}}, share: true,
		jobs: slices.Concat([]job{{queue: "d", roles: []role{{n: 1, gpu: 300}}}}, slices.Repeat([]job{{roles: []role{{n: 1}}}}, 7), []job{
			{queue: "d", priority: 1, distinct: true, roles: []role{{n: 1, gpu: 700}, {n: 1, gpu: 2000}}},
			{roles: []role{{n: 1, gpu: 700}}},
			{queue: "d", roles: []role{{n: 1, gpu: 300}}},
			{submit: 290, roles: []role{{n: 1, gpu: 2000}}},
		}),
	}.run(t)
	if got := fates(record); !slices.Contains(got, "j9 passed over") {
		t.Errorf("got %q", got)
	}
}

// At 210 s j7 is bound in queue d. That counts for the rank of its parent only in the next cycle, in which
// reclaim therefore serves the queues in another order, and evicts.
func TestABoundPodReranksItsParentACycleLater(t *testing.T) {
	record := sketch{actions: "enqueue, allocate, preempt, reclaim, backfill", tiers: [][]string{{"gang"}, {"predicates", "overcommit", "capacity, enableHierarchy: true", "binpack"}},
		nodes: []node{{cpu: 16, mem: 64, gpu: 4000, pods: 3}, {cpu: 8, mem: 32}, {cpu: 16, mem: 64, gpu: 4000, pods: 3}, {cpu: 16, mem: 32}}, grace: 20,
		queues: []queue{{name: "west", deserved: size{cpu: 10}}, {name: "c", parent: "west", guarantee: size{cpu: 5}}, {name: "d", parent: "west"}},
		jobs: []job{
			{roles: []role{{n: 1, duration: 130}}},
			{roles: []role{{n: 2, gpu: 2000}}},
			{queue: "b", spare: 2, roles: []role{{n: 4, duration: 200, gpu: 2000}}},
			{submit: 80, roles: []role{{n: 1, duration: 80, cpu: 4, mem: 1}}},
			{queue: "b", submit: 120, roles: []role{{n: 4, cpu: 4, mem: 1}}},
			{queue: "b", spare: 1, roles: []role{{n: 1, duration: 260, mem: 8}}},
			{submit: 110, roles: []role{{n: 1, duration: 250, cpu: 2, mem: 24}}},
			{queue: "d", submit: 210, roles: []role{{n: 1, cpu: 4}, {n: 1, cpu: 4}}},
			{submit: 50, roles: []role{{n: 1, duration: 120, mem: 24}}},
			{queue: "c", submit: 190, spare: 1, roles: []role{{n: 2, cpu: 1, gpu: 2000}}},
			{queue: "d", submit: 80, distinct: true, roles: []role{{n: 3, duration: 280, mem: 1}, {n: 1, duration: 200, cpu: 4, mem: 1}}},
			{submit: 150, roles: []role{{n: 1, duration: 90, mem: 24}}},
			{queue: "c", submit: 140, roles: []role{{n: 1, duration: 180, mem: 8}}},
		},
	}.run(t)
	if stays := transcript(record); !slices.Contains(stays, "j2-r0-1,n2,200,230,reclaimed") {
		t.Errorf("got %q", stays)
	}
}
