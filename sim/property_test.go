package sim_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
)

var (
	effort    = flag.Int("effort", 1, "multiplies the number of random scenarios, which is about 750")
	firstSeed = flag.Uint64("seed", 0, "the first seed of the random scenarios")
)

func TestRandomScenarios(t *testing.T) {
	var lock sync.Mutex
	var hits [shortcut.Count]int64
	ran := 0
	t.Run("kind", func(t *testing.T) {
		for _, kind := range kinds {
			t.Run(kind.name, func(t *testing.T) {
				t.Parallel()
				interrupted := false
				for i := range uint64(kind.count * *effort) {
					seed := *firstSeed + i
					result := requireSound(t, kind.sketch(seed), shortcut.ID(seed/2%uint64(shortcut.Count)))
					interrupted = interrupted || slices.ContainsFunc(result.Stays, func(s sim.Stay) bool { return s.Outcome != sim.Completed })
					lock.Lock()
					for id, count := range result.hits {
						hits[id] += count
					}
					lock.Unlock()
				}
				if (kind.evictions || kind.churn) && !interrupted {
					t.Error("no pod was evicted or lost, so the scenarios are too tame")
				}
				lock.Lock()
				ran++
				lock.Unlock()
			})
		}
	})
	for id := range shortcut.Count {
		if hits[id] == 0 && ran == len(kinds) {
			t.Errorf("no scenario took the shortcut %s", id)
		}
	}
}

// FuzzScenarios is the wider search. Keep what it prints in rare_test.go.
func FuzzScenarios(f *testing.F) {
	f.Add(uint8(0), uint64(0), uint8(0))
	f.Fuzz(func(t *testing.T, kind uint8, seed uint64, off uint8) {
		requireSound(t, kinds[int(kind)%len(kinds)].sketch(seed), shortcut.ID(off)%shortcut.Count)
	})
}

// requireSound fails with the smallest scenario that it can find to have a fault.
func requireSound(t *testing.T, k sketch, off shortcut.ID) result {
	t.Helper()
	result, err := k.verify(t.Context(), off)
	if errors.Is(err, errMalformed) {
		t.Fatal(err)
	}
	if err != nil {
		t.Logf("before it was shrunk: %v", err)
		shrink(&k, func() bool {
			_, still := k.verify(t.Context(), off)
			// Without predicates, pods overfill their nodes whatever else is wrong.
			if still == nil || errors.Is(still, errMalformed) || len(k.nodes) == 0 || k.actions != "" && !slices.Contains(slices.Concat(k.tiers...), "predicates") {
				return false
			}
			err = still
			return true
		})
		t.Fatalf("%v\nin %s", err, literal(k))
	}
	return result
}

var errMalformed = errors.New("the sketch is malformed")

// A result is the record of a run with every shortcut, and how often it took each.
type result struct {
	*sim.Record
	hits [shortcut.Count]int64
}

// verify runs the scenario with every shortcut, and then with none, under close watch, and
// without each of the given ones. All must agree, and keep the invariants.
func (k sketch) verify(ctx context.Context, off ...shortcut.ID) (result, error) {
	world, worldErr := k.world()
	scheduler, schedulerErr := k.scheduler()
	if err := errors.Join(worldErr, schedulerErr); err != nil {
		return result{}, fmt.Errorf("%w: %w", errMalformed, err)
	}
	scheduler.Tiers = append(scheduler.Tiers, []sim.Plugin{{Name: "limit", Trusted: true, Open: limitCycles}})
	fast, exhaustive, watched := k.options(), k.options(), k.options()
	fast.Shortcuts, exhaustive.Exhaustive, watched.Observer = &shortcut.Set{}, true, closeWatch(1+len(k.jobs)/12)
	record, err := sim.Run(ctx, world, scheduler, fast)
	if err != nil {
		return result{}, err
	}
	names, others := []string{"exhaustive", "watched"}, []sim.Options{exhaustive, watched}
	for _, id := range off {
		options := k.options()
		options.Shortcuts = &shortcut.Set{}
		options.Shortcuts.Off[id] = true
		names, others = append(names, "without "+id.String()), append(others, options)
	}
	for i, options := range others {
		other, err := sim.Run(ctx, world, scheduler, options)
		if err == nil {
			err = compareRecords(record, other)
		}
		if err != nil {
			return result{}, fmt.Errorf("%s: %w", names[i], err)
		}
	}
	if paced(world) {
		err = k.checkWork(record)
	}
	return result{record, fast.Shortcuts.Hits}, errors.Join(err, checkReleases(record), checkInvariants(record, k.startsWholeGangs()))
}

func limitCycles(s *sim.Session) sim.Hooks {
	now, first := s.Now(), s.Cycle()
	return sim.Hooks{BeginCycle: func() {
		if s.Now() != now {
			now, first = s.Now(), s.Cycle()
		}
		if s.Cycle() > first+100_000 {
			panic("the clock stands still")
		}
	}}
}

// closeWatch asks for decisions and diagnoses, neither of which may change a run.
func closeWatch(diagnoseEvery int) sim.Observer {
	return sim.Observer{
		Wants:   func(pod *sim.Pod) bool { return pod.Job.Index%3 == 0 },
		Decided: func(*sim.Decision) {},
		Settled: func(s *sim.Session) bool {
			for job := range s.Jobs() {
				if job.Index%diagnoseEvery == 0 {
					s.Diagnose(job)
				}
			}
			if err := checkConserved(s); err != nil {
				panic(err)
			}
			return true
		},
	}
}

func compareRecords(fast, other *sim.Record) error {
	if !slices.Equal(fast.Stays, other.Stays) {
		return errors.Join(errors.New("the stays differ"), firstDifference(transcript(fast), transcript(other)))
	}
	if !reflect.DeepEqual(fast.Loops, other.Loops) {
		return fmt.Errorf("the loops differ: got %v, want %v", fast.Loops, other.Loops)
	}
	return firstDifference(fates(fast), fates(other))
}
