// Package kube turns a cluster's pods, and the objects that make or group them, into jobs, as
// Kubernetes and Volcano would take them. Package cluster reads its nodes and queues.
package kube

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unique"

	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/kube/podspec"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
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

	jobs        []*volcanoJob
	groups      []*podGroup
	pods        []*pod
	controllers []*owner
	ownerOf     map[manifest.Key]*owner
	accounted   map[manifest.Key]bool
	reserved    map[string]*input.File // the pods that hold room on their nodes

	dumps api.Dumps
	// taken is the last moment of which each file tells.
	taken map[*input.File]sim.Time
	// began is when the recording that is being read did, or 0.
	began sim.Time
	// makers has, by the index of a job, what has given it its name, and reused how often a name came again.
	makers []maker
	reused map[string]int

	specs    *podspec.Reader
	unusable map[string]string // why a queue takes no new jobs
}

// NewTraceReader returns a reader into set. The fleet must be read first.
func NewTraceReader(set *build.Set) *TraceReader {
	return &TraceReader{
		set: set, noted: map[spelling]bool{}, reserved: map[string]*input.File{}, accounted: map[manifest.Key]bool{}, reused: map[string]int{},
		taken: map[*input.File]sim.Time{}, specs: podspec.NewReader(), unusable: map[string]string{"root": "is the root"},
	}
}

// Read reads the work of a file, with its PriorityClasses and PodDisruptionBudgets.
func (r *TraceReader) Read(file *input.File) error {
	earlier := r.latest
	r.latest = 0
	defer func() { r.taken[file], r.latest = r.latest, max(r.latest, earlier) }()
	return api.Scan(file, func(o *api.Object) error {
		if !r.dumps.Admit(o) {
			return nil
		}
		return r.read(o)
	})
}

func (r *TraceReader) read(o *api.Object) error {
	r.tooLate = time.Time{}
	switch {
	case o.Group == api.BatchGroup && o.Kind == "Job":
		return r.readWork(o, r.readJob)
	case o.Is("", "Pod"):
		return r.readWork(o, r.readPod)
	case o.Is(api.SchedulingGroup, "PodGroup"):
		r.noteOwners(o)
		return o.Excuse(r.readGroup(o))
	case o.Is(schedulingv1.GroupName, "PriorityClass"):
		return o.Excuse(r.specs.ReadClass(o))
	case o.Is(policyv1.GroupName, "PodDisruptionBudget"):
		return o.Excuse(r.specs.ReadBudget(o))
	}
	r.readOther(o)
	return nil
}

// readWork counts a dumped object that cannot be read as work that is left out.
func (r *TraceReader) readWork(o *api.Object, read func(*api.Object) error) error {
	r.noteOwners(o)
	err := read(o)
	if err == nil || o.Excuse(err) != nil {
		return err
	}
	o.At.NoteGap(input.LeftOut, "an object that cannot be read", "")
	return nil
}

// Finish adds the jobs of all that has been read to the set, and forgets their objects.
func (r *TraceReader) Finish() error {
	defer func() {
		r.jobs, r.groups, r.pods, r.controllers, r.ownerOf = nil, nil, nil, nil, nil
		clear(r.accounted)
	}()
	r.mergeDumps()
	if err := r.settleOwners(); err != nil {
		return err
	}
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
	r.specs.NoteImages(r.set.Nodes)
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
	origin *api.Object
	timing
	name, queue, class string
	minimum            int32
	maxWait            sim.Time
	pods               []*pod
}

func (r *TraceReader) readGang(o *api.Object, meta *metav1.ObjectMeta, queue, class string, minimum int32) (gang, error) {
	t, err := r.readTiming(o, "", meta)
	g := gang{origin: o, name: o.FullName(), timing: t, queue: cmp.Or(queue, "default"), class: class, minimum: minimum}
	o.NoteUnmodelledKeys(meta)
	for _, key := range []string{"sla-waiting-time", scheduling.JobWaitingTime} {
		text, given := meta.Annotations[key]
		if wait, err := time.ParseDuration(text); err == nil && wait > 0 {
			g.maxWait = sim.Time(wait.Microseconds())
		} else if given {
			o.WarnIn(manifest.Annotation(key), key, "Volcano ignores the %s %.80q, which is not a time such as 1h30m", key, text)
		}
	}
	if err == nil && cell.CheckName(g.queue) != nil {
		err = manifest.In("spec.queue", fmt.Errorf("queue: %w", cell.CheckName(g.queue)))
	}
	return g, err
}

