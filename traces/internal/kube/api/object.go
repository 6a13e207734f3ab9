// Package api has what the readers of every kind of Kubernetes object share: which of its states
// stands, why a cluster would refuse it, its amounts, and what a replay of it would miss.
package api

import (
	"errors"
	"fmt"

	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

// ErrDuplicate begins the error for a second object of one name, which is never excused.
var ErrDuplicate = errors.New("there is already")

// An Object is a manifest's, with what a replay of it would miss.
type Object struct {
	*manifest.Object
	Gaps []Gap
	// Recorded is set for one from a recording, and Replaced once a later state has been read.
	Recorded, Replaced bool
}

// Scan visits the objects of a file.
func Scan(file *input.File, visit func(*Object) error) error {
	return manifest.Scan(file, func(o *manifest.Object) error { return visit(&Object{Object: o}) })
}

// Volcano's API groups.
const (
	SchedulingGroup = "scheduling.volcano.sh"
	BatchGroup      = "batch.volcano.sh"
)

// Skip counts the object as one of a kind that the file was not read for.
func (o *Object) Skip() {
	reason := "kind " + o.Kind
	switch {
	case o.Is("", "Node"):
		reason += ", which --fleet reads"
	case o.Is(SchedulingGroup, "Queue"):
		reason += ", which --queues reads"
	case o.Is("", "Pod"), o.Kind == "Job" && o.Group == BatchGroup, o.Is(SchedulingGroup, "PodGroup"):
		reason += ", which --trace reads"
	case o.Kind == "Job" || o.Kind == "PodGroup" || o.Kind == "Queue":
		reason += ", but not Volcano's"
	}
	o.At.File.Skip(reason)
}

// Excuse skips a dumped object that has an error, since its cluster accepted it
// and the rest of the dump is as good without it. It returns any other's error.
func (o *Object) Excuse(err error) error {
	if err == nil || !o.Dumped || errors.Is(err, ErrDuplicate) {
		return err
	}
	reason := "kind " + o.Kind + ", but unreadable"
	o.At.File.Skip(reason)
	o.PlaceOf(err).Warnf(reason, "%s %.80q is skipped: %v", o.Kind, o.Name, err)
	return nil
}

// RefusedIn returns the reason for which a cluster would not take the field with the given path.
func RefusedIn(path, format string, args ...any) error {
	return manifest.In(path, fmt.Errorf("a cluster would refuse it: "+format, args...))
}
