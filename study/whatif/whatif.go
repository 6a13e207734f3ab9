// Package whatif changes a workload before it is replayed: a window of the
// trace, a denser one or one redrawn by days, and a fleet that is resized or fails.
package whatif

import (
	"fmt"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

// maxTime keeps every instant far from the clock's end.
const maxTime = 2000 * 365 * sim.Day

// Changes say how a workload differs from its files, in the order in which they
// are made. The zero value changes nothing.
type Changes struct {
	// From and Until, if not 0, are times after the trace's first submit.
	From  sim.Time `json:"from_us,omitzero"`
	Until sim.Time `json:"until_us,omitzero"`
	// Grow has changes such as "research=2" and "all=1.5", which multiply the jobs.
	Grow []string `json:"grow,omitempty"`
	// Load, if not 0, makes arrivals that many times as dense.
	Load float64 `json:"load,omitzero"`
	// Part, if not zero, keeps only some of the jobs.
	Part Part `json:"part,omitzero"`
	// Resample redraws the days that follow the first Settle of the trace, which is a warm-up.
	Resample bool     `json:"resample,omitzero"`
	Settle   sim.Time `json:"settle_us,omitzero"`

	// Nodes has changes such as "T4=12", "T4=+4", "all=x1.5" and "new=4:cpu=64,memory=256Gi".
	Nodes []string `json:"nodes,omitempty"`
	// KindLabel, if set, is the label whose value is a node's kind.
	KindLabel string `json:"kind_label,omitempty"`
	// Prices has such as "T4=1.5", for an hour of a node.
	Prices []string `json:"price,omitempty"`
	// Autoscale has such as "T4=0..20". The zero value of Scaling stands for the autoscaler's defaults.
	Autoscale []string `json:"autoscale,omitempty"`
	sim.Scaling
	// QueueWeights has changes such as "research=3", and Quotas such as "queue.research.capability.cpu=64".
	QueueWeights []string `json:"queue_weights,omitempty"`
	Quotas       []string `json:"quota,omitempty"`

	// Fill, if not 0, turns the trace into a list that asks for so many times the fleet's GPUs.
	Fill float64 `json:"fill,omitzero"`
	// ExactEstimates gives each job its true run time as its estimate.
	ExactEstimates bool `json:"exact_estimates,omitzero"`

	// MTBF, if not 0, is the mean time for which a node is up between failures. KindMTBFs has such as "spot=6h".
	MTBF      sim.Time `json:"mtbf_us,omitzero"`
	KindMTBFs []string `json:"kind_mtbf,omitempty"`
	Repair    sim.Time `json:"repair_us,omitzero"`
	// Horizon is an instant up to which failures must be drawn, however short the trace.
	Horizon sim.Time `json:"horizon_us,omitzero"`

	// Seed draws the days, the list and the failures.
	Seed uint64 `json:"seed,omitzero"`
}

// A Part is the jobs from index First up to, but not including, End.
type Part struct {
	First int `json:"first"`
	End   int `json:"end"`
}

// Seeded returns the changes with a run's seed, if they draw on one.
func (c Changes) Seeded(seed uint64) Changes {
	c.Seed = 0
	if c.Resample || c.Fails() || c.Fill > 0 {
		c.Seed = seed
	}
	return c
}

// Fails reports whether any node may fail at random.
func (c Changes) Fails() bool { return c.MTBF > 0 || len(c.KindMTBFs) > 0 }

// An Account says what came of the changes.
type Account struct {
	// Notes are sentences for the user.
	Notes []string
	// Horizon is the instant up to which nodes fail, or [sim.Never] if none does.
	Horizon sim.Time

	// Unscaled are the jobs that From and Until keep, before the load moves them.
	// A [Part] indexes them.
	Unscaled []sim.JobSpec

	// first is the files' first submit, and start that of the jobs that are replayed.
	// A load leaves in place origin, and the services that arrive before it.
	first, start, origin sim.Time
	load                 float64
	// nodes are the fleet before any change.
	nodes []sim.NodeSpec
	// mtbfs has each node's, by name, if the fleet was sorted into kinds.
	mtbfs map[string]sim.Time
}

func (a *Account) note(format string, args ...any) {
	a.Notes = append(a.Notes, fmt.Sprintf(format, args...))
}

// Apply returns changed inputs, which share with the given ones all that is the same.
func (c Changes) Apply(in traces.Inputs) (traces.Inputs, Account, error) {
	account := Account{Horizon: sim.Never, load: 1}
	for _, step := range []func(*traces.Inputs, *Account) error{c.changeTrace, c.changeFleet, c.setQuotas, c.fill, c.makeEstimatesExact, c.failNodes} {
		if err := step(&in, &account); err != nil {
			return in, account, err
		}
	}
	return in, account, nil
}
