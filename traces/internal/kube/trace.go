package kube

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

// A TraceReader reads jobs from any number of files. Their objects refer to
// each other in any order, so jobs reach the set only at the end.
type TraceReader struct {
	set    *build.Set
	clock  cell.Clock
	latest sim.Time // the last moment of which any object tells
	// tooLate is a timestamp that the clock cannot hold, or zero.
	tooLate time.Time
	// noted has the ways in which submit times were written so far.
	noted map[spelling]bool

	jobs     []*volcanoJob
	groups   []*podGroup
	pods     []*pod
	reserved map[string]bool // the pods that hold room on their nodes

	classes     map[string]priorityClass // "" is the global default
	seenClasses map[string]priorityClass // built in, or known from pods that have them
	selected    map[label]bool
	anySelector bool
	images      map[string]bool   // those that some node has
	unusable    map[string]string // why a queue takes no new jobs
}

// NewTraceReader returns a reader into set. The fleet must be read first.
func NewTraceReader(set *build.Set) *TraceReader {
	return &TraceReader{
		set: set, noted: map[spelling]bool{}, reserved: map[string]bool{}, selected: map[label]bool{}, images: map[string]bool{}, classes: map[string]priorityClass{},
		seenClasses: map[string]priorityClass{"": {}, clusterCritical: {value: 2_000_000_000}, nodeCritical: {value: 2_000_001_000}},
		unusable:    map[string]string{"root": "is the root"},
	}
}

// Read reads the Volcano Jobs, PodGroups, pods and PriorityClasses of a file.
func (r *TraceReader) Read(file *input.File) error {
	return scan(file, func(o *object) error { return cmp.Or(r.readObject(o), r.checkStamps(o)) })
}

func (r *TraceReader) readObject(o *object) error {
	switch {
	case o.group == batchGroup && o.kind == "Job":
		return r.readJob(o)
	case o.is(schedulingGroup, "PodGroup"):
		return r.readGroup(o)
	case o.is("", "Pod"):
		return r.readPod(o)
	case o.is(schedulingv1.GroupName, "PriorityClass"):
		return r.readClass(o)
	}
	o.skip()
	return nil
}

func (r *TraceReader) readClass(o *object) error {
	var written schedulingv1.PriorityClass
	if err := decode(o, &written); err != nil {
		return err
	}
	if _, twice := r.classes[o.name]; twice {
		return errors.New("there is already a class of this name")
	}
	class := priorityClass{written.Value, written.PreemptionPolicy != nil && *written.PreemptionPolicy == corev1.PreemptNever}
	r.classes[o.name] = class
	if _, twice := r.classes[""]; twice && written.GlobalDefault {
		return refusedIn("globalDefault", "another class is already the globalDefault")
	} else if written.GlobalDefault {
		r.classes[""] = class
	}
	o.use()
	return nil
}

// Finish adds the jobs of all the files to the set.
func (r *TraceReader) Finish() error {
	if len(r.jobs)+len(r.groups)+len(r.pods) == 0 {
		return nil
	}
	r.survey()
	if err := r.distributePods(); err != nil {
		return err
	}
	for _, job := range r.jobs {
		if err := r.addVolcanoJob(job); err != nil {
			return err
		}
	}
	for _, group := range r.groups {
		if err := r.addGroup(group); err != nil {
			return err
		}
	}
	return nil
}

// survey notes what jobs need to know of the fleet and the queues.
func (r *TraceReader) survey() {
	for i := range r.set.Nodes {
		for _, image := range r.set.Nodes[i].Images {
			for _, name := range image.Names {
				r.images[name] = true
			}
		}
	}
	for _, queue := range r.set.Queues {
		if queue.Closed {
			r.unusable[queue.Name] = "is closed"
		}
		if queue.Parent != "" && queue.Parent != "root" {
			r.unusable[queue.Parent] = "has children"
		}
	}
}

// A gang is what Volcano Jobs and PodGroups have in common.
type gang struct {
	origin *object
	timing
	queue, class string
	minimum      int32
	maxWait      sim.Time
	pods         []*pod
}

func (r *TraceReader) readGang(o *object, meta *metav1.ObjectMeta, queue, class string, minimum int32) (gang, error) {
	t, err := r.readTiming(o, "", meta)
	g := gang{origin: o, timing: t, queue: cmp.Or(queue, "default"), class: class, minimum: minimum}
	for _, key := range []string{"sla-waiting-time", scheduling.JobWaitingTime} {
		text, given := meta.Annotations[key]
		if wait, err := time.ParseDuration(text); err == nil && wait > 0 {
			g.maxWait = sim.Time(wait.Microseconds())
		} else if given {
			o.warnIn(annotation(key), key, "Volcano ignores the %s %.80q, which is not a time such as 1h30m", key, text)
		}
	}
	if err == nil && cell.CheckName(g.queue) != nil {
		err = in("spec.queue", fmt.Errorf("queue: %w", cell.CheckName(g.queue)))
	}
	return g, err
}

// addJob adds a gang as a job of the given roles.
func (r *TraceReader) addJob(g *gang, job sim.JobSpec, roles []sim.RoleSpec) error {
	class, err := r.classNamed(g.class)
	if err != nil {
		return in(classPath, err)
	}
	job.Name, job.Queue, job.MaxWait = g.origin.fullName(), g.queue, g.maxWait
	job.Priority = class.value
	job.Submit = *cmp.Or(g.submit, new(r.set.Origin()))
	start := g.start
	for _, p := range g.pods {
		start = earlier(start, p.start)
	}
	if start != nil && g.created != nil {
		job.RecordedWait, job.HasRecordedWait = max(*start-*g.created, 0), true
	}
	if job.CutOff {
		g.origin.warnf("cut off", "it was still running when the dump was made, and is cut off at the dump's latest time")
	}
	if err := r.set.AddJob(job, roles[0]); err != nil {
		return err
	}
	index := len(r.set.Jobs) - 1
	for _, role := range roles[1:] {
		if err := r.set.AddRole(index, role); err != nil {
			return err
		}
	}
	r.set.Jobs[index].MinAvailable = g.minimum
	for _, p := range g.pods {
		p.origin.use()
	}
	return nil
}

// duration returns how long a pod runs, and marks its job if that is cut off.
func (r *TraceReader) duration(o *object, job *sim.JobSpec, timings ...timing) (sim.Time, error) {
	if run := r.runTime(timings...); run.known {
		job.CutOff = job.CutOff || run.cutOff
		if r.set.IsLongest(run.length) {
			r.set.NoteDuration(o.field(run.path), run.length)
		}
		return run.length, nil
	}
	if r.set.DefaultDuration == 0 {
		return 0, errNoDuration
	}
	o.warnf("default duration", "it has no run time, so it takes the default")
	return r.set.DefaultDuration, nil
}
