package step

import (
	"errors"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies/start"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/cluster"
)

// A placer starts the pods of one job that wait: at least what it lacks of its minimum, or none.
type placer struct {
	s   *sim.Session
	job *sim.Job
	// explained is set in a replay, where an observer may want to see each choice of a node.
	explained bool
}

// start lets the configuration choose the nodes.
func (p placer) start() error {
	if start.Job(p.s, p.job) {
		return nil
	}
	return p.obstacle("")
}

// fits reports whether start would succeed.
func (p placer) fits() bool {
	st, search := p.s.Begin(), p.s.Parts().Search
	defer st.Discard()
	return start.Try(p.s, st, p.job, func(pod *sim.Pod) *sim.Node { return search.Best(pod, nil) })
}

// startAmong puts each pod on the first of the nodes that can take it.
func (p placer) startAmong(nodes []*sim.Node) error {
	if len(nodes) == 0 {
		return errors.New("no node was given")
	}
	var why string
	st := p.s.Begin()
	if start.Try(p.s, st, p.job, func(pod *sim.Pod) *sim.Node {
		plan := p.s.Parts().Search.Prepare(pod)
		if i := slices.IndexFunc(nodes, func(node *sim.Node) bool { return plan.Feasible(pod, node) }); i >= 0 {
			return p.chosen(pod, nodes[i])
		}
		why = fmt.Sprintf("no node that was given can take pod %s; of the %d, %s", pod.Name(), len(nodes), p.rejection(pod, nodes[0]))
		return nil
	}) {
		st.Commit()
		return nil
	}
	st.Discard()
	return p.obstacle(why)
}

// startOn puts the pods, in the order of their roles, each on its own one of the nodes.
func (p placer) startOn(nodes []*sim.Node) error {
	given, waiting := text.Plural(len(nodes), "node"), p.job.Count(sim.PodPending)
	if len(nodes) > waiting {
		return fmt.Errorf("it was given %s, one for each pod, and only %d of its pods wait", given, waiting)
	}
	nodeOf := make(map[*sim.Pod]*sim.Node, len(nodes))
	for i := 0; len(nodeOf) < len(nodes); i++ {
		if pod := &p.job.Pods[i]; pod.Status() == sim.PodPending {
			nodeOf[pod] = nodes[len(nodeOf)]
		}
	}
	var why string
	st := p.s.Begin()
	enough := start.Try(p.s, st, p.job, func(pod *sim.Pod) *sim.Node {
		if nodeOf[pod] == nil || why != "" {
			return nil
		}
		if why = p.rejection(pod, nodeOf[pod]); why != "" {
			why = "for pod " + pod.Name() + ", " + why
			return nil
		}
		return p.chosen(pod, nodeOf[pod])
	})
	if enough && p.job.Count(sim.PodAllocated) == len(nodes) {
		st.Commit()
		return nil
	}
	st.Discard()
	if why == "" && !enough && len(nodes) < waiting && p.fits() {
		why = fmt.Sprintf("it was given %s, one for each pod, which is less than its minimum; %d of its pods wait", given, waiting)
	}
	return p.obstacle(why)
}

// obstacle returns the reason that was found or, if it is "", what keeps the job waiting anyway.
func (p placer) obstacle(found string) error {
	if found == "" {
		blocker, _ := p.s.Diagnose(p.job)
		found = blocker.String()
	}
	return errors.New(found)
}

// chosen returns the node, after a search that finds no other if there may be an observer.
func (p placer) chosen(pod *sim.Pod, node *sim.Node) *sim.Node {
	if p.explained {
		p.s.BestNodeWith(pod, actionName, sim.Filter{Name: "choice", Check: func(_ *sim.Pod, other *sim.Node) string {
			if other != node {
				return "the program chose another"
			}
			return ""
		}})
	}
	return node
}

// rejection says why a node cannot take a pod, or is "" if it can.
func (p placer) rejection(pod *sim.Pod, node *sim.Node) string {
	plan, w, name := p.s.Parts().Search.PlainPlan(pod), p.s.World(), "node "+node.Spec.Name
	plan.Prepare(pod)
	if plan.Feasible(pod, node) {
		return ""
	}
	if !node.Present() {
		return name + " is not in the fleet now"
	}
	if r, short := pod.Shape.Requests.Exceeds(node.Free()); short {
		resource := w.Resources[r]
		return fmt.Sprintf("%s has too little %s free: %v, where it asks for %v", name, resource, amountsOf(w, node.Free())[resource], amountsOf(w, pod.Shape.Requests)[resource])
	}
	if filter, reason := plan.Rejects(pod, node); filter != nil {
		return fmt.Sprintf("%s is rejected by %s: %s", name, filter.Plugin, reason)
	}
	if pod.HasSiblingOn(node) {
		return name + " " + cluster.SiblingOnNode
	}
	return name + " has room only once its evicted pods are gone"
}

// candidates returns the nodes that could take one pod of a role now.
func candidates(s *sim.Session, job *sim.Job, index int) ([]int, error) {
	if index < 0 || index >= len(job.Roles) || job.Roles[index].Spec.Replicas == 0 {
		return nil, fmt.Errorf("job %s has no pod in role %d; its %s count from 0", job.Spec.Name, index, text.Plural(len(job.Roles), "role"))
	}
	role := &job.Roles[index]
	pod := job.FirstPod(role)
	for i := 1; pod.Status() != sim.PodPending && i < int(role.Spec.Replicas); i++ {
		pod = job.PodOf(role, i)
	}
	plan, found := s.Parts().Search.Prepare(pod), []int{}
	for _, node := range s.Nodes() {
		if plan.Feasible(pod, node) {
			found = append(found, node.Index)
		}
	}
	return found, nil
}
