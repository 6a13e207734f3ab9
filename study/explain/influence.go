package explain

import (
	"math"
	"slices"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
)

// Scoring says how much each term had to do with where pods went.
type Scoring struct {
	// Examined is less than Decisions if it is a sample, spread evenly over the run.
	Decisions int `json:"decisions"`
	Examined  int `json:"examined"`
	// By counts the examined decisions by what chose the node.
	By    map[string]int `json:"by"`
	Terms []*Influence   `json:"terms"`
}

// An Influence is one term's part in the examined decisions.
type Influence struct {
	Plugin string  `json:"plugin"`
	Term   string  `json:"term"`
	Weight float64 `json:"weight"`
	// Set is false for a default weight.
	Set bool `json:"set"`
	// Varied counts the decisions in which it told candidates apart, and Decided
	// those that would have gone elsewhere without it. Share is that ÷ Examined.
	Varied  int     `json:"varied"`
	Decided int     `json:"decided"`
	Share   float64 `json:"share"`
}

// A termTally counts the terms' say in the decisions that stood.
type termTally struct {
	*play
	scoring *Scoring
	// wanted has the stays to examine, and latest their pods' last decisions.
	wanted map[binding]bool
	latest map[*sim.Pod]summary
}

type binding struct {
	at  sim.Time
	pod string
}

// A summary is what the tally needs of a decision.
type summary struct {
	chosen          *sim.Node
	by              string
	varied, decided []*Influence
}

func (p *play) newTermTally(scoring *Scoring) *termTally {
	*scoring = Scoring{Decisions: p.stored.rows, By: map[string]int{}, Terms: []*Influence{}}
	t := &termTally{play: p, scoring: scoring, wanted: map[binding]bool{}, latest: map[*sim.Pod]summary{}}
	for _, term := range p.run.Config.Terms() {
		if term.Off == "" {
			t.influence(term.Plugin, term.Name, term.Weight).Set = term.Set
		}
	}
	const leastSample, sampleShare = 1000, 4
	count, nodes := p.stored.rows, max(len(p.world.Nodes), 1)
	if !p.Exact && count*nodes > p.effort {
		count = min(count, max(p.effort/sampleShare/nodes, leastSample))
	}
	for i := range count {
		// One from each stretch of rows, at an offset that no size of gang keeps step with.
		first, next := i*p.stored.rows/count, (i+1)*p.stored.rows/count
		_, offset := math.Modf(float64(float64(i) * math.Phi))
		row := first + int(offset*float64(next-first))
		t.wanted[binding{scenario.Instant(p.stored.start(row)), p.stored.pod(row)}] = true
	}
	return t
}

func (t *termTally) influence(plugin, term string, weight float64) *Influence {
	for _, known := range t.scoring.Terms {
		if known.Plugin == plugin && known.Term == term {
			return known
		}
	}
	added := &Influence{Plugin: plugin, Term: term, Weight: weight}
	t.scoring.Terms = append(t.scoring.Terms, added)
	return added
}

func (t *termTally) observer() sim.Observer {
	return sim.Observer{Wants: t.wants, Decided: t.decided, Bound: t.started}
}

func (t *termTally) wants(pod *sim.Pod) bool { return t.wanted[binding{t.s.Now(), pod.Name()}] }

func (t *termTally) decided(d *sim.Decision) {
	made := summary{chosen: d.Chosen, by: choiceOf(d)}
	for _, term := range d.Terms {
		// A plugin that is listed twice has each of its terms twice.
		influence := t.influence(term.Plugin, term.Term.Name, term.Term.Weight)
		if slices.Min(term.Weighted) != slices.Max(term.Weighted) && !slices.Contains(made.varied, influence) {
			made.varied = append(made.varied, influence)
		}
		if term.Without != d.Chosen && !slices.Contains(made.decided, influence) {
			made.decided = append(made.decided, influence)
		}
	}
	t.latest[d.Pod] = made
}

func (t *termTally) started(pod *sim.Pod, _ sim.Stay) {
	if !t.wants(pod) {
		return
	}
	made := t.latest[pod]
	delete(t.latest, pod)
	if made.chosen != pod.Node() {
		made = summary{by: ByAction}
	}
	t.scoring.Examined++
	t.scoring.By[made.by]++
	for _, term := range made.varied {
		term.Varied++
	}
	for _, term := range made.decided {
		term.Decided++
	}
}
