package explain

import (
	"cmp"
	"context"
	"slices"

	"github.com/scoria-sim/scoria/sim"
)

// An Overview is why a whole run went as it did.
type Overview struct {
	Config  string  `json:"config"`
	Jobs    int     `json:"jobs"`
	Waits   *Waits  `json:"waits"`
	Scoring Scoring `json:"scoring"`
	// Longest is the job that waited longest, if any waited.
	Longest string `json:"longest_wait,omitempty"`
	// Left are the jobs that were dropped or still waited when the run ended, most first.
	Left      []*Left    `json:"left_waiting"`
	Evictions []*Evicted `json:"evictions"`
	Loops     []Loop     `json:"loops"`
}

// Left is the jobs that one blocker kept from finishing.
type Left struct {
	Blocker
	Jobs []string `json:"jobs"`
	// Dropped is as in [Fate].
	Dropped bool `json:"dropped,omitempty"`
}

// Evicted counts the evictions by one action on the offer of the same plugins.
type Evicted struct {
	Action  string   `json:"action"`
	Plugins []string `json:"plugins"`
	Count   int      `json:"count"`
	// First is the first of the victims.
	First string `json:"first"`
}

// Overview replays the whole run.
func (r *Replay) Overview(ctx context.Context) (*Overview, error) {
	o := &Overview{Config: r.run.Config.Name, Jobs: r.Jobs(), Left: []*Left{}, Evictions: []*Evicted{}, Loops: []Loop{}}
	p := r.newPlay()
	waits, terms := r.newWaitTally(), p.newTermTally(&o.Scoring)
	evictions := p.logEvictions(func(*sim.Eviction) bool { return true }, o.countEviction)
	record, err := p.watch(ctx, waits.observer(), terms.observer(), evictions.observer())
	if err != nil {
		return nil, err
	}
	o.Waits = waits.waits()
	for _, term := range o.Scoring.Terms {
		term.Share = float64(term.Decided) / float64(max(o.Scoring.Examined, 1))
	}
	for _, loop := range record.Loops {
		o.Loops = append(o.Loops, r.loopOf(loop))
	}
	o.noteJobs(r, record)
	slices.SortStableFunc(o.Evictions, func(a, b *Evicted) int { return cmp.Compare(b.Count, a.Count) })
	return o, nil
}

func (o *Overview) noteJobs(r *Replay, record *sim.Record) {
	left, longest := map[sim.Blocker]*Left{}, sim.Time(0)
	for job, outcome := range record.Jobs {
		if r.waited(job) && r.wait(job) > longest {
			longest, o.Longest = r.wait(job), r.world.Jobs[job].Name
		}
		if b := outcome.Blocker; b != nil {
			if left[*b] == nil {
				left[*b] = &Left{Blocker: blockerOf(*b), Dropped: r.dropped(job)}
				o.Left = append(o.Left, left[*b])
			}
			left[*b].Jobs = append(left[*b].Jobs, r.world.Jobs[job].Name)
		}
	}
	slices.SortStableFunc(o.Left, func(a, b *Left) int { return len(b.Jobs) - len(a.Jobs) })
}

func (o *Overview) countEviction(_ *sim.Pod, e *Eviction) {
	at := slices.IndexFunc(o.Evictions, func(c *Evicted) bool { return c.Action == e.Action && slices.Equal(c.Plugins, e.Plugins) })
	if at < 0 {
		at, o.Evictions = len(o.Evictions), append(o.Evictions, &Evicted{Action: e.Action, Plugins: e.Plugins, First: e.Victim})
	}
	o.Evictions[at].Count++
}
