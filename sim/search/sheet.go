package search

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/internal/vec"
)

// Shortcut Sheets. A job that spreads its own pods has a shape of its own, but its requests, and so
// its programs, are those of many others. A sheet has one program's result for every node, and
// catches up as a ranking does.
type sheet struct {
	key    string
	totals []float64
	seen   int64
}

// sheets keeps the latest.
type sheets struct {
	byKey map[string]*sheet
	kept  []*sheet
	next  int // the next to be reused
	key   []byte
}

// sheetBudget bounds the bytes of the sheets that are kept.
const sheetBudget = 16 << 20

// run copies the program's result for each node into scratch.
func (x *Search) run(p *vec.Program, scratch []float64) []float64 {
	k, fleet := &x.sheets, x.pools[0]
	k.key = p.AppendKey(k.key[:0])
	s := k.byKey[string(k.key)]
	if s != nil && fleet.HoldsSince(s.seen) && x.c.Shortcuts.On(shortcut.Sheets) {
		x.c.Shortcuts.Hit(shortcut.Sheets)
		for s.seen < fleet.Changes {
			changed := fleet.Since(s.seen)
			for i, total := range p.Run(&changed.Table, changed.From, changed.To, scratch) {
				s.totals[changed.Indexes()[i]] = total
			}
			s.seen += int64(changed.To - changed.From)
		}
		return append(scratch[:0], s.totals...)
	}
	if s == nil {
		s = k.vacate(len(x.c.Nodes))
	}
	all := fleet.Whole()
	totals := p.Run(&all.Table, 0, all.To, scratch)
	s.totals, s.seen = append(s.totals[:0], totals...), fleet.Changes
	return totals
}

// vacate returns a sheet for the key in hand: a new one or, over budget, the oldest.
func (k *sheets) vacate(nodes int) *sheet {
	if len(k.kept)*(8*nodes+300) < sheetBudget {
		k.kept = slices.Insert(k.kept, k.next, &sheet{})
	}
	s := k.kept[k.next]
	delete(k.byKey, s.key)
	s.key = string(k.key)
	k.byKey[s.key], k.next = s, (k.next+1)%len(k.kept)
	return s
}
