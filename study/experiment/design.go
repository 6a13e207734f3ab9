// Package experiment says what a study is: the [Design] that asks for its runs, and
// the [Study] that has its results, which it stores and reopens. Package search
// conducts one.
package experiment

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/whatif"
	"github.com/scoria-sim/scoria/traces"
)

// The kinds of study, which are also the kinds of their folders.
const (
	Compare = "compare"
	Sweep   = "sweep"
	Tune    = "tune"
	Plan    = "plan"
)

const (
	// MaxRuns bounds a study.
	MaxRuns = 100_000
	// MinDraws is the fewest draws of a resampled trace.
	MinDraws = 100
)

// A Design is all that decides the results of a study.
type Design struct {
	Kind string `json:"kind"`
	// Version is Scoria's, since another may schedule otherwise.
	Version  string           `json:"version"`
	Source   scenario.Source  `json:"source"`
	Inputs   []traces.File    `json:"inputs"`
	Warnings []string         `json:"warnings,omitempty"`
	Options  scenario.Options `json:"options"`
	// Configs begin with the baseline. Their findings tell what is not modelled.
	Configs []scenario.ConfigSpec `json:"configs"`
	// Seeds is how many runs each setting gets. They are numbered from 1.
	Seeds    int  `json:"seeds"`
	Resample bool `json:"resample,omitzero"`

	// Keys are what is varied.
	Keys []Key `json:"keys,omitempty"`
	// Goals are the metrics that were chosen, the leading one first.
	Goals []Goal `json:"goals,omitempty"`
	// Limits are tune's constraints, or plan's targets.
	Limits []Limit `json:"limits,omitempty"`
	// Samples, if not 0, is the size of a sweep's Latin hypercube.
	Samples int `json:"samples,omitzero"`
	// Budget bounds the settings that tune tries, or the mixes that plan does.
	Budget int `json:"budget,omitzero"`
	// Prices, if any, are per hour, of a node of each of plan's keys.
	Prices []float64 `json:"prices,omitempty"`
	// MaxNodes bounds plan's search.
	MaxNodes int `json:"max_nodes,omitzero"`

	Shard Shard `json:"shard,omitzero"`
}

// Fingerprint is the same for the same study on any machine, and for all its shards.
func (d Design) Fingerprint() string {
	d.Shard, d.Warnings = Shard{}, nil
	d.Source.Fleet, d.Source.Trace, d.Source.Queues, d.Source.Speeds, d.Source.Mapping = nil, nil, nil, nil, ""
	d.Inputs, d.Configs = slices.Clone(d.Inputs), slices.Clone(d.Configs)
	for i, file := range d.Inputs {
		d.Inputs[i] = traces.File{SHA256: file.SHA256}
	}
	for i, c := range d.Configs {
		d.Configs[i] = scenario.ConfigSpec{Name: c.Name, Resolved: c.Resolved}
	}
	encoded, _ := json.Marshal(d) // its numbers were checked to be finite
	return fmt.Sprintf("%x", sha256.Sum256(encoded))[:16]
}

// Size returns the most runs that the study can take, or 0 if that is not known.
func (d Design) Size() float64 {
	switch d.Kind {
	case Compare:
		return float64(len(d.Configs)) * float64(d.Seeds)
	case Sweep:
		return cmp.Or(float64(d.Samples), d.GridSize()) * float64(d.Seeds)
	case Tune:
		return float64(d.Budget)*float64(d.Seeds) + 2*float64(d.TestSeeds())
	}
	return 0
}

func (d Design) GridSize() float64 {
	size := 1.0
	for _, key := range d.Keys {
		size *= float64(len(key.Values))
	}
	return size
}

// Check refuses a design that is too large, or too small to say anything.
func (d Design) Check() error {
	switch {
	case d.Seeds < 1:
		return errors.New("--seeds must be at least 1")
	case d.Resample && d.Seeds < MinDraws && d.Kind != Tune:
		return fmt.Errorf("--resample needs at least %d draws: leave out --seeds, or raise it", MinDraws)
	case d.Samples < 0:
		return errors.New("--samples must be at least 1")
	case d.Budget < 2 && (d.Kind == Tune || d.Kind == Plan):
		return errors.New("--budget must be at least 2")
	case d.MaxNodes < 0 || d.MaxNodes > whatif.MaxNodes:
		return fmt.Errorf("--max-nodes must be from 1 to %s", text.Count(whatif.MaxNodes))
	case d.Size() > MaxRuns || d.Seeds > MaxRuns:
		return fmt.Errorf("that makes %s runs, and a study may have %s: use fewer settings or --seeds; a large grid can be sampled with --samples",
			text.Number(max(d.Size(), float64(d.Seeds))), text.Count(MaxRuns))
	}
	return nil
}

