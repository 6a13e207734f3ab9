package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "volcano.sh/apis/pkg/apis/scheduling/v1beta1"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// A podGroup is a PodGroup, or stands in for one around a single pod.
type podGroup struct {
	gang
	owner        string // the Volcano Job for which it was made, if any
	roleMinimums map[string]int32
	minResources *sim.Amounts
}

func (r *TraceReader) readGroup(o *object) error {
	var written scheduling.PodGroup
	if err := decode(o, &written); err != nil {
		return err
	}
	spec := &written.Spec
	if spec.MinMember < 0 {
		return refusedIn("spec.minMember", "minMember must not be negative")
	}
	g, err := r.readGang(o, &written.ObjectMeta, spec.Queue, spec.PriorityClassName, spec.MinMember)
	group := &podGroup{gang: g, roleMinimums: spec.MinTaskMember, minResources: &sim.Amounts{}}
	if spec.MinResources != nil && err == nil {
		*group.minResources, err = o.written("spec.minResources", "minResources", *spec.MinResources)
		*group.minResources = schedulable(*group.minResources)
	}
	if owner := metav1.GetControllerOf(&written); owner != nil && strings.HasPrefix(owner.APIVersion, batchGroup+"/") {
		group.owner = owner.Name
	}
	o.notModelled(spec.NetworkTopology != nil, "network topology")
	o.notModelled(len(spec.SubGroupPolicy) > 0, "subgroups")
	r.groups = append(r.groups, group)
	return err
}

// alone returns a group of one pod, with the queue, class and so on of g.
func alone(p *pod, g gang) *podGroup {
	g.origin, g.minimum, g.pods = p.origin, 1, []*pod{p}
	g.submit, g.created = cmp.Or(p.submit, g.submit), p.created
	return &podGroup{gang: g}
}

// Pods created within this long of their group are taken to have come with it.
const together = sim.Minute

func (r *TraceReader) addGroup(g *podGroup) error {
	o := g.origin
	if len(g.pods) == 0 {
		o.at.File.Skip("PodGroups with no pods")
		return nil
	}
	if o != g.pods[0].origin {
		o.use()
	}
	for _, p := range g.pods {
		g.submit = earlier(g.submit, p.submit)
	}
	// A job's pods arrive together. Where no gang binds them, as in a Deployment,
	// it is truer to let each arrive in its own time.
	staggered := slices.ContainsFunc(g.pods, func(p *pod) bool { return p.submit != nil && *p.submit > *g.submit+together })
	if staggered && g.minimum <= 1 && g.owner == "" {
		for _, p := range g.pods {
			if err := r.addPods(alone(p, g.gang)); err != nil {
				return err
			}
		}
		return nil
	}
	if int(g.minimum) > len(g.pods) {
		if !o.dumped {
			return o.wrap(in("spec.minMember", fmt.Errorf("it has a minMember of %d, but the files have %d of its pods", g.minimum, len(g.pods))))
		}
		o.warnf("short group", "the dump has only %d of the %d pods that it needs, so it needs those", len(g.pods), g.minimum)
		g.minimum = int32(len(g.pods))
	}
	return r.addPods(g)
}

// addPods adds a group as a job, in which like pods make a role.
func (r *TraceReader) addPods(g *podGroup) error {
	// With shorter names first, worker-2 comes before worker-10.
	slices.SortFunc(g.pods, func(a, b *pod) int {
		return cmp.Or(len(a.origin.name)-len(b.origin.name), strings.Compare(a.origin.name, b.origin.name))
	})
	job := sim.JobSpec{MinResources: g.minResources}
	var roles []sim.RoleSpec
	for _, p := range g.pods {
		role, err1 := r.roleOf(p.member)
		duration, err2 := r.duration(p.origin, &job, p.timing, g.timing)
		if err := cmp.Or(err1, err2); err != nil {
			return p.origin.wrap(err)
		}
		i := slices.IndexFunc(roles, func(other sim.RoleSpec) bool { return alike(role, other) })
		if i < 0 {
			i, roles = len(roles), append(roles, role)
		}
		if len(roles) > limit.Roles {
			return g.origin.wrap(fmt.Errorf("a job may have at most %d kinds of pod", limit.Roles))
		}
		roles[i].Replicas++
		roles[i].Duration = max(roles[i].Duration, duration)
		roles[i].Pods = append(roles[i].Pods, sim.PodSpec{Name: p.origin.fullName(), Duration: duration})
	}
	g.nameRoles(roles)
	return g.origin.wrap(r.addJob(&g.gang, job, roles))
}

func alike(a, b sim.RoleSpec) bool {
	return a.Name == b.Name && a.Template == b.Template && a.Priority == b.Priority &&
		a.Unpreemptable == b.Unpreemptable && a.NeverPreempts == b.NeverPreempts && a.Critical == b.Critical
}

// nameRoles numbers the roles into which unlike pods have split a task, and
// shares out the task's minimum among them.
func (g *podGroup) nameRoles(roles []sim.RoleSpec) {
	parts, taken := map[string]int{}, map[string]int32{}
	for i := range roles {
		role, name := &roles[i], roles[i].Name
		role.MinAvailable = max(min(g.roleMinimums[name]-taken[name], role.Replicas), 0)
		taken[name] += role.MinAvailable
		if parts[name]++; parts[name] > 1 {
			role.Name = fmt.Sprintf("%s#%d", name, parts[name])
		}
	}
	if len(roles) == 1 && len(g.roleMinimums) == 0 {
		roles[0].MinAvailable = g.minimum
	}
}
