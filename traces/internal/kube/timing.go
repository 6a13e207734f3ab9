package kube

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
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
	path    string
	created *sim.Time
	record
}

// A spelling is what the set's calendar tells times apart by.
type spelling struct{ isDate, isOffset bool }

// readTiming reads the annotations and the creation time.
func (r *TraceReader) readTiming(o *api.Object, path string, meta *metav1.ObjectMeta) (t timing, err error) {
	t.path = path
	for _, key := range slices.Sorted(maps.Keys(meta.Annotations)) {
		if strings.HasPrefix(key, "scoria/") && key != submitAnnotation && key != durationAnnotation {
			return t, manifest.In(path+manifest.Annotation(key), fmt.Errorf("unknown annotation %.80q; expected %s or %s", key, submitAnnotation, durationAnnotation))
		}
	}
	if text, given := meta.Annotations[durationAnnotation]; given {
		duration, err := cell.Duration(strings.TrimSpace(text))
		if err != nil {
			return t, manifest.In(path+manifest.Annotation(durationAnnotation), fmt.Errorf("%s is %.80q: %w", durationAnnotation, text, err))
		}
		t.duration = &duration
	}
	t.created = r.see(meta.CreationTimestamp)
	t.submit = t.created
	isDate, field := true, "metadata.creationTimestamp"
	if text, given := meta.Annotations[submitAnnotation]; given {
		t.submit, field = new(sim.Time), manifest.Annotation(submitAnnotation)
		*t.submit, isDate, err = r.clock.Instant(strings.TrimSpace(text))
		if err != nil {
			return t, manifest.In(path+field, fmt.Errorf("%s is %.80q: %w", submitAnnotation, text, err))
		}
	}
	if t.submit != nil {
		// Only the first of each spelling can be named in an error, and the search is slow.
		at, way := o.At, spelling{isDate, *t.submit < build.EarliestUnixTime}
		if !r.noted[way] {
			at, r.noted[way] = o.Field(path+field), true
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
	return new(r.squeeze(t))
}

// checkStamps refuses the object just read if it had a timestamp that is too late.
func (r *TraceReader) checkStamps(o *api.Object) error {
	if r.tooLate.IsZero() {
		return nil
	}
	_, err := cell.Unix(r.tooLate)
	return o.Blame(err, func(text string) bool {
		stamp, _ := time.Parse(time.RFC3339, text)
		return stamp.Equal(r.tooLate)
	})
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
			return runTime{length: *t.duration, known: true, path: t.path + manifest.Annotation(durationAnnotation)}
		}
	}
	for _, t := range timings {
		switch {
		case t.start == nil:
		case !t.over:
			return runTime{length: max(r.latest-*t.start, 0), known: true, cutOff: true}
		case t.end != nil:
			return runTime{length: max(*t.end-*t.start, 0), known: true}
		}
	}
	return runTime{}
}
