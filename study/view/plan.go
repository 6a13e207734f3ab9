package view

import (
	"fmt"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/whatif"
)

// counted says which nodes a key of a plan counts.
func counted(key experiment.Key) string {
	switch {
	case key.Target == whatif.All:
		return "nodes"
	case key.Sets == experiment.SetsPool:
		return key.Target + " nodes at most"
	}
	return key.Target + " nodes"
}

// composition says how many nodes of each of the plan's kinds a fleet has.
func (s Study) composition(counts []string) string {
	var parts []string
	for k, key := range s.Keys {
		parts = append(parts, counts[k]+" "+counted(key))
	}
	return text.List(parts)
}

// hasOtherNodes reports whether a fleet has nodes that the plan's keys do not count.
func (s Study) hasOtherNodes(p experiment.Point) bool {
	others := float64(p.Nodes)
	for _, key := range s.Keys {
		others -= s.Value(p, key.Name)
	}
	return others > 0
}

func (s Study) costTitle() string {
	if s.hasOtherNodes(s.Points[0]) {
		return "Cost per hour of the priced nodes"
	}
	return "Cost per hour"
}

func (s Study) fleetFigures() (all []Figure) {
	fleet := func(like setting) experiment.Point { return s.Points[s.place(like)] }
	if len(s.Prices) > 0 {
		all = append(all, s.figure(s.costTitle(), func(like setting) string { return experiment.Price(fleet(like).Cost) }))
	}
	for k, key := range s.Keys {
		if key.Target != whatif.All {
			label := "Nodes of the kind "
			if key.Sets == experiment.SetsPool {
				label = "Most nodes in the pool "
			}
			all = append(all, s.figure(label+key.Target, func(like setting) string { return text.Number(s.Value(fleet(like), s.Keys[k].Name)) }))
		}
	}
	if len(all) == 0 || len(s.Keys) > 1 || s.hasOtherNodes(s.Points[0]) {
		all = append(all, s.figure("Nodes in the whole fleet", func(like setting) string { return text.Count(fleet(like).Nodes) }))
	}
	return all
}

func (s Study) isAnswer(p experiment.Point) bool { return s.isRecommended(setting{values: p.Values}) }

func (s Study) curve() Section {
	sec := Section{Title: "The fleets that were tried", Intro: "Each point is a fleet, with the mean over its runs. " +
		"The targets are checked in each run, and every job must finish, so a fleet can miss them although its mean does not."}
	met := "meets them"
	if s.Recommendation.Advice == experiment.Withheld {
		sec.Intro, met = "These figures hold for the trace as it is, which cannot show what the real work needs. "+sec.Intro, "meets them on this trace"
	}
	axis := Axis{Label: "Number of " + counted(s.Keys[0]), Unit: Count}
	x := func(i int) float64 { return s.Value(s.Points[i], s.Keys[0].Name) }
	if len(s.Prices) > 0 {
		axis, x = Axis{Label: s.costTitle()}, func(i int) float64 { return s.Points[i].Cost }
	}
	points := scatter{s, []layer{crosses("misses the targets", misses), dots(met, meets), halos("the answer", s.isAnswer), s.asNow()},
		func(i int) []string {
			p := s.Points[i]
			lines := []string{s.composition(p.Values), "Targets " + s.targetsOf(p)}
			if len(s.Prices) > 0 {
				lines = append(lines, s.costTitle()+": "+experiment.Price(p.Cost))
			}
			return lines
		}}
	for _, name := range list.First(s.pointMetrics(), shownMetrics) {
		sec.Charts = append(sec.Charts, points.plot(Frame{Title: Title(name) + " by fleet", Wide: len(s.pointMetrics()) == 1, X: axis}, x, name))
	}
	if len(s.Prices) > 0 && s.Scales() && len(s.Keys) > 1 && s.Keys[0].Sets == experiment.SetsNodes {
		owned := Frame{Title: "Cost by the number of " + counted(s.Keys[0]), Wide: true, X: Axis{Label: "Number of " + counted(s.Keys[0]), Unit: Count}}
		sec.Charts = append(sec.Charts, points.plot(owned, func(i int) float64 { return s.Value(s.Points[i], s.Keys[0].Name) }, metric.CostHourly))
	}
	sec.Tables = []*Table{s.fleets()}
	return sec
}

// fleets shows the present fleet and the answer's neighbours or, if there is no answer, some of all sizes.
func (s Study) fleets() *Table {
	const reach, most = 6, 13
	t, answer := NewTable("Some of the fleets, and the present one", "fleet"), slices.IndexFunc(s.Points, s.isAnswer)
	isShown := func(i int) bool { return (len(s.Points)-1-i)%(len(s.Points)/most+1) == 0 }
	if answer >= 0 {
		// A distance is how many nodes must be added or taken away.
		distances := make([]float64, len(s.Points))
		for i, p := range s.Points {
			for _, key := range s.Keys {
				distances[i] += math.Abs(s.Value(p, key.Name) - s.Value(s.Points[answer], key.Name))
			}
		}
		limit := min(reach, slices.Max(list.First(slices.Sorted(slices.Values(distances)), most)))
		t.Title, isShown = "The answer, the fleets nearest to it, and the present one", func(i int) bool { return distances[i] <= limit }
	}
	var shown, others []experiment.Point
	for i, p := range s.Points {
		if isShown(i) || s.Unchanged(p) {
			shown = append(shown, p)
		} else {
			others = append(others, p)
		}
	}
	t.Shown, t.Source, t.Below = len(shown), "curve", "Figures are means over each fleet's runs."
	return s.pointsTable(t, append(shown, others...), func(p experiment.Point) []string {
		remark := ""
		switch {
		case s.isAnswer(p) && s.Unchanged(p):
			remark = "the answer, as now"
		case s.isAnswer(p):
			remark = "the answer"
		case s.Unchanged(p):
			remark = "now"
		}
		return []string{s.targetsOf(p), remark}
	}, "targets", "! |Remarks")
}

func (s Study) targetsOf(p experiment.Point) string {
	if p.Meets {
		return "met"
	}
	return fmt.Sprintf("missed in %d of %s", s.Seeds-p.Met, text.Plural(s.Seeds, "run"))
}
