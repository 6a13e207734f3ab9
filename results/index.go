package results

import (
	"sync"

	"github.com/scoria-sim/scoria/sim"
)

// An Index has what results need to know of a world. It is worked out when it is
// first needed, and any number of runs may share it.
type Index struct{ groups func() *groups }

// groups are the ways in which a world's jobs are told apart.
type groups struct {
	queues, users, accounts, sizes partition
	attributes                     []attribute
	byAttribute                    []partition
	recordedHolds                  map[int]sim.Time
	hasPrices                      bool
}

// NewIndex returns the index of a world.
func NewIndex(w *sim.World) *Index {
	return &Index{sync.OnceValue(func() *groups {
		due := newShares(w)
		g := &groups{
			queues: byQueue(w, due), users: byUser(w, due), accounts: byAccount(w, due), sizes: bySize(w), attributes: attributesOf(w),
			recordedHolds: recordedHolds(w), hasPrices: isPriced(w),
		}
		g.byAttribute = byAttributes(w.Jobs, g.attributes)
		return g
	})}
}
