// This is Scoria with one more action, which takes the place of allocate and
// starts jobs in their order of arrival.
package main

import (
	"github.com/scoria-sim/scoria/cmd/cli"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/sim"
)

func main() {
	registry := builtin.Registry()
	registry.Actions = append(registry.Actions, policies.Action{
		Name:      "inorder",
		Arguments: []policies.Argument{{Name: "skips", Kind: policies.Int, Default: "2"}},
		New:       inOrder,
	})
	cli.Main(registry)
}

func inOrder(args policies.Arguments) (func(*sim.Session) func(), error) {
	skips := args.Int("skips")
	return func(s *sim.Session) func() {
		return func() {
			left := skips
			for job := range s.Jobs() {
				if job.Count(sim.PodPending) > 0 && !place(s, job) {
					left--
					if left < 0 {
						return
					}
				}
			}
		}
	}, nil
}

// place binds as many of the job's pods as fit, or none if that is too few.
func place(s *sim.Session, job *sim.Job) bool {
	statement := s.Begin()
	for _, pod := range s.PendingPods(job, nil) {
		if node := s.BestNode(pod); node != nil {
			statement.Place(pod, node)
		}
	}
	if !s.Ready(job) {
		statement.Discard()
		return false
	}
	statement.Commit()
	return true
}
