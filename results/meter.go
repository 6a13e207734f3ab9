package results

import (
	"slices"
	"sync"

	"github.com/scoria-sim/scoria/results/internal/sweep"
	"github.com/scoria-sim/scoria/sim"
)

// A Meter works out the results of one run. If it is shown the record as that grows,
// it does the longest part on another core meanwhile. The results are the same.
type Meter struct {
	index   *Index
	options Options
	tables  bool

	// shown is how many stays had ended when the meter last began to sweep.
	shown int
	// busy is held by the goroutine that sweeps.
	busy  sync.Mutex
	sweep *sweep.Sweep
}

// NewMeter returns a meter for a run of the index's world, which is to give tables or only metrics.
func NewMeter(index *Index, options Options, tables bool) *Meter {
	return &Meter{index: index, options: options, tables: tables}
}

// endsPerStretch is enough work to be worth waking another core for.
const endsPerStretch = 2048

// Follow is for [sim.Options.Recording]. It returns at once.
func (m *Meter) Follow(record *sim.Record) {
	if len(record.Ends) < m.shown+endsPerStretch || !sweep.CanFollow(record) || !m.busy.TryLock() {
		return
	}
	m.shown = len(record.Ends)
	go func(soFar sim.Record) {
		defer m.busy.Unlock()
		r := m.newRun(&soFar)
		if interval, err := m.interval(r); err == nil && r.window.Start < r.window.End {
			m.keep(func(kept sim.Time) bool { return kept >= interval }, r, m.likelyIntervals)
			m.sweep.Advance(r.Record)
		}
	}(*record)
}

// interval returns the length of the intervals if the run ends where its record does, or 0 without tables.
func (m *Meter) interval(r *run) (sim.Time, error) {
	if !m.tables {
		return 0, nil
	}
	return r.interval(m.options.Interval, r.window.End-r.window.Start)
}

// likelyIntervals guesses what the interval will be when the run has ended. A wrong guess costs only time.
func (m *Meter) likelyIntervals(r *run) []sim.Time {
	if interval, _ := m.interval(r); interval == 0 || m.options.Interval != 0 {
		return []sim.Time{interval}
	}
	var intervals []sim.Time
	length := max(r.window.End, r.World.IdealEnd) - r.window.Start
	for halves := range sim.Time(3) {
		interval, _ := r.interval(0, length+halves*(length/2))
		intervals = append(intervals, interval)
	}
	return slices.Compact(intervals)
}

// keep drops the integrals by intervals that are not wanted. If none is left, the sweep begins again.
func (m *Meter) keep(wanted func(sim.Time) bool, r *run, instead func(*run) []sim.Time) {
	if m.sweep != nil {
		m.sweep.Integrals = slices.DeleteFunc(m.sweep.Integrals, func(sums *sweep.Integrals) bool { return !wanted(sums.Interval) })
	}
	if m.sweep == nil || len(m.sweep.Integrals) == 0 {
		members := [...]sweep.Members{sweep.Queues: r.queues.members(), sweep.Users: r.users.members(), sweep.Accounts: r.accounts.members()}
		m.sweep = sweep.New(r.Record, r.window.Start, members, instead(r)...)
	}
}

// finish returns the sweep of the whole record, with the one set of integrals that it needs.
func (m *Meter) finish(r *run, interval sim.Time) *sweep.Sweep {
	m.busy.Lock()
	defer m.busy.Unlock()
	m.keep(func(kept sim.Time) bool { return kept == interval }, r, func(*run) []sim.Time { return []sim.Time{interval} })
	m.sweep.Finish(r.Record)
	return m.sweep
}

// Results takes the whole record, once. It returns the summary and any tables, and works nothing out
// until it is needed: if the tables are written side by side, the longest need not wait for the
// metrics. It fails only if the interval is too short for the run.
func (m *Meter) Results(record *sim.Record) (summary func() *Summary, tables []Table, err error) {
	r := m.newRun(record)
	interval, err := m.interval(r)
	if err != nil {
		return nil, nil, err
	}
	r.troubled = sync.OnceValue(r.findTroubled)
	r.suspended = sync.OnceValue(r.suspensions)
	r.swept = sync.OnceValue(func() *sweep.Sweep { return m.finish(r, interval) })
	summary = sync.OnceValue(r.summarize)
	if m.tables {
		tables = r.tables(summary)
	}
	return summary, tables, nil
}

// Summarize works out the metrics of a run that has ended.
func Summarize(record *sim.Record, options Options) *Summary {
	summary, _, _ := NewMeter(NewIndex(record.World), options, false).Results(record) // only tables can fail
	return summary()
}

// A run is a record with what every kind of result needs to know of it.
type run struct {
	*sim.Record
	*groups
	span, window sim.Span
	// measuredFrom is the end of the warm-up, even if the run ended before it.
	measuredFrom sim.Time
	priced       bool
	unrecorded   []bool // by resource
	own          []OwnMetric

	// These are for a whole record, and are worked out once.
	troubled  func() []*sim.Stay
	suspended func() func(job int) sim.Time
	swept     func() *sweep.Sweep
}

func (m *Meter) newRun(record *sim.Record) *run {
	r := &run{Record: record, groups: m.index.groups(), own: m.options.Own}
	r.priced = m.options.Priced || r.hasPrices
	if jobs := record.World.Jobs; len(jobs) > 0 {
		r.span = sim.Span{Start: jobs[r.World.Services].Submit, End: jobs[r.World.Services].Submit}
		r.measuredFrom = jobs[0].Submit + min(m.options.Warmup, sim.Never-jobs[0].Submit)
	}
	r.span.End = max(r.span.End, record.LastEnd())
	r.window = sim.Span{Start: min(max(r.measuredFrom, r.span.Start), r.span.End), End: r.span.End}
	for _, name := range record.World.Resources {
		r.unrecorded = append(r.unrecorded, slices.Contains(m.options.Unrecorded, name))
	}
	return r
}
