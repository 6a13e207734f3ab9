package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/input"
	"github.com/scoria-sim/scoria/traces/internal/kube/api"
	"github.com/scoria-sim/scoria/traces/internal/limit"
	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

// A podGroup is a PodGroup, or stands in for one that the files lack.
type podGroup struct {
	gang
	owner        string // the Volcano Job for which it was made, if any
	roleMinimums map[string]int32
	minResources *sim.Amounts
	// partial groups had more pods than the dump has.
	partial bool
	// trains is set for a training job, and needsAll if no PodGroup gives its minimum.
	trains, needsAll bool
	// delaysPods is set if its owner makes no pod until it is admitted.
	delaysPods bool
}

func (r *TraceReader) readGroup(o *api.Object) error {
	var written scheduling.PodGroup
	if err := manifest.Decode(o.Object, &written); err != nil {
		return err
	}
	spec := &written.Spec
	if spec.MinMember < 0 {
		return api.RefusedIn("spec.minMember", "minMember must not be negative")
	}
	g, err := r.readGang(o, &written.ObjectMeta, spec.Queue, spec.PriorityClassName, spec.MinMember)
	group := &podGroup{gang: g, roleMinimums: spec.MinTaskMember, minResources: &sim.Amounts{}}
	if spec.MinResources != nil && err == nil {
		*group.minResources, err = o.Written("spec.minResources", "minResources", *spec.MinResources)
		*group.minResources = api.Schedulable(*group.minResources)
	}
	if owner := metav1.GetControllerOf(&written); owner != nil && strings.HasPrefix(owner.APIVersion, api.BatchGroup+"/") {
		group.owner = owner.Name
	}
	o.NotModelled(spec.NetworkTopology != nil, api.NetworkTopology)
	o.NotModelled(len(spec.SubGroupPolicy) > 0, "a subgroup policy")
	if err := cmp.Or(err, r.checkStamps(o)); err != nil {
		return err
	}
	r.groups = append(r.groups, group)
	return nil
}

func (r *TraceReader) addGroup(g *podGroup) error {
	o := g.origin
	if len(g.pods) == 0 {
		o.At.File.Skip("PodGroups with no pods")
		if o.Dumped {
			o.At.NoteGap(input.LeftOut, "a PodGroup whose pods were deleted or not yet made", "")
		}
		return nil
	}
	if o.Kind != "Pod" {
		o.Use()
	}
	r.classify(g)
	count := len(g.pods)
	g.pods = slices.DeleteFunc(g.pods, func(p *pod) bool {
		g.submit = earlier(g.submit, p.submit)
		lacks := r.lacksRunTime(p.origin, p.timing, g.timing)
		if lacks {
			p.origin.At.File.Skip(noRunTime)
		}
		return lacks
	})
	if len(g.pods) < count {
		noteNoRunTime(o)
		g.minimum, g.partial = min(g.minimum, int32(len(g.pods))), true
	}
	if len(g.pods) == 0 {
		return nil
	}
	if int(g.minimum) > len(g.pods) && !o.Dumped {
		return o.Wrap(manifest.In("spec.minMember", fmt.Errorf("it has a minMember of %d, but the files have %d of its pods", g.minimum, len(g.pods))))
	}
	for _, attempt := range g.attempts() {
		if int(attempt.minimum) > len(attempt.pods) {
			attempt.pods[0].origin.NoteGap(api.Gap{Kind: input.LeftOut, What: "pods of a gang that the dump lacks"})
			attempt.minimum, attempt.partial = int32(len(attempt.pods)), true
		}
		if err := r.addPods(attempt); err != nil {
			return err
		}
	}
	return nil
}

// classify finds out what made the group's pods.
func (r *TraceReader) classify(g *podGroup) {
	_, g.trains = r.trainingOwner(g.origin)
	g.trains = g.trains || slices.ContainsFunc(g.pods, func(p *pod) bool { _, trains := r.trainingOwner(p.origin); return trains })
	g.delaysPods = g.owner != "" || g.trains && !g.needsAll
	if g.needsAll {
		names := map[string]bool{} // a pod that replaces another has its name
		for _, p := range g.pods {
			names[p.origin.Name] = true
		}
		g.minimum = int32(len(names))
	}
}

// firstPods returns the time from which the pods' delays count. Pods that were made only once
// the group was admitted count from the first of them, since a replay decides that wait anew.
func (g *podGroup) firstPods() *sim.Time {
	if !g.delaysPods {
		return g.submit
	}
	var first *sim.Time
	for _, p := range g.pods {
		first = earlier(first, p.submit)
	}
	return first
}

