package sim_test

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/world"
)

// A speed is a row of the table, in tenths. Its profile and model are numbers, where 0 is any.
type speed struct {
	profile, model, gpus, tenths int64
	spread                       string
}

func numbered(prefix string, n int64) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(prefix, n)
}

func (s speed) spec(int) sim.Speed {
	return sim.Speed{Profile: numbered("p", s.profile), Model: numbered("m", s.model), GPUs: 1000 * s.gpus, Spread: s.spread, Speed: float64(s.tenths) / 10}
}

// train adds some of speeds, restores, shared work and dependencies to a scenario.
func (d dice) train(s *sketch) {
	s.restore, s.interference = pick[sim.Time](d, 0, 0, 7), d.oneIn(4)
	bars := d.oneIn(2)
	for range pick(d, 0, 4, 10) {
		row := speed{profile: d.Int64N(3), model: d.Int64N(3), gpus: pick[int64](d, 0, 0, 2, 4), spread: pick(d, "", "", "node", "zone", "wider")}
		if d.slurm && bars { // it chooses nodes with no regard to their spread
			row.spread = ""
		}
		taken := slices.ContainsFunc(s.speeds, func(other speed) bool { other.tenths = 0; return other == row })
		row.tenths = pick[int64](d, 3, 5, 10, 20, 0)
		if !taken && (row.tenths > 0 || row.profile > 0 && bars) {
			s.speeds = append(s.speeds, row)
		}
	}
	for i := range s.nodes {
		s.nodes[i].model = d.Int64N(3)
	}
	shares, depends := d.oneIn(2), d.oneIn(2)
	for i := range s.jobs {
		j := &s.jobs[i]
		j.profile, j.together = d.Int64N(3), d.oneIn(2)
		j.shares = shares && d.oneIn(2) && !slices.ContainsFunc(j.roles, func(r role) bool { return r.parallelism > 0 })
		for depends && i > 0 && d.oneIn(4) {
			j.after, j.pause = append(j.after, d.Int32N(int32(i))), pick[sim.Time](d, 0, 0, 15)
		}
		if last := &j.roles[len(j.roles)-1]; depends && len(j.roles) > 1 && d.oneIn(2) {
			last.dependent, j.spare, last.spare = true, min(j.spare+last.n-last.spare, last.n+j.roles[0].n), last.n
		}
	}
	if d.suspends {
		s.actions = pick(d, "", "", "enqueue, ") + pick(d, "preemptive", "preemptive", "preemptive", "tetris", "gavel", "shuffle, allocate", "greedy, shuffle")
		order := pick(d, "srtf", "las, arguments: {quantum: 40}", "tiresias, arguments: {thresholds: [100], promoteKnob: 2}")
		if d.oneIn(2) { // as in the recipes, nothing else has a say
			s.actions, s.interference = pick(d, "preemptive", "preemptive", "enqueue, preemptive", "shuffle, preemptive"), false
			s.tiers = [][]string{{"predicates", pick(d, "nodeorder", "binpack")}}
		} else {
			order = pick(d, order, order, "expr, arguments: {jobOrder: job.service}", "alignment")
		}
		s.tiers[len(s.tiers)-1] = append([]string{order}, s.tiers[len(s.tiers)-1]...)
		if strings.HasSuffix(s.actions, "gavel") {
			s.actions += "\nconfigurations: [{name: gavel, arguments: {round: 40, reallocateAfter: 100, heterogeneityAware: " + pick(d, "true", "false") + "}}]"
		}
	}
}

// crowding is the speed of a pod on a node with so many pods.
func crowding(pods int) float64 { return 1 / (1 + 0.25*float64(pods-1)) }

func interfere(*sim.Session) sim.Hooks {
	return sim.Hooks{Speed: func(pod *sim.Pod, speed float64) float64 { return speed * crowding(len(pod.Node().Pods())) }}
}

// shuffle suspends, shrinks, resumes and moves jobs for no reason, once a minute for a while.
var shuffle = policies.Action{Name: "shuffle", New: policies.Fixed(func(s *sim.Session) func() {
	next := sim.Time(0)
	return func() {
		if s.Now() >= next && s.Now() < sim.Hour {
			next = s.Now() + sim.Minute
			for job := range s.Jobs() {
				switch turn := job.Index + int(s.Now()/sim.Minute); turn % 5 {
				case 0:
					s.Suspend(job)
				case 1:
					s.SuspendPod(&job.Pods[0])
				case 2:
					s.Suspend(job)
					s.Resume(job)
				case 3:
					s.Move(job, slices.Repeat(s.Nodes()[turn%len(s.Nodes()):][:1], job.Count(sim.PodRunning))...)
				}
			}
		}
		s.TickAt(next)
	}
})}

