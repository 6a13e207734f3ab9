// Package openb reads the node and pod lists of Alibaba's 2023 GPU cluster
// trace, as published.
package openb

import (
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

const modelLabel = "nvidia.com/gpu.product"

// NodesHeader recognises a node list.
func NodesHeader() table.Signature {
	return table.Signature{Columns: []string{"sn", "cpu_milli", "memory_mib", "gpu", "model"}, Need: 4}
}

// PodsHeader recognises a pod list.
func PodsHeader() table.Signature {
	return table.Signature{Columns: []string{"name", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli"}, Need: 4}
}

// sizeColumns are the resources of a node or a pod.
type sizeColumns struct{ cpu, memory, gpu table.Column }

func claimSize(t *table.Table, gpu string) sizeColumns {
	return sizeColumns{t.Column("cpu_milli"), t.Column("memory_mib"), t.Column(gpu)}
}

func (c sizeColumns) appendTo(amounts sim.Amounts, t *table.Table) sim.Amounts {
	add := func(resource string, column table.Column, scale int64) {
		if count := t.IntOr(column, 0, 0, limit.Amount/scale); count > 0 {
			amounts = append(amounts, sim.Amount{Resource: resource, Value: count * scale})
		}
	}
	add("cpu", c.cpu, 1)
	add("memory", c.memory, 1<<20)
	add(sim.GPU, c.gpu, sim.Unit(sim.GPU))
	return amounts
}

// ReadNodes reads a node list.
func ReadNodes(t *table.Table, set *build.Set) error {
	name, size, model := t.Column("sn"), claimSize(t, "gpu"), t.Column("model")
	if err := t.CheckHeader(name, size.cpu, size.memory, size.gpu); err != nil {
		return err
	}
	labels := table.Cached(t, model, func(string) (map[string]string, error) {
		return map[string]string{modelLabel: t.Name(model, "")}, nil
	})
	set.ExpectNodes(t.ExpectedRows)
	var capacity sim.Amounts
	for t.Next() {
		node := sim.NodeSpec{Name: t.RowName(name), Capacity: size.appendTo(capacity[:0], t), Labels: labels()}
		t.Check(set.AddNode(node))
		capacity = node.Capacity
		t.Place().File.Used++
	}
	return t.Err()
}

type podReader struct {
	*table.Table
	set *build.Set

	name, share, models, created, scheduled, deleted table.Column
	size                                             sizeColumns

	requests    sim.Amounts
	constraints map[string]*sim.Constraints // by gpu_spec
}

// ReadPods reads a pod list. Each pod becomes a job of its name.
func ReadPods(t *table.Table, set *build.Set) error {
	r := podReader{
		Table: t, set: set, constraints: map[string]*sim.Constraints{"": nil},
		name: t.Column("name"), size: claimSize(t, "num_gpu"), share: t.Column("gpu_milli"), models: t.Column("gpu_spec"),
		created: t.Column("creation_time"), scheduled: t.Column("scheduled_time"), deleted: t.Column("deletion_time"),
	}
	for _, unused := range []string{"qos", "pod_phase"} {
		t.Column(unused)
	}
	required := []table.Column{r.name, r.size.cpu, r.size.memory, r.size.gpu}
	if set.GPUSharing {
		required = append(required, r.share)
	}
	timed := !set.IgnoreTimes && (r.created.Present() || r.scheduled.Present() || r.deleted.Present())
	if timed {
		required = append(required, r.created, r.scheduled, r.deleted)
	}
	if err := t.CheckHeader(required...); err != nil {
		return err
	}
	if !timed && set.DefaultDuration == 0 {
		return t.Place().Errorf("this pod list has no times; give --default-duration to submit all its pods at time 0, or --fill to fill a fleet with them")
	}
	set.ExpectJobs(t.ExpectedRows)
	for t.Next() {
		switch {
		case !timed:
			r.addPod(0, set.DefaultDuration)
		case !t.Has(r.scheduled):
			t.Place().File.Skip("never scheduled")
		default:
			r.addPod(r.times())
		}
	}
	return t.Err()
}

func (r *podReader) times() (submit, duration sim.Time) {
	submit, duration = r.Duration(r.created), r.Duration(r.deleted)-r.Duration(r.scheduled)
	if duration < 0 {
		r.CheckCell(r.deleted, errors.New("expected a time no earlier than scheduled_time"))
	}
	r.set.NoteDuration(r.Place(), duration)
	return submit, duration
}

func (r *podReader) addPod(submit, duration sim.Time) {
	r.set.NoteInstant(r.Place(), submit, false)
	r.requests = r.size.appendTo(r.requests[:0], r.Table)
	if r.set.GPUSharing {
		r.readShare()
	}
	template, err := r.set.Template(sim.Template{Requests: r.requests, Constraints: r.readConstraints()})
	r.Check(err)
	r.Check(r.set.AddJob(
		sim.JobSpec{Name: r.RowName(r.name), Submit: submit},
		sim.RoleSpec{Name: "main", Replicas: 1, MinAvailable: 1, Duration: duration, Template: template}))
	r.Place().File.Used++
}

// readShare lowers a request for one GPU to the part of it that the pod uses.
func (r *podReader) readShare() {
	whole := sim.Unit(sim.GPU)
	gpus, _ := r.requests.Of(sim.GPU)
	switch share := r.IntOr(r.share, whole, 0, whole); {
	case gpus == 0 || share == whole:
	case gpus > whole || share == 0:
		r.CheckCell(r.share, errors.New("expected 1000, or from 1 to 1000 if num_gpu is 1"))
	default:
		r.requests[len(r.requests)-1].Value = share
	}
}

func (r *podReader) readConstraints() *sim.Constraints {
	written := r.Text(r.models)
	constraints, known := r.constraints[written]
	if known {
		return constraints
	}
	models := slices.Compact(slices.Sorted(strings.SplitSeq(written, "|")))
	requirement, err := labels.NewRequirement(modelLabel, selection.In, models)
	if err != nil {
		r.CheckCell(r.models, errors.New("expected GPU models, such as V100M16|V100M32"))
		return nil
	}
	constraints = r.set.Constraints(sim.Constraints{NodeSelector: labels.NewSelector().Add(*requirement)})
	r.constraints[written] = constraints
	return constraints
}
