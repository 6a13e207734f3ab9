package plugin

import (
	"cmp"
	"errors"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/internal/filter"
	"github.com/scoria-sim/scoria/policies/internal/term"
	"github.com/scoria-sim/scoria/sim"
)

// Resources returns a list of resources with its defaults filled in.
func Resources(listed []configv1.ResourceSpec) (resources []term.Weighted) {
	if len(listed) == 0 {
		return term.CPUAndMemory
	}
	for _, r := range listed {
		resources = append(resources, term.Weighted{Resource: r.Name, Weight: cmp.Or(r.Weight, 1)})
	}
	return resources
}

// fit has no filter for room, which the engine checks, but for that of a pod which asks for nothing.
func fit(args policies.Arguments) (opener, error) {
	strategy, err := decode[configv1.ScoringStrategy](args, "scoringStrategy")
	allocation := term.Allocation{Resources: Resources(strategy.Resources), Free: strategy.Type != configv1.MostAllocated}
	if strategy.Type == configv1.RequestedToCapacityRatio {
		if ratio := strategy.RequestedToCapacityRatio; ratio == nil || len(ratio.Shape) == 0 {
			return nil, &policies.ArgumentError{Key: "scoringStrategy", Err: errors.New("RequestedToCapacityRatio needs requestedToCapacityRatio.shape")}
		}
		allocation.Free, allocation.Curve = false, curve(strategy.RequestedToCapacityRatio.Shape)
	}
	return func(s *sim.Session, hooks *sim.Hooks) sim.Term {
		pods := reworded(filter.PodCount(s, hooks), "Too many pods")
		pods.Applies = func(shape *sim.Shape) bool { return shape.BestEffort }
		hooks.Filters = []sim.Filter{pods}
		return allocation.Term(s.World())
	}, err
}

// curve returns the score at each whole percentage, by straight lines between the shape's points.
func curve(shape []configv1.UtilizationShapePoint) *[101]int64 {
	const scale = 10 // from the shape's scores to a node's
	var scores [101]int64
	next := 0
	for percent := range int32(len(scores)) {
		for next < len(shape) && shape[next].Utilization < percent {
			next++
		}
		from, to := shape[max(next-1, 0)], shape[min(next, len(shape)-1)]
		scores[percent] = int64(scale*from.Score + scale*(to.Score-from.Score)*(percent-from.Utilization)/max(to.Utilization-from.Utilization, 1))
	}
	return &scores
}

func balanced(args policies.Arguments) (opener, error) {
	listed, err := decode[[]configv1.ResourceSpec](args, "resources")
	return func(s *sim.Session, _ *sim.Hooks) sim.Term { return term.Balance(s.World(), Resources(listed)) }, err
}
