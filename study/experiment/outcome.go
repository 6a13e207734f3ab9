package experiment

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/internal/table"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/results/metric"
	"github.com/scoria-sim/scoria/study/evidence"
)

// A Variant is what runs have in common when they differ only in their seed.
type Variant struct {
	Config int `json:"config"`
	// Values has one for each key of the design.
	Values []string `json:"values,omitempty"`
	// Part is "", or for tune, searchPart or testPart.
	Part string `json:"part,omitempty"`
}

// A Trial is one run of a study.
type Trial struct {
	Variant
	Seed uint64 `json:"seed"`
}

func (t Trial) ID() string {
	encoded, _ := json.Marshal(t) // strings and integers never fail
	return string(encoded)
}

// An Outcome is what a study keeps of a run.
type Outcome struct {
	Trial   Trial    `json:"trial"`
	Error   string   `json:"error,omitempty"`
	Metrics []Figure `json:"metrics,omitempty"`
	Groups  []Group  `json:"groups,omitempty"`
	// Unrun counts the jobs that did not finish, those of the warm-up too. It is 0
	// when a fleet is filled, which is meant to leave jobs over.
	Unrun   int               `json:"unrun,omitzero"`
	Caveats []evidence.Caveat `json:"caveats,omitempty"`
	// Paced is set if how long a job runs depends on where, or on how many pods.
	Paced bool `json:"paced,omitzero"`
}

// A Figure is a metric. Its value is nil if it is not defined, since JSON has no NaN.
type Figure struct {
	Name  string   `json:"n"`
	Value *float64 `json:"v"`
}

func NewFigure(name string, value float64) Figure {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return Figure{Name: name}
	}
	return Figure{name, &value}
}

func ValueOf(figures []Figure, name string) float64 {
	if i := slices.IndexFunc(figures, func(f Figure) bool { return f.Name == name }); i >= 0 && figures[i].Value != nil {
		return *figures[i].Value
	}
	return math.NaN()
}

// A Slice names some of the jobs: By is "queue" or "size". The zero value is all jobs.
type Slice struct {
	By    string `json:"by"`
	Group string `json:"group"`
}

// A Group is the figures of a slice.
type Group struct {
	Slice
	Metrics []Figure `json:"metrics"`
}

// AddGroups adds the figures of each queue and size, given their tables: the usual ones and any more.
func (o *Outcome) AddGroups(tableOf func(by string) table.Table, more ...string) {
	for _, by := range []string{"queue", "size"} {
		t := tableOf(by)
		for row := range t.Rows {
			g := Group{Slice{by, t.Texts(by)(row)}, []Figure{NewFigure(metric.Unfinished, t.Numbers("jobs")(row)-t.Numbers("completed")(row))}}
			for _, name := range list.Unique(append([]string{metric.WaitMean, metric.WaitP95, metric.JCTMean}, more...)) {
				g.Metrics = append(g.Metrics, NewFigure(name, t.Numbers(metric.Column(name))(row)))
			}
			o.Groups = append(o.Groups, g)
		}
	}
}

// AddNamed adds those of the metrics that are a group's. One that the run lacks is not defined, and the first is the error.
func (o *Outcome) AddNamed(tableOf func(by string) table.Table, names []string) (first error) {
	for _, name := range names {
		if of, isGroups := metric.ParseGroup(name); isGroups {
			value, err := results.GroupFigure(tableOf(of.By), of)
			o.Metrics = append(o.Metrics, NewFigure(name, value))
			if err != nil && first == nil {
				first = fmt.Errorf("there is no metric %q: %w", name, err)
			}
		}
	}
	return first
}

func (o *Outcome) Looping() bool { return ValueOf(o.Metrics, metric.Loops) > 0 }

func (o *Outcome) Figures(of Slice) []Figure {
	if of == (Slice{}) {
		return o.Metrics
	}
	if i := slices.IndexFunc(o.Groups, func(g Group) bool { return g.Slice == of }); i >= 0 {
		return o.Groups[i].Metrics
	}
	return nil
}
