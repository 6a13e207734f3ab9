package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/experiment"
)

// tuned says what a tune searched.
func (s Study) tuned() string {
	if s.BestQueues != nil {
		return "quotas"
	}
	return "weights"
}

// winnerName says what became of the best setting of a tune's search.
func (s Study) winnerName() string {
	switch s.Recommendation.Advice {
	case experiment.Change:
		return "the tuned " + s.tuned()
	case experiment.Withheld:
		return "the unproven winner"
	}
	return "the rejected winner"
}

func (s Study) winner() Section {
	changes := NewTable("What to change, and what that did in the search", "row", "in the search|", "|Argument or measure", ">start|Now", ">winner")
	start, winner := s.Points[slices.IndexFunc(s.Points, s.Unchanged)], s.Points[0]
	for k, key := range s.Keys {
		if winner.Values[k] != key.Current {
			changes.Add(key.Name, key.Name, key.Current, winner.Values[k])
		}
	}
	for _, name := range s.pointMetrics() {
		changes.Add(name, Title(name), metric.Format(name, s.Value(start, name)), metric.Format(name, s.Value(winner, name)))
	}
	changes.Shown = len(changes.Rows)
	sec := Section{Tables: []*Table{changes}}
	switch {
	case s.Recommendation.Advice == experiment.Change:
		sec.Title = "The " + s.tuned() + " to use"
		if s.Best != s.Configs[0].Text {
			sec.Listings = []Listing{{Title: "The configuration to use, " + experiment.BestFile, Text: s.Best}}
		}
		if f := s.BestQueues; f != nil {
			sec.Listings = append(sec.Listings, Listing{Title: "The queues to apply, " + f.Name, Text: f.Text})
		}
		return sec
	case s.Unchanged(winner):
		sec.Title, sec.Intro = "The search found nothing better", "Its winner was the configuration as it stands."
	case s.Recommendation.Advice == experiment.Withheld:
		sec.Title, sec.Intro = "The search's winner is not recommended", "The evidence is too weak to tell whether it is better."
	default:
		sec.Title, sec.Intro = "The search's winner was rejected", "It did best in the search, but the finding does not recommend it."
	}
	changes.Title = "What " + s.winnerName() + " would have changed, and did in the search"
	sec.Intro += " The file " + experiment.BestFile + " has the configuration unchanged."
	return sec
}

func (s Study) search() Section {
	sec := Section{Title: "The search", Intro: "Each point is a setting that was tried on the first half of the jobs. " +
		"The best of many always looks better than it is, so the finding rests on a test with the other half."}
	isWinner := func(p experiment.Point) bool { return p.Chosen && !s.Unchanged(p) }
	points := scatter{s, []layer{crosses("fails or breaks a limit", misses), dots("tried", meets), halos(s.winnerName(), isWinner), s.asNow()},
		func(i int) []string {
			return []string{cmp.Or(strings.Join(s.Changed(s.Points[i].Values), ", "), "As now")}
		}}
	for _, name := range list.First(s.pointMetrics(), shownMetrics) {
		frame := Frame{Title: Title(name) + " in the search", Wide: len(s.pointMetrics()) == 1, X: Axis{Label: "Settings, from best to worst", Unit: Count}}
		sec.Charts = append(sec.Charts, points.plot(frame, func(i int) float64 { return float64(i + 1) }, name))
	}
	return sec
}
