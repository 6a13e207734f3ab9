package work

import (
	"slices"

	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/hook"
	"github.com/scoria-sim/scoria/sim/world"
)

// SpeedsPlugin stands for the table of speeds, where a plugin would be named.
const SpeedsPlugin = "speeds"

type levelsKey struct {
	profile string
	gpus    int64
	model   int
}

func (t *Tracker) levels(job *cluster.Job, gpus int64, model int) []world.Level {
	key := levelsKey{job.Spec.Profile(), gpus, model}
	levels, known := t.knownLevels[key]
	if !known {
		levels = t.c.World.Speeds.Levels(key.profile, gpus, model)
		t.knownLevels[key] = levels
	}
	return levels
}

// speedAcross returns the speed at the narrowest spread that holds the nodes.
func speedAcross(levels []world.Level, nodes []*cluster.Node) float64 {
	return levels[slices.IndexFunc(levels, func(l world.Level) bool { return allWithin(l.Spread, nodes[0], nodes) })].Speed
}

func allWithin(spread string, node *cluster.Node, others []*cluster.Node) bool {
	return !slices.ContainsFunc(others, func(other *cluster.Node) bool { return !world.Within(spread, node.Spec, other.Spec) })
}

// SpeedOn serves the session's method of that name.
func (t *Tracker) SpeedOn(job *cluster.Job, node *cluster.Node) float64 {
	return t.levels(job, job.Spec.GPUs(), t.c.World.Speeds.ModelOf(node.Index))[0].Speed
}

// Spreads serves the session's method of that name.
func (t *Tracker) Spreads(job *cluster.Job) []string {
	if t.c.World.Speeds == nil || len(job.Pods) == 1 {
		return nil
	}
	key := levelsKey{profile: job.Spec.Profile(), gpus: job.Spec.GPUs()}
	spreads, known := t.knownSpreads[key]
	if !known {
		spreads = t.c.World.Speeds.Spreads(key.profile, key.gpus)
		t.knownSpreads[key] = spreads
	}
	return spreads
}

// RoomWithin serves the session's method of that name.
func (t *Tracker) RoomWithin(spread string, pods int) hook.Filter {
	var placed []*cluster.Node
	room := map[string]int64{}
	slots := func(pod *cluster.Pod, node *cluster.Node) int64 {
		if pod.Shape.BestEffort {
			return int64(pod.Shape.MostPerNode())
		}
		return pod.Shape.Requests.Times(node.Free(), int64(pod.Shape.MostPerNode()))
	}
	return hook.Filter{
		Name: "spread",
		Prepare: func(pod *cluster.Pod) {
			placed = nodesOf(pod.Job, placed[:0])
			clear(room)
			for i := 0; len(placed) == 0 && spread != world.OneNode && i < len(t.c.Nodes); i++ {
				if node := t.c.Nodes[i]; node.Present() && node.Spec.Labels[spread] != "" && t.suits(pod, node) {
					room[node.Spec.Labels[spread]] += slots(pod, node)
				}
			}
		},
		Check: func(pod *cluster.Pod, node *cluster.Node) string {
			if allWithin(spread, node, placed) && (len(placed) > 0 || max(slots(pod, node), room[node.Spec.Labels[spread]]) >= int64(pods)) {
				return ""
			}
			return "has too little room for the job within one " + spread
		},
	}
}

// nodesOf appends the nodes of the job's pods that are placed and not evicted.
func nodesOf(job *cluster.Job, nodes []*cluster.Node) []*cluster.Node {
	for i := range job.Pods {
		pod := &job.Pods[i]
		if node := pod.Node(); node != nil && pod.Status() != cluster.PodEvicted && pod.Status() != cluster.PodReleasing && (len(nodes) == 0 || nodes[len(nodes)-1] != node) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// addFilters keeps pods from where their speed would be 0.
func (t *Tracker) addFilters(hooks *hook.Set) {
	w := t.c.World
	add := func(f hook.Filter) {
		if slices.ContainsFunc(w.Shapes, f.Applies) {
			hooks.Filters = append(hooks.Filters, &hook.NamedFilter{Filter: f, Plugin: SpeedsPlugin})
		}
	}
	add(hook.Filter{
		Name: "model", Reads: hook.ReadsSpecs, Applies: func(shape *world.Shape) bool { return shape.Reach != nil },
		Check: func(pod *cluster.Pod, node *cluster.Node) string {
			if w.Bars(pod.Shape.Reach, node.Index) {
				return "the job's speed there is 0"
			}
			return ""
		},
	})
	confined := func(shape *world.Shape) bool { return shape.Reach.Confined() }
	widest := func(pod *cluster.Pod, node *cluster.Node) string {
		return pod.Shape.Reach.Widest[w.Speeds.ModelOf(node.Index)]
	}
	var placed []*cluster.Node
	var limits []string
	add(hook.Filter{
		Name: "spread", Applies: confined,
		Prepare: func(pod *cluster.Pod) {
			placed, limits = nodesOf(pod.Job, placed[:0]), limits[:0]
			for _, node := range placed {
				limits = include(limits, widest(pod, node))
			}
		},
		Check: func(pod *cluster.Pod, node *cluster.Node) string {
			outside := func(spread string) bool { return !allWithin(spread, node, placed) }
			if outside(widest(pod, node)) || slices.ContainsFunc(limits, outside) {
				return "the job's speed is 0 if it is spread that far"
			}
			return ""
		},
	})
	// Without this, the first pod could go where the rest cannot follow, time after time.
	rooms := map[string]hook.Filter{}
	add(hook.Filter{
		Name: "room", Applies: confined, Resolvable: true,
		Prepare: func(pod *cluster.Pod) {
			clear(rooms)
			for _, spread := range pod.Shape.Reach.Widest {
				if _, known := rooms[spread]; !known && spread != "" && spread != world.Wider && pod.Job.Placed()+pod.Job.Count(cluster.PodPipelined) == 0 {
					rooms[spread] = t.RoomWithin(spread, int(min(pod.Role.Spec.MinAvailable, pod.Job.Spec.MinAvailable))-pod.Role.Count(cluster.PodSucceeded))
					rooms[spread].Prepare(pod)
				}
			}
		},
		Check: func(pod *cluster.Pod, node *cluster.Node) string {
			if room, limited := rooms[widest(pod, node)]; limited {
				return room.Check(pod, node)
			}
			return ""
		},
	})
}