// delayOf returns how long after a time a pod was created. What was there when a recording began has no delay.
func (r *TraceReader) delayOf(p *pod, from *sim.Time) sim.Time {
	if p.submit == nil || from == nil || *p.submit < r.began {
		return 0
	}
	return max(*p.submit-max(*from, r.began-sim.Second), 0)
}

// addPods adds a group as a job, in which like pods make a role.
func (r *TraceReader) addPods(g *podGroup) error {
	// With shorter names first, worker-2 comes before worker-10.
	slices.SortFunc(g.pods, func(a, b *pod) int {
		return cmp.Or(len(a.origin.Name)-len(b.origin.Name), strings.Compare(a.origin.Name, b.origin.Name))
	})
	job := sim.JobSpec{MinResources: g.minResources, Together: g.trains, PlainPods: !g.delaysPods}
	from, began := g.firstPods(), (*sim.Time)(nil)
	if job.Together {
		began = g.workStart()
	}
	var roles []sim.RoleSpec
	for _, p := range g.pods {
		role, err1 := r.roleOf(p.member)
		duration, err2 := r.duration(p.origin, &job, p.from(began), g.timing)
		if err := cmp.Or(err1, err2); err != nil {
			return p.origin.Wrap(err)
		}
		i := slices.IndexFunc(roles, func(other sim.RoleSpec) bool { return alike(role, other) })
		if i < 0 {
			i, roles = len(roles), append(roles, role)
		}
		if len(roles) > limit.Roles {
			return g.tooVaried()
		}
		roles[i].Replicas++
		roles[i].Duration = max(roles[i].Duration, duration)
		own := p.podSpec(p.origin.FullName(), duration)
		own.Delay = r.delayOf(p, from)
		roles[i].Pods = append(roles[i].Pods, own)
	}
	if p := g.pods[0]; g.name == p.origin.FullName() && g.origin == p.origin && !p.origin.Dumped && p.constraints.Scheduler != build.Volcano {
		roles[0].Pods = nil // it is named as the pod of a batch Job is
	}
	return g.origin.Wrap(r.addJob(&g.gang, job, g.withMinimums(roles)))
}

// tooVaried refuses a group that has more roles than a job may, or leaves out a dumped one.
func (g *podGroup) tooVaried() error {
	what := fmt.Sprintf("more than %d kinds of pod", limit.Roles)
	if !g.origin.Dumped {
		return g.origin.Wrap(fmt.Errorf("a job may not have %s", what))
	}
	for _, p := range g.pods {
		p.origin.At.File.Skip("pods of a PodGroup with " + what)
	}
	g.origin.At.NoteGap(input.LeftOut, what, "")
	return nil
}

func alike(a, b sim.RoleSpec) bool {
	return a.Name == b.Name && a.Roleless == b.Roleless && a.Template == b.Template && a.Priority == b.Priority &&
		a.Unpreemptable == b.Unpreemptable && a.NeverPreempts == b.NeverPreempts && a.Critical == b.Critical && a.Unlabelled == b.Unlabelled
}

// withMinimums shares out each task's minimum among the roles into which unlike
// pods have split it, and numbers those. What the pods cannot make up becomes a
// role with no pods, which keeps the job from running as it does in Volcano.
func (g *podGroup) withMinimums(roles []sim.RoleSpec) []sim.RoleSpec {
	wanted := maps.Clone(g.roleMinimums)
	for i := range roles {
		if role := &roles[i]; !role.Roleless && wanted[role.Name] > 0 {
			role.MinAvailable = min(wanted[role.Name], role.Replicas)
			wanted[role.Name] -= role.MinAvailable
		}
	}
	// A group that has run had its minimums then, whatever is left of it now.
	ran := slices.ContainsFunc(g.pods, func(p *pod) bool { return p.start != nil })
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if wanted[name] > 0 && !ran && !g.partial {
			roles = append(roles, sim.RoleSpec{Name: name, MinAvailable: wanted[name], Template: roles[0].Template})
		}
	}
	parts := map[string]int{}
	for i, role := range roles {
		parts[role.Name]++
		if parts[role.Name] > 1 {
			roles[i].Name = fmt.Sprintf("%s#%d", role.Name, parts[role.Name])
		}
	}
	if len(roles) == 1 && len(g.roleMinimums) == 0 {
		roles[0].MinAvailable = g.minimum
	}
	return roles
}
