package scenario

import (
	"context"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/config"
	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/traces"
)

// RunKind is the kind of a folder that holds one run.
const RunKind = "run"

// A Spec is all that it takes to repeat a run, in a form that JSON can hold.
type Spec struct {
	Source   Source        `json:"source"`
	Inputs   []traces.File `json:"inputs"`
	Warnings []string      `json:"warnings,omitempty"`
	Config   ConfigSpec    `json:"config"`
	Options  Options       `json:"options"`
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
	return Spec{Source: w.Source, Inputs: w.Files, Warnings: w.Warnings, Config: DescribeConfig(r.Config), Options: r.Options}
}

// DescribeConfig returns the stored form of a configuration.
func DescribeConfig(c *config.Config) ConfigSpec {
	return ConfigSpec{Name: c.Name, Path: c.Path, Text: c.Text, Resolved: c.Resolved(), Findings: append([]config.Finding{}, c.Findings...)}
}

// ReadSpec returns the spec of a stored run.
func ReadSpec(f *folder.Folder) (Spec, error) {
	var spec Spec
	if len(f.Tables()) == 0 {
		return spec, fmt.Errorf("%s holds inputs, not results; to replay them, use scoria run", f.Path)
	}
	if f.Kind() != RunKind {
		return spec, fmt.Errorf("%s holds a %s, not a single run; 'scoria reopen' makes one from a row of its table runs", f.Path, f.Kind())
	}
	err := f.Details(&spec)
	return spec, err
}

// Reopen reads the run's inputs again. It refuses, naming the file, if one has
// changed. The configuration is the stored one, whatever became of its file.
func (s Spec) Reopen(ctx context.Context, registry policies.Registry) (Run, error) {
	workload, err := Load(ctx, s.Source)
	if err != nil {
		return Run{}, fmt.Errorf("the run's inputs can no longer be read: %w", err)
	}
	if path, changed := changedInput(s.Inputs, workload.Files); changed {
		return Run{}, fmt.Errorf("%s has changed since the run: restore it, or repeat the run", path)
	}
	c, err := s.Config.Parse(registry)
	return Run{Workload: workload, Config: c, Options: s.Options}, err
}

// Parse loads the configuration from its text, so that it still tells what was
// set from what is a default. If this program reads that text otherwise than the
// one that stored it, the resolved form is loaded in its place.
func (s ConfigSpec) Parse(registry policies.Registry) (*config.Config, error) {
	c := config.Parse(s.Name, []byte(s.Text), registry)
	if c.Resolved() != s.Resolved {
		c = config.Parse(s.Name, []byte(s.Resolved), registry)
	}
	if _, err := c.Scheduler(); err != nil {
		return nil, fmt.Errorf("this program cannot run the stored configuration: %w", err)
	}
	c.Path = s.Path
	return c, nil
}

// changedInput returns a file that is in one list and not, with the same hash,
// in the other.
func changedInput(before, after []traces.File) (string, bool) {
	for _, lists := range [][2][]traces.File{{before, after}, {after, before}} {
		for _, file := range lists[0] {
			if !slices.ContainsFunc(lists[1], func(f traces.File) bool { return f.Path == file.Path && f.SHA256 == file.SHA256 }) {
				return file.Path, true
			}
		}
	}
	return "", false
}
