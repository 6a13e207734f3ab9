package world

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/list"
)

// ModelLabel is the label of a node that names its GPUs' model.
const ModelLabel = "nvidia.com/gpu.product"

// The spreads that are not labels: all of a job's pods on one node, and on more than any other spread allows.
const OneNode, Wider = "node", "wider"

// MinSpeed and MaxSpeed bound a speed other than 0.
const MinSpeed, MaxSpeed = 1e-6, 1e6

// A Speed is how fast some jobs work in some places. A field that is zero, Speed aside, matches anything.
type Speed struct {
	// Model is a value of [ModelLabel], in any case.
	Profile, Model string
	// GPUs is the whole job's, in thousandths.
	GPUs int64
	// Spread is [OneNode], [Wider], or a label of which the job's several nodes share a value.
	Spread string
	// Speed is the seconds of its duration that a pod works off in a second. At 0 the job
	// cannot run there, nor at any wider spread.
	Speed float64
}

// Speeds is a table of speeds, compiled for a fleet. Nil is the table in which every speed is 1.
type Speeds struct {
	given []Speed
	rows  map[speedKey]map[string]float64 // by spread
	// models has those that the table names, after "" for all others, and modelOf each node's.
	models  []string
	modelOf []int
	// spreads has those that the table names, the narrowest first, and sizes its numbers of GPUs.
	spreads []string
	sizes   []int64
	bars    bool // some speed is 0
}

type speedKey struct {
	profile, model string
	gpus           int64
}

func compileSpeeds(rows []Speed, nodes []NodeSpec) (*Speeds, error) {
	t := &Speeds{given: rows, rows: map[speedKey]map[string]float64{}, modelOf: make([]int, len(nodes))}
	models, sizes, labels := map[string]bool{"": true}, map[int64]bool{0: true}, map[string]int{}
	for _, row := range rows {
		key := speedKey{row.Profile, strings.ToLower(row.Model), row.GPUs}
		if t.rows[key] == nil {
			t.rows[key] = map[string]float64{}
		}
		if _, twice := t.rows[key][row.Spread]; twice || row.Speed != 0 && !ValidSpeed(row.Speed) {
			return nil, fmt.Errorf("the speed %+v is given twice, or is out of range", row)
		}
		t.rows[key][row.Spread], models[key.model], sizes[key.gpus], t.bars = row.Speed, true, true, t.bars || row.Speed == 0
		if row.Spread != "" && row.Spread != OneNode && row.Spread != Wider {
			labels[row.Spread] = 0
		}
	}
	t.models, t.sizes = slices.Sorted(maps.Keys(models)), slices.Sorted(maps.Keys(sizes))
	for i := range nodes {
		if at, named := slices.BinarySearch(t.models, strings.ToLower(nodes[i].Labels[ModelLabel])); named {
			t.modelOf[i] = at
		}
	}
	for label := range labels {
		values := map[string]bool{}
		for i := range nodes {
			values[nodes[i].Labels[label]] = true
		}
		labels[label] = len(values)
	}
	// There are more racks than zones.
	t.spreads = slices.SortedFunc(maps.Keys(labels), func(a, b string) int { return cmp.Or(labels[b]-labels[a], cmp.Compare(a, b)) })
	t.spreads = slices.Concat([]string{OneNode}, t.spreads, []string{Wider})
	return t, nil
}

// Rows returns those that the table was made of.
func (t *Speeds) Rows() []Speed {
	if t == nil {
		return nil
	}
	return slices.Clone(t.given)
}

// ValidSpeed reports whether a pod can work at the speed.
func ValidSpeed(speed float64) bool { return speed >= MinSpeed && speed <= MaxSpeed }

// ModelOf numbers the GPU model of the node of the given index, among those that the table tells apart.
func (t *Speeds) ModelOf(node int) int {
	if t == nil {
		return 0
	}
	return t.modelOf[node]
}

// A Level is a job's speed at one spread.
type Level struct {
	Spread string
	Speed  float64
}

