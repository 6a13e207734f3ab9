package traces

import "github.com/scoria-sim/scoria/traces/internal/generate"

// Generate draws a workload from a description in YAML, which docs/inputs.md
// defines. The same description and seed give the same inputs. The name stands
// for the description in errors.
func Generate(name string, description []byte, seed uint64) (*Inputs, error) {
	set, err := generate.Workload(name, description, seed)
	if err != nil {
		return nil, err
	}
	return inputsOf(set), nil
}
