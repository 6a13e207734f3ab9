// Package sjf is the plugin that puts the shortest job first. It is not Volcano's.
package sjf

import (
	"cmp"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// Plugin declares the plugin.
func Plugin() policies.Plugin {
	return policies.Plugin{
		Name:    "sjf",
		Summary: "puts the job with the shortest estimate first",
		New:     policies.Fixed(open),
	}
}

func open(s *sim.Session) sim.Hooks {
	jobs := s.World().Jobs
	lengths := make([]sim.Time, len(jobs))
	for i := range jobs {
		lengths[i] = jobs[i].ExpectedLength()
	}
	return sim.Hooks{
		JobOrder: func(a, b *sim.Job) int { return cmp.Compare(lengths[a.Index], lengths[b.Index]) },
		Promises: sim.Promises{LocalJobOrder: true},
	}
}
