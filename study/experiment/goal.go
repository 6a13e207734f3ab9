package experiment

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
)

// A Goal is a metric with the direction in which it should move.
type Goal struct {
	Metric   string `json:"metric"`
	Maximize bool   `json:"maximize,omitzero"`
}

// ParseGoal takes a metric, after "min:" or "max:" if it has no better direction.
func ParseGoal(value string) (Goal, error) {
	if prefix, name, _ := strings.Cut(value, ":"); prefix == "min" || prefix == "max" {
		return Goal{name, prefix == "max"}, nil
	}
	better := metric.Of(value).Better
	if better == metric.Neither {
		return Goal{}, fmt.Errorf("%q is not a metric with a better direction; if it is spelt right, write min:%[1]s or max:%[1]s", value)
	}
	return Goal{value, better == metric.More}, nil
}

func (g Goal) Direction() metric.Direction {
	if g.Maximize {
		return metric.More
	}
	return metric.Less
}

// Loss is lower for a better value, and highest for none.
func (g Goal) Loss(value float64) float64 {
	if math.IsNaN(value) {
		return math.Inf(1)
	}
	return -float64(g.Direction()) * value
}

// Lead returns the goal that decides the study.
func (s *Study) Lead() Goal {
	switch {
	case len(s.Goals) > 0:
		return s.Goals[0]
	case s.Kind == Plan:
		return Goal{s.Limits[0].Metric, s.Limits[0].AtLeast}
	case s.Source.WhatIf.Fill > 0:
		return Goal{Metric: "peak." + sim.GPU, Maximize: true}
	}
	return Goal{Metric: cmp.Or(s.Recommendation.Metric, metric.WaitMean)}
}
