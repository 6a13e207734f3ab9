package whatif

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

const (
	// fillStream keeps the list drawn apart from all else that a seed draws.
	fillStream = 0x66696c6c
	// mostRepeats bounds the pods with which a list is topped up.
	mostRepeats = 2_000_000
)

// fill is the experiment of Weng et al. (USENIX ATC 2023). The jobs are shuffled,
// and thinned or topped up at random until they ask for a multiple of the fleet's
// GPUs. They arrive a second apart and stay until all have come. The nodes are
// shuffled too, since the paper's policies give a tie to the first.
func (c Changes) fill(in *traces.Inputs, account *Account) error {
	if c.Fill == 0 || len(in.Nodes) == 0 {
		return nil
	}
	if c.From > 0 || c.Until > 0 || c.Load > 0 || c.Resample {
		return errors.New("--fill ignores the trace's times, so it does not go with --from, --until, --load or --resample")
	}
	capacity, asked := traces.Capacity(in.Nodes, sim.GPU), int64(0)
	for i := range in.Jobs {
		gpus, _ := sizeOf(&in.Jobs[i])
		asked += gpus
	}
	if capacity == 0 || asked == 0 {
		return errors.New("--fill needs a fleet that has GPUs, and jobs that ask for them")
	}
	random := rand.New(rand.NewPCG(c.Seed, fillStream))
	jobs, err := drawList(in.Jobs, asked, c.Fill*float64(capacity), random)
	if err != nil {
		return err
	}
	for i := range jobs {
		stay(&jobs[i], sim.Span{Start: sim.Time(i) * sim.Second, End: sim.Time(len(jobs)) * sim.Second})
	}
	account.note("The fleet is filled: %s drawn from %s ask for %s%% of its GPUs. None leaves, and one that does not fit is dropped.",
		text.Plural(len(jobs), "job"), text.Count(len(in.Jobs)), text.Number(100*c.Fill))
	in.Jobs, in.Nodes = jobs, shuffled(in.Nodes, random)
	return nil
}

func shuffled[T any](list []T, random *rand.Rand) []T {
	list = slices.Clone(list)
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

// drawList returns jobs that ask for no more than the target, from those that ask for so much.
func drawList(source []sim.JobSpec, asked int64, target float64, random *rand.Rand) ([]sim.JobSpec, error) {
	jobs := shuffled(source, random)
	if float64(asked) > target {
		// The order is random already, and so is the last job.
		for ; float64(asked) > target; jobs = jobs[:len(jobs)-1] {
			gpus, _ := sizeOf(&jobs[len(jobs)-1])
			asked -= gpus
		}
		if len(jobs) == 0 {
			return nil, errors.New("--fill is so small that no job is left")
		}
		return jobs, nil
	}
	var listed int64
	for i := range source {
		_, pods := sizeOf(&source[i])
		listed += pods
	}
	if float64(listed)*(target/float64(asked)-1) > mostRepeats {
		return nil, fmt.Errorf("--fill may add at most about %s pods", text.Count(mostRepeats))
	}
	for {
		job := source[random.IntN(len(source))]
		gpus, _ := sizeOf(&job)
		asked += gpus
		if float64(asked) > target {
			return jobs, nil
		}
		job.Name += "-again-" + strconv.Itoa(len(jobs)-len(source)+1)
		job.Roles = slices.Clone(job.Roles)
		for r := range job.Roles {
			job.Roles[r].Pods = nil // whose names would come twice
		}
		jobs = append(jobs, job)
	}
}

func sizeOf(job *sim.JobSpec) (gpus, pods int64) {
	for _, role := range job.Roles {
		each, _ := role.Template.Requests.Of(sim.GPU)
		gpus, pods = gpus+each*int64(role.Replicas), pods+int64(role.Replicas)
	}
	return gpus, pods
}

// stay gives a job new times, and drops all that the trace said of its own.
func stay(job *sim.JobSpec, span sim.Span) {
	job.Submit, job.Estimate, job.HasRecordedWait, job.CutOff = span.Start, 0, false, false
	job.SetAfter(nil)
	editPods(job, func(pod *sim.PodSpec) { pod.Duration = span.End - span.Start })
	for r := range job.Roles {
		job.Roles[r].Duration = span.End - span.Start
	}
}

// makeEstimatesExact puts the true run times in place of the users' estimates.
func (c Changes) makeEstimatesExact(in *traces.Inputs, account *Account) error {
	if c.ExactEstimates {
		in.Jobs = slices.Clone(in.Jobs)
		for i := range in.Jobs {
			in.Jobs[i].Estimate = in.Jobs[i].Length()
		}
		account.note("True run times stand in for the users' estimates.")
	}
	return nil
}
