// Package whatif changes a workload before it is replayed: a window of the
// trace, a denser one or one redrawn by days, and a fleet that is resized or fails.
package whatif

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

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
	// QueueWeights has changes such as "research=3".
	QueueWeights []string `json:"queue_weights,omitempty"`

	// Fill, if not 0, turns the trace into a list that asks for so many times the fleet's GPUs.
	Fill float64 `json:"fill,omitzero"`
	// ExactEstimates gives each job its true run time as its estimate.
	ExactEstimates bool `json:"exact_estimates,omitzero"`

	// MTBF, if not 0, is the mean time for which a node is up between failures.
	MTBF   sim.Time `json:"mtbf_us,omitzero"`
	Repair sim.Time `json:"repair_us,omitzero"`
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
	if c.Resample || c.MTBF > 0 || c.Fill > 0 {
		c.Seed = seed
	}
	return c
}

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
}

func (a *Account) note(format string, args ...any) {
	a.Notes = append(a.Notes, fmt.Sprintf(format, args...))
}

// Apply returns changed inputs, which share with the given ones all that is the same.
func (c Changes) Apply(in traces.Inputs) (traces.Inputs, Account, error) {
	account := Account{Horizon: sim.Never, load: 1}
	for _, step := range []func(*traces.Inputs, *Account) error{c.weighQueues, c.changeTrace, c.changeFleet, c.fill, c.makeEstimatesExact, c.failNodes} {
		if err := step(&in, &account); err != nil {
			return in, account, err
		}
	}
	return in, account, nil
}

func (c Changes) weighQueues(in *traces.Inputs, account *Account) error {
	for _, change := range c.QueueWeights {
		name, value, _ := strings.Cut(change, "=")
		weight, err := strconv.ParseInt(value, 10, 32)
		if err != nil || weight < 1 {
			return fmt.Errorf("--queue-weight %s: want QUEUE=WEIGHT, with a whole weight of 1 or more", change)
		}
		in.Queues = slices.Clone(in.Queues)
		i := slices.IndexFunc(in.Queues, func(q sim.QueueSpec) bool { return q.Name == name })
		if i < 0 {
			if name != "default" && !slices.ContainsFunc(in.Jobs, func(j sim.JobSpec) bool { return j.Queue == name && name != "" }) {
				return fmt.Errorf("--queue-weight %s: no job and no file has a queue %q", change, name)
			}
			i, in.Queues = len(in.Queues), append(in.Queues, sim.QueueSpec{Name: name})
		}
		in.Queues[i].Weight = int32(weight)
		account.note("The queue %s has weight %d.", name, weight)
	}
	return nil
}
