package whatif

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

// DefaultRepair is how long a node that fails stays away, unless the changes say.
const DefaultRepair = sim.Hour

// maxFailures bounds the failures that a run is expected to have.
const maxFailures = 2_000_000

// leastChance is that of a job to finish, below which its run is refused untried.
const leastChance = 0.001

// failNodes draws failures up to a horizon that most runs end well before.
func (c Changes) failNodes(in *traces.Inputs, account *Account) error {
	if !c.Fails() || len(in.Jobs) == 0 {
		return nil
	}
	c.Repair = cmp.Or(c.Repair, DefaultRepair)
	start, end := in.Jobs[0].Submit, sim.Time(0)
	for i := range in.Jobs {
		end = max(end, in.Jobs[i].Submit+in.Jobs[i].Length())
	}
	account.Horizon = max(c.Horizon, end+(end-start)/2)
	length := account.Horizon - start
	mtbfs, expected := make([]sim.Time, len(in.Nodes)), 0.0
	for i := range in.Nodes {
		mtbf, byKind := account.mtbfs[in.Nodes[i].Name]
		if !byKind {
			mtbf = c.MTBF
		}
		if mtbf > 0 {
			mtbfs[i], expected = mtbf, expected+float64(length)/float64(mtbf+c.Repair)
		}
	}
	if expected > maxFailures || account.Horizon > maxTime {
		return fmt.Errorf("too many failures to draw for a run of up to %s (the limit is %s): raise --mtbf, or add --checkpoint so that long jobs can finish",
			text.Time(length), text.Count(maxFailures))
	}
	in.Nodes = slices.Clone(in.Nodes)
	for i, mtbf := range mtbfs {
		if node := &in.Nodes[i]; mtbf > 0 {
			node.Outages = union(append(c.failures(node.Name, mtbf, start, account.Horizon), node.Outages...))
		}
	}
	for _, change := range c.KindMTBFs {
		kind, mtbf := cutLast(change)
		account.note("A node of %s fails after %s on average, and can be had again %s later.", kind, mtbf, text.Time(c.Repair))
	}
	if c.MTBF > 0 {
		account.note("Each %snode fails after %s on average, and is back %s later.", strings.Repeat("other ", min(len(c.KindMTBFs), 1)), text.Time(c.MTBF), text.Time(c.Repair))
	}
	return nil
}

// CheckFinishing refuses failures under which some job would almost surely not finish
// before their limit. A run would take until that limit to find it out.
func (c Changes) CheckFinishing(w *sim.World, checkpoint sim.Time) error {
	if c.MTBF == 0 || len(c.KindMTBFs) > 0 { // the job may find nodes that fail less
		return nil
	}
	// A pod can be lost once for each failure, and once for each MTBF of the longest run.
	longest := min(maxFailures*float64(c.MTBF+c.Repair)/float64(len(w.Nodes)), float64(maxTime))
	tries := min(maxFailures, longest/float64(c.MTBF))
	for j := range w.Jobs {
		length := w.Jobs[j].Length()
		stretch := min(length, cmp.Or(checkpoint, length))
		hopeless := func(nodes int64) bool { return c.chanceToRun(length, stretch, tries, nodes) < leastChance }
		// The first test is the cheaper, and passes every job that the second does.
		if hopeless(max(int64(w.Jobs[j].MinAvailable), 1)) && hopeless(fewestNodes(w, j)) && fitsFleet(w, j) {
			return fmt.Errorf("job %q must run for %s at a stretch, which takes too many failures of nodes that are up for %s on average (the limit is %s): "+
				"raise --mtbf, or give a --checkpoint shorter than it", w.Jobs[j].Name, text.Time(stretch), text.Time(c.MTBF), text.Count(maxFailures))
		}
	}
	return nil
}

// fewestNodes returns a lower bound on how many nodes a job needs at once, the failure of any of which stops it.
func fewestNodes(w *sim.World, job int) (nodes int64) {
	spec := &w.Jobs[job]
	if !spec.Together {
		return 1
	}
	var perNode int64
	for r := range spec.Roles {
		shape, most := w.ShapeOf(job, r), int64(0)
		for node := range w.Nodes {
			most = max(most, shape.Requests.Times(w.Capacity(node), int64(shape.MostPerNode())))
		}
		perNode += most
	}
	return max(int64(spec.MinAvailable)/max(perNode, 1), 1)
}

// chanceToRun returns Chernoff's bound on the chance that work on some nodes, which keeps only
// whole stretches of itself, runs for a length of time in so many tries for each node.
func (c Changes) chanceToRun(length, stretch sim.Time, tries float64, nodes int64) float64 {
	if stretch <= sim.Second {
		return 1
	}
	// Rounding puts a failure off by up to a second.
	tries *= float64(nodes)
	needed, expected := float64(length/stretch), tries/math.Expm1(float64(nodes)*float64(stretch-sim.Second)/float64(c.MTBF))
	part := min(expected/needed, 1)
	return math.Pow(part*math.Exp(1-part), min(needed, tries))
}

// fitsFleet reports whether the empty fleet would hold each of a job's roles. A job
// that never starts does not keep a run from ending.
func fitsFleet(w *sim.World, job int) bool {
	for r, role := range w.Jobs[job].Roles {
		requests, lacking := w.ShapeOf(job, r).Requests, int64(role.Replicas)
		for node := 0; node < len(w.Nodes) && lacking > 0; node++ {
			lacking -= requests.Times(w.Capacity(node), lacking)
		}
		if lacking > 0 {
			return false
		}
	}
	return true
}

// failures depend on the seed and the node's name alone, so they are the same in
// any fleet, and a later horizon only adds to them.
func (c Changes) failures(node string, mtbf, start, horizon sim.Time) []sim.Span {
	name := fnv.New64a()
	_, _ = name.Write([]byte(node)) // a hash never fails
	random := rand.New(rand.NewPCG(c.Seed, name.Sum64()))
	var outages []sim.Span
	for up := start; ; up = outages[len(outages)-1].End {
		// Whole seconds hide the last bits of a logarithm, which vary among processors.
		seconds := math.Ceil(min(random.ExpFloat64()*mtbf.Seconds(), maxTime.Seconds()))
		down := up + sim.Time(seconds)*sim.Second
		if down > horizon {
			return outages
		}
		outages = append(outages, sim.Span{Start: down, End: down + c.Repair})
	}
}

// union puts spans in order, and joins those that touch.
func union(spans []sim.Span) []sim.Span {
	slices.SortFunc(spans, func(a, b sim.Span) int { return cmp.Compare(a.Start, b.Start) })
	joined := spans[:0]
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && span.Start <= joined[last].End {
			joined[last].End = max(joined[last].End, span.End)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}
