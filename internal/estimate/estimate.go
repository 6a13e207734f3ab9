// Package estimate says how long a scheduler expects a job to run.
package estimate

import "github.com/scoria-sim/scoria/sim"

// Of returns the user's estimate or, if there is none, an exact one.
func Of(job *sim.JobSpec) sim.Time {
	if job.Estimate > 0 {
		return job.Estimate
	}
	return Exact(job)
}

// Exact returns the true run time of the job's longest pod.
func Exact(job *sim.JobSpec) (longest sim.Time) {
	for r := range job.Roles {
		role := &job.Roles[r]
		if role.Pods == nil && role.Replicas > 0 {
			longest = max(longest, role.Duration)
		}
		for _, pod := range role.Pods {
			longest = max(longest, pod.Duration)
		}
	}
	return longest
}
