package hook

import (
	"github.com/scoria-sim/scoria/sim/cluster"
	"github.com/scoria-sim/scoria/sim/world"
)

// A Ranking gives a plugin's JobOrder as keys, so that an action can keep jobs in order from one
// cycle to the next. Only Scoria's own plugins give one.
type Ranking struct {
	// Key returns the job's key as of the cycle's beginning. Lower ones go first.
	Key func(*cluster.Job) [2]int64
	// Ceiling is set if the key of a job may rise while it runs, and returns one that it will not pass
	// by some time. Otherwise it may only fall then. Any other change follows a move of one of the
	// job's pods, or is told to Changed, if an action has set that.
	Ceiling func(job *cluster.Job, by world.Time) [2]int64
	Changed func(*cluster.Job)
}
