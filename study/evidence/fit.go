package evidence

import (
	"fmt"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
)

// This file judges whether a replay reproduces the waits that its trace records.
// docs/your-cluster.md states the thresholds, and gives the reasons.

// A Verdict says how well a replay fits the record.
type Verdict string

// The verdicts, from best to worst.
const (
	Good  Verdict = "good"
	Rough Verdict = "rough"
	Poor  Verdict = "poor"
)

// Misfit is the topic of the caveat on a replay whose fit is not good.
const Misfit = "the replay does not reproduce the recorded waits"

// A Fit sets replays of a trace against its record.
type Fit struct {
	Verdict Verdict `json:"verdict"`
	// Reason is a clause on the figure that decided.
	Reason string `json:"reason"`
	Config string `json:"config"`
	Seeds  int    `json:"seeds"`
	// Pad is the time, in seconds, that is added to two mean waits before they are compared.
	Pad float64 `json:"pad"`
	// Miss is 0 for a perfect fit, up to 1 for a good one and up to 2 for a rough one.
	Miss float64 `json:"miss"`
	// Groups has all the jobs, then each queue, and then each size.
	Groups []FitGroup `json:"groups"`
}

// A FitGroup has the figures of those of some jobs whose wait is recorded.
type FitGroup struct {
	By   string `json:"by,omitempty"`
	Name string `json:"group"`
	Jobs int    `json:"jobs"`
	// Unrun counts those that never start in any replay.
	Unrun int       `json:"unrun"`
	Mean  FitFigure `json:"wait.mean"`
	P95   FitFigure `json:"wait.p95"`
	P99   FitFigure `json:"wait.p99"`
}

