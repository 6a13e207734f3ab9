package api

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// Dumps knows the latest state of each object, from dumps that were taken at intervals or the
// states that a watch printed.
type Dumps struct {
	latest map[string]*Object // by uid
	// seenIn has the files that had an object, if several did.
	seenIn map[string][]*input.File
	// overlap has the pairs of files that share some pod or job, and so show the same part of a cluster.
	overlap map[[2]*input.File]bool
}

// Latest returns the state that stands for a uid so far, or nil.
func (d *Dumps) Latest(uid string) *Object { return d.latest[uid] }

// Admit reports whether an object's state is the latest so far, and marks the one
// that it replaces. Without resource versions, that is the last to be read.
func (d *Dumps) Admit(o *Object) bool {
	if !o.Dumped {
		return true
	}
	if d.latest == nil {
		d.latest, d.seenIn, d.overlap = map[string]*Object{}, map[string][]*input.File{}, map[[2]*input.File]bool{}
	}
	old := d.latest[o.UID]
	if old == nil || old.Kind != o.Kind || old.FullName() != o.FullName() { // a copy that someone has edited is another object
		d.latest[o.UID] = o
		return true
	}
	if a, b := old.At.File, o.At.File; o.Kind == "Pod" || o.Kind == "Job" {
		d.overlap[[2]*input.File{a, b}], d.overlap[[2]*input.File{b, a}] = true, true
		d.seenIn[o.UID] = list.Unique(append(d.seenIn[o.UID], a, b))
	}
	before, _ := strconv.ParseUint(old.Version, 10, 64)
	if version, err := strconv.ParseUint(o.Version, 10, 64); err == nil && version < before {
		o.replace()
		return false
	}
	old.replace()
	d.latest[o.UID] = o
	return true
}

// Gone takes the last moment of which each file tells. Its result says when an object went:
// halfway between the last dump that has it and the next of that part of the cluster, if there is one.
func (d *Dumps) Gone(taken map[*input.File]sim.Time) func(*Object) (sim.Time, bool) {
	next := map[*input.File]sim.Time{}
	for pair := range d.overlap {
		if later := taken[pair[1]]; later > taken[pair[0]] {
			next[pair[0]] = min(cmp.Or(next[pair[0]], later), later)
		}
	}
	return func(o *Object) (sim.Time, bool) {
		// A state that has not changed may have been read from any of the dumps that have it.
		last := slices.MaxFunc(append(d.seenIn[o.UID], o.At.File), func(a, b *input.File) int { return cmp.Compare(taken[a], taken[b]) })
		return (taken[last] + next[last]) / 2, next[last] > 0 && o.Dumped
	}
}

// replace counts an object whose later state stands for it.
func (o *Object) replace() {
	o.Replaced = true
	o.Use()
}
