package cli

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/studies"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

// The summary has to fit on a screen. The tables have the rest.
const (
	shownQueues   = 10
	shownUsers    = 3
	shownBlockers = 5
)

// describeRun returns the summary of a run, for reading at a glance.
func describeRun(run scenario.Run, s *results.Summary) string {
	sections := []string{describeLoops(run.Workload.World, s), describeInputs(run, s), describeJobs(s)}
	if s.Window.End > s.Window.Start {
		sections = append(sections, describeResources(s),
			describeGroups("queue", s.Queues, shownQueues), describeGroups("user", s.Users, shownUsers))
	}
	sections = append(sections, describeQueueLosses(s), describeRepeats(s), describeBlockers(s),
		paragraphs(studies.IdleEnds(s, run.Workload.WhatIf)...))
	return joinSections(sections...)
}

// joinSections puts a blank line between those that are not empty.
func joinSections(sections ...string) string {
	return strings.Join(slices.DeleteFunc(sections, func(section string) bool { return section == "" }), "\n")
}

func timeText(t sim.Time) string { return text.Duration(t.Seconds()) }

func describeInputs(run scenario.Run, s *results.Summary) string {
	world := run.Workload.World
	lines := fmt.Sprintf("%s on %s over %s, under the configuration %s", text.Plural(len(world.Jobs), "job"),
		text.Plural(len(world.Nodes), "node"), timeText(s.Span.End-s.Span.Start), text.Safe(run.Config.Name))
	if run.Options.Seed != nil {
		lines += fmt.Sprintf(" with seed %d", *run.Options.Seed)
	}
	lines += "\n" + describeSkips(run.Workload.Files) + paragraphs(run.Workload.WhatIf.Notes...)
	if run.Options.Warmup > 0 {
		lines += fmt.Sprintf("The figures leave out a warm-up of %s, with %s.\n", timeText(run.Options.Warmup), text.Plural(s.WarmupJobs, "job"))
	}
	return lines
}

func describeSkips(files []traces.File) (lines string) {
	for _, file := range files {
		for _, skip := range file.Skipped {
			lines += text.Safe(fmt.Sprintf("Skipped %s in %s: %s", text.Count(skip.Count), filepath.Base(file.Path), skip.Reason)) + "\n"
		}
	}
	return lines
}

func describeJobs(s *results.Summary) string {
	grid := text.NewGrid("", "")
	jobs := text.Count(s.Completed) + " completed"
	if s.CutOff > 0 {
		jobs += ", " + text.Count(s.CutOff) + " cut off by the trace's end"
	}
	if s.Unfinished > 0 {
		jobs += ", " + text.Count(s.Unfinished) + " unfinished"
	}
	grid.Add("Jobs", jobs+", "+text.Count(s.NeverRan)+" never ran")
	if s.Wait.Count > 0 {
		grid.Add("Wait", describeWaits(s.Wait))
	}
	if s.RecordedWait.Count > 0 {
		grid.Add("Recorded wait", describeWaits(s.RecordedWait))
	}
	if s.Completed > 0 {
		grid.Add("Slowdown", "mean "+text.Number(s.Slowdown)+"×")
	}
	if s.Evictions+s.NodeLost > 0 {
		grid.Add("Lost work", describeLoss(s))
	}
	var fairness []string
	if len(s.Queues) > 1 && !math.IsNaN(s.Fairness) {
		fairness = append(fairness, fmt.Sprintf("%.3f among queues", s.Fairness))
	}
	if len(s.Users) > 1 && !math.IsNaN(s.UserFairness) {
		fairness = append(fairness, fmt.Sprintf("%.3f among users", s.UserFairness))
	}
	if fairness != nil {
		grid.Add("Fairness", strings.Join(fairness, ", ")+" (Jain's index: 1 is fair)")
	}
	if !math.IsNaN(s.NodesInUse) {
		grid.Add("Nodes", text.Number(s.NodesInUse)+" in use on average")
	}
	return grid.String()
}

func describeWaits(w results.Waits) string {
	return fmt.Sprintf("mean %s, median %s, p95 %s, p99 %s, max %s",
		text.Duration(w.Mean), text.Duration(w.P50), text.Duration(w.P95), text.Duration(w.P99), text.Duration(w.Max))
}

func describeResources(s *results.Summary) string {
	grid := text.NewGrid("resource", ">capacity", "utilization", ">mean", ">peak", ">stranded")
	for r, use := range s.Resources {
		// The limit on pods is of interest only when it is near.
		if use.Offered && (sim.Resource(r) != sim.Pods || use.Peak > 0.5) {
			grid.Add(use.Name, text.Quantity(use.Name, use.Capacity), text.Bar(use.Utilization, 20),
				text.Percent(use.Utilization), text.Percent(use.Peak), text.Percent(use.Stranded))
		}
	}
	lines := grid.String()
	if slices.ContainsFunc(s.Resources, func(use results.ResourceUse) bool { return use.Stranded > 0 }) {
		lines += "Stranded: idle while a job that asks for it was waiting.\n"
	}
	return lines
}

// describeGroups lists queues or users, or the worst served of very many.
func describeGroups(kind string, groups []results.Group, most int) string {
	if len(groups) < 2 {
		return ""
	}
	footer := ""
	if len(groups) > most {
		footer = fmt.Sprintf("These are the %d worst served of %s. The table by_%s has them all.\n", most, text.Plural(len(groups), kind), kind)
		groups = slices.SortedStableFunc(slices.Values(groups), func(a, b results.Group) int {
			return cmp.Or(cmp.Compare(b.NeverRan, a.NeverRan), cmp.Compare(b.Wait.Mean, a.Wait.Mean))
		})[:most]
	}
	grid := text.NewGrid(kind, ">jobs", ">never ran", ">mean wait", ">p95", ">share", ">fair", "dominant")
	for _, g := range groups {
		grid.Add(g.Name, text.Count(g.Jobs), text.Count(g.NeverRan), text.Duration(g.Wait.Mean), text.Duration(g.Wait.P95),
			text.Percent(g.Share.Dominant), text.Percent(g.Share.Fair), cmp.Or(g.Share.Resource, text.Missing))
	}
	return grid.String() + footer
}

func describeBlockers(s *results.Summary) string {
	if len(s.Blockers) == 0 {
		return ""
	}
	grid := text.NewGrid(">jobs", "reason for never finishing", "first such job")
	for _, b := range s.Blockers[:min(len(s.Blockers), shownBlockers)] {
		grid.Add(text.Count(b.Jobs), b.Blocker.String(), b.Example)
	}
	lines := grid.String()
	if more := len(s.Blockers) - shownBlockers; more > 0 {
		lines += fmt.Sprintf("The table jobs has these and %s.\n", text.Plural(more, "more reason"))
	}
	return lines
}

// shellWord returns a path as it would be typed in a command that is suggested.
func shellWord(path string) string {
	plain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || r == filepath.Separator || strings.ContainsRune("/.-_:+,=@", r)
	}
	if strings.TrimFunc(path, plain) != "" {
		path = "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	}
	return text.Safe(path)
}
