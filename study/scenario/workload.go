// Package scenario runs simulations from their inputs, stores them and reopens them.
//
// [Load] prepares a [Workload] once. Any number of [Run]s may share it, at the
// same time too. A run's [Spec] is what its folder stores, and [Spec.Reopen]
// turns that back into the run.
package scenario

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/memory"
	"github.com/scoria-sim/scoria/study/whatif"
	"github.com/scoria-sim/scoria/traces"
)

// A Source says where a workload comes from.
type Source struct {
	traces.Sources
	// Demo stands for the built-in workload, in place of files.
	Demo bool `json:"demo,omitempty"`
	// PodsAlone is for the demo as outdated folders have it, in which no pods work together.
	PodsAlone bool `json:"pods_alone,omitempty"`
	// WhatIf is how the workload differs from its files.
	WhatIf whatif.Changes `json:"what_if,omitzero"`
}

// A Workload is a world with an account of where it came from.
type Workload struct {
	// Source has absolute paths.
	Source Source
	World  *sim.World
	Files  []traces.File
	// Warnings tell of what was read but may not be what the user meant.
	Warnings []string
	// Dated is set if the times are Unix times, and not offsets from 0.
	Dated bool
	// WhatIf is what came of the source's changes.
	WhatIf whatif.Account

	// inputs are as they were read, before any change.
	inputs   *traces.Inputs
	examples []example
	index    *results.Index // of World
}

// Load reads and compiles a workload.
func Load(ctx context.Context, source Source) (*Workload, error) {
	if source.WhatIf.Fill > 0 {
		source.GPUSharing, source.IgnoreTimes = true, true
	}
	if source.Demo {
		return loadDemo(source)
	}
	inputs, err := traces.Load(ctx, source.Sources)
	if err != nil {
		return nil, err
	}
	return compile(source, inputs)
}

func compile(source Source, inputs *traces.Inputs) (*Workload, error) {
	source, err := source.withPaths(filepath.Abs)
	if err != nil {
		return nil, err
	}
	w := &Workload{Source: source, Files: inputs.Files, Warnings: inputs.Warnings, Dated: inputs.Dated, inputs: inputs}
	if w, err = w.With(source.WhatIf); err != nil {
		return nil, err
	}
	if len(inputs.Speeds) == 0 && w.World.HasTraits && slices.ContainsFunc(inputs.Jobs, func(job sim.JobSpec) bool { return job.Profile() != "" }) {
		w.Warnings = append(slices.Clip(w.Warnings), "the jobs have profiles but there is no --speeds, so all run at speed 1")
	}
	return w, nil
}

// With returns the workload with other changes to the same files, which it does not read again.
func (w *Workload) With(changes whatif.Changes) (*Workload, error) {
	if w.World != nil && reflect.DeepEqual(changes, w.Source.WhatIf) {
		return w, nil
	}
	inputs, account, err := changes.Apply(*w.inputs)
	if err != nil {
		return nil, err
	}
	changed := *w
	changed.Source.WhatIf, changed.WhatIf = changes, account
	if changed.World, err = sim.NewWorld(inputs.Nodes, inputs.Jobs, inputs.Queues, inputs.Speeds...); err != nil {
		return nil, err
	}
	if _, err := memory.Runs(changed.World, 1); err != nil {
		return nil, err
	}
	changed.index = results.NewIndex(changed.World)
	return &changed, nil
}

// Locate adds the line of the longest job to the error of a run that overflowed the clock.
func (w *Workload) Locate(err error) error {
	if !errors.Is(err, sim.ErrClockOverflow) || w.inputs.Longest == "" {
		return err
	}
	return fmt.Errorf("%s: this is the longest of the trace's run times; check their unit: %w", w.inputs.Longest, err)
}

// Kinds returns the kinds of node that the source's changes can name.
func (w *Workload) Kinds() (whatif.Kinds, error) { return w.KindsUnder(w.Source.WhatIf) }

// KindsUnder is [Workload.Kinds] for other changes to the same files.
func (w *Workload) KindsUnder(changes whatif.Changes) (whatif.Kinds, error) {
	return changes.Kinds(w.inputs.Nodes)
}

// DefaultConfig names the file or the recipe that is nearest to the scheduler behind the trace. "" is Volcano's default.
func (w *Workload) DefaultConfig() string {
	if slices.ContainsFunc(w.Files, func(f traces.File) bool { return f.Format == "sacct" }) {
		return "slurm"
	}
	batch := []string{"swf", "pbs", "batsim"}
	if slices.ContainsFunc(w.Files, func(f traces.File) bool { return slices.Contains(batch, f.Format) }) {
		return "easy"
	}
	if recorded := traces.RecordedConfig(w.Files); recorded != "" {
		return recorded
	}
	forAnother := func(shape *sim.Shape) bool { return shape.Constraints.Scheduler != corev1.DefaultSchedulerName }
	if len(w.World.Shapes) > 0 && !slices.ContainsFunc(w.World.Shapes, forAnother) {
		return "kube"
	}
	return ""
}
