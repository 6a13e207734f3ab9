package whatif

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces"
)

// hourly returns services that start at 0, and 240 jobs of 30 minutes from the given time on.
func hourly(services int, from sim.Time) traces.Inputs {
	in := traces.Inputs{Nodes: inputs().Nodes}
	for i := range services {
		service := job(fmt.Sprint("service-", i), 0, from+10*sim.Day)
		service.CutOff = true
		in.Jobs = append(in.Jobs, service)
	}
	for hour := range sim.Time(240) {
		in.Jobs = append(in.Jobs, job(fmt.Sprint("job-", hour), from+hour*sim.Hour, 30*sim.Minute))
	}
	return in
}

// The time given to the last job is an estimate, so the factor is not exact.
func TestGrowthIsThatOfTheDemand(t *testing.T) {
	for _, c := range []struct {
		services   int
		load, want float64
	}{{0, 2, 2}, {0, 0.5, 0.5}, {8, 1, 1}, {8, 2, (8 + 1) / (8 + 0.5)}} {
		_, account := apply(t, Changes{Load: c.load}, hourly(c.services, 0))
		for _, warmup := range []sim.Time{0, sim.Day} {
			if got := account.Growth(warmup); math.Abs(got-c.want) > 1e-3 {
				t.Errorf("%+v with a warm-up of %v: got %v", c, warmup, got)
			}
		}
	}
}

func TestOldServicesStayInPlace(t *testing.T) {
	const begins = 100 * sim.Day
	in := hourly(2, begins)
	for _, load := range []float64{0.5, 2} {
		changed, account := apply(t, Changes{Load: load}, in)
		if !reflect.DeepEqual(changed.Jobs[:3], in.Jobs[:3]) || changed.Jobs[3].Submit != epoch+begins+sim.Time(float64(sim.Hour)/load) {
			t.Errorf("load %g gives %+v", load, changed.Jobs[:4])
		}
		if got, want := account.Warmup(begins+sim.Day), begins+sim.Time(float64(sim.Day)/load); got != want {
			t.Errorf("at load %g the warm-up lasts %v, want %v", load, got, want)
		}
	}
	drawn, _ := apply(t, Changes{Resample: true}.Seeded(1), in)
	if len(drawn.Jobs) != len(in.Jobs) || Before(drawn.Jobs, epoch+begins) != 2 {
		t.Errorf("redrawing gives %d jobs, %d of them before the trace begins", len(drawn.Jobs), Before(drawn.Jobs, epoch+begins))
	}
}

func TestRedrawingKeepsTheWarmupAtEveryLoad(t *testing.T) {
	changes := Changes{Load: 0.5, Resample: true, Settle: 2 * sim.Day}
	drawn, _ := apply(t, changes.Seeded(1), hourly(0, 0))
	if !slices.EqualFunc(drawn.Jobs[:48], hourly(0, 0).Jobs[:48], func(a, b sim.JobSpec) bool { return a.Name == b.Name }) {
		t.Error("jobs of the warm-up were redrawn")
	}
}
