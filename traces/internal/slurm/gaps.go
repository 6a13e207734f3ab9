package slurm

import (
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// gaps are what only all the records together can show.
type gaps struct {
	// unrecorded are the generic resources that nodes have, but that no job shows
	// and the accounting is not known to track. By default it tracks none.
	unrecorded []string
	// wholeGPUs is set if any job has a GPU to itself.
	wholeGPUs bool
}

func (r *JobReader) surveyGaps() gaps {
	isUsed := func(resource string) bool {
		return slices.ContainsFunc(r.records, func(rec *record) bool {
			_, listed := rec.total.Of(resource)
			return listed
		})
	}
	g := gaps{wholeGPUs: isUsed(sim.GPU)}
	for _, resource := range r.fleet.generic {
		if (!r.tracked[resource] || !r.hasTRES) && !isUsed(resource) {
			g.unrecorded = append(g.unrecorded, resource)
		}
	}
	return g
}

// note counts one job's gaps.
func (g gaps) note(at input.Place, parts []build.Gang, unmodelled []string) {
	for _, resource := range g.unrecorded {
		tres := strings.Replace(resource, sim.GPU, "gres/gpu", 1)
		at.NoteGap(input.Unrecorded, resource, "Have "+tres+" in AccountingStorageTRES in slurm.conf, and export the column AllocTRES of the jobs that ran since.")
	}
	for _, part := range parts {
		for _, amount := range part.Total {
			if g.wholeGPUs && (amount.Resource == resourceOf("shard") || amount.Resource == resourceOf("mps")) {
				unmodelled = append(unmodelled, "keeping shared GPUs from jobs that need whole ones")
			}
		}
	}
	slices.Sort(unmodelled)
	for _, what := range slices.Compact(unmodelled) {
		at.NoteGap(input.Unmodelled, what, "")
	}
}