// NamedMetrics lists the metrics of the goals and limits. A sweep's goal may be a key instead.
func (d Design) NamedMetrics() []string {
	var named []string
	for _, goal := range d.Goals {
		if d.Kind != Sweep || d.KeyIndex(goal.Metric) < 0 {
			named = append(named, goal.Metric)
		}
	}
	for _, limit := range d.Limits {
		if !slices.Contains(named, limit.Metric) {
			named = append(named, limit.Metric)
		}
	}
	return named
}

func (d Design) KeyIndex(name string) int {
	return slices.IndexFunc(d.Keys, func(k Key) bool { return k.Name == name })
}

// A Shard is part Index, from 1, of Count. The zero value is a whole study. It
// can be the value of a flag.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

func (s Shard) Has(run int) bool { return s.Count == 0 || run%s.Count == s.Index-1 }

// Type names the flag's value in help.
func (s *Shard) Type() string { return "I/N" }

func (s *Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Set accepts such as 2/8.
func (s *Shard) Set(value string) error {
	index, count, _ := strings.Cut(value, "/")
	s.Index, _ = strconv.Atoi(index) // 0 if it is no number
	s.Count, _ = strconv.Atoi(count)
	if s.Index < 1 || s.Index > s.Count || s.Count > MaxRuns {
		return fmt.Errorf("want such as 2/8, with I from 1 to N, and N at most %s", text.Count(MaxRuns))
	}
	return nil
}

// ChoosesUnderConditions reports whether a grid has both settings and conditions.
func (d Design) ChoosesUnderConditions() bool {
	return d.Samples == 0 && slices.ContainsFunc(d.Keys, Key.IsCondition) && slices.ContainsFunc(d.Keys, func(k Key) bool { return !k.IsCondition() })
}

// Condition describes the load and fleet under which a setting is compared with
// others. It is "" if the sweep compares all with each other.
func (d Design) Condition(values []string) string {
	if !d.ChoosesUnderConditions() {
		return ""
	}
	return d.DescribeSome(values, Key.IsCondition)
}

// Setting describes the values that are to be chosen, and are no condition.
func (d Design) Setting(values []string) string {
	return d.DescribeSome(values, func(k Key) bool { return !k.IsCondition() })
}

func (d Design) DescribeSome(values []string, which func(Key) bool) string {
	var parts []string
	for k, key := range d.Keys {
		if which(key) {
			parts = append(parts, key.Name+"="+values[k])
		}
	}
	return strings.Join(parts, ", ")
}

// Scales reports whether some of a plan's keys are pools, so that only its runs can tell what a fleet costs.
func (d Design) Scales() bool {
	return slices.ContainsFunc(d.Keys, func(k Key) bool { return k.Sets == SetsPool })
}

// Changed lists, as KEY=VALUE, the values that are not the keys' current ones.
func (d Design) Changed(values []string) (changes []string) {
	for k, key := range d.Keys {
		if values[k] != key.Current {
			changes = append(changes, key.Name+"="+values[k])
		}
	}
	return changes
}

// Unchanged reports whether a point has the keys' current values.
func (d Design) Unchanged(p Point) bool { return slices.Equal(p.Values, CurrentValues(d.Keys)) }

// minTestSeeds is generous, since the test has only two settings to run.
const minTestSeeds = 20

func (d Design) TestSeeds() int {
	if d.Resample {
		return max(MinDraws, d.Seeds)
	}
	return max(minTestSeeds, d.Seeds)
}

// DescribeConfigs gives each configuration a name of its own: its path if two
// files have one stem, and a number if it is given twice.
func DescribeConfigs(configs []*config.Config) []scenario.ConfigSpec {
	var specs []scenario.ConfigSpec
	uses := map[string]int{}
	for _, c := range configs {
		spec := scenario.DescribeConfig(c)
		if c.Path != "" && slices.ContainsFunc(configs, func(other *config.Config) bool { return other.Name == c.Name && other.Path != c.Path }) {
			spec.Name = c.Path
		}
		uses[spec.Name]++
		if uses[spec.Name] > 1 {
			spec.Name += fmt.Sprintf("#%d", uses[spec.Name])
		}
		specs = append(specs, spec)
	}
	return specs
}

// Price writes a cost to the cent, or finer if it is small.
func Price(cost float64) string {
	if cost < 1 {
		return text.Number(cost)
	}
	return strconv.FormatFloat(cost, 'f', 2, 64)
}
