package experiment

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/study/scenario"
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
		return []table.Table{runs, {Name: journalTable, Rows: len(s.Outcomes), Columns: []table.Column{
			table.Text("outcome", func(row int) string {
				encoded, _ := json.Marshal(s.Outcomes[row]) // its figures are finite
				return string(encoded)
			}),
		}}}
	case s.Kind == Sweep:
		return []table.Table{points, runs, comparison, tabulate(s, "importance", s.Importance)}
	case s.Kind == Tune:
		return []table.Table{comparison, runs, breakdown, points}
	case s.Kind == Plan:
		return []table.Table{points, runs, comparison, breakdown}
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
	if f := s.BestQueues; f != nil {
		if err := draft.WriteFile(f.Name, []byte(f.Text)); err != nil {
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
				s.Outcomes = append(s.Outcomes, new(Outcome))
				if err := json.Unmarshal([]byte(column.Plain(row)), s.Outcomes[row]); err != nil {
					return nil, fmt.Errorf("%s is damaged: %w", f.Path, err)
				}
			}
		}
	}
	if s.Recommendation.Advice == "" && len(s.Configs) > 0 {
		s.recoverRecommendation()
	}
	return s, nil
}

// recoverRecommendation migrates a study that stored its finding only as text.
func (s *Study) recoverRecommendation() {
	r := Recommendation{Advice: Keep, Metric: s.Lead().Metric}
	r.Headline, r.Reason, _ = strings.Cut(strings.TrimSuffix(s.Finding, "."), ": ")
	r.Config = s.Configs[0].Name
	chosen := slices.IndexFunc(s.Configs, func(c scenario.ConfigSpec) bool { return strings.HasPrefix(s.Finding, "Choose "+c.Name+" over ") })
	best := slices.IndexFunc(s.Points, func(p Point) bool { return p.Chosen })
	switch {
	case s.Shard.Count > 0:
		r.Advice = Undecided
	case chosen >= 0:
		r.Advice, r.Config = Change, s.Configs[chosen].Name
	case s.Kind == Compare:
	case best < 0:
		r.Advice = Unreachable
	case s.Unchanged(s.Points[best]) || s.Best == s.Configs[0].Text:
		r.Values = CurrentValues(s.Keys)
	default:
		r.Advice, r.Values = Change, s.Points[best].Values
		if s.Kind == Tune {
			r.Config += TunedSuffix
		}
	}
	s.Recommendation = r
}

// TunedSuffix makes the winner's name from the starting configuration's.
const TunedSuffix = "-tuned"
