// Package budget counts PodDisruptionBudgets as Kubernetes' disruption controller does.
package budget

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/scoria-sim/scoria/sim"
)

// Used reports whether a budget selects any pod of the world.
func Used(w *sim.World) bool {
	return slices.ContainsFunc(w.Shapes, func(shape *sim.Shape) bool { return len(shape.Constraints.Budgets) > 0 })
}

// Allowed returns how many more of its pods each budget let go when the cycle began. A
// running pod is healthy, and one that waits or was evicted is expected too.
func Allowed(s *sim.Session) map[*sim.Budget]int {
	healthy, expected := map[*sim.Budget]int{}, map[*sim.Budget]int{}
	for job := range s.Jobs() {
		for i := range job.Roles {
			role := &job.Roles[i]
			for _, b := range role.Shape.Constraints.Budgets {
				healthy[b] += role.Count(sim.PodRunning) + role.Count(sim.PodEvicted)
				expected[b] += int(role.Spec.Replicas) - role.Count(sim.PodSucceeded) - role.Unmade()
			}
		}
	}
	for b, pods := range expected {
		healthy[b] = max(healthy[b]-desired(b, pods), 0)
	}
	return healthy
}

// desired returns how many of the expected pods must stay healthy. Readers refuse a limit that
// is not valid.
func desired(b *sim.Budget, expected int) int {
	if b.MaxUnavailable != nil {
		most, _ := intstr.GetScaledValueFromIntOrPercent(b.MaxUnavailable, expected, true)
		return max(expected-most, 0)
	}
	if b.MinAvailable == nil {
		return expected // the controller then expects no pods, and allows no disruption
	}
	least, _ := intstr.GetScaledValueFromIntOrPercent(b.MinAvailable, expected, true)
	return least
}
