package results

import (
	"sync"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
)

// An Index has what results need to know of a world. It is worked out when it is
// first needed, and any number of runs may share it.
type Index struct{ groups func() *groups }

// groups are the ways in which a world's jobs are told apart.
type groups struct {
	queues, users, accounts, sizes partition
	attributes                     []attribute
	byAttribute                    []partition
	services                       int
	recordedHolds                  map[int]sim.Time
	hasPrices                      bool
	// idealEnd is when the last job would end if none waited.
	idealEnd sim.Time
}

// NewIndex returns the index of a world.
func NewIndex(w *sim.World) *Index {
	return &Index{sync.OnceValue(func() *groups {
		due := newShares(w)
		g := &groups{
			queues: byQueue(w, due), users: byUser(w, due), accounts: byAccount(w, due), sizes: bySize(w), attributes: attributesOf(w),
			services: world.CountServices(w.Jobs), recordedHolds: recordedHolds(w), hasPrices: isPriced(w),
		}
		g.byAttribute = byAttributes(w.Jobs, g.attributes)
		for j := range w.Jobs {
			g.idealEnd = max(g.idealEnd, w.Jobs[j].Submit+w.Jobs[j].Length())
		}
		return g
	})}
}
