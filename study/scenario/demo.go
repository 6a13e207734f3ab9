package scenario

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"path"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/traces"
)

// Where a folder has the demo's inputs.
const (
	ExampleFleet  = "inputs/nodes.csv"
	ExampleTrace  = "inputs/jobs.csv"
	ExampleQueues = "inputs/queues.yaml"
)

//go:embed demo.yaml
var demoDescription string

// DemoDescription describes a week of a busy GPU cluster with several teams. The
// demo is drawn from it with seed 1.
func DemoDescription() string { return demoDescription }

type example struct {
	name string
	rows int
	data []byte
}

// loadDemo generates the demo. Its hashes are those of its examples as they are
// first saved, so a stored run can be reopened after they are edited or moved,
// but not by a version whose demo differs.
func loadDemo(source Source) (*Workload, error) {
	inputs, err := traces.Generate("demo", []byte(demoDescription), 1)
	if err != nil {
		return nil, err
	}
	for i := 0; source.PodsAlone && i < len(inputs.Jobs); i++ {
		inputs.Jobs[i].Together = false
	}
	var fleet, trace, queues bytes.Buffer
	_, fleetErr := traces.WriteNodes(&fleet, inputs.Nodes)
	_, traceErr := traces.WriteJobs(&trace, inputs.Jobs)
	if err := errors.Join(fleetErr, traceErr, traces.WriteQueues(&queues, inputs.Queues)); err != nil {
		return nil, err
	}
	w, err := compile(source, inputs)
	if err != nil {
		return nil, err
	}
	w.examples = []example{
		{ExampleFleet, len(inputs.Nodes), fleet.Bytes()},
		{ExampleQueues, len(inputs.Queues), queues.Bytes()},
		{ExampleTrace, len(inputs.Jobs), trace.Bytes()},
	}
	for _, e := range w.examples {
		w.Files = append(w.Files, traces.File{
			Path: "demo:" + path.Base(e.name), SHA256: fmt.Sprintf("%x", sha256.Sum256(e.data)), Format: "demo", Used: e.rows,
		})
	}
	return w, nil
}

// SaveExamples adds the demo's inputs to a draft. Other workloads have none.
func (w *Workload) SaveExamples(draft *folder.Draft) error {
	for _, e := range w.examples {
		if err := draft.WriteFile(e.name, e.data); err != nil {
			return err
		}
	}
	return nil
}
