// Package kube turns a cluster's own objects into nodes, queues and jobs, as Kubernetes
// and Volcano would take them. It also writes queues.
package kube

import (
	"errors"

	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

var errDuplicate = errors.New("there is already")

// An object is a manifest's, with what a replay of it would miss.
type object struct {
	*manifest.Object
	gaps []gap
	// recorded is set for one from a recording, and replaced once a later state has been read.
	recorded, replaced bool
}

func scan(file *input.File, visit func(*object) error) error {
	return manifest.Scan(file, func(o *manifest.Object) error { return visit(&object{Object: o}) })
}

const (
	schedulingGroup = "scheduling.volcano.sh"
	batchGroup      = "batch.volcano.sh"
)

// skip counts the object as one of a kind that the file was not read for.
func (o *object) skip() {
	reason := "kind " + o.Kind
	switch {
	case o.Is("", "Node"):
		reason += ", which --fleet reads"
	case o.Is(schedulingGroup, "Queue"):
		reason += ", which --queues reads"
	case o.Is("", "Pod"), o.Kind == "Job" && o.Group == batchGroup, o.Is(schedulingGroup, "PodGroup"):
		reason += ", which --trace reads"
	case o.Kind == "Job" || o.Kind == "PodGroup" || o.Kind == "Queue":
		reason += ", but not Volcano's"
	}
	o.At.File.Skip(reason)
}

// excuse skips a dumped object that has an error, since its cluster accepted it
// and the rest of the dump is as good without it. It returns any other's error.
func (o *object) excuse(err error) error {
	if err == nil || !o.Dumped || errors.Is(err, errDuplicate) {
		return err
	}
	reason := "kind " + o.Kind + ", but unreadable"
	o.At.File.Skip(reason)
	o.PlaceOf(err).Warnf(reason, "%s %.80q is skipped: %v", o.Kind, o.Name, err)
	return nil
}
