package explain

import (
	"fmt"
	"iter"
	"slices"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
)

// A podRef is a pod by its job's index in the world and its own in the job.
type podRef struct{ job, index int }

// pods yields every pod's name.
func (r *Replay) pods() iter.Seq2[podRef, string] {
	return func(yield func(podRef, string) bool) {
		for job := range r.world.Jobs {
			spec, index := &r.world.Jobs[job], 0
			for role := range spec.Roles {
				for replica := range int(spec.Roles[role].Replicas) {
					if !yield(podRef{job, index}, spec.PodName(role, replica)) {
						return
					}
					index++
				}
			}
		}
	}
}

func (r *Replay) jobNamed(name string) int {
	return slices.IndexFunc(r.world.Jobs, func(job sim.JobSpec) bool { return job.Name == name })
}

// findPod returns the pod of a name or, given a job's name, the job's first pod.
func (r *Replay) findPod(name string) (ref podRef, found string, ok bool) {
	job := r.jobNamed(name)
	for pod, podName := range r.pods() {
		if podName == name {
			return pod, podName, true
		}
		if pod.job == job && !ok {
			ref, found, ok = pod, podName, true
		}
	}
	return ref, found, ok
}

// unknown is the error for a name that is neither a pod's nor a job's.
func (r *Replay) unknown(kind, name string) error {
	var known []string
	for pod, podName := range r.pods() {
		if pod.index == 0 {
			known = append(known, r.world.Jobs[pod.job].Name)
		}
		known = append(known, podName)
	}
	hint := text.DidYouMean(name, known)
	if hint == "" {
		hint = fmt.Sprintf("; 'scoria show %s %s' lists them", text.ShellPath(r.Path), map[string]string{"pod": "placements", "job": "jobs"}[kind])
	}
	return fmt.Errorf("the run has no %s %q%s", kind, name, hint)
}

func (r *Replay) tooLate(job int) error {
	if r.released(job) == sim.Never {
		return fmt.Errorf("job %s was never released, so it has no pods; --job names the jobs that it waited for", r.world.Jobs[job].Name)
	}
	return fmt.Errorf("an eviction loop ended the run before job %s arrived; 'scoria explain %s' names its jobs", r.world.Jobs[job].Name, text.ShellPath(r.Path))
}

func (r *Replay) findNode(name string) (int, error) {
	var known []string
	for i := range r.world.Nodes {
		known = append(known, r.world.Nodes[i].Name)
		if known[i] == name {
			return i, nil
		}
	}
	return 0, fmt.Errorf("the fleet has no node %q%s", name, text.DidYouMean(name, known))
}

// An Amount is a quantity of a resource, in CPUs, devices or bytes.
type Amount struct {
	Resource string  `json:"resource"`
	Amount   float64 `json:"amount"`
}

func (r *Replay) inUnits(v sim.Vector, resource int) float64 {
	return float64(v[resource]) / float64(sim.Unit(r.world.Resources[resource]))
}

// requests lists what a vector asks for, its place as a pod aside.
func (r *Replay) requests(v sim.Vector) []Amount {
	amounts := []Amount{}
	for resource, amount := range v {
		if amount > 0 && sim.Resource(resource) != sim.Pods {
			amounts = append(amounts, Amount{r.world.Resources[resource], r.inUnits(v, resource)})
		}
	}
	return amounts
}
