// Package study is for programs that run simulations themselves, without the
// command line.
//
// [Load] reads a [Workload] and [LoadConfig] a [Config]. Neither changes
// afterwards, so any number of runs may share them, at the same time too.
// [Workload.Measure] then does what `scoria run` does, and [Workload.Ask] what
// compare, sweep, tune and plan do. [Workload.Run] is the bare engine, whose
// record package results turns into metrics and tables.
package study

import (
	"cmp"
	"context"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/traces"
)

// A Workload is a fleet with its jobs and queues, and an account of where they
// came from.
type Workload struct {
	World *sim.World
	Files []traces.File
	// Warnings tell of what was read but may not be what the user meant.
	Warnings []string

	sharesGPUs bool
	loaded     *scenario.Workload
}

// Load reads and compiles a workload.
func Load(ctx context.Context, sources traces.Sources) (*Workload, error) {
	w, err := scenario.Load(ctx, scenario.Source{Sources: sources})
	if err != nil {
		return nil, err
	}
	return &Workload{World: w.World, Files: w.Files, Warnings: w.Warnings, sharesGPUs: sources.GPUSharing, loaded: w}, nil
}

// NoGrace, as the Grace of [Workload.Run], has evicted pods leave at once.
const NoGrace sim.Time = -1

// Run replays the workload under a configuration. With zero options it gives what
// the command does, so a Grace of 0 stands for [sim.DefaultGrace]. GPUs are shared
// if the sources or the options say so.
func (w *Workload) Run(ctx context.Context, c *Config, options sim.Options) (*sim.Record, error) {
	options.Grace = max(cmp.Or(options.Grace, sim.DefaultGrace), 0)
	options.ShareGPUs = options.ShareGPUs || w.sharesGPUs
	record, err := sim.Run(ctx, w.World, c.Scheduler, options)
	if w.loaded != nil && w.loaded.World == w.World {
		err = w.loaded.Locate(err)
	}
	return record, err
}

// A Config is a Volcano scheduler configuration that is ready to run.
type Config struct {
	// Name is the recipe's name or the file's stem.
	Name      string
	Scheduler sim.Scheduler
	// Warnings has a line for each mistake that Volcano would let pass, and for
	// each thing asked for that Scoria does not model.
	Warnings []string

	loaded *config.Config
}

// LoadConfig reads a file or, if there is none of that name, a recipe such as
// "default". It fails if Volcano would refuse the configuration.
func LoadConfig(nameOrPath string, registry policies.Registry) (*Config, error) {
	c, err := builtin.Formats.Load(nameOrPath, registry)
	if err != nil {
		return nil, err
	}
	return ready(c)
}

// ParseConfig is [LoadConfig] for a text: bare, in its ConfigMap or in Helm values.
func ParseConfig(name string, text []byte, registry policies.Registry) (*Config, error) {
	return ready(builtin.Formats.Parse(name, text, registry))
}

func ready(c *config.Config) (*Config, error) {
	scheduler, err := c.Scheduler()
	if err != nil {
		return nil, err
	}
	var warnings []string
	for _, finding := range c.Findings {
		if finding.Severity == config.Warning || finding.Unmodelled {
			warnings = append(warnings, finding.String())
		}
	}
	return &Config{Name: c.Name, Scheduler: scheduler, Warnings: warnings, loaded: c}, nil
}
