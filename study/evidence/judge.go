package evidence

import (
	"reflect"
	"slices"

	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/whatif"
	"github.com/scoria-sim/scoria/traces"
)

// A Run is what there is to know of one run.
type Run struct {
	Files []traces.File
	// FileJobs counts the jobs of the files, of which the world may have a part.
	FileJobs int
	World    *sim.World
	// Dated is set for a trace with real dates, which stands for a real cluster's history.
	Dated   bool
	Changes whatif.Changes
	Account whatif.Account
	Warmup  sim.Time
	// Config is the configuration's name, and Unmodelled its parts that may bear on this world.
	Config     string
	Unmodelled []config.Finding
	// Unlimited is set if the queues have limits that the configuration does not hold them to.
	Unlimited bool
	Summary   *results.Summary
}

// A Question is what a study asks of its runs. The zero value is for a run that
// is looked at by itself.
type Question struct {
	// Advises is set if the answer is to hold beyond this trace.
	Advises bool
	// Metrics are those that the user named.
	Metrics []string
	// VariesLoad is set if the answer is about the load.
	VariesLoad bool
	// Present is the world with today's fleet, if the answer is a fleet.
	Present *sim.World
}

// Judge returns the caveats on a run, the grave ones first.
func Judge(r Run, q Question) []Caveat {
	caveats := slices.Concat(r.gaps(q), r.unmodelled())
	// A list that fills a fleet has no times, and is meant to leave jobs over.
	if r.Changes.Fill == 0 {
		caveats = slices.Concat(r.cutOff(), caveats, r.warmup(), r.unrun(q), r.ranShort(), r.unlimited(), r.drained(), r.lateWaits(q),
			r.load(q), r.shortHistory(q), r.fewJobs(q), r.idleEnds(q), r.hiddenWaits(q), r.misfit(q))
	}
	return Merge(caveats)
}

// changeIn returns how much more of a resource the run's fleet has than today's.
func (r Run) changeIn(resource string, q Question) int64 {
	if q.Present == nil {
		return 0
	}
	return traces.Capacity(r.World.Nodes, resource) - traces.Capacity(q.Present.Nodes, resource)
}

// Fit is nil unless the trace records waits, and the run has no what-if.
func (r Run) Fit() *Fit {
	r.Changes.Prices = nil // they change no decision
	if !reflect.DeepEqual(r.Changes, whatif.Changes{}) {
		return nil
	}
	return FitOf(r.World, r.Config, r.Summary)
}

// misfit is for a run by itself. A study judges only its baseline.
func (r Run) misfit(q Question) []Caveat {
	if q.Advises {
		return nil
	}
	return r.Fit().Caveats(false, false)
}
