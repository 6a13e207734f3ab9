package scenario

import (
	"context"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/study/step"
	"github.com/scoria-sim/scoria/traces"
)

// RunKind is the kind of a folder that holds one run.
const RunKind = "run"

// A Spec is all that it takes to repeat a run, in a form that JSON can hold.
type Spec struct {
	Source   Source        `json:"source"`
	Inputs   []traces.File `json:"inputs"`
	Warnings []string      `json:"warnings,omitempty"`
	Dated    bool          `json:"dated,omitempty"`
	Config   ConfigSpec    `json:"config"`
	Options  Options       `json:"options"`
	// Caveats are what could change the conclusions drawn from the run.
	Caveats []evidence.Caveat `json:"caveats,omitempty"`
	// Fit is there if the trace records waits, and the run has no what-if.
	Fit *evidence.Fit `json:"fit,omitempty"`
	// Validation is there if the run was made to be checked against its trace's record.
	Validation *evidence.Validation `json:"validation,omitempty"`

	// Home is the folder that the spec was read from.
	Home *folder.Folder `json:"-"`
}

// A ConfigSpec is a scheduler configuration as it was when a run used it.
type ConfigSpec struct {
	// Name is the recipe's name or the file's stem, and Path the file as it was given.
	Name string `json:"name"`
	Path string `json:"path,omitempty"`
	// Text is what the user wrote. Resolved has every default written out.
	Text     string           `json:"text"`
	Resolved string           `json:"resolved"`
	Findings []config.Finding `json:"findings"`
}

// Spec describes the run.
func (r Run) Spec() Spec {
	w := r.Workload
	return Spec{Source: w.Source, Inputs: w.Files, Warnings: w.Warnings, Dated: w.Dated, Config: DescribeConfig(r.Config), Options: r.Options, Validation: r.Validation}
}

// DescribeConfig returns the stored form of a configuration.
func DescribeConfig(c *config.Config) ConfigSpec {
	return ConfigSpec{Name: c.Name, Path: c.Path, Text: c.Text, Resolved: c.Resolved(), Findings: append([]config.Finding{}, c.Findings...)}
}

// ReadSpec returns the spec of a stored run.
func ReadSpec(f *folder.Folder) (Spec, error) {
	spec := Spec{Home: f}
	if len(f.Tables()) == 0 {
		return spec, fmt.Errorf("%s holds inputs, not results; to replay them, use scoria run", f.Path)
	}
	if f.Kind() != RunKind {
		return spec, fmt.Errorf("%s holds a %s, not a single run; 'scoria reopen' makes one from a row of its table runs", f.Path, f.Kind())
	}
	err := f.Details(&spec)
	return spec, err
}

// Reopen finds the inputs of a stored spec, wherever they have moved with it, and
// reads them again. It refuses, naming the file, if one has changed. The
// configuration is the stored one, whatever became of its file.
func (s Spec) Reopen(ctx context.Context, registry policies.Registry) (Run, error) {
	workload, err := s.reload(ctx)
	if err != nil {
		return Run{}, err
	}
	if s.Home.Kind() == RunKind {
		if err := checkWorld(s.Home, workload.World); err != nil {
			return Run{}, err
		}
	}
	if registry, err = step.Replaying(registry, s.Home); err != nil {
		return Run{}, err
	}
	c, err := s.Config.Parse(registry)
	if err != nil && s.Home.Outdated() {
		err = s.Home.Unrepeatable("%v", err)
	}
	return Run{Workload: workload, Config: c, Options: s.Options}, err
}

func (s Spec) reload(ctx context.Context) (*Workload, error) {
	source, err := s.Source.withPaths(func(path string) (string, error) { return s.find(ctx, path) })
	if err != nil {
		return nil, err
	}
	source.PodsAlone = source.PodsAlone || source.Demo && s.Home.Outdated()
	workload, err := Load(ctx, source)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && (slices.ContainsFunc(source.Paths(), isPipe) || s.Home.Revision() == folder.Revision):
		return nil, fmt.Errorf("the run's inputs can no longer be read: %w", err)
	case err != nil:
		return nil, s.Home.Unrepeatable("its inputs have not changed, but are now refused: %v", err)
	}
	// The demo's hashes are of files that this program writes, so they tell only of its version.
	if path, found := newInput(s.Inputs, workload.Files); found && !source.Demo {
		return nil, fmt.Errorf("%s is not what the run read: restore its inputs as they were, or repeat the run", path)
	}
	return workload, nil
}

// Parse loads the configuration from its text, so that it still tells what was
// set from what is a default. If this program reads that text otherwise than the
// one that stored it, or the text includes other files, the resolved form is loaded in its place.
func (s ConfigSpec) Parse(registry policies.Registry) (*config.Config, error) {
	c := builtin.Formats.Parse(s.Name, []byte(s.Text), registry)
	if c.Resolved() != s.Resolved || config.Worst(c.Findings) == config.Error {
		c = builtin.Formats.Parse(s.Name, []byte(s.Resolved), registry)
	}
	if _, err := c.Scheduler(); err != nil {
		return nil, fmt.Errorf("this program cannot run the stored configuration: %w", err)
	}
	c.Path = s.Path
	return c, nil
}
