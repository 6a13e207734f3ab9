package sim

import (
	"fmt"
)

// The engine adds amounts and times without looking for overflow, so a world
// must leave room for every sum.
const (
	maxTotal   = 1 << 62
	maxInstant = Time(1) << 60
)

func (w *World) checkJobs() error {
	for i := range w.Jobs {
		if err := checkJob(&w.Jobs[i]); err != nil {
			return fmt.Errorf("job %q: %w", w.Jobs[i].Name, err)
		}
	}
	return nil
}

func checkJob(job *JobSpec) error {
	if job.Submit < 0 || job.Submit > maxInstant {
		return fmt.Errorf("its submit time of %g s is out of range", job.Submit.Seconds())
	}
	pods := 0
	for r := range job.Roles {
		role := &job.Roles[r]
		switch {
		case role.Template == nil:
			return fmt.Errorf("role %q has no template", role.Name)
		case role.MinAvailable < 0 || role.MinAvailable > role.Replicas:
			return fmt.Errorf("role %q needs %d of its %d replicas", role.Name, role.MinAvailable, role.Replicas)
		case role.Duration < 0 || role.Duration > maxInstant:
			return fmt.Errorf("role %q has a duration of %g s, which is out of range", role.Name, role.Duration.Seconds())
		case role.Pods != nil && len(role.Pods) != int(role.Replicas):
			return fmt.Errorf("role %q lists %d pods for %d replicas", role.Name, len(role.Pods), role.Replicas)
		}
		pods += int(role.Replicas)
	}
	if pods == 0 || job.MinAvailable < 0 || int(job.MinAvailable) > pods {
		return fmt.Errorf("it needs %d of its %d pods", job.MinAvailable, pods)
	}
	return nil
}

func (w *World) checkAncestry(index map[string]int32) error {
	for _, queue := range w.Queues {
		ancestor := queue
		for steps := 0; ancestor.Parent != ""; steps++ {
			parent, known := index[ancestor.Parent]
			if !known {
				return fmt.Errorf("queue %q has the parent %q, which is not defined", ancestor.Name, ancestor.Parent)
			}
			if steps > len(w.Queues) {
				return fmt.Errorf("queue %q is its own ancestor", ancestor.Name)
			}
			ancestor = w.Queues[parent]
		}
	}
	return nil
}

// checkTotals refuses a fleet or a trace whose sum of some resource overflows.
func (w *World) checkTotals() error {
	pods := make([]float64, len(w.Shapes))
	for j := range w.Jobs {
		for r := range w.Jobs[j].Roles {
			pods[w.ShapeOf(j, r).Index] += float64(w.Jobs[j].Roles[r].Replicas)
		}
	}
	for r, name := range w.Resources {
		var offered, asked float64
		for _, capacity := range w.capacity {
			offered += float64(capacity[r])
		}
		for i, shape := range w.Shapes {
			asked += pods[i] * float64(shape.Requests[r])
		}
		if offered > maxTotal || asked > maxTotal {
			return fmt.Errorf("the nodes or the pods add up to more %s than Scoria can count", name)
		}
	}
	return nil
}
