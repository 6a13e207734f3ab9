package search

import (
	"slices"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/column"
)

// Shortcut Sheets. A job that spreads its own pods has a shape of its own, but its requests, and so
// its programs, are those of many others. A sheet has a split's results for every node, and
// catches up as a ranking does.
type sheet struct {
	key                  string
	floats, wholes, sums []float64
	seen                 int64
}

// sheets keeps the latest.
type sheets struct {
	byKey     map[string]*sheet
	kept      []*sheet
	next      int // the next to be reused
	key       []byte
	groupings []*grouping
}

// sheetBudget bounds the bytes of the sheets that are kept.
const sheetBudget = 16 << 20

// sheetOf returns the sheet of a split, in the grouping's order or, with none, in the fleet's. It is
// valid until the next call.
func (x *Search) sheetOf(p *split, g *grouping) *sheet {
	k, fleet := &x.sheets, x.pools[0]
	k.key = append(k.key[:0], 0)
	if g != nil {
		k.key[0] = g.number
	}
	k.key = p.wholes.AppendKey(p.floats.AppendKey(k.key))
	s := k.byKey[string(k.key)]
	if s != nil && fleet.HoldsSince(s.seen) && x.c.Shortcuts.On(shortcut.Sheets) {
		x.c.Shortcuts.Hit(shortcut.Sheets)
		for s.seen < fleet.Changes {
			changed := fleet.Since(s.seen)
			x.write(s, p, g, changed)
			s.seen += int64(changed.To - changed.From)
		}
		return s
	}
	if s == nil {
		s = k.vacate(len(x.c.Nodes))
	}
	x.write(s, p, g, fleet.Whole())
	s.seen = fleet.Changes
	return s
}

func (x *Search) write(s *sheet, p *split, g *grouping, rows column.Rows) {
	floats, wholes := p.floats.Run(&rows.Table, rows.From, rows.To, x.totals), p.wholes.Run(&rows.Table, rows.From, rows.To, x.wholes)
	for i, at := range rows.Indexes() {
		if g != nil {
			at = uint32(g.places[at])
		}
		s.wholes[at], s.floats[at], s.sums[at] = wholes[i], floats[i], floats[i]+wholes[i]
	}
}

// vacate returns a sheet for the key in hand: a new one or, over budget, the oldest.
func (k *sheets) vacate(nodes int) *sheet {
	if len(k.kept)*(24*nodes+300) < sheetBudget {
		k.kept = slices.Insert(k.kept, k.next, &sheet{floats: make([]float64, nodes), wholes: make([]float64, nodes), sums: make([]float64, nodes)})
	}
	s := k.kept[k.next]
	delete(k.byKey, s.key)
	s.key = string(k.key)
	k.byKey[s.key], k.next = s, (k.next+1)%len(k.kept)
	return s
}
