// Package study runs simulations from their inputs, stores them and reopens them.
//
// [Load] prepares a [Workload] once. Any number of [Run]s may share it, at the
// same time too. A run's [Spec] is what its folder stores, and [Spec.Reopen]
// turns that back into the run.
package study

import (
	"context"
	"path/filepath"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

// A Source says where a workload comes from.
type Source struct {
	traces.Sources
	// Demo stands for the built-in workload, in place of files.
	Demo bool `json:"demo,omitempty"`
}

// A Workload is a world with an account of where it came from.
type Workload struct {
	// Source has absolute paths.
	Source Source
	World  *sim.World
	Files  []traces.File
	// Warnings tell of what was read but may not be what the user meant.
	Warnings []string

	examples []example
}

// Load reads and compiles a workload.
func Load(ctx context.Context, source Source) (*Workload, error) {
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
	world, err := sim.NewWorld(inputs.Nodes, inputs.Jobs, inputs.Queues)
	if err != nil {
		return nil, err
	}
	for _, paths := range []*[]string{&source.Fleet, &source.Trace, &source.Queues} {
		if *paths, err = absolute(*paths); err != nil {
			return nil, err
		}
	}
	return &Workload{Source: source, World: world, Files: inputs.Files, Warnings: inputs.Warnings}, nil
}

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
