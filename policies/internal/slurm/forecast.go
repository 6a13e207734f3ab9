package slurm

import (
	"cmp"
	"slices"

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
}

func (e ending) over() bool { return e.job.nodes == nil }

func (e *endings) noteStart(j *job) {
	if len(e.added) == cap(e.added) { // so that jobs do not pile up while no one reads
		e.added = slices.DeleteFunc(e.added, ending.over)
		e.added = slices.Grow(e.added, len(e.added))
	}
	e.added, e.soonest = append(e.added, ending{j.release, j}), min(e.soonest, j.release.end)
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

// forecast returns when the job could start on some of the given nodes, going by the running jobs'
// limits, and chooses them. It may return Never for a time after later or, if that is 0, after the window.
//
// As in Slurm, jobs are released in batches whose span doubles, so the time may be late.
func (c *controller) forecast(j *job, among nodeSet, later sim.Time) sim.Time {
	now := c.s.Now()
	if c.fitsNow(j, among) && c.choose(j, among, atPresent, nil) {
		c.size(j)
		return now
	}
	// Shortcut SlurmForecasts. Each class knows when its nodes come free, which gives the first
	// release that could do. No batch before that is tested, and none at all if it is too late.
	quick, needed := c.shortcuts.On(shortcut.SlurmForecasts), atPresent
	if quick {
		needed = c.firstEnough(j, among)
		if needed == whenEmpty || needed.end > cmp.Or(later, now+c.Backfill.Window) && !c.unsized(j) {
			c.shortcuts.Hit(shortcut.SlurmForecasts)
			return sim.Never
		}
	}
	batches := batches{endings: c.backfill.inOrder(), among: c.suitedAmong(j, among), span: firstBatch, step: c.Backfill.WindowLinear, quick: quick}
	for last, more := batches.next(); more; last, more = batches.next() {
		if !last.before(needed) && c.choose(j, among, last, nil) {
			c.size(j)
			return max(last.end, now+sim.Second) // a job may have outrun its limit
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

func (c *controller) suitedAmong(j *job, among nodeSet) nodeSet {
	if len(j.parts) > 1 {
		return among
	}
	c.backfill.suited.intersect(among, j.parts[0].class.suited)
	return c.backfill.suited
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
	for len(b.endings) > 0 {
		e := b.endings[0]
		if b.endings = b.endings[1:]; !b.among.hasAny(e.job.nodes) {
			continue
		}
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
	end, _ := slices.BinarySearchFunc(b.endings, b.origin+b.span+1, func(e ending, t sim.Time) int { return cmp.Compare(e.end, t) })
	for i := end - 1; i >= 0; i-- {
		if b.among.hasAny(b.endings[i].job.nodes) {
			end = i
			break
		}
	}
	b.endings = b.endings[end:]
}
