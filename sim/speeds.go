package sim

import (
	"slices"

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

func (s *Session) levels(job *Job, gpus int64, model int) []world.Level {
	key := levelsKey{job.Spec.Profile(), gpus, model}
	levels, known := s.knownLevels[key]
	if !known {
		levels = s.World().Speeds.Levels(key.profile, gpus, model)
		s.knownLevels[key] = levels
	}
	return levels
}

// speedAcross returns the speed at the narrowest spread that holds the nodes.
func speedAcross(levels []world.Level, nodes []*Node) float64 {
	return levels[slices.IndexFunc(levels, func(l world.Level) bool { return allWithin(l.Spread, nodes[0], nodes) })].Speed
}

func allWithin(spread string, node *Node, others []*Node) bool {
	return !slices.ContainsFunc(others, func(other *Node) bool { return !world.Within(spread, node.Spec, other.Spec) })
}

// SpeedOn returns the speed that the table gives the job if all its pods are on the node.
func (s *Session) SpeedOn(job *Job, node *Node) float64 {
	return s.levels(job, job.Spec.GPUs(), s.World().Speeds.ModelOf(node.Index))[0].Speed
}

// Spreads returns the spreads, narrowest first, outside which the table gives the job another speed.
func (s *Session) Spreads(job *Job) []string {
	if s.World().Speeds == nil || len(job.Pods) == 1 {
		return nil
	}
	key := levelsKey{profile: job.Spec.Profile(), gpus: job.Spec.GPUs()}
	spreads, known := s.knownSpreads[key]
	if !known {
		spreads = s.World().Speeds.Spreads(key.profile, key.gpus)
		s.knownSpreads[key] = spreads
	}
	return spreads
}

// RoomWithin returns a filter that keeps a job's pods within a spread. It sends the first to a
// node, or a value of the label, that has room for so many pods like it.
func (s *Session) RoomWithin(spread string, pods int) Filter {
	var placed []*Node
	room := map[string]int64{}
	slots := func(pod *Pod, node *Node) int64 {
		if pod.Shape.BestEffort {
			return int64(pod.Shape.MostPerNode())
		}
		return pod.Shape.Requests.Times(node.Free(), int64(pod.Shape.MostPerNode()))
	}
	return Filter{
		Name: "spread",
		Prepare: func(pod *Pod) {
			placed = nodesOf(pod.Job, placed[:0])
			clear(room)
			for i := 0; len(placed) == 0 && spread != world.OneNode && i < len(s.Nodes()); i++ {
				if node := s.Nodes()[i]; node.Present() && node.Spec.Labels[spread] != "" && s.Suits(pod, node) {
					room[node.Spec.Labels[spread]] += slots(pod, node)
				}
			}
		},
		Check: func(pod *Pod, node *Node) string {
			if allWithin(spread, node, placed) && (len(placed) > 0 || max(slots(pod, node), room[node.Spec.Labels[spread]]) >= int64(pods)) {
				return ""
			}
			return "has too little room for the job within one " + spread
		},
	}
}

// nodesOf appends the nodes of the job's pods that are placed and not evicted.
func nodesOf(job *Job, nodes []*Node) []*Node {
	for i := range job.Pods {
		pod := &job.Pods[i]
		if node := pod.Node(); node != nil && pod.Status() != PodEvicted && pod.Status() != PodReleasing && (len(nodes) == 0 || nodes[len(nodes)-1] != node) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// heedSpeeds keeps pods from where their speed would be 0.
func (s *Session) heedSpeeds() {
	w := s.World()
	add := func(f Filter) {
		if slices.ContainsFunc(w.Shapes, f.Applies) {
			s.hooks.Filters = append(s.hooks.Filters, &hook.NamedFilter{Filter: f, Plugin: SpeedsPlugin})
		}
	}
	add(Filter{
		Name: "model", Reads: ReadsSpecs, Applies: func(shape *Shape) bool { return shape.Reach != nil },
		Check: func(pod *Pod, node *Node) string {
			if w.Bars(pod.Shape.Reach, node.Index) {
				return "the job's speed there is 0"
			}
			return ""
		},
	})
	confined := func(shape *Shape) bool { return shape.Reach.Confined() }
	widest := func(pod *Pod, node *Node) string { return pod.Shape.Reach.Widest[w.Speeds.ModelOf(node.Index)] }
	var placed []*Node
	var limits []string
	add(Filter{
		Name: "spread", Applies: confined,
		Prepare: func(pod *Pod) {
			placed, limits = nodesOf(pod.Job, placed[:0]), limits[:0]
			for _, node := range placed {
				limits = include(limits, widest(pod, node))
			}
		},
		Check: func(pod *Pod, node *Node) string {
			outside := func(spread string) bool { return !allWithin(spread, node, placed) }
			if outside(widest(pod, node)) || slices.ContainsFunc(limits, outside) {
				return "the job's speed is 0 if it is spread that far"
			}
			return ""
		},
	})
	// Without this, the first pod could go where the rest cannot follow, time after time.
	rooms := map[string]Filter{}
	add(Filter{
		Name: "room", Applies: confined, Resolvable: true,
		Prepare: func(pod *Pod) {
			clear(rooms)
			for _, spread := range pod.Shape.Reach.Widest {
				if _, known := rooms[spread]; !known && spread != "" && spread != world.Wider && pod.Job.Placed()+pod.Job.Count(PodPipelined) == 0 {
					rooms[spread] = s.RoomWithin(spread, int(min(pod.Role.Spec.MinAvailable, pod.Job.Spec.MinAvailable))-pod.Role.Count(PodSucceeded))
					rooms[spread].Prepare(pod)
				}
			}
		},
		Check: func(pod *Pod, node *Node) string {
			if room, limited := rooms[widest(pod, node)]; limited {
				return room.Check(pod, node)
			}
			return ""
		},
	})
}
