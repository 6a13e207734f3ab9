package studies

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/table"
)

// BestFile is where a tune's folder has [Study.Best].
const BestFile = "best.conf"

// journalTable has a shard's outcomes, as the journal does, for [Merge].
const journalTable = "journal"

// pointsTable names the table of [Study.Points].
func (s *Study) pointsTable() string {
	if s.Kind == Plan {
		return "curve"
	}
	return "settings"
}

// tables begins with the one that answers the study's question.
func (s *Study) tables() []table.Table {
	runs, comparison := tabulate(s, "runs", s.Runs), tabulate(s, "comparison", s.Comparison)
	points, breakdown := tabulate(s, s.pointsTable(), s.Points), tabulate(s, "breakdown", s.Breakdown)
	switch {
	case s.Shard.Count > 0:
		return []table.Table{runs, {Name: journalTable, Rows: len(s.outcomes), Columns: []table.Column{
			table.Text("outcome", func(row int) string {
				encoded, _ := json.Marshal(s.outcomes[row]) // its figures are finite
				return string(encoded)
			}),
		}}}
	case s.Kind == Sweep:
		return []table.Table{points, runs, comparison, tabulate(s, "importance", s.Importance)}
	case s.Kind == Tune:
		return []table.Table{comparison, runs, breakdown, points}
	case s.Kind == Plan:
		return []table.Table{points, runs, comparison}
	}
	return []table.Table{comparison, runs, breakdown}
}

// Save writes the study to the draft, and commits it.
func (s *Study) Save(ctx context.Context, draft *folder.Draft) error {
	if err := draft.WriteTables(ctx, s.tables()...); err != nil {
		return err
	}
	if s.Best != "" {
		if err := draft.WriteFile(BestFile, []byte(s.Best)); err != nil {
			return err
		}
	}
	return draft.Commit(ctx, s.Kind, s)
}

// IsStudy reports whether a folder holds a study, or a shard of one.
func IsStudy(f *folder.Folder) bool {
	return slices.Contains([]string{Compare, Sweep, Tune, Plan}, f.Kind())
}

// Read returns the study that a folder holds, as it was when it was saved.
func Read(f *folder.Folder) (*Study, error) {
	if !IsStudy(f) {
		return nil, fmt.Errorf("%s holds a %s, not a study", f.Path, f.Kind())
	}
	s := new(Study)
	if err := f.Details(s); err != nil {
		return nil, err
	}
	for _, name := range f.Tables() {
		t, err := f.Table(name)
		if err != nil {
			return nil, err
		}
		switch name {
		case "runs":
			s.Runs = untabulate[Run](s, t)
		case "comparison":
			s.Comparison = untabulate[Difference](s, t)
		case "breakdown":
			s.Breakdown = untabulate[Difference](s, t)
		case "importance":
			s.Importance = untabulate[Importance](s, t)
		case s.pointsTable():
			s.Points = untabulate[Point](s, t)
		case journalTable:
			column, _ := t.Column("outcome")
			for row := range t.Rows {
				s.outcomes = append(s.outcomes, new(outcome))
				if err := json.Unmarshal([]byte(cellText(column, row)), s.outcomes[row]); err != nil {
					return nil, fmt.Errorf("%s is damaged: %w", f.Path, err)
				}
			}
		}
	}
	return s, nil
}
