package traces

import (
	_ "embed"

	"github.com/scoria-sim/scoria/traces/internal/generate"
)

//go:embed demo.yaml
var demoDescription string

// Generate draws a workload from a description in YAML, which docs/generate.md
// defines. The same description and seed give the same inputs. The name stands
// for the description in errors.
func Generate(name string, description []byte, seed uint64) (*Inputs, error) {
	set, err := generate.Workload(name, description, seed)
	if err != nil {
		return nil, err
	}
	return inputsOf(set), nil
}

// DemoDescription describes a week of a busy GPU cluster with several teams. The
// demo is drawn from it with seed 1.
func DemoDescription() string { return demoDescription }
