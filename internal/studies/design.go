// Package studies answers questions that take many runs: it compares
// configurations, sweeps and tunes their settings, and plans a fleet.
//
// Every study is a function of its [Design] and of the outcomes of the runs that
// it asks for. So one that is resumed, or merged from shards, is simply conducted
// again with outcomes that are already known. [Read] returns a stored one.
package studies

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/internal/whatif"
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

// fingerprint is the same for the same study on any machine, and for all its shards.
func (d Design) fingerprint() string {
	d.Shard, d.Warnings = Shard{}, nil
	d.Source.Fleet, d.Source.Trace, d.Source.Queues, d.Source.Mapping = nil, nil, nil, ""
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

// size returns the most runs that the study can take, or 0 if that is not known.
func (d Design) size() float64 {
	switch d.Kind {
	case Compare:
		return float64(len(d.Configs)) * float64(d.Seeds)
	case Sweep:
		return cmp.Or(float64(d.Samples), d.gridSize()) * float64(d.Seeds)
	case Tune:
		return float64(d.Budget)*float64(d.Seeds) + 2*float64(d.testSeeds())
	}
	return 0
}

func (d Design) gridSize() float64 {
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
	case d.size() > MaxRuns || d.Seeds > MaxRuns:
		return fmt.Errorf("that makes %s runs, and a study may have %s: use fewer settings or --seeds; a large grid can be sampled with --samples",
			text.Number(max(d.size(), float64(d.Seeds))), text.Count(MaxRuns))
	}
	return nil
}

// NamedMetrics lists the metrics of the goals and limits. A sweep's goal may be a key instead.
func (d Design) NamedMetrics() []string {
	var named []string
	for _, goal := range d.Goals {
		if d.Kind != Sweep || d.keyIndex(goal.Metric) < 0 {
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

func (d Design) keyIndex(name string) int {
	return slices.IndexFunc(d.Keys, func(k Key) bool { return k.Name == name })
}

// A Shard is part Index, from 1, of Count. The zero value is a whole study. It
// can be the value of a flag.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

func (s Shard) has(run int) bool { return s.Count == 0 || run%s.Count == s.Index-1 }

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
