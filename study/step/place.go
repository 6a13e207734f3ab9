package step

import (
	"errors"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/text"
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
	st := p.s.Begin()
	if p.fill(st, p.s.BestNode, true) {
		st.Commit()
		return nil
	}
	st.Discard()
	blocker, _ := p.s.Diagnose(p.job)
	return errors.New(blocker.String())
}

// fits reports whether start would succeed.
func (p placer) fits() bool {
	st, search := p.s.Begin(), p.s.Parts().Search
	defer st.Discard()
	return p.fill(st, func(pod *sim.Pod) *sim.Node { return search.Best(pod, nil) }, false)
}

// startAmong puts each pod on the first of the nodes that can take it.
func (p placer) startAmong(nodes []*sim.Node) error {
	st, why := p.s.Begin(), ""
	first := func(pod *sim.Pod) *sim.Node {
		plan := p.s.Parts().Search.Prepare(pod)
		if i := slices.IndexFunc(nodes, func(node *sim.Node) bool { return plan.Feasible(pod, node) }); i >= 0 {
			return p.chosen(pod, nodes[i])
		}
		if why = "no node was given"; len(nodes) > 0 {
			why = fmt.Sprintf("none of the %s can take pod %s; %s", text.Plural(len(nodes), "node"), pod.Name(), p.rejection(pod, nodes[0]))
		}
		return nil
	}
	if p.fill(st, first, true) {
		st.Commit()
		return nil
	}
	st.Discard()
	if why == "" {
		blocker, _ := p.s.Diagnose(p.job)
		why = blocker.String()
	}
	return errors.New(why)
}

// startOn puts the pods, in the order of their roles, each on its own one of the nodes.
func (p placer) startOn(nodes []*sim.Node) (err error) {
	pods := p.waiting()
	if len(nodes) > len(pods) {
		return fmt.Errorf("it was given %s, one for each pod, and only %d of its pods wait", text.Plural(len(nodes), "node"), len(pods))
	}
	st := p.s.Begin()
	for i := 0; i < len(nodes) && err == nil; i++ {
		if why := p.rejection(pods[i], nodes[i]); why != "" {
			err = fmt.Errorf("for pod %s, %s", pods[i].Name(), why)
		} else if !p.allowed(pods[i]) {
			err = fmt.Errorf("its queue, %s, may not have pod %s", p.job.Queue.Spec.Name, pods[i].Name())
		} else {
			st.Place(pods[i], p.chosen(pods[i], nodes[i]))
		}
	}
	if err == nil && !p.enough() {
		err = fmt.Errorf("it was given %s, one for each pod, which is less than its minimum; %d of its pods wait", text.Plural(len(nodes), "node"), len(pods))
	}
	if err != nil {
		st.Discard()
		return err
	}
	st.Commit()
	return nil
}

// fill places the pods that the roles' minimums need, and then the others: all that fit, or
// just enough. It reports whether that is enough.
func (p placer) fill(st sim.Statement, nodeFor func(*sim.Pod) *sim.Node, all bool) bool {
	job := p.job
	for _, minimums := range []bool{true, false} {
		for r := range job.Roles {
			role := &job.Roles[r]
			for i := range int(role.Spec.Replicas) {
				pod := job.PodOf(role, i)
				if minimums && !p.lacks(role) || !all && p.enough() {
					break
				}
				if pod.Status() != sim.PodPending {
					continue
				}
				var node *sim.Node
				if p.allowed(pod) {
					node = nodeFor(pod)
				}
				if node == nil {
					break // the role's other pods are like it
				}
				st.Place(pod, node)
			}
		}
	}
	return p.enough()
}

func (p placer) waiting() (pods []*sim.Pod) {
	for i := range p.job.Pods {
		if pod := &p.job.Pods[i]; pod.Status() == sim.PodPending {
			pods = append(pods, pod)
		}
	}
	return pods
}

func (p placer) lacks(role *sim.Role) bool {
	return p.job.RoleMinimums() && role.Occupying() < int(role.Spec.MinAvailable)
}

func (p placer) enough() bool {
	job := p.job
	if job.Count(sim.PodAllocated) == 0 || job.Occupying() < int(job.Spec.MinAvailable) {
		return false
	}
	for r := range job.Roles {
		if p.lacks(&job.Roles[r]) {
			return false
		}
	}
	return p.s.Ready(job)
}

func (p placer) allowed(pod *sim.Pod) bool { return pod.Shape.BestEffort || p.s.Allocatable(pod) }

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
