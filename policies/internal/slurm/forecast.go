package slurm

import (
	"cmp"
	"slices"
	"sort"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
)

// firstBatch is the span of the first batch of jobs that a forecast releases.
const firstBatch = 30 * sim.Second

// endings has the running jobs in order of release. It is brought up to date only when it is read.
type endings struct {
	sorted, added []ending
	// ended is set if some of those jobs have.
	ended bool
	// soonest is no later than the end of any running job's limit.
	soonest sim.Time
}

type ending struct {
	release
	job *job
	// only is the job's node, or −1 if it began with several. It spares most scans a look at the job.
	only int
}

func (e *ending) on(nodes nodeSet) bool {
	if e.only >= 0 {
		return nodes.has(e.only)
	}
	return nodes.hasAny(e.job.Nodes)
}

func (e ending) over() bool { return e.job.Nodes == nil }

func (e *endings) noteStart(j *job) {
	if len(e.added) == cap(e.added) { // so that jobs do not pile up while no one reads
		e.added = slices.DeleteFunc(e.added, ending.over)
		e.added = slices.Grow(e.added, len(e.added))
	}
	only := -1
	if len(j.Nodes) == 1 {
		only = j.Nodes[0]
	}
	e.added, e.soonest = append(e.added, ending{j.release, j, only}), min(e.soonest, j.release.end)
}

func (e *endings) inOrder() []ending {
	if e.ended {
		e.sorted, e.added, e.ended = slices.DeleteFunc(e.sorted, ending.over), slices.DeleteFunc(e.added, ending.over), false
	}
	if len(e.added) > 0 {
		e.sorted, e.added = merge(e.sorted, e.added, func(a, b ending) int { return a.compare(b.release) }), e.added[:0]
	}
	return e.sorted
}

// A prospect is what the last forecast found for the job that is being placed.
type prospect struct {
	valid bool
	among nodeSet
	// needed is the first release that could do, and start the forecast, or 0 if it was not needed.
	needed release
	start  sim.Time
}

// forecast returns when the job could start on some of the given nodes, going by the running jobs'
// limits, and chooses them. It may return Never for a time after later or, if that is 0, after the window.
//
// As in Slurm, jobs are released in batches whose span doubles, so the time may be late.
func (c *controller) forecast(j *job, among nodeSet, later sim.Time) sim.Time {
	now, p := c.s.Now(), &c.backfill.last
	c.backfill.suited.intersect(among, c.suiting(j))
	among = c.backfill.suited
	if c.fitsNow(j, among) && c.choose(j, among, atPresent, nil) {
		c.size(j)
		p.valid = false
		return now
	}
	// Shortcut SlurmForecasts. Each class knows when its nodes come free, which gives the first
	// release that could do. No batch before that is tested, and none at all if it is too late.
	// Nor is the job's forecast made again while the nodes that come free are of no use to it.
	if !c.shortcuts.On(shortcut.SlurmForecasts) {
		return c.releaseUntilFits(j, among, atPresent, false)
	}
	if !p.valid || !slices.Equal(p.among, among) {
		copy(p.among, among)
		p.valid, p.needed, p.start = true, c.firstEnough(j, among), 0
	}
	if p.needed == whenEmpty || p.needed.end > cmp.Or(later, now+c.Backfill.Window) && !c.unsized(j) {
		c.shortcuts.Hit(shortcut.SlurmForecasts)
		return sim.Never
	}
	if p.start == 0 || len(j.parts) > 1 { // for which the attempt above may have undone the choice
		p.start = c.releaseUntilFits(j, among, p.needed, true)
	}
	return p.start
}

// releaseUntilFits tests the batches from the one with a given release on.
func (c *controller) releaseUntilFits(j *job, among nodeSet, needed release, quick bool) sim.Time {
	batches := batches{endings: c.backfill.inOrder(), among: among, span: firstBatch, step: c.Backfill.WindowLinear, quick: quick}
	for last, more := batches.next(); more; last, more = batches.next() {
		if !last.before(needed) && c.choose(j, among, last, nil) {
			c.size(j)
			return max(last.end, c.s.Now()+sim.Second) // a job may have outrun its limit
		}
	}
	return sim.Never
}

// firstEnough returns the release after which each part of the job has enough nodes, or whenEmpty.
func (c *controller) firstEnough(j *job, among nodeSet) release {
	needed := atPresent
	for _, part := range j.parts {
		lacking := part.nodes - c.roomFor(part.class).shared(among)
		if part.class.suited.shared(among) < part.nodes {
			return whenEmpty
		}
		for i, openings := 0, c.openingsFor(part.class); lacking > 0; i++ {
			if o := &openings[i]; among.has(o.node) {
				if lacking--; lacking == 0 && needed.before(o.release) {
					needed = o.release
				}
			}
		}
	}
	return needed
}

// suiting returns the nodes that suit a job or, if it has several parts, all.
func (c *controller) suiting(j *job) nodeSet {
	if len(j.parts) > 1 {
		return c.all
	}
	return j.parts[0].class.suited
}

// batches goes through the running jobs that are on some nodes.
type batches struct {
	endings []ending
	among   nodeSet
	// A batch takes the jobs that end by origin + span. The span grows by step, or else doubles.
	origin, span, step sim.Time
	quick              bool
}

// next returns the last job of the next batch.
func (b *batches) next() (last release, found bool) {
	for {
		rest, at := b.endings, 0
		for at < len(rest) && !rest[at].on(b.among) {
			at++
		}
		if b.endings = rest[min(at+1, len(rest)):]; at == len(rest) {
			break
		}
		e := &rest[at]
		if last, found = e.release, true; b.origin == 0 {
			b.origin = e.end + b.span - e.end%b.span
		}
		if len(b.endings) == 0 || b.endings[0].end > b.origin+b.span {
			break
		}
		if b.quick {
			b.skip()
		}
	}
	for grown := false; !grown || len(b.endings) > 0 && b.endings[0].end > b.origin+b.span; grown = true {
		b.span += cmp.Or(b.step, b.span)
	}
	return last, found
}

// skip goes to the last job within the span that is on the nodes, or past the span if none is.
func (b *batches) skip() {
	end := sort.Search(len(b.endings), func(i int) bool { return b.endings[i].end > b.origin+b.span })
	for i := end - 1; i >= 0; i-- {
		if b.endings[i].on(b.among) {
			end = i
			break
		}
	}
	b.endings = b.endings[end:]
}
