package explain

import (
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
)

// OfRecord prepares the replay of a run that was never stored, given the record that
// [scenario.Run.Simulate] returned for it.
func OfRecord(run scenario.Run, record *sim.Record) *Replay {
	w, stays := record.World, record.Stays
	r := &Replay{Findings: run.Config.Findings, Path: "memory", run: run, world: w, effort: defaultEffort}
	r.stored = placements{
		rows:    len(stays),
		pod:     func(i int) string { return w.Jobs[stays[i].Job].PodName(int(stays[i].Role), int(stays[i].Pod)) },
		node:    func(i int) string { return w.Nodes[stays[i].Node].Name },
		start:   func(i int) float64 { return stays[i].Start.Seconds() },
		end:     func(i int) float64 { return stays[i].End.Seconds() },
		outcome: func(i int) string { return stays[i].Outcome.String() },
		job:     func(i int) string { return w.Jobs[stays[i].Job].Name },
	}
	for _, job := range record.Jobs {
		r.starts, r.ends = append(r.starts, job.Start), append(r.ends, job.End)
	}
	return r
}
