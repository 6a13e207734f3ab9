package kube

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/controller"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

// readWorkload reads a Deployment, a batch Job or the like, none of whose pods the files have.
func (r *TraceReader) readWorkload(o *api.Object) error {
	work, err := controller.Read(o.Object)
	if err != nil {
		return err
	}
	if work.Suspended {
		o.At.File.Skip("suspended work")
		return nil
	}
	group := &work.Group
	g, err := r.readGang(o, &work.Meta, group.Queue, group.PriorityClassName, group.MinMember)
	if err != nil {
		return err
	}
	job := &volcanoJob{gang: g, spec: sim.JobSpec{Together: work.Training, PlainPods: !work.Training}}
	if group.MinResources != nil {
		stated, err := o.Written("spec.runPolicy.schedulingPolicy.minResources", "minResources", *group.MinResources)
		if err != nil {
			return err
		}
		job.spec.MinResources = new(api.Schedulable(stated))
	}
	pods := 0
	for _, t := range work.Tasks {
		made, err := r.readTask(o, work, t)
		if err != nil {
			return err
		}
		job.submit, pods = cmp.Or(job.submit, made.submit), pods+int(t.Replicas)
		if t.Replicas > 0 {
			job.tasks = append(job.tasks, made)
		}
	}
	if pods > 0 && (job.minimum < 0 || int(job.minimum) > pods) {
		return fmt.Errorf("its group needs %d pods, and it has %d", job.minimum, pods)
	}
	if work.Start != nil {
		r.recordRun(job, work)
	}
	if r.set.DefaultDuration == 0 && slices.ContainsFunc(job.tasks, func(t task) bool { return !r.runTime(job.timings(t)...).known }) {
		o.At.File.Skip("kind " + o.Kind + ", with no run time")
		o.At.NoteGap(input.LeftOut, "a "+o.Kind+" with no run time", "Annotate it with "+durationAnnotation+", or give its pods or --default-duration.")
		return nil
	}
	if err := r.checkStamps(o); err != nil {
		return err
	}
	r.jobs = append(r.jobs, job)
	return nil
}

// recordRun takes the times of the whole from the status, and shares them among pods that ran in turn.
func (r *TraceReader) recordRun(job *volcanoJob, work *controller.Work) {
	start := r.see(*work.Start)
	job.record, job.created = record{start: start, ran: true}, nil // its wait is not known
	if work.End != nil {
		job.end, job.over = r.see(*work.End), true
	}
	if job.duration != nil || start == nil || work.Selector != nil {
		return
	}
	job.origin.NoteGap(api.Gap{Kind: input.Assumed, What: "a start that only the job's pods would show", Remedy: "Give its pods to --trace as well."})
	if t := work.Tasks[0]; t.Parallelism > 0 && job.end != nil {
		job.end = new(*start + (*job.end-*start)/sim.Time((t.Replicas+t.Parallelism-1)/t.Parallelism))
	}
}

func (r *TraceReader) readTask(o *api.Object, work *controller.Work, t controller.Task) (task, error) {
	if t.Replicas < 0 || t.Replicas > limit.Replicas {
		return task{}, manifest.In(t.CountPath, fmt.Errorf("a job may have from 0 to %d pods", limit.Replicas))
	}
	if err := cell.CheckName(cmp.Or(t.Name, "main")); err != nil {
		return task{}, manifest.In(t.Path, fmt.Errorf("the name of a replica type: %w", err))
	}
	if len(t.Template.Spec.Containers) == 0 {
		return task{}, api.RefusedIn("spec", "its %sspec has no containers", t.Path)
	}
	m, err := r.readMember(o, t.Path, &corev1.Pod{ObjectMeta: t.Template.ObjectMeta, Spec: t.Template.Spec})
	m.role, m.constraints.Owner = t.Name, work.Selector
	if !work.Training {
		m.size.Declared = nil // the group is made from a pod, whose requests are defaulted by then
	}
	if work.Selector != nil {
		err = cmp.Or(err, manifest.In("spec.selector", r.specs.NoteSelector(work.Selector)))
	}
	made := task{member: m, replicas: t.Replicas, ownClass: m.class, parallelism: t.Parallelism, ordered: t.Ordered}
	if !work.Training {
		made.minimum = work.Group.MinMember
	}
	return made, err
}