// Levels returns a job's speeds on a model, from [OneNode] to [Wider]. A job has the first that holds it.
// The row with the most fields wins and, among those, the one with the earlier fields.
func (t *Speeds) Levels(profile string, gpus int64, model int) (levels []Level) {
	if t == nil {
		return []Level{{OneNode, 1}, {Wider, 1}}
	}
	for _, spread := range t.spreads {
		level, best, named := Level{spread, 1}, -1, spread == OneNode || spread == Wider
		for _, p := range [...]string{profile, ""} {
			for _, m := range [...]string{t.models[model], ""} {
				for _, g := range [...]int64{gpus, 0} {
					for _, s := range [...]string{spread, ""} {
						speed, found := t.rows[speedKey{p, m, g}][s]
						found = found && (gpus > 0 || m == "" || p != "") // a model is nothing to a job with no GPU, unless the row is its own
						named = named || found && s != ""
						if fields := count(p != "", m != "", g != 0, s != ""); found && fields > best {
							level.Speed, best = speed, fields
						}
					}
				}
			}
		}
		if len(levels) > 0 && levels[len(levels)-1].Speed == 0 {
			level.Speed = 0
		}
		if named {
			levels = append(levels, level)
		}
	}
	return levels
}

func count(conditions ...bool) (met int) {
	for _, holds := range conditions {
		if holds {
			met++
		}
	}
	return met
}

// Within reports whether two nodes lie within a spread.
func Within(spread string, a, b *NodeSpec) bool {
	return a == b || spread == Wider || spread != OneNode && a.Labels[spread] != "" && a.Labels[spread] == b.Labels[spread]
}

// A Reach is where the speeds of 0 leave a job to run.
type Reach struct {
	// Widest has, by [Speeds.ModelOf], the widest spread at which it can use that model, or "".
	Widest []string
}

// Confined reports whether some model limits how far the job may be spread.
func (r *Reach) Confined() bool {
	return r != nil && slices.ContainsFunc(r.Widest, func(spread string) bool { return spread != "" && spread != Wider })
}

// Bars reports whether a speed of 0 keeps a job off the node of the given index, however it is spread.
func (w *World) Bars(r *Reach, node int) bool {
	return r != nil && r.Widest[w.Speeds.ModelOf(node)] == ""
}

// reaches returns a function that gives each job's reach, or nil if it has no limit. Equal reaches are one.
// The function is nil if no speed is 0.
func (t *Speeds) reaches() func(job *JobSpec, pods int32) *Reach {
	if t == nil || !t.bars {
		return nil
	}
	type kind struct {
		profile         string
		gpus            int64
		several, shared bool
	}
	byKind, byText := map[kind]*Reach{}, map[string]*Reach{strings.Repeat(Wider+"\n", len(t.models)): nil}
	return func(job *JobSpec, pods int32) *Reach {
		k := kind{job.Profile(), job.GPUs(), pods > 1, job.SharesWork}
		if reach, known := byKind[k]; known {
			return reach
		}
		sizes := []int64{k.gpus}
		if k.shared && k.several { // it must be able to run at any size
			sizes = slices.DeleteFunc(slices.Clone(t.sizes), func(gpus int64) bool { return gpus > k.gpus })
			sizes[0] = min(k.gpus, 1) // which stands for the sizes that no row names
		}
		reach := &Reach{}
		for model := range t.models {
			reach.Widest = append(reach.Widest, t.widest(k.profile, sizes, model, k.several))
		}
		text := strings.Join(reach.Widest, "\n") + "\n"
		if _, known := byText[text]; !known {
			byText[text] = reach
		}
		byKind[k] = byText[text]
		return byKind[k]
	}
}

func (t *Speeds) widest(profile string, sizes []int64, model int, several bool) string {
	widest := len(t.spreads) - 1
	for _, gpus := range sizes {
		levels := t.Levels(profile, gpus, model)
		switch barred := slices.IndexFunc(levels, func(l Level) bool { return l.Speed == 0 }); {
		case barred == 0:
			return ""
		case barred > 0 && several:
			widest = min(widest, slices.Index(t.spreads, levels[barred-1].Spread))
		}
	}
	return t.spreads[widest]
}

// Spreads returns those, narrowest first, outside which a job has another speed on some model.
func (t *Speeds) Spreads(profile string, gpus int64) []string {
	matters := map[string]bool{}
	for model := range t.models {
		levels := t.Levels(profile, gpus, model)
		for i, level := range levels[1:] {
			matters[levels[i].Spread] = matters[levels[i].Spread] || level.Speed != levels[i].Speed
		}
	}
	return list.Keep(t.spreads, func(spread string) bool { return matters[spread] })
}