// addJob adds a gang as a job of the given roles.
func (r *TraceReader) addJob(g *gang, job sim.JobSpec, roles []sim.RoleSpec) error {
	class, err := r.specs.ClassOfJob(g.origin, g.class)
	if err != nil {
		return manifest.In(podspec.ClassPath, err)
	}
	job.Name, job.Queue, job.MaxWait = r.nameJob(g), r.set.Intern(g.queue), g.maxWait
	job.Priority = class.Value
	job.Submit = *cmp.Or(g.submit, new(r.set.Origin()))
	start := g.start
	for _, p := range g.pods {
		start = earlier(start, p.start)
	}
	job.Underway = start != nil && *start < r.began
	if job.Together && len(g.pods) > 0 {
		start = cmp.Or(g.workStart(), g.start)
	}
	if job.Underway {
		job.Submit = r.began - sim.Second
	} else if start != nil && g.created != nil && *g.created >= r.began {
		job.RecordedWait, job.HasRecordedWait = max(*start-*g.created, 0), true
	}
	g.countGaps()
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
		p.origin.Use()
	}
	return nil
}

// A maker is the kind of object that a job was made from, and whether that was a cluster's own.
type maker struct {
	kind   unique.Handle[string]
	dumped bool
}

// nameJob names the next job. Kubernetes keeps names apart only within a kind, and at one time.
func (r *TraceReader) nameJob(g *gang) string {
	own, name := maker{unique.Make(g.origin.Kind), g.origin.Dumped}, g.name
	r.makers = append(append(r.makers, make([]maker, len(r.set.Jobs)-len(r.makers))...), own)
	i, taken := r.set.FindJob(name)
	if taken && r.makers[i] != (maker{}) && r.makers[i].kind != own.kind {
		name += "~" + strings.ToLower(g.origin.Kind)
		i, taken = r.set.FindJob(name)
	}
	for base := name; taken && own.dumped && r.makers[i].dumped; i, taken = r.set.FindJob(name) {
		r.reused[base]++
		name = build.RunName(base, r.reused[base]+1)
	}
	return name
}

// leaveOut skips the objects of a job that cannot be replayed.
func (g *gang) leaveOut(reason string) {
	g.origin.At.File.Skip(reason)
	for _, p := range g.pods {
		if p.origin != g.origin {
			p.origin.At.File.Skip(reason)
		}
	}
}

const noRunTime = "no run time in the dump, and no --default-duration"

var errNoDuration = errors.New("it has no run time; annotate it with " + durationAnnotation + ", or give --default-duration")

// lacksRunTime reports whether a dumped object has to be left out for want of a run time.
func (r *TraceReader) lacksRunTime(o *api.Object, timings ...timing) bool {
	return o.Dumped && r.set.DefaultDuration == 0 && !r.runTime(timings...).known
}

func noteNoRunTime(o *api.Object) {
	o.At.NoteGap(input.LeftOut, "no run time in the dump", "Give --default-duration, or a trace that has their run times.")
}

// duration returns how long a pod runs, and marks its job if that is cut off.
func (r *TraceReader) duration(o *api.Object, job *sim.JobSpec, timings ...timing) (sim.Time, error) {
	if run := r.runTime(timings...); run.known {
		job.CutOff = job.CutOff || run.cutOff
		if r.set.IsLongest(run.length) {
			r.set.NoteDuration(o.Field(run.path), run.length)
		}
		return run.length, nil
	}
	if r.set.DefaultDuration == 0 {
		return 0, errNoDuration
	}
	return r.set.AssumeDuration(o.At, len(r.set.Jobs)), nil
}

// countGaps counts the job under each gap that any of its objects has.
func (g *gang) countGaps() {
	var counted []api.Gap
	count := func(o *api.Object) {
		for _, gap := range o.Gaps {
			if !slices.Contains(counted, gap) {
				counted = append(counted, gap)
				o.At.NoteGap(gap.Kind, gap.What, gap.Remedy)
			}
		}
	}
	count(g.origin)
	for _, p := range g.pods {
		count(p.origin)
	}
}
