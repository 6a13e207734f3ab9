package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/study/scenario"
)

// ShownQueues bounds the queues of a table or a chart, so that it fits on a screen.
const ShownQueues = 10

// A Run is what there is to say of one.
type Run struct {
	*results.Summary
	Spec  scenario.Spec
	Nodes int
	// Reasons are those for which jobs never finished, the commonest first.
	Reasons []Reason
	// Workload is nil for a stored run whose inputs are gone. It then has no loops and no services.
	Workload *scenario.Workload
}

// A Reason is why some jobs never finished.
type Reason struct {
	Text, FirstJob string
	Jobs           int
}

// NewRun judges a run that has just been made.
func NewRun(run scenario.Run, s *results.Summary) Run {
	r := Run{Summary: s, Spec: run.Spec(), Nodes: len(run.Workload.World.Nodes), Workload: run.Workload}
	r.Spec.Caveats = run.Caveats(s, evidence.Question{})
	for _, b := range s.Blockers {
		r.Reasons = append(r.Reasons, Reason{b.Blocker.String(), b.Example, b.Jobs})
	}
	return r
}

// Text draws the run for a terminal. What says how far to trust the figures comes before them.
func (r Run) Text() string {
	head := text.Safe(r.Subject()) + "\n" + Paragraphs(append(evidence.Sentences(r.Spec.Caveats), r.Notes()...)...)
	blocks := []string{Paragraphs(r.LoopNotes()...), head, r.overview().Text()}
	if r.Window.End > r.Window.Start {
		blocks = append(blocks, r.ResourceTable().Text())
		if len(r.Queues) > 1 {
			blocks = append(blocks, r.QueueTable().Text())
		}
		blocks = append(blocks, r.UserTable().Text(), r.PoolTable().Text(), r.CostTable().Text())
	}
	return Blocks(append(blocks, r.LossTable().Text(), Paragraphs(r.RepeatNote()), r.ReasonTable().Text())...)
}

// Subject says what was simulated.
func (r Run) Subject() string {
	subject := fmt.Sprintf("%s on %s over %s, under the configuration %s", text.Plural(r.Jobs+r.WarmupJobs, "job"),
		fleetOf(r.Nodes, r.Spec.Source), text.Time(r.Span.End-r.Span.Start), r.Spec.Config.Name)
	if seed := r.Spec.Options.Seed; seed != nil {
		subject += fmt.Sprintf(" with seed %d", *seed)
	}
	return subject
}

func fleetOf(nodes int, source scenario.Source) string {
	if len(source.WhatIf.Autoscale) > 0 {
		return "up to " + text.Plural(nodes, "node")
	}
	return text.Plural(nodes, "node")
}

// Notes say what was skipped or changed, and what time the figures leave out.
func (r Run) Notes() []string {
	notes, w := skips(r.Spec.Inputs), r.Workload
	if w != nil {
		notes = append(notes, w.WhatIf.Notes...)
	}
	if r.Services > 0 {
		oldest := w.World.Jobs[0]
		from := text.Time(r.Span.Start-oldest.Submit) + " after the first submit"
		if w.Dated {
			from = time.UnixMicro(int64(r.Span.Start)).UTC().Format("2006-01-02 15:04 MST")
		}
		running := fmt.Sprintf("%s already running (the oldest, %s, for %s)", text.Plural(r.Services, "service"), oldest.Name, text.Time(r.Span.Start-oldest.Submit))
		if oldest.Underway {
			running = text.Plural(r.Services, "job") + " already running when the recording began"
		}
		notes = append(notes, fmt.Sprintf("Time counts from %s, with %s.", from, running))
	}
	if warmup := r.Spec.Options.Warmup; warmup > 0 {
		length := text.Time(warmup)
		if w != nil && w.WhatIf.Warmup(warmup) != warmup {
			length += " (" + text.Time(w.WhatIf.Warmup(warmup)) + " at this load)"
		}
		notes = append(notes, fmt.Sprintf("The figures leave out a warm-up of %s, with %s.", length, text.Plural(r.WarmupJobs, "job")))
	}
	return notes
}

