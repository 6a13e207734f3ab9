package results

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/sim"
)

// follow shows the meter the record as it was after each stretch of ends.
func follow(m *Meter, whole *sim.Record) {
	for ends := endsPerStretch; ends < len(whole.Ends); ends += endsPerStretch {
		soFar := *whole
		soFar.Ends = whole.Ends[:ends]
		soFar.Stays = whole.Stays[:sort.Search(len(whole.Stays), func(i int) bool { return whole.Stays[i].Start >= soFar.LastEnd() })]
		m.Follow(&soFar)
		m.busy.Lock()
		m.busy.Unlock() //nolint:staticcheck // it waits for the sweep
	}
}

func written(t *testing.T, m *Meter, record *sim.Record) map[string][]byte {
	t.Helper()
	_, tables, err := m.Results(record)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{}
	for _, table := range tables {
		var file bytes.Buffer
		if err := table.WriteArrow(t.Context(), &file); err != nil {
			t.Fatal(err)
		}
		files[table.name] = file.Bytes()
	}
	return files
}

func TestFollowingARunChangesNoByteOfItsResults(t *testing.T) {
	usual, late := crowded(t, 12_000, 8), crowded(t, 12_000, 8)
	late.Stays[late.Ends[len(late.Ends)-1]].End += sim.Day
	for name, c := range map[string]struct {
		record  *sim.Record
		options Options
		// resumes is whether the sweep that followed the run is the one that ends it.
		resumes bool
	}{
		"a guess that is right": {usual, Options{}, true},
		"a guess that is wrong": {late, Options{}, false},
		"a given interval":      {late, Options{Interval: seconds(77)}, true},
		"a long warm-up":        {usual, Options{Warmup: seconds(5000), Interval: seconds(60)}, true},
	} {
		index := NewIndex(c.record.World)
		m := NewMeter(index, c.options, true)
		follow(m, c.record)
		begun := m.sweep
		got := written(t, m, c.record)
		if begun == nil || (m.sweep == begun) != c.resumes {
			t.Errorf("%s: began a sweep: %v, and resumed it: %v", name, begun != nil, m.sweep == begun)
		}
		for table, want := range written(t, NewMeter(index, c.options, true), c.record) {
			if !bytes.Equal(got[table], want) {
				t.Errorf("%s: the table %s differs", name, table)
			}
		}
	}
}

func TestFollowingARunChangesNoMetric(t *testing.T) {
	record := crowded(t, 12_000, 8)
	m := NewMeter(NewIndex(record.World), Options{}, false)
	follow(m, record)
	summary, _, err := m.Results(record)
	got, want := must.Get(summary, err)(t)().Metrics(), Summarize(record, Options{}).Metrics()
	if !slices.EqualFunc(got, want, func(a, b Metric) bool { return a.Name == b.Name && cmp.Compare(a.Value, b.Value) == 0 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}
