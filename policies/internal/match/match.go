// Package match has the Kubernetes matching rules that filters and scores share.
package match

import (
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	helpers "k8s.io/component-helpers/scheduling/corev1"

	"github.com/scoria-sim/scoria/sim"
)

// Tolerates reports whether a pod tolerates a taint.
func Tolerates(pod *sim.Constraints, taint *corev1.Taint) bool {
	return helpers.TolerationsTolerateTaint(logr.Discard(), pod.Tolerations, taint, false)
}

// ToleratesNode reports whether a pod tolerates every taint that would keep it off a node.
func ToleratesNode(pod *sim.Constraints, node *sim.NodeSpec) bool {
	for i := range node.Taints {
		if taint := &node.Taints[i]; taint.Effect != corev1.TaintEffectPreferNoSchedule && !Tolerates(pod, taint) {
			return false
		}
	}
	return true
}
