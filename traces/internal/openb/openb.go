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
	"github.com/scoria-sim/scoria/sim/world"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/table"
)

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
		return map[string]string{world.ModelLabel: t.Name(model, "")}, nil
	})
	set.ExpectNodes(t.ExpectedRows)
	var capacity sim.Amounts
	for t.Next() {
		if !t.Has(size.cpu) {
			set.NoteEmpty(t.Place(), size.cpu.Name, "cpu")
		}
		if !t.Has(size.memory) {
			set.NoteEmpty(t.Place(), size.memory.Name, "memory")
		}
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
	constraints func() *sim.Constraints // of the current row
}

// ReadPods reads a pod list. Each pod becomes a job of its name.
func ReadPods(t *table.Table, set *build.Set) error {
	r := podReader{
		Table: t, set: set,
		name: t.Column("name"), size: claimSize(t, "num_gpu"), share: t.Column("gpu_milli"), models: t.Column("gpu_spec"),
		created: t.Column("creation_time"), scheduled: t.Column("scheduled_time"), deleted: t.Column("deletion_time"),
	}
	r.constraints = table.Cached(t, r.models, r.selectModels)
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
			r.addPod(sim.JobSpec{}, set.AssumeDuration(t.Place(), len(set.Jobs)))
		case !t.Has(r.scheduled):
			r.RowName(r.name) // a row of totals has no times either
			t.Place().File.Skip("never scheduled")
		case !t.Has(r.created):
			t.Place().File.Skip("with no creation time")
			t.Place().NoteGap(input.LeftOut, "no creation time", "If they began before the trace, give them its first time.")
		default:
			r.addPod(r.times())
		}
	}
	return t.Err()
}

func (r *podReader) times() (job sim.JobSpec, duration sim.Time) {
	submit, start := r.Duration(r.created), r.Duration(r.scheduled)
	duration = r.Duration(r.deleted) - start
	if duration < 0 {
		r.CheckCell(r.deleted, errors.New("expected a time no earlier than scheduled_time"))
	}
	r.set.NoteDuration(r.Place(), duration)
	return sim.JobSpec{Submit: submit, RecordedWait: max(start-submit, 0), HasRecordedWait: true}, duration
}

func (r *podReader) addPod(job sim.JobSpec, duration sim.Time) {
	r.set.NoteInstant(r.Place(), job.Submit, false)
	r.requests = r.size.appendTo(r.requests[:0], r.Table)
	if r.set.GPUSharing {
		r.readShare()
	}
	template, err := r.set.Template(sim.Template{Requests: r.requests, Constraints: r.constraints()})
	r.Check(err)
	job.Name = r.RowName(r.name)
	r.Check(r.set.AddJob(job, sim.RoleSpec{Name: "main", Replicas: 1, MinAvailable: 1, Duration: duration, Template: template}))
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

// selectModels keeps a pod to the GPU models that a cell names, with bars between them.
func (r *podReader) selectModels(written string) (*sim.Constraints, error) {
	models := slices.Compact(slices.Sorted(strings.SplitSeq(written, "|")))
	requirement, err := labels.NewRequirement(world.ModelLabel, selection.In, models)
	if err != nil {
		return nil, errors.New("expected GPU models, such as V100M16|V100M32")
	}
	return r.set.Constraints(sim.Constraints{NodeSelector: labels.NewSelector().Add(*requirement)}), nil
}
