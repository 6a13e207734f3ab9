package sim_test

import (
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

// These scenarios are too rare for the random ones to meet. Each was shrunk from a long search.

func TestARoleMayHaveNoReplicas(t *testing.T) {
	sketch{
		actions: "enqueue, reclaim",
		jobs: []job{
			{roles: []role{{n: 1}, {}}},
		},
	}.check(t)
}

func TestAllocateAdmitsAfterAnEvictingAction(t *testing.T) {
	sketch{
		actions: "preempt, allocate",
		nodes:   []node{{}},
		jobs: []job{
			{queue: "b", submit: 330, roles: []role{{n: 1}}},
			{queue: "b", roles: []role{{n: 1}}},
		},
	}.check(t)
	sketch{
		actions: "preempt, allocate",
		nodes:   []node{{cpu: 16}},
		jobs: []job{
			{queue: "c", submit: 130, roles: []role{{n: 1}}},
			{queue: "c", roles: []role{{n: 1, duration: 210, cpu: 12}}},
		},
		drop: true,
	}.check(t)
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
	}.check(t)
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
	}.check(t)
	sketch{
		actions: "preempt",
		tiers:   [][]string{{"priority"}},
		nodes:   []node{{}},
		jobs: []job{
			{submit: 60, roles: []role{{n: 1}}},
			{submit: 60, spare: 1, roles: []role{{n: 1}}},
		},
		drop: true,
	}.check(t)
	sketch{
		actions: "preempt, enqueue",
		tiers:   [][]string{{"gang"}},
		nodes:   []node{{}},
		jobs: []job{
			{submit: 40, roles: []role{{n: 1}}},
			{submit: 40, roles: []role{{n: 1}}},
		},
		drop: true,
	}.check(t)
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
	}.check(t)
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
	}.check(t)
	sketch{
		actions: "reclaim, allocate",
		tiers:   [][]string{{"gang, enableReclaimable: false", "conformance"}, {"binpack, arguments: {binpack.resources: nvidia.com/gpu}"}},
		nodes:   []node{{cpu: 16, mem: 64}, {cpu: 16, mem: 64}, {cpu: 16, mem: 32}},
		jobs: []job{
			{submit: 160, roles: []role{{n: 1, duration: 180, cpu: 8}}},
			{submit: 280, roles: []role{{n: 1}}},
			{queue: "d", submit: 170, roles: []role{{n: 3, cpu: 12, mem: 8}}},
		},
	}.check(t)
}

func TestAWaveringPhaseDoesNotKeepTheClockStill(t *testing.T) {
	sketch{
		actions: "enqueue, allocate, preempt",
		tiers:   [][]string{{"priority", "gang, enablePreemptable: false"}, {"overcommit, arguments: {overcommit-factor: 1}", "predicates", "nodeorder, arguments: {leastrequested.weight: 2, mostrequested.weight: 0}"}},
		nodes:   []node{{cpu: 16, zone: 1, down: 220, downFor: 160}, {cpu: 16, zone: 1}, {cpu: 16, mem: 64, zone: 1}, {cpu: 16, down: 130, downFor: 190}},
		jobs: []job{
			{submit: 130, roles: []role{{n: 1, duration: 140, cpu: 8}}},
			{roles: []role{{n: 1, duration: 230, cpu: 8}}},
			{submit: 120, roles: []role{{n: 1, duration: 40, cpu: 1, inZone0: true}, {n: 1, duration: 270, cpu: 8}, {n: 1, duration: 210, cpu: 8}}},
			{submit: 190, priority: 1, spare: 1, roles: []role{{n: 1, duration: 220, cpu: 8}, {n: 1, duration: 230, cpu: 8}, {n: 1, spare: 1, cpu: 8}}},
		},
		grace: 100,
	}.check(t)
	sketch{
		actions: "enqueue, allocate, reclaim",
		tiers:   [][]string{{"gang, enableReclaimable: false, enableJobStarving: false", "priority", "conformance", "proportion, enableJobEnqueued: false, enableReclaimable: false, enablePreemptive: false"}, {"overcommit, arguments: {overcommit-factor: 1.2}", "nodeorder, arguments: {leastrequested.weight: 1, mostrequested.weight: 2}"}},
		nodes:   []node{{cpu: 8, mem: 32}, {cpu: 16, mem: 32}, {cpu: 16, mem: 64}, {cpu: 16, mem: 64}},
		queues:  []sim.QueueSpec{{Name: "a", Capability: amounts(24, 0, 0)[:1]}, {Name: "b", Weight: 2}, {Name: "c", Weight: 2}},
		jobs: []job{
			{queue: "a", submit: 170, spare: 1, roles: []role{{n: 3, duration: 40, cpu: 3}, {n: 4, spare: 1, duration: 110, cpu: 4, mem: 2}}},
			{queue: "b", submit: 190, roles: []role{{n: 1, cpu: 8}, {n: 4, duration: 10, cpu: 4, mem: 1}}},
			{queue: "c", roles: []role{{n: 2, duration: 230, cpu: 8, mem: 24}}},
			{submit: 160, roles: []role{{n: 1, duration: 90, cpu: 8, mem: 24}, {n: 1, duration: 210, cpu: 4}}},
		},
		grace: 5,
	}.check(t)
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
	}.check(t)
}

