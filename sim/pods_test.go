package sim_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

// story gives each stay as "job/pod start-end outcome", and then each job's start or why it waits.
func story(t *testing.T, k sketch) (lines []string) {
	t.Helper()
	record := requireSound(t, k, 0).Record
	for _, s := range record.Stays {
		line := fmt.Sprintf("%s/%d %g-%g %s", record.World.Jobs[s.Job].Name, s.Pod, s.Start.Seconds(), s.End.Seconds(), s.Outcome)
		if s.Lost > 0 {
			line += fmt.Sprint(", lost ", s.Lost.Seconds())
		}
		lines = append(lines, line)
	}
	for j, job := range record.Jobs {
		if job.Blocker != nil {
			lines = append(lines, record.World.Jobs[j].Name+": "+job.Blocker.Cause.String())
		} else {
			lines = append(lines, fmt.Sprint(record.World.Jobs[j].Name, " began at ", job.Start.Seconds()))
		}
	}
	return lines
}

func TestPodsOneByOneAndTogether(t *testing.T) {
	gang := [][]string{{"priority", "gang"}, {"predicates", "proportion"}}
	four, pair := []node{{cpu: 4, mem: 4}}, []node{{cpu: 1, mem: 4, down: 70, downFor: 10}, {cpu: 1, mem: 4}}
	team := func(pods int32, cpu int64) job {
		return job{together: true, roles: []role{{n: pods, cpu: cpu, duration: 100}}}
	}
	single := job{roles: []role{{n: 1, cpu: 2, duration: 50}}}
	for name, c := range map[string]struct {
		sketch
		want []string
	}{
		"a pod holds its room until the rest have theirs": {
			sketch{kube: stockKube, nodes: four, jobs: []job{single, team(2, 2)}},
			[]string{"j0/0 0-50 completed", "j1/0 0-150 completed", "j1/1 50-150 completed", "j0 began at 0", "j1 began at 50"},
		},
		"a lost pod restarts all, from the checkpoint": {
			sketch{actions: "allocate", tiers: gang, checkpoint: 30, nodes: pair, jobs: []job{team(2, 1)}},
			[]string{"j0/0 0-70 node-lost, lost 10", "j0/1 0-70 restarted, lost 10", "j0/0 80-120 completed", "j0/1 80-120 completed", "j0 began at 0"},
		},
		"the others stop at an eviction, and leave with the victim": {
			sketch{kube: stockKube, grace: 30, nodes: four, jobs: []job{team(2, 2), {submit: 90, priority: 1, roles: single.roles}}},
			[]string{
				"j0/0 0-120 restarted, lost 120", "j0/1 0-120 preempted, lost 120", "j1/0 120-170 completed", "j0/1 120-270 completed",
				"j0/0 170-270 completed", "j0 began at 0", "j1 began at 120",
			},
		},
		"half-placed jobs end in a deadlock": {
			sketch{kube: stockKube, nodes: four, jobs: []job{
				{together: true, roles: []role{{n: 2, cpu: 2, duration: 100, lag: 10}}}, {together: true, submit: 5, roles: team(2, 2).roles},
			}},
			[]string{"j0/0 0-330 stopped", "j1/0 5-330 stopped", "j0: deadlock", "j1: deadlock"},
		},
		"a job that is too large is no deadlock": {
			sketch{kube: stockKube, nodes: four, jobs: []job{team(3, 2)}},
			[]string{"j0/0 0-330 stopped", "j0/1 0-330 stopped", "j0: gang minimum"},
		},
		"a gang waits for its late pod": {
			sketch{actions: "fcfs", nodes: four, jobs: []job{{roles: []role{{n: 2, cpu: 1, duration: 100, lag: 10}}}}},
			[]string{"j0/0 10-110 completed", "j0/1 10-110 completed", "j0 began at 10"},
		},
		"parallelism lets each pod come as one finishes": {
			sketch{kube: stockKube, nodes: four, jobs: []job{{spare: 2, roles: []role{{n: 3, spare: 2, cpu: 1, duration: 100, stagger: 10, parallelism: 2}}}}},
			[]string{"j0/0 0-100 completed", "j0/1 0-110 completed", "j0/2 100-220 completed", "j0 began at 0"},
		},
		"a late pod puts its group above the minimum, so that one may go": {
			sketch{actions: "allocate, preempt", tiers: gang[:1], grace: 30, nodes: four, jobs: []job{
				{spare: 1, plain: true, roles: []role{{n: 2, spare: 1, cpu: 2, duration: 1000, lag: 100}}}, {submit: 200, priority: 1, roles: single.roles},
			}},
			[]string{"j0/0 0-230 preempted, lost 230", "j0/1 100-1100 completed", "j1/0 230-280 completed", "j0/0 280-1280 completed", "j0 began at 0", "j1 began at 230"},
		},
		"another scheduler's pod is no victim": {
			sketch{actions: "allocate, reclaim", tiers: [][]string{{"priority", "gang, enableReclaimable: false", "conformance"}}, nodes: four, jobs: []job{
				{queue: sim.NoQueue, roles: []role{{n: 1, cpu: 4, duration: 100}}}, {submit: 10, priority: 1, roles: single.roles},
			}},
			[]string{"j0/0 0-100 completed", "j1/0 100-150 completed", "j0 began at 0", "j1 began at 100"},
		},
	} {
		if got := story(t, c.sketch); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}
