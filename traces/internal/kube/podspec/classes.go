package podspec

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

// A Class is what scheduling needs of a PriorityClass.
type Class struct {
	Value         int32
	NeverPreempts bool
}

// ClassPath is the field in which a pod or a job names its class.
const ClassPath = "spec.priorityClassName"

// The classes that every cluster has.
const (
	clusterCritical = "system-cluster-critical"
	nodeCritical    = "system-node-critical"
)

// IsCritical reports whether a class is one of those.
func IsCritical(name string) bool { return name == clusterCritical || name == nodeCritical }

// NoteClass learns a class's value from a pod that has it.
func (r *Reader) NoteClass(name string, value int32) { r.seen[name] = Class{Value: value} }

// ReadClass reads a PriorityClass.
func (r *Reader) ReadClass(o *api.Object) error {
	var written schedulingv1.PriorityClass
	if err := manifest.Decode(o.Object, &written); err != nil {
		return err
	}
	if _, twice := r.defined[o.Name]; twice && !o.Dumped {
		return fmt.Errorf("%w a class of this name", api.ErrDuplicate)
	}
	class := Class{written.Value, written.PreemptionPolicy != nil && *written.PreemptionPolicy == corev1.PreemptNever}
	r.defined[o.Name], r.dumped = class, r.dumped || o.Dumped
	switch other, twice := r.defined[""]; {
	case !written.GlobalDefault:
	case twice && !o.Dumped:
		return api.RefusedIn("globalDefault", "another class is already the globalDefault")
	case !twice || class.Value < other.Value: // Kubernetes takes the lowest
		r.defined[""] = class
	}
	o.Use()
	return nil
}

// ClassOfPod returns the class that an object names for its pods.
func (r *Reader) ClassOfPod(o *api.Object, name string) (Class, error) {
	if class, defined := r.defined[name]; defined {
		return class, nil
	}
	if class, seen := r.seen[name]; seen {
		return class, nil
	}
	return r.missing(o, name)
}

// ClassOfJob returns the class that an object names for its job. A pod keeps the
// priority of a class that is deleted, but Volcano looks up a job's in every cycle.
func (r *Reader) ClassOfJob(o *api.Object, name string) (Class, error) {
	_, defined := r.defined[name]
	if r.dumped && o.Dumped && !defined && name != "" && !IsCritical(name) {
		return r.missing(o, name)
	}
	return r.ClassOfPod(o, name)
}

func (r *Reader) missing(o *api.Object, name string) (Class, error) {
	if !o.Dumped {
		return Class{}, fmt.Errorf("no file defines the PriorityClass %.80q; give 'kubectl get priorityclasses -o yaml' to --trace as well", name)
	}
	o.Warnf("no class", "no file defines its PriorityClass %.80q, so it has the default priority, as in Volcano once a class is deleted", name)
	return r.defined[""], nil
}