func TestDiagnosisLeavesABatchLineAlone(t *testing.T) {
	sketch{
		actions: "fcfs",
		nodes:   []node{{cpu: 16, mem: 64}, {cpu: 16, mem: 64, reserved: 1}, {cpu: 16}},
		jobs: []job{
			{roles: []role{{n: 4, cpu: 2, mem: 1}, {n: 3, cpu: 8}}},
			{roles: []role{{n: 2, stagger: 20, cpu: 1}}},
		},
	}.check(t)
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
	}.check(t)
	sketch{
		actions: "conservative",
		nodes:   []node{{cpu: 16}},
		jobs: []job{
			{submit: 90, roles: []role{{n: 1, duration: 290, cpu: 12}}},
			{submit: 320, roles: []role{{n: 1, cpu: 12}}},
		},
		drop: true,
	}.check(t)
}

func TestASearchThatWasUndoneIsMadeAgain(t *testing.T) {
	sketch{
		actions: "allocate, reclaim, reclaim",
		tiers:   [][]string{{"proportion", "random"}, {"gang, enableReclaimable: false", "conformance"}},
		nodes:   []node{{cpu: 8}, {cpu: 16}, {cpu: 16, pods: 1}, {cpu: 16, pods: 2}},
		queues:  []sim.QueueSpec{{Name: "a", Unreclaimable: true}, {Name: "c", Unreclaimable: true}},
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
	}.check(t)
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
	}.check(t)
	sketch{
		actions: "enqueue, conservative, preempt",
		tiers:   [][]string{{"sla", "gang, enablePreemptable: false", "priority"}, {"drf", "predicates", "proportion", "nodeorder, arguments: {leastrequested.weight: 1, mostrequested.weight: 0}"}},
		nodes:   []node{{cpu: 8, mem: 32}, {cpu: 16, mem: 64, zone: 1}, {cpu: 8}, {cpu: 8, mem: 32}, {cpu: 8, mem: 32}},
		jobs: []job{
			{queue: "c", submit: 280, priority: 1, roles: []role{{n: 2, cpu: 8, mem: 8}}},
			{submit: 250, roles: []role{{n: 1, duration: 290, cpu: 1}}},
			{queue: "c", submit: 260, roles: []role{{n: 1, duration: 240, cpu: 8}}},
			{queue: "c", submit: 310, maxWait: 40, roles: []role{{n: 2, cpu: 8, mem: 8}}},
			{queue: "c", submit: 210, roles: []role{{n: 1, duration: 150, cpu: 1, mem: 24, inZone0: true}}},
			{queue: "c", submit: 110, priority: 1, roles: []role{{n: 2, duration: 220, cpu: 8, mem: 8}}},
		},
		grace: 20,
	}.check(t)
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
	}.check(t)
}

func TestJobsAreDiagnosedBeforeAnyIsDropped(t *testing.T) {
	sketch{
		actions: "easy",
		tiers:   [][]string{{"priority"}, {"proportion"}},
		nodes:   []node{{cpu: 8, pods: 2}, {cpu: 16, mem: 64, pods: 3}, {cpu: 8, mem: 32}},
		queues:  []sim.QueueSpec{{Name: "b", Weight: 3}},
		jobs: []job{
			{roles: []role{{n: 3, cpu: 3, mem: 24}}},
			{priority: 1, roles: []role{{n: 4}}},
			{queue: "b", roles: []role{{n: 3, cpu: 8}}},
		},
		drop: true,
	}.check(t)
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
	}.check(t)
}

func TestABatchActionSeesUndoneAttempts(t *testing.T) {
	sketch{
		actions: "conservative, preempt",
		tiers:   [][]string{{"priority", "gang, enablePreemptable: false"}, {"drf", "predicates"}},
		nodes:   []node{{cpu: 16, mem: 64}, {cpu: 16, mem: 32, join: 280}, {cpu: 16, mem: 32, zone: 1}},
		jobs: []job{
			{submit: 280, priority: 2, roles: []role{{n: 1, duration: 170, cpu: 2}}},
			{submit: 340, priority: 2, roles: []role{{n: 1, duration: 200, cpu: 3}}},
			{queue: "a", submit: 70, priority: 2, spare: 1, estimate: 90, roles: []role{{n: 4, duration: 210, cpu: 4, inZone0: true}}},
			{queue: "a", submit: 240, estimate: 20, roles: []role{{n: 1, duration: 80, cpu: 3, inZone0: true}}},
			{queue: "a", priority: 1, roles: []role{{n: 4, cpu: 4, inZone0: true}, {n: 4, cpu: 4, mem: 24}}},
		},
	}.check(t)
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
	}.check(t)
}

func TestAnAttemptAfterPreemptIsNotRecalledBeforeIt(t *testing.T) {
	sketch{
		actions: "allocate, preempt, enqueue, reclaim, allocate",
		tiers:   [][]string{{"drf", "conformance"}, {"binpack, arguments: {binpack.resources: pods}", "gang", "predicates", "nodeorder, arguments: {leastrequested.weight: 0, mostrequested.weight: 0}", "proportion"}},
		nodes:   []node{{cpu: 16, mem: 32}, {cpu: 8}, {cpu: 8}, {cpu: 16, mem: 64}, {cpu: 16, mem: 32, reserved: 2}},
		queues:  []sim.QueueSpec{{Name: "b", Unreclaimable: true}},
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
	}.check(t)
}
