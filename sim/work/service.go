package work

import (
	"math"

	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// What follows tells a policy how far a job has got. Work is in time at speed 1.

// Attained serves the session's method of that name.
func (t *Tracker) Attained(pod *cluster.Pod) world.Time {
	switch progress := cluster.ProgressOf(pod); {
	case pod.Status() == cluster.PodSucceeded:
		return pod.Duration()
	case !progress.Works:
		return progress.Saved
	case t.pacing != nil:
		return progress.Saved + world.Time(math.Round(t.pacing.of(pod).doneAt(t.c.Now)))
	default:
		return progress.Saved + t.c.Now - progress.Began
	}
}

// Remaining serves the session's method of that name.
func (t *Tracker) Remaining(pod *cluster.Pod) world.Time {
	if job := pod.Job; job.Spec.SharesWork {
		return world.Time(math.Round(t.sharedLeft(job) / float64(len(job.Pods))))
	}
	return max(pod.Duration()-t.Attained(pod), 0)
}

// JobRemaining serves the session's method of that name.
func (t *Tracker) JobRemaining(job *cluster.Job) (longest world.Time) {
	if job.Spec.SharesWork {
		return t.Remaining(&job.Pods[0])
	}
	for i := range job.Pods {
		longest = max(longest, t.Remaining(&job.Pods[i]))
	}
	return longest
}

// Speed serves the session's method of that name.
func (t *Tracker) Speed(pod *cluster.Pod) (speed float64, from world.Time) {
	switch progress := cluster.ProgressOf(pod); {
	case !progress.Works:
		return 0, world.Never
	case t.pacing != nil:
		return t.pacing.of(pod).speed, t.pacing.of(pod).since
	default:
		return 1, progress.Began
	}
}

// served sums the stays that have ended. It is brought up to date only when it is read.
type served struct {
	ends  int
	byJob []float64
}

// Service serves the session's method of that name.
func (t *Tracker) Service(job *cluster.Job) float64 {
	v, record := &t.served, t.record
	if v.byJob == nil {
		v.byJob = make([]float64, len(record.Jobs))
	}
	for ; v.ends < len(record.Ends); v.ends++ {
		stay := &record.Stays[record.Ends[v.ends]]
		v.byJob[stay.Job] += float64(t.unitsOf(int(stay.Job), int(stay.Role)) * float64(stay.End-stay.Start))
	}
	total := v.byJob[job.Index]
	for r := range job.Roles {
		role, held := &job.Roles[r], world.Time(0)
		for i := range int(role.Spec.Replicas) {
			if stay := t.LastStay(job.PodOf(role, i)); stay != nil && stay.End == world.Never {
				held += t.c.Now - stay.Start
			}
		}
		if held > 0 {
			total += float64(t.unitsOf(job.Index, r) * float64(held))
		}
	}
	return total / float64(world.Second)
}

// ServiceRate serves the session's method of that name.
func (t *Tracker) ServiceRate(job *cluster.Job) (rate float64) {
	for r := range job.Roles {
		rate += float64(t.unitsOf(job.Index, r) * float64(job.Roles[r].Placed()))
	}
	return rate
}

func (t *Tracker) unitsOf(job, role int) float64 {
	w, resource := t.c.World, world.CPU
	if w.Jobs[job].GPUs() > 0 {
		resource, _ = w.Resource(world.GPU)
	}
	return float64(w.ShapeOf(job, role).Requests[resource]) / float64(world.Unit(w.Resources[resource]))
}
