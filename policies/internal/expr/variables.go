package expr

import (
	"cmp"

	"github.com/scoria-sim/scoria/sim"
)

// A subject is what an expression is evaluated for. Its scope says what is set.
type subject struct {
	session    *sim.Session
	pod        *sim.Pod
	job        *sim.Job
	node       *sim.Node
	total, top float64
}

func (s subject) String() string {
	if s.node != nil {
		return "node " + s.node.Spec.Name
	}
	return "job " + s.job.Spec.Name
}

// A scope is how much an expression may see. Each includes those before it.
type scope uint8

const (
	jobScope scope = iota
	placementScope
	choiceScope
)

// inputs are what a variable depends on, beyond the node's spec and the pod's
// constraints. They decide how long the engine may keep an answer.
type inputs uint8

const (
	shape    inputs = 1 << iota // the pod's requests
	usage                       // the node's pods
	identity                    // the very pod or job
	changing                    // anything else, such as the clock
)

// A variable is a name that expressions may use.
type variable struct {
	scope  scope
	inputs inputs
	// zero gives the type of what get returns.
	zero any
	get  func(subject) any
	// vector, in place of get, gives an amount of each resource.
	vector func(subject) sim.Vector
}

func scalar[T any](scope scope, inputs inputs, get func(subject) T) variable {
	var zero T
	return variable{scope: scope, inputs: inputs, zero: zero, get: func(s subject) any { return get(s) }}
}

func amounts(scope scope, inputs inputs, vector func(subject) sim.Vector) variable {
	return variable{scope: scope, inputs: inputs, zero: 0.0, vector: vector}
}

// variables returns every variable by its name. docs/plugins.md describes them.
func variables() map[string]variable {
	const ofJob, ofPlacement = jobScope, placementScope
	return map[string]variable{
		"pod.name":     scalar(ofPlacement, identity, func(s subject) string { return s.pod.Name() }),
		"pod.role":     scalar(ofPlacement, identity, func(s subject) string { return s.pod.Role.Spec.Name }),
		"pod.index":    scalar(ofPlacement, identity, func(s subject) int { return s.pod.Index }),
		"pod.priority": scalar(ofPlacement, identity, func(s subject) int { return int(s.pod.Role.Spec.Priority) }),
		"pod.labels":   scalar(ofPlacement, 0, func(s subject) map[string]string { return s.pod.Shape.Constraints.Labels }),
		"pod.requests": amounts(ofPlacement, shape, func(s subject) sim.Vector { return s.pod.Shape.Requests }),

		"job.name":         scalar(ofJob, identity, func(s subject) string { return s.job.Spec.Name }),
		"job.user":         scalar(ofJob, identity, func(s subject) string { return s.job.Spec.User }),
		"job.priority":     scalar(ofJob, identity, func(s subject) int { return int(s.job.Spec.Priority) }),
		"job.pods":         scalar(ofJob, identity, func(s subject) int { return len(s.job.Pods) }),
		"job.minAvailable": scalar(ofJob, identity, func(s subject) int { return int(s.job.Spec.MinAvailable) }),
		"job.submit":       scalar(ofJob, identity, func(s subject) float64 { return s.job.Spec.Submit.Seconds() }),
		"job.estimate":     scalar(ofJob, identity, func(s subject) float64 { return s.job.Spec.Estimate.Seconds() }),
		"job.duration":     scalar(ofJob, identity, func(s subject) float64 { return longestPod(s.job).Seconds() }),
		"job.age":          scalar(ofJob, changing, func(s subject) float64 { return (s.session.Now() - s.session.Released(s.job)).Seconds() }),
		"job.remaining":    scalar(ofJob, changing, func(s subject) float64 { return s.session.JobRemaining(s.job).Seconds() }),
		"job.attained":     scalar(ofJob, changing, func(s subject) float64 { return (longestPod(s.job) - s.session.JobRemaining(s.job)).Seconds() }),
		"job.service":      scalar(ofJob, changing, func(s subject) float64 { return s.session.Service(s.job) }),
		"job.profile":      scalar(ofJob, identity, func(s subject) string { return s.job.Spec.Profile() }),
		"job.attributes":   scalar(ofJob, identity, func(s subject) map[string]string { return s.job.Spec.Attributes() }),
		"job.share":        scalar(ofJob, identity, func(s subject) float64 { return s.share(s.job.Allocated()) }),
		"job.requests":     amounts(ofJob, identity, func(s subject) sim.Vector { return s.job.MinResources() }),
		"job.allocated":    amounts(ofJob, identity, func(s subject) sim.Vector { return s.job.Allocated() }),

		"queue.name":      scalar(ofJob, identity, func(s subject) string { return s.job.Queue.Spec.Name }),
		"queue.weight":    scalar(ofJob, identity, func(s subject) int { return int(cmp.Or(s.job.Queue.Spec.Weight, 1)) }),
		"queue.priority":  scalar(ofJob, identity, func(s subject) int { return int(s.job.Queue.Spec.Priority) }),
		"queue.share":     scalar(ofJob, changing, func(s subject) float64 { return s.share(s.job.Queue.Allocated()) }),
		"queue.allocated": amounts(ofJob, changing, func(s subject) sim.Vector { return s.job.Queue.Allocated() }),

		"node.name":     scalar(ofPlacement, 0, func(s subject) string { return s.node.Spec.Name }),
		"node.index":    scalar(ofPlacement, 0, func(s subject) int { return s.node.Index }),
		"node.labels":   scalar(ofPlacement, 0, func(s subject) map[string]string { return s.node.Spec.Labels }),
		"node.pods":     scalar(ofPlacement, usage, func(s subject) int { return int(s.node.Used()[sim.Pods]) }),
		"node.speed":    scalar(ofPlacement, identity, func(s subject) float64 { return s.session.SpeedOn(s.job, s.node) }),
		"node.capacity": amounts(ofPlacement, 0, func(s subject) sim.Vector { return s.node.Capacity() }),
		"node.used":     amounts(ofPlacement, usage, func(s subject) sim.Vector { return s.node.Used() }),
		"node.free":     amounts(ofPlacement, usage, func(s subject) sim.Vector { return s.node.Free() }),

		"total": scalar(choiceScope, changing, func(s subject) float64 { return s.total }),
		"top":   scalar(choiceScope, changing, func(s subject) float64 { return s.top }),
		"time":  scalar(ofJob, changing, func(s subject) float64 { return s.session.Now().Seconds() }),
		"Mi":    scalar(ofJob, 0, func(subject) float64 { return 1 << 20 }),
		"Gi":    scalar(ofJob, 0, func(subject) float64 { return 1 << 30 }),
	}
}

func (s subject) share(allocated sim.Vector) float64 {
	share, _ := allocated.DominantShare(s.session.Capacity())
	return share
}

func longestPod(job *sim.Job) (longest sim.Time) {
	for i := range job.Pods {
		if pod := &job.Pods[i]; pod.Index == 0 || pod.Role.Spec.Pods != nil {
			longest = max(longest, pod.Role.Spec.PodDuration(pod.Index))
		}
	}
	return longest
}

// amountOf returns the getter of one resource of a vector, in cores, bytes or
// devices. A resource that the world lacks is 0.
func amountOf(world *sim.World, vector func(subject) sim.Vector, resource string) func(subject) any {
	r, found := world.Resource(resource)
	if !found && resource == "gpu" {
		resource = sim.GPU
		r, found = world.Resource(resource)
	}
	if !found {
		return func(subject) any { return 0.0 }
	}
	unit := float64(sim.Unit(resource))
	return func(s subject) any { return float64(vector(s)[r]) / unit }
}
