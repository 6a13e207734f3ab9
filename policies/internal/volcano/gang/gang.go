// Package gang is Volcano's gang plugin.
package gang

import (
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// Plugin declares the plugin.
func Plugin() policies.Plugin {
	return policies.Plugin{
		Name:    "gang",
		Summary: "starts a job only with its minimum of pods, and protects that minimum",
		New:     policies.Fixed(open),
	}
}

func open(*sim.Session) sim.Hooks {
	return sim.Hooks{
		JobOrder: func(a, b *sim.Job) int { return readiness(a) - readiness(b) },
		Valid: func(job *sim.Job) bool {
			return reaches(job, func(role *sim.Role) int {
				return role.Occupying() + role.Count(sim.PodPending) + role.Count(sim.PodPipelined)
			})
		},
		Ready: func(job *sim.Job) bool { return reaches(job, (*sim.Role).ReadyCount) },
		Pipelined: func(job *sim.Job) sim.Vote {
			if reaches(job, func(role *sim.Role) int { return role.ReadyCount() + role.Count(sim.PodPipelined) }) {
				return sim.Permit
			}
			return sim.Refuse
		},
		Starving: func(job *sim.Job) bool {
			return job.Occupying()+job.Count(sim.PodPipelined) < job.Minimum()
		},
		Preemptable: aboveMinimum,
		Reclaimable: aboveMinimum,
		Promises:    sim.Promises{Steady: true, Local: true, LocalJobOrder: true, Gang: true},
	}
}

func readiness(job *sim.Job) int {
	if job.ReadyCount() >= job.Minimum() {
		return 1
	}
	return 0
}

// reaches reports whether the counted pods make up the job's and each role's minimum.
func reaches(job *sim.Job, count func(*sim.Role) int) bool {
	total := 0
	for i := range job.Roles {
		role := &job.Roles[i]
		pods := count(role)
		if job.RoleMinimums() && pods < int(role.Spec.MinAvailable) {
			return false
		}
		total += pods
	}
	return total >= job.Minimum()
}

// aboveMinimum offers as many of each job's pods as it has above its minimum.
func aboveMinimum(_ *sim.Pod, candidates, victims []*sim.Pod) []*sim.Pod {
	start := len(victims)
	for _, candidate := range candidates {
		spare := candidate.Job.Occupying() - candidate.Job.Minimum()
		for i := start; i < len(victims) && spare > 0; i++ {
			if victims[i].Job == candidate.Job {
				spare--
			}
		}
		if spare > 0 {
			victims = append(victims, candidate)
		}
	}
	return victims
}
