package validate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/study/scenario"
)

// scoredPods bounds the pods that are scored, which takes the plain path.
const scoredPods = 2000

// scorePlacements puts every pod on its real node at its real time, and asks the
// run's plugins where they would have put it. A replay could not tell that, since
// one tie that is broken otherwise changes all that follows. It returns nil if no
// pod with a known node had a choice.
func scorePlacements(ctx context.Context, run scenario.Run) (*evidence.Placements, error) {
	w := run.Workload.World
	pods := realPods(w)
	if len(pods) == 0 {
		return nil, nil
	}
	world, err := sim.NewWorld(w.Nodes, pods, w.Queues)
	if err != nil {
		return nil, err
	}
	scheduler, err := run.Config.Scheduler()
	if err != nil {
		return nil, err
	}
	f := &follower{every: 1 + len(pods)/scoredPods}
	scheduler.Actions = []sim.Action{{Name: "follow the record", Open: f.open, Trusted: true}}
	options := run.Engine()
	options.Seed, options.Observer = nil, sim.Observer{
		Arrived: func(job *sim.Job) { f.waiting = append(f.waiting, job) },
		Wants:   func(*sim.Pod) bool { return f.asking },
		Decided: f.judge,
	}
	if _, err := sim.Run(ctx, world, scheduler, options); err != nil || f.Pods == 0 {
		return nil, err
	}
	f.Chance /= float64(f.Pods)
	return &f.Placements, nil
}

// realPods returns a job for each pod that ran on one of the world's nodes, which arrives as it was bound.
func realPods(w *sim.World) (pods []sim.JobSpec) {
	known := map[string]bool{}
	for n := range w.Nodes {
		known[w.Nodes[n].Name] = true
	}
	for j := range w.Jobs {
		job := &w.Jobs[j]
		for _, role := range job.Roles {
			for _, pod := range role.Pods {
				if known[pod.Node] && pod.RecordedStart > 0 {
					alone := role
					alone.Replicas, alone.MinAvailable, alone.Duration = 1, 1, pod.Duration
					alone.Pods = []sim.PodSpec{{Name: pod.Name, Duration: pod.Duration, Node: pod.Node}}
					pods = append(pods, sim.JobSpec{
						Name: fmt.Sprintf("%09d", len(pods)), Queue: job.Queue, Submit: pod.RecordedStart, MinAvailable: 1, Roles: []sim.RoleSpec{alone},
						Underway: job.Underway && pod.RecordedStart <= job.Submit,
					})
				}
			}
		}
	}
	slices.SortStableFunc(pods, func(a, b sim.JobSpec) int { return cmp.Compare(a.Submit, b.Submit) })
	return pods
}

// A follower is an action that does as the record says.
type follower struct {
	evidence.Placements
	every   int
	waiting []*sim.Job
	asking  bool
}

// patience is how long a pod waits for room on its node, where the record's times are not exact.
const patience = sim.Minute

func realNode(pod *sim.Pod) string { return pod.Role.Spec.Pods[0].Node }

func (f *follower) open(s *sim.Session) func() {
	nodes := map[string]*sim.Node{}
	for _, node := range s.Nodes() {
		nodes[node.Spec.Name] = node
	}
	return func() {
		s.AdmitByDefault()
		f.waiting = slices.DeleteFunc(f.waiting, func(job *sim.Job) bool {
			pod := &job.Pods[0]
			if pod.Status() != sim.PodPending {
				return pod.Status() != sim.PodAbsent
			}
			node := nodes[realNode(pod)]
			if !node.Present() || !node.HasRoomNow(pod.Shape) {
				return s.Now() > job.Spec.Submit+patience
			}
			f.asking = job.Index%f.every == 0
			if f.asking {
				s.BestNode(pod)
				f.asking = false
			}
			statement := s.Begin()
			statement.Place(pod, node)
			statement.Commit()
			return true
		})
	}
}

func (f *follower) judge(d *sim.Decision) {
	real := slices.IndexFunc(d.Candidates, func(c sim.Candidate) bool { return c.Node.Spec.Name == realNode(d.Pod) })
	if len(d.Candidates) == 0 || len(d.Candidates) == 1 && real == 0 {
		return
	}
	top := slices.MaxFunc(d.Candidates, func(a, b sim.Candidate) int { return cmp.Compare(a.Total, b.Total) }).Total
	best := 0
	for i, c := range d.Candidates {
		if c.Total == top {
			best++
			if i == real {
				f.Best++
			}
		}
	}
	f.Pods++
	f.Chance += float64(best) / float64(len(d.Candidates))
}