func (r Run) overview() *Table {
	t := NewTable("", "figure", " ", " ")
	add := func(shown bool, label, figures string) {
		if shown {
			t.Add(label, figures)
		}
	}
	some := func(count int, what string) string {
		if count == 0 {
			return ""
		}
		return text.Count(count) + " " + what + ", "
	}
	times := func(label string, w results.Waits) {
		add(w.Count > 0, label, fmt.Sprintf("mean %s, median %s, p95 %s, p99 %s, max %s",
			text.Duration(w.Mean), text.Duration(w.P50), text.Duration(w.P95), text.Duration(w.P99), text.Duration(w.Max)))
	}
	t.Add("Jobs", text.Count(r.Completed)+" completed, "+some(r.CutOff, "cut off by the trace's end")+some(r.Unfinished, "unfinished")+text.Count(r.NeverRan)+" never ran")
	times("Wait", r.Wait)
	if r.LateWait != nil {
		times("Late pods' wait", *r.LateWait)
	}
	times("Recorded wait", r.RecordedWait)
	times("Completion", r.JCT)
	add(r.Completed > 0, "Slowdown", "mean "+text.Number(r.Slowdown)+"×")
	add(r.Evictions+r.NodeLost > 0 || slices.ContainsFunc(r.LostHours, func(hours float64) bool { return hours > 0 }), "Lost work", r.Loss())
	add(r.Held() != "", "Half-placed", "held "+r.Held()+" before they could begin")
	add(r.Suspended > 0, "Suspended", fmt.Sprintf("%s after starting, for %s on average", text.Plural(r.Suspended, "job"), text.Duration(r.SuspendedTime/float64(r.Suspended))))
	add(r.RanShort > 0, "Ran short", text.Plural(r.RanShort, "gang")+" lost pods and ran on below the minimum")
	var fairness []string
	if len(r.Queues) > 1 && !math.IsNaN(r.Fairness) {
		fairness = append(fairness, fmt.Sprintf("%.3f among queues", r.Fairness))
	}
	if len(r.Users) > 1 && !math.IsNaN(r.UserFairness) {
		fairness = append(fairness, fmt.Sprintf("%.3f among users", r.UserFairness))
	}
	add(fairness != nil, "Fairness", strings.Join(fairness, ", ")+" (Jain's index: 1 is fair)")
	add(!math.IsNaN(r.NodesInUse), "Nodes", text.Number(r.NodesInUse)+" in use on average")
	if b := r.Bill; b != nil && b.PerHour > 0 {
		t.Add("Cost", money(b.Total)+", which is "+money(b.PerHour)+" an hour")
	}
	return t
}

// ShownResources returns the fleet's. Its limit on pods is of interest only when it is near.
func (r Run) ShownResources() []results.ResourceUse {
	return slices.DeleteFunc(slices.Clone(r.Resources), func(use results.ResourceUse) bool {
		return !use.Offered || use.Name == "pods" && !(use.Peak > 0.5)
	})
}

// ResourceTable has the use of each resource.
func (r Run) ResourceTable() *Table {
	t := NewTable("Resources", "resource", "resource|", "|Resource", ">capacity", "utilization|", ">mean|Mean use", ">peak",
		">stranded|Idle while jobs waited for it", ">imbalance|Unevenness")
	t.Shown = len(r.Resources)
	stranded, uneven := "", ""
	for _, use := range r.ShownResources() {
		bar := "not recorded"
		if !use.Unrecorded {
			bar = text.Bar(use.Utilization, 12)
		}
		t.Add(use.Name, metric.ResourceTitle(use.Name), sim.Quantity(use.Name, use.Capacity), bar,
			text.Percent(use.Utilization), text.Percent(use.Peak), text.Percent(use.Stranded), text.Percent(use.Imbalance))
		if use.Stranded > 0 {
			stranded = "Stranded: idle while a job that asks for it was waiting."
		}
		if use.Imbalance > 0 {
			uneven = "Imbalance: the standard deviation of the nodes' utilization; 0 is even."
		}
	}
	t.Below = stranded + "\n" + uneven
	return t
}

// WorstFirst orders queues or users from the longest mean wait. One with jobs that
// never ran may have no wait to show for it, so those with the most such jobs have
// a third of the places that are shown.
func WorstFirst(groups []results.Group, shown int) []results.Group {
	byWait := func(a, b results.Group) int { return cmp.Compare(b.Wait.Mean, a.Wait.Mean) }
	groups = slices.SortedStableFunc(slices.Values(groups), byWait)
	if len(groups) > shown {
		slices.SortStableFunc(groups[shown*2/3:], func(a, b results.Group) int { return cmp.Compare(b.NeverRan, a.NeverRan) })
		slices.SortStableFunc(groups[shown:], byWait)
	}
	return groups
}

// QueueTable has the waits and the share of each queue.
func (r Run) QueueTable() *Table { return groupTable("queue", r.Queues, ShownQueues) }

// UserTable is the same for users, if there are several.
func (r Run) UserTable() *Table {
	if len(r.Users) < 2 {
		return new(Table)
	}
	return groupTable("user", r.Users, 3)
}

func groupTable(kind string, groups []results.Group, shown int) *Table {
	t := NewTable(text.Capital(kind)+"s", kind, kind, ">jobs", ">never ran", ">mean wait", ">p95|95th percentile", ">share", ">fair|Fair share", "dominant|")
	t.Shown, t.Pick, t.Source = shown, "worst served", "by_"+kind
	if kind == "queue" {
		t.Most = len(groups)
	}
	if len(groups) > shown {
		t.Title, groups = t.Title+", from the worst served", WorstFirst(groups, shown)
	}
	for _, g := range groups {
		t.Add(g.Name, text.Count(g.Jobs), text.Count(g.NeverRan), text.Duration(g.Wait.Mean), text.Duration(g.Wait.P95),
			text.Percent(g.Share.Dominant), text.Percent(g.Share.Fair), cmp.Or(g.Share.Resource, text.Missing))
	}
	return t
}

// ReasonTable says why jobs never finished.
func (r Run) ReasonTable() *Table {
	t := NewTable("Jobs that never finished", "reason", ">jobs", "reason for never finishing|Reason", "first such job")
	t.Shown, t.Pick, t.Source = 5, "commonest", "jobs"
	for _, reason := range r.Reasons {
		t.Add(text.Count(reason.Jobs), reason.Text, reason.FirstJob)
	}
	return t
}