// paced reports whether work is other than the time on nodes.
func paced(w *sim.World) bool { return w.Speeds != nil || w.HasSharedWork }

// checkWork adds up, from the record alone, the work of each completed job that lost none.
func (k sketch) checkWork(record *sim.Record) error {
	w, began := record.World, map[int]sim.Time{}
	for _, hold := range record.Holds {
		began[int(hold.Stay)] = hold.Until
	}
	var instants []sim.Time
	for i, stay := range record.Stays {
		began[i] = max(began[i], stay.Start)
		instants = append(instants, stay.Start, began[i], stay.End)
	}
	slices.Sort(instants)
	instants = slices.Compact(instants)
	done, lost := map[[3]int32]float64{}, map[int32]bool{}
	for t := 0; t+1 < len(instants); t++ {
		working, crowd := map[int32][]sim.Stay{}, map[int32]int{}
		for i, stay := range record.Stays {
			if stay.Start <= instants[t] && stay.End > instants[t] {
				crowd[stay.Node]++
				if lost[stay.Job] = lost[stay.Job] || stay.Lost > 0; began[i] <= instants[t] {
					working[stay.Job] = append(working[stay.Job], stay)
				}
			}
		}
		for _, stays := range working {
			for i, speed := range k.speedsOf(w, stays, crowd) {
				done[[3]int32{stays[i].Job, stays[i].Role, stays[i].Pod}] += speed * (instants[t+1] - instants[t]).Seconds()
			}
		}
	}
	for j := range w.Jobs {
		job, over := &w.Jobs[j], 0.0
		for r, role := range job.Roles {
			for p := range role.Replicas {
				off := done[[3]int32{int32(j), int32(r), p}] - role.PodDuration(int(p)).Seconds()
				if !job.SharesWork {
					off = math.Abs(off)
				}
				over += off
			}
		}
		if record.Jobs[j].End != sim.Never && !lost[int32(j)] && math.Abs(over) > 1e-3 {
			return fmt.Errorf("job %s completes with its work off by %g s", job.Name, over)
		}
	}
	return nil
}

// speedsOf returns the speeds of one job's working pods.
func (k sketch) speedsOf(w *sim.World, stays []sim.Stay, crowd map[int32]int) (speeds []float64) {
	job := &w.Jobs[stays[0].Job]
	gpus := job.GPUs()
	if job.SharesWork {
		gpus = 0
		for _, stay := range stays {
			each, _ := job.Roles[stay.Role].Template.Requests.Of(sim.GPU)
			gpus += each
		}
		gpus = max(gpus, min(job.GPUs(), 1))
	}
	for _, stay := range stays {
		levels := w.Speeds.Levels(job.Profile(), gpus, w.Speeds.ModelOf(int(stay.Node)))
		for slices.ContainsFunc(stays, func(other sim.Stay) bool {
			return !world.Within(levels[0].Spread, &w.Nodes[stay.Node], &w.Nodes[other.Node])
		}) {
			levels = levels[1:]
		}
		speed := levels[0].Speed
		if k.interference {
			speed *= crowding(crowd[stay.Node])
		}
		speeds = append(speeds, speed)
	}
	if job.Together {
		return slices.Repeat([]float64{slices.Min(speeds)}, len(speeds))
	}
	return speeds
}

// checkReleases finds each job released as soon as those before it had completed, and started no sooner.
func checkReleases(record *sim.Record) error {
	jobs := record.World.Jobs
	for j := range jobs {
		want := jobs[j].Submit
		for _, name := range jobs[j].After() {
			end := record.Jobs[slices.IndexFunc(jobs, func(other sim.JobSpec) bool { return other.Name == name })].End
			want = max(want, min(end, sim.Never-jobs[j].Traits.Pause)+jobs[j].Traits.Pause)
		}
		if got := record.Released(j); got != want && len(record.Loops) == 0 || record.Jobs[j].Start < want {
			return fmt.Errorf("job %s was released at %v and started at %v; want both from %v", jobs[j].Name, got, record.Jobs[j].Start, want)
		}
	}
	return nil
}
