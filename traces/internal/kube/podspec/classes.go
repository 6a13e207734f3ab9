package kube

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

// A priorityClass is what scheduling needs of a PriorityClass.
type priorityClass struct {
	value         int32
	neverPreempts bool
}

const classPath = "spec.priorityClassName"

// The classes that every cluster has.
const (
	clusterCritical = "system-cluster-critical"
	nodeCritical    = "system-node-critical"
)

// classes are a cluster's PriorityClasses, by name. The default one's is "".
type classes struct {
	defined map[string]priorityClass
	seen    map[string]priorityClass // built in, or known from pods that have them
	// dumped is set if a dump has listed the classes, so that any other has been deleted.
	dumped bool
}

func newClasses() classes {
	return classes{
		defined: map[string]priorityClass{},
		seen:    map[string]priorityClass{"": {}, clusterCritical: {value: 2_000_000_000}, nodeCritical: {value: 2_000_001_000}},
	}
}

func (c *classes) read(o *object) error {
	var written schedulingv1.PriorityClass
	if err := manifest.Decode(o.Object, &written); err != nil {
		return err
	}
	if _, twice := c.defined[o.Name]; twice && !o.Dumped {
		return fmt.Errorf("%w a class of this name", errDuplicate)
	}
	class := priorityClass{written.Value, written.PreemptionPolicy != nil && *written.PreemptionPolicy == corev1.PreemptNever}
	c.defined[o.Name], c.dumped = class, c.dumped || o.Dumped
	switch other, twice := c.defined[""]; {
	case !written.GlobalDefault:
	case twice && !o.Dumped:
		return refusedIn("globalDefault", "another class is already the globalDefault")
	case !twice || class.value < other.value: // Kubernetes takes the lowest
		c.defined[""] = class
	}
	o.Use()
	return nil
}

// ofPod returns the class that an object names for its pods.
func (c *classes) ofPod(o *object, name string) (priorityClass, error) {
	if class, defined := c.defined[name]; defined {
		return class, nil
	}
	if class, seen := c.seen[name]; seen {
		return class, nil
	}
	return c.missing(o, name)
}

// ofJob returns the class that an object names for its job. A pod keeps the
// priority of a class that is deleted, but Volcano looks up a job's in every cycle.
func (c *classes) ofJob(o *object, name string) (priorityClass, error) {
	_, defined := c.defined[name]
	if c.dumped && o.Dumped && !defined && name != "" && name != clusterCritical && name != nodeCritical {
		return c.missing(o, name)
	}
	return c.ofPod(o, name)
}

func (c *classes) missing(o *object, name string) (priorityClass, error) {
	if !o.Dumped {
		return priorityClass{}, fmt.Errorf("no file defines the PriorityClass %.80q; give 'kubectl get priorityclasses -o yaml' to --trace as well", name)
	}
	o.Warnf("no class", "no file defines its PriorityClass %.80q, so it has the default priority, as in Volcano once a class is deleted", name)
	return c.defined[""], nil
}