// A FitFigure is a recorded time in seconds, with the mean and the range of the replays'.
type FitFigure struct {
	Recorded float64 `json:"recorded"`
	Replayed float64 `json:"replayed"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
}

// factor is how far the record lies outside the replays' range. The pad keeps short waits from counting for much.
func (f FitFigure) factor(pad float64) float64 {
	nearest := min(max(f.Recorded, f.Low), f.High)
	return (max(nearest, f.Recorded) + pad) / (min(nearest, f.Recorded) + pad)
}

// limits are the most that a good fit and a rough one may have of something.
type limits struct{ good, rough float64 }

func (l limits) miss(value float64) float64 {
	if value <= l.good {
		return value / l.good
	}
	return 1 + (value-l.good)/(l.rough-l.good)
}

func factorLimits(good, rough float64) limits { return limits{math.Log(good), math.Log(rough)} }

var (
	meanLimits  = factorLimits(1.25, 2)
	tailLimits  = factorLimits(1.5, 3)
	unrunLimits = limits{0.01, 0.05}
)

// A queue or a size counts from so many jobs, and from such a share of all.
const groupJobs, groupShare = 30, 0.05

// Pad returns half the median run time, within bounds, in seconds.
func Pad(w *sim.World) float64 {
	var times []sim.Time
	for j := 0; j < len(w.Jobs); j += 1 + len(w.Jobs)/1000 {
		times = append(times, w.Jobs[j].Length())
	}
	slices.Sort(times)
	return min(max(times[len(times)/2]/2, 4*sim.Second), 4*sim.Minute).Seconds()
}

// FitOf judges replays of one world on different seeds. It returns nil if no measured job has a recorded wait.
func FitOf(w *sim.World, config string, replays ...*results.Summary) *Fit {
	if replays[0].RecordedWait.Count == 0 {
		return nil
	}
	f := &Fit{Config: config, Seeds: len(replays), Pad: Pad(w)}
	f.add("", replays, func(s *results.Summary) []results.Group { return []results.Group{s.Group} })
	f.add("queue", replays, func(s *results.Summary) []results.Group { return s.Queues })
	f.add("size", replays, func(s *results.Summary) []results.Group { return s.Sizes })

	all := f.Groups[0]
	f.Reason = all.Mean.clause("the mean wait")
	worst := 1.0
	weigh := func(miss float64, reason string) {
		// The mean is the plainest reason, so another takes its place only with a worse verdict.
		f.Miss = max(f.Miss, miss)
		if min(math.Ceil(miss), 3) > worst {
			worst, f.Reason = min(math.Ceil(miss), 3), reason
		}
	}
	weigh(unrunLimits.miss(shareOf(all.Unrun, all.Jobs)), fmt.Sprintf("%s that really ran never start in the replay", outOf(all.Unrun, all.Jobs)))
	weigh(meanLimits.miss(math.Log(all.Mean.factor(f.Pad))), all.Mean.clause("the mean wait"))
	if all.Jobs >= 100 {
		weigh(tailLimits.miss(math.Log(all.P95.factor(2*f.Pad))), all.P95.clause("the 95th percentile of the waits"))
	}
	if all.Jobs >= 500 {
		weigh(tailLimits.miss(math.Log(all.P99.factor(4*f.Pad))), all.P99.clause("the 99th percentile of the waits"))
	}
	for _, g := range f.Groups[1:] {
		// Errors that cancel out make a fit rough, and no worse.
		if g.Jobs >= groupJobs && shareOf(g.Jobs, all.Jobs) >= groupShare {
			weigh(min(math.Log2(g.Mean.factor(f.Pad)), 2), g.Mean.clause("the mean wait of "+g.Title()))
		}
	}
	f.Verdict = [...]Verdict{Good, Rough, Poor}[int(worst)-1]
	return f
}

// Title names the group in a sentence.
func (g FitGroup) Title() string {
	return map[string]string{"": "", "queue": "the queue ", "size": "the jobs with "}[g.By] + g.Name
}

func (f FitFigure) clause(what string) string {
	return fmt.Sprintf("%s is %s in the replay, and was %s", what, text.Duration(f.Replayed), text.Duration(f.Recorded))
}

// add leaves out a lone queue or size, which would only repeat the whole.
func (f *Fit) add(by string, replays []*results.Summary, groupsOf func(*results.Summary) []results.Group) {
	var groups []FitGroup
	for i, g := range groupsOf(replays[0]) {
		if g.RecordedWait.Count == 0 {
			continue
		}
		var started []results.Waits
		unrun := g.RecordedWait.Count
		for _, replay := range replays {
			if waits := groupsOf(replay)[i].ReplayedWait; waits.Count > 0 {
				started, unrun = append(started, waits), min(unrun, g.RecordedWait.Count-waits.Count)
			}
		}
		figure := func(of func(results.Waits) float64) (figure FitFigure) {
			figure.Recorded = of(g.RecordedWait)
			for i, waits := range started {
				if i == 0 || of(waits) < figure.Low {
					figure.Low = of(waits)
				}
				figure.High = max(figure.High, of(waits))
				figure.Replayed += of(waits) / float64(len(started))
			}
			return figure
		}
		groups = append(groups, FitGroup{
			By: by, Name: g.Name, Jobs: g.RecordedWait.Count, Unrun: unrun,
			Mean: figure(func(w results.Waits) float64 { return w.Mean }),
			P95:  figure(func(w results.Waits) float64 { return w.P95 }),
			P99:  figure(func(w results.Waits) float64 { return w.P99 }),
		})
	}
	if by == "" || len(groups) > 1 {
		f.Groups = append(f.Groups, groups...)
	}
}

// Sentence gives the verdict with its reason.
func (f *Fit) Sentence() string {
	return fmt.Sprintf("Under %s, the fit to the recorded waits is %s: %s.", f.Config, f.Verdict, f.Reason)
}

// Caveats has one unless the fit is good or nil. For advice that stands or falls
// with the waits' true length, a poor fit is grave. A ranking holds for the trace.
func (f *Fit) Caveats(needsTrueWaits, ranks bool) []Caveat {
	if f == nil || f.Verdict == Good {
		return nil
	}
	c := Caveat{Topic: Misfit, Problem: f.Sentence(), Remedy: "To look for the cause, give the same inputs to 'scoria validate'."}
	c.Grave = needsTrueWaits && f.Verdict == Poor
	if ranks {
		c.Problem += " The ranking holds for this trace, but may not for the cluster that it comes from."
	}
	return []Caveat{c}
}
