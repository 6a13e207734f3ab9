package preemptive

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// Plugins declares srtf, las and tiresias.
func Plugins() []policies.Plugin {
	return []policies.Plugin{
		{Name: "srtf", Summary: "puts the job with the least work left first", New: policies.Fixed(srtf)},
		{
			Name: "las", Summary: "puts the job with the least attained service first", New: las,
			Arguments: []policies.Argument{{Name: "quantum", Kind: policies.Float, Default: "360"}},
		},
		{
			Name: "tiresias", Summary: "ranks jobs in a few queues by attained service, and then by first start", New: tiresias,
			Arguments: []policies.Argument{{Name: "thresholds", Kind: policies.Mapping, Default: "[3600]"}, {Name: "promoteKnob", Kind: policies.Float}},
		},
	}
}

// byKey orders the jobs by a key, which is worked out once in each cycle.
func byKey[K any](s *sim.Session, key func(*sim.Job) K, compare func(a, b K) int) sim.Hooks {
	keys := make([]K, len(s.World().Jobs))
	return sim.Hooks{
		BeginCycle: func() {
			for job := range s.Jobs() {
				keys[job.Index] = key(job)
			}
		},
		JobOrder: func(a, b *sim.Job) int { return compare(keys[a.Index], keys[b.Index]) },
	}
}

func srtf(s *sim.Session) sim.Hooks { return byKey(s, s.JobRemaining, cmp.Compare) }

func las(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
	quantum, err := policies.Seconds(args, "quantum", 1)
	return func(s *sim.Session) sim.Hooks {
		return byKey(s, func(job *sim.Job) float64 {
			if waits(job) {
				s.TickAt((s.Now()/quantum + 1) * quantum)
			}
			return s.Service(job)
		}, cmp.Compare)
	}, err
}

// A standing is a job's place under Tiresias.
type standing struct {
	queue int
	start sim.Time
}

// A history is what has become of a job since it was last promoted.
type history struct {
	// forgiven is the service that it had then.
	forgiven float64
	// It has run for so long, and since it began has been off its nodes for so long.
	ran, waited sim.Time
	seenAt      sim.Time
	running     bool
}

func tiresias(args policies.Arguments) (func(*sim.Session) sim.Hooks, error) {
	var thresholds []float64
	if err := args.Decode("thresholds", &thresholds); err != nil || len(thresholds) == 0 || !slices.IsSorted(thresholds) || !(thresholds[0] >= 1) {
		return nil, &policies.ArgumentError{Key: "thresholds", Err: errors.New("want a rising list of GPU-seconds, from 1 up, such as [3600, 36000]")}
	}
	knob := args.Float("promoteKnob")
	if !(knob >= 0) {
		return nil, &policies.ArgumentError{Key: "promoteKnob", Err: errors.New("want a number above 0, or 0 for no promotion")}
	}
	return func(s *sim.Session) sim.Hooks {
		d := discretized{s, thresholds, knob, make([]history, len(s.World().Jobs))}
		return byKey(s, d.standing, func(a, b standing) int { return cmp.Or(a.queue-b.queue, cmp.Compare(a.start, b.start)) })
	}, nil
}

type discretized struct {
	s          *sim.Session
	thresholds []float64
	knob       float64
	histories  []history
}

// standing also sets a timer for when it will next change.
func (d discretized) standing(job *sim.Job) standing {
	now, h := d.s.Now(), &d.histories[job.Index]
	if h.running {
		h.ran += now - h.seenAt
	} else if h.ran > 0 {
		h.waited += now - h.seenAt
	}
	h.seenAt, h.running = now, job.Placed() > 0
	service, queue := d.s.Service(job)-h.forgiven, 0
	for queue < len(d.thresholds) && service >= d.thresholds[queue] {
		queue++
	}
	switch rate := d.s.ServiceRate(job); {
	case rate > 0 && queue < len(d.thresholds):
		d.tickIn((d.thresholds[queue] - service) / rate * float64(sim.Second))
	case !h.running && queue > 0 && d.knob > 0:
		if left := float64(d.knob*float64(h.ran)) - float64(h.waited); left > 0 {
			d.tickIn(left)
		} else {
			*h, queue = history{forgiven: h.forgiven + service, seenAt: now}, 0
		}
	}
	return standing{queue, d.s.FirstStart(job)}
}

func (d discretized) tickIn(microseconds float64) {
	if microseconds < float64(sim.Never/2) {
		d.s.TickAt(d.s.Now() + sim.Time(math.Ceil(microseconds)))
	}
}
