package sim_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/sim"
)

func likeNodes(count int, cpu int64) (nodes []sim.NodeSpec) {
	for i := range count {
		nodes = append(nodes, sim.NodeSpec{Name: fmt.Sprint("n", i), Capacity: append(amounts(cpu, 64), sim.Amount{Resource: "pods", Value: 110})})
	}
	return nodes
}

func cpuJob(name, queue string, replicas, minimum int32, cpu int64) sim.JobSpec {
	role := sim.RoleSpec{Name: "main", Replicas: replicas, MinAvailable: minimum, Duration: sim.Minute, Template: &sim.Template{Requests: amounts(cpu, 0)}}
	return sim.JobSpec{Name: name, Queue: queue, MinAvailable: minimum, Roles: []sim.RoleSpec{role}}
}

const gangOnly = "actions: allocate\ntiers: [{plugins: [{name: gang}, {name: predicates}]}]"

func TestSeededRunsScoreARotatingSample(t *testing.T) {
	// Volcano looks for 50 − nodes÷125 percent of the nodes, and for at least 100.
	for nodes, want := range map[int]int{100: 100, 101: 100, 250: 120, 1000: 420, 6000: 300} {
		var samples [][]sim.Candidate
		options := sim.Options{Seed: new(uint64(1)), Observer: sim.Observer{
			Wants:   func(*sim.Pod) bool { return true },
			Decided: func(d *sim.Decision) { samples = append(samples, d.Candidates) },
		}}
		world := must.Get(sim.NewWorld(likeNodes(nodes, 8), []sim.JobSpec{cpuJob("a", "", 2, 2, 1)}, nil))(t)
		must.Get(sim.Run(t.Context(), world, scheduler(t, gangOnly), options))(t)
		if len(samples[0]) != want || len(samples[1]) != want {
			t.Errorf("of %d nodes, %d and %d were scored, want %d", nodes, len(samples[0]), len(samples[1]), want)
		}
		if first := samples[1][0].Node.Index; nodes >= 250 && first != want+1 {
			t.Errorf("of %d nodes, the second sample starts at %d, want %d", nodes, first, want+1)
		}
	}
}

func TestTiesGoToTheFirstNodeOrByLot(t *testing.T) {
	world := must.Get(sim.NewWorld(likeNodes(4, 8), []sim.JobSpec{cpuJob("a", "", 1, 1, 1)}, nil))(t)
	plain := scheduler(t, gangOnly)
	if node := must.Get(sim.Run(t.Context(), world, plain, sim.Options{}))(t).Stays[0].Node; node != 0 {
		t.Errorf("with no seed, node %d won the tie", node)
	}
	var wins [4]int
	for seed := range uint64(400) {
		wins[must.Get(sim.Run(t.Context(), world, plain, sim.Options{Seed: &seed}))(t).Stays[0].Node]++
	}
	if slices.Min(wins[:]) < 70 {
		t.Errorf("the nodes won %v of 400 lots", wins)
	}
}

func TestAFailedAttemptUsesNoLots(t *testing.T) {
	winners := func(jobs ...sim.JobSpec) []string {
		world := must.Get(sim.NewWorld(likeNodes(150, 8), jobs, nil))(t)
		return transcript(must.Get(sim.Run(t.Context(), world, scheduler(t, gangOnly), sim.Options{Seed: new(uint64(7))}))(t))
	}
	fits := cpuJob("b", "", 5, 5, 1)
	requireSame(t, "after a gang that is one pod too large", winners(cpuJob("a", "", 151, 151, 8), fits), winners(fits))
}

func TestBestNodePluginsAreAskedInOrder(t *testing.T) {
	world := must.Get(sim.NewWorld(append(likeNodes(3, 8), likeNodes(1, 0)...), []sim.JobSpec{cpuJob("a", "", 1, 1, 1)}, nil))(t)
	chooser := func(name string, node int) []sim.Plugin {
		return []sim.Plugin{{Name: name, Open: func(s *sim.Session) sim.Hooks {
			return sim.Hooks{BestNode: func(*sim.Pod, []sim.Candidate) *sim.Node {
				if node < 0 {
					return nil
				}
				return s.Nodes()[node]
			}}
		}}}
	}
	custom := scheduler(t, gangOnly)
	custom.Tiers = [][]sim.Plugin{chooser("passes", -1), chooser("second", 2), chooser("third", 1)}
	if node := must.Get(sim.Run(t.Context(), world, custom, sim.Options{}))(t).Stays[0].Node; node != 2 {
		t.Errorf("the pod went to node %d, want the first answer, 2", node)
	}
	custom.Tiers = [][]sim.Plugin{chooser("stray", 3)}
	if _, err := sim.Run(t.Context(), world, custom, sim.Options{}); err == nil || !strings.Contains(err.Error(), "pod a-main-0: plugin stray chose") {
		t.Errorf("an answer that is no candidate gave the error %v", err)
	}
}

// On 12 CPUs, sci and eng weigh 2 and 1, and dev and prod split what eng gets.
func TestHierarchicalDRFDividesLevelByLevel(t *testing.T) {
	queues := []sim.QueueSpec{
		{Name: "sci", Hierarchy: "root/sci", HierarchyWeights: "1/2"},
		{Name: "dev", Hierarchy: "root/eng/dev", HierarchyWeights: "1/1/1"},
		{Name: "prod", Hierarchy: "root/eng/prod", HierarchyWeights: "1/1/1"},
	}
	var jobs []sim.JobSpec
	for _, queue := range queues {
		jobs = append(jobs, cpuJob(queue.Name, queue.Name, 12, 1, 1))
	}
	world := must.Get(sim.NewWorld(likeNodes(1, 12), jobs, queues))(t)
	hdrf := scheduler(t, "actions: allocate\ntiers: [{plugins: [{name: drf, enableHierarchy: true}]}]")
	started := map[string]int{}
	for _, stay := range must.Get(sim.Run(t.Context(), world, hdrf, sim.Options{}))(t).Stays {
		if stay.Start == 0 {
			started[world.Jobs[stay.Job].Name]++
		}
	}
	if started["sci"] != 8 || started["dev"] != 2 || started["prod"] != 2 {
		t.Errorf("the queues started %v pods, want sci 8, dev 2 and prod 2", started)
	}
}
