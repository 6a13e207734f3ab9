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

	"github.com/scoria-sim/scoria/internal/whatif"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

// A Source says where a workload comes from.
type Source struct {
	traces.Sources
	// Demo stands for the built-in workload, in place of files.
	Demo bool `json:"demo,omitempty"`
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
	// WhatIf is what came of the source's changes.
	WhatIf whatif.Account

	// inputs are as they were read, before any change.
	inputs   *traces.Inputs
	examples []example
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

func compile(source Source, inputs *traces.Inputs) (_ *Workload, err error) {
	for _, paths := range []*[]string{&source.Fleet, &source.Trace, &source.Queues} {
		if *paths, err = absolute(*paths); err != nil {
			return nil, err
		}
	}
	if source.Mapping != "" {
		if source.Mapping, err = filepath.Abs(source.Mapping); err != nil {
			return nil, err
		}
	}
	w := &Workload{Source: source, Files: inputs.Files, Warnings: inputs.Warnings, inputs: inputs}
	return w.With(source.WhatIf)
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
	if changed.World, err = sim.NewWorld(inputs.Nodes, inputs.Jobs, inputs.Queues); err != nil {
		return nil, err
	}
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
func (w *Workload) Kinds() (whatif.Kinds, error) { return w.Source.WhatIf.Kinds(w.inputs.Nodes) }

func absolute(paths []string) ([]string, error) {
	var all []string
	for _, path := range paths {
		path, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		all = append(all, path)
	}
	return all, nil
}
