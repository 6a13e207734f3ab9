package world

import (
	"fmt"
	"slices"
)

// The engine adds amounts without looking for overflow, so a world must leave room for every sum.
const maxTotal = 1 << 62

func checkJob(job *JobSpec) error {
	if job.Submit < 0 || job.Submit > MaxInstant {
		return fmt.Errorf("its submit time of %g s is out of range", job.Submit.Seconds())
	}
	inRange := func(delay Time) bool { return delay >= 0 && delay <= MaxInstant-job.Submit }
	pods := 0
	for r := range job.Roles {
		role := &job.Roles[r]
		switch {
		case role.Template == nil:
			return fmt.Errorf("role %q has no template", role.Name)
		case role.MinAvailable < 0 || role.Replicas < 0:
			return fmt.Errorf("role %q needs %d of its %d replicas", role.Name, role.MinAvailable, role.Replicas)
		case role.Duration < 0 || role.Duration > MaxInstant:
			return fmt.Errorf("role %q has a duration of %g s, which is out of range", role.Name, role.Duration.Seconds())
		case role.Parallelism < 0 || role.Parallelism > 0 && role.Ordered:
			return fmt.Errorf("role %q has a parallelism that is negative, or is ordered as well", role.Name)
		case !inRange(role.Delay) || slices.ContainsFunc(role.Pods, func(pod PodSpec) bool { return !inRange(pod.Delay) }):
			return fmt.Errorf("role %q has a delay that is out of range", role.Name)
		case role.Parallelism > 0 && job.SharesWork:
			return fmt.Errorf("role %q has a parallelism, but the job's pods share their work", role.Name)
		case role.Pods != nil && len(role.Pods) != int(role.Replicas):
			return fmt.Errorf("role %q lists %d pods for %d replicas", role.Name, len(role.Pods), role.Replicas)
		}
		pods += int(role.Replicas)
	}
	if pods == 0 || job.MinAvailable < 0 || int(job.MinAvailable) > pods {
		return fmt.Errorf("it needs %d of its %d pods", job.MinAvailable, pods)
	}
	if traits := job.Traits; traits != nil && (traits.Pause < 0 || traits.Pause > MaxInstant) {
		return fmt.Errorf("its pause of %g s is out of range", traits.Pause.Seconds())
	}
	if mistake := CheckRoles(job.Roles); mistake != nil {
		return mistake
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
func (w *World) checkTotals(templates []usedTemplate) error {
	for r, name := range w.Resources {
		var offered, asked float64
		for _, capacity := range w.capacity {
			offered += float64(capacity[r])
		}
		for i, shape := range w.Shapes {
			asked += float64(templates[i].pods) * float64(shape.Requests[r])
		}
		if offered > maxTotal || asked > maxTotal {
			return fmt.Errorf("the nodes or the pods add up to more %s than Scoria can count", name)
		}
	}
	return nil
}
