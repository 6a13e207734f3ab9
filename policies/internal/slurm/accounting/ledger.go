// Package accounting is Slurm's books: the tree of associations with their decaying usage and
// fair shares, the trackable resources (TRES) and their billing, and the limits of associations and QOS.
//
// It knows nothing of the queue or of the choice of nodes. The controller counts a job in when it
// starts and out when it ends, and charges it for the time between.
package accounting

import "github.com/scoria-sim/scoria/sim"

// Unlimited is the time limit that Slurm plans with for a job that has none.
const Unlimited = 365 * sim.Day

// A Config has the keys of slurm.conf that bear on usage and limits.
type Config struct {
	Period, HalfLife sim.Time
	// Reset is PriorityUsageResetPeriod, in lower case.
	Reset string
	// Dampening is FairShareDampeningFactor, which only the Classic algorithm has.
	Dampening        float64
	Classic, MaxTRES bool
	// Limits and SafeLimits are AccountingStorageEnforce's limits and safe.
	Limits, SafeLimits bool
}

// A Ledger is one run's books.
type Ledger struct {
	accounts
	TRES     TRESTable
	world    *sim.World
	policies map[policyKey]*Policy
	tallies  map[tallyKey]*tally
	// metered has the tallies whose limits are on usage over time.
	metered []*tally
	// decay is what is left of usage after a second, and lastLeft after lastSpan.
	decay, lastLeft float64
	lastSpan        sim.Time
}

// NewLedger returns books in which no job runs.
func NewLedger(w *sim.World, config *Config) *Ledger {
	l := &Ledger{
		accounts: *newAccounts(w, config), TRES: newTRESTable(w), world: w,
		policies: map[policyKey]*Policy{}, tallies: map[tallyKey]*tally{}, decay: 1, lastLeft: 1,
	}
	if config.HalfLife > 0 {
		l.decay = 1 - 0.693/config.HalfLife.Seconds() // as Slurm rounds ln 2
	}
	return l
}

// Metered reports whether any job so far has a limit on usage over time.
func (l *Ledger) Metered() bool { return len(l.metered) > 0 }

// A Job is what the books know of one.
type Job struct {
	Policy *Policy
	// Width is how many nodes it needs, and Limit its time limit.
	Width int
	Limit sim.Time
	// Counted is its TRES as its size and the limits count them while it waits.
	Counted []int64

	// The rest is for when it runs. Held is its TRES, and Cost their billing.
	Nodes []int
	Held  []int64
	Cost  float64
	// Charged is the time up to which its usage is booked, and End that of its limit.
	Charged, End sim.Time
}
