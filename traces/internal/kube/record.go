package kube

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	batch "volcano.sh/apis/pkg/apis/batch/v1alpha1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
)

// A record is what a status tells of a run. Each time is nil if it does not say.
type record struct {
	start, end *sim.Time
	// over is set once the pod or job has ended, whether or not that has a time.
	over bool
	// ran is set if it held a node at some time, whether or not that is known.
	ran bool
	// node is the one that a pod really got.
	node string
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed || pod.DeletionTimestamp != nil
}

// podRecord returns when a pod took its place on a node, and when it gave it up.
func (r *TraceReader) podRecord(pod *corev1.Pod) record {
	var start, end, initEnd, lastChange *sim.Time
	status := &pod.Status
	if status.StartTime != nil {
		start = r.see(*status.StartTime)
	}
	for _, condition := range status.Conditions {
		changed := r.see(condition.LastTransitionTime)
		lastChange = later(lastChange, changed)
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionTrue {
			start = earlier(start, changed)
		}
	}
	finished := 0
	for i, container := range slices.Concat(status.ContainerStatuses, status.InitContainerStatuses) {
		state := container.State
		if state.Running != nil {
			start = earlier(start, r.see(state.Running.StartedAt))
		}
		if state.Terminated == nil {
			continue
		}
		start = earlier(start, r.see(state.Terminated.StartedAt))
		switch at := r.see(state.Terminated.FinishedAt); {
		case i < len(status.ContainerStatuses) && at != nil:
			end = later(end, at)
			finished++
		case state.Terminated.ExitCode != 0:
			end = later(end, at)
		default:
			initEnd = later(initEnd, at)
		}
	}
	switch {
	case !hasEnded(pod):
		return record{start: start, ran: start != nil, node: pod.Spec.NodeName}
	case finished > 0 && finished == len(status.ContainerStatuses):
		end = later(end, initEnd) // a sidecar outlives the main containers
	case status.Phase != corev1.PodSucceeded && status.Phase != corev1.PodFailed:
		// The deletion is dated by its deadline, which may be after the dump was made.
		if deadline, err := cell.Unix(pod.DeletionTimestamp.Time); err == nil {
			end = &deadline
		}
	case start != nil && lastChange != nil && *lastChange > *start:
		// A container that was evicted, or lost with its node, may have no end of its own.
		end = later(end, lastChange)
	}
	rejected := end == nil && (strings.HasPrefix(status.Reason, "OutOf") || status.Reason == "UnexpectedAdmissionError" || status.Reason == "NodeAffinity")
	return record{start: start, end: end, node: pod.Spec.NodeName, over: true, ran: start != nil && !rejected || status.Phase == corev1.PodSucceeded}
}

// jobRecord returns when a Volcano Job ran, and whether the start is inferred.
//
// Volcano's controller dates the current phase anew whenever a count of pods
// changes. Older versions add a condition each time, so the first Running one is
// the start. Newer ones keep only the last of each phase. Once a pod has ended,
// the nearest that they have to the start is the last change while Pending.
func (r *TraceReader) jobRecord(job *batch.Job) (run record, inferred bool) {
	status := &job.Status
	changed := r.see(status.State.LastTransitionTime)
	first := map[batch.JobPhase]*sim.Time{}
	for _, condition := range status.Conditions {
		if condition.LastTransitionTime != nil {
			first[condition.Status] = earlier(first[condition.Status], r.see(*condition.LastTransitionTime))
		}
	}
	run.start = first[batch.Running]
	switch status.State.Phase {
	case batch.Running:
		run.start = cmp.Or(run.start, changed)
	case batch.Pending, batch.Restarting:
		return record{}, false
	case batch.Completing, batch.Completed, batch.Failed, batch.Terminating, batch.Terminated, batch.Aborting, batch.Aborted:
		run.end, run.over = changed, true
	}
	run.ran = run.start != nil || status.State.Phase == batch.Completed || status.Succeeded+status.Failed > 0

	var replicas int32
	for _, task := range job.Spec.Tasks {
		replicas += task.Replicas
	}
	unchanged := replicas == 1 || !run.over && replicas == job.Spec.MinAvailable && status.Succeeded+status.Failed == 0
	keepsAll := len(status.Conditions) > len(first)
	if pending := first[batch.Pending]; pending != nil && run.start != nil && *pending < *run.start && !unchanged && !keepsAll {
		run.start, inferred = pending, true
	}
	return run, inferred
}

// podSpec returns what sets a pod apart, with where and when it really started.
func (run *record) podSpec(name string, duration sim.Time) sim.PodSpec {
	spec := sim.PodSpec{Name: name, Duration: duration}
	if run.start != nil {
		spec.Node, spec.RecordedStart = run.node, *run.start
	}
	return spec
}
