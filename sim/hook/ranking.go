package hook

import "github.com/scoria-sim/scoria/sim/cluster"

// A Ranking gives a plugin's JobOrder as keys, so that an action can keep jobs in order from one
// cycle to the next. Only Scoria's own plugins give one.
type Ranking struct {
	// Key returns the job's key as of the cycle's beginning. Lower ones go first.
	Key func(*cluster.Job) [2]int64
	// Rises is set if the key of a job may rise while it runs. Otherwise it may only fall then. Any
	// other change follows a move of one of the job's pods, or is told to Changed, if an action has set that.
	Rises   bool
	Changed func(*cluster.Job)
}
