package kube

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	batch "volcano.sh/apis/pkg/apis/batch/v1alpha1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
)

const (
	submitAnnotation   = "scoria/submit"
	durationAnnotation = "scoria/duration"
)

// A timing is what an object says of its times. Each is nil if it does not say.
type timing struct {
	// submit is the annotation's, or else the creation time.
	submit *sim.Time
	// duration is the annotation's.
	duration *sim.Time
	// path leads to the metadata within the object.
	path string
	// created, start and end are as recorded.
	created, start, end *sim.Time
}

// A spelling is what the set's calendar tells times apart by.
type spelling struct{ isDate, isOffset bool }

// readTiming reads the annotations and the creation time.
func (r *TraceReader) readTiming(o *object, path string, meta *metav1.ObjectMeta) (t timing, err error) {
	t.path = path
	for _, key := range slices.Sorted(maps.Keys(meta.Annotations)) {
		if strings.HasPrefix(key, "scoria/") && key != submitAnnotation && key != durationAnnotation {
			return t, in(path+annotation(key), fmt.Errorf("unknown annotation %.80q; expected %s or %s", key, submitAnnotation, durationAnnotation))
		}
	}
	if text, given := meta.Annotations[durationAnnotation]; given {
		duration, err := cell.Duration(strings.TrimSpace(text))
		if err != nil {
			return t, in(path+annotation(durationAnnotation), fmt.Errorf("%s is %.80q: %w", durationAnnotation, text, err))
		}
		t.duration = &duration
	}
	t.created = r.see(meta.CreationTimestamp)
	t.submit = t.created
	isDate, field := true, "metadata.creationTimestamp"
	if text, given := meta.Annotations[submitAnnotation]; given {
		t.submit, field = new(sim.Time), annotation(submitAnnotation)
		if *t.submit, isDate, err = r.clock.Instant(strings.TrimSpace(text)); err != nil {
			return t, in(path+field, fmt.Errorf("%s is %.80q: %w", submitAnnotation, text, err))
		}
	}
	if t.submit != nil {
		// Only the first of each spelling can be named in an error, and the search is slow.
		at, way := o.at, spelling{isDate, *t.submit < build.EarliestUnixTime}
		if !r.noted[way] {
			at, r.noted[way] = o.field(path+field), true
		}
		r.set.NoteInstant(at, *t.submit, isDate)
	}
	return t, nil
}

// see converts a timestamp, or returns nil for none, and keeps track of the latest.
func (r *TraceReader) see(stamp metav1.Time) *sim.Time {
	t, err := cell.Unix(stamp.Time)
	if err != nil && stamp.Unix() > 0 {
		r.tooLate = stamp.Time
	}
	if err != nil || t == 0 {
		return nil
	}
	r.latest = max(r.latest, t)
	return &t
}

// checkStamps refuses the object just read if it had a timestamp that is too late.
func (r *TraceReader) checkStamps(o *object) error {
	if r.tooLate.IsZero() {
		return nil
	}
	_, err := cell.Unix(r.tooLate)
	start := 0
	for v := range values(o.json) {
		written := bytes.TrimSuffix(o.json[start:v.end], []byte{'"'})
		if stamp, _ := time.Parse(time.RFC3339, string(written[bytes.LastIndexByte(written, '"')+1:])); stamp.Equal(r.tooLate) {
			return fieldError{error: fmt.Errorf("%s: %w", v.path, err), offset: v.end}
		}
		start = v.end
	}
	return err
}

func later(a, b *sim.Time) *sim.Time {
	if a == nil || b != nil && *b > *a {
		return b
	}
	return a
}

func earlier(a, b *sim.Time) *sim.Time {
	if a == nil || b != nil && *b < *a {
		return b
	}
	return a
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// podRecord returns when a pod took its place on a node, and when it gave it up.
func (r *TraceReader) podRecord(pod *corev1.Pod) (start, end *sim.Time) {
	var lastChange *sim.Time
	if pod.Status.StartTime != nil {
		start = r.see(*pod.Status.StartTime)
	}
	for _, condition := range pod.Status.Conditions {
		changed := r.see(condition.LastTransitionTime)
		lastChange = later(lastChange, changed)
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionTrue {
			start = earlier(start, changed)
		}
	}
	for _, statuses := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for _, status := range statuses {
			if running := status.State.Running; running != nil {
				start = earlier(start, r.see(running.StartedAt))
			}
			if terminated := status.State.Terminated; terminated != nil {
				start, end = earlier(start, r.see(terminated.StartedAt)), later(end, r.see(terminated.FinishedAt))
			}
		}
	}
	switch {
	case !hasEnded(pod):
		return start, nil
	case end == nil:
		return start, later(start, lastChange)
	}
	return start, end
}

// jobRecord returns when a Volcano Job first ran, and when it ended.
func (r *TraceReader) jobRecord(job *batch.Job) (start, end *sim.Time) {
	changed := r.see(job.Status.State.LastTransitionTime)
	for _, condition := range job.Status.Conditions {
		if condition.LastTransitionTime != nil {
			if at := r.see(*condition.LastTransitionTime); condition.Status == batch.Running {
				start = earlier(start, at)
			}
		}
	}
	switch job.Status.State.Phase {
	case batch.Running:
		start = earlier(start, changed)
	case batch.Completed, batch.Failed, batch.Terminated, batch.Aborted:
		end = changed
	}
	return start, end
}

// A runTime is how long a pod runs, if that is known.
type runTime struct {
	length        sim.Time
	known, cutOff bool
	path          string // of the field that states it, if one does
}

// runTime returns the first duration that the timings state, or else the first
// that they record.
func (r *TraceReader) runTime(timings ...timing) runTime {
	for _, t := range timings {
		if t.duration != nil {
			return runTime{length: *t.duration, known: true, path: t.path + annotation(durationAnnotation)}
		}
	}
	for _, t := range timings {
		switch {
		case t.start == nil:
		case t.end == nil:
			return runTime{length: r.latest - *t.start, known: true, cutOff: true}
		default:
			return runTime{length: max(*t.end-*t.start, 0), known: true}
		}
	}
	return runTime{}
}
