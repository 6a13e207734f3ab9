package cluster

import (
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim/world"
)

// A witness lists the announcements since it was last asked.
type witness struct {
	c        *State
	feeds    []*Feed
	snapshot Snapshot
	told     bool
}

func (w *witness) BeforeJobChange(*Job) { w.told = true }
func (w *witness) BeforeFleetChange()   {}

func (w *witness) heard() (heard []string) {
	for topic, name := range []string{"NodeUsage", "NodeFreed", "QueueAllocation"} {
		if len(w.feeds[topic].Drain()) > 0 {
			heard = append(heard, name)
		}
	}
	if w.told {
		heard = append(heard, "JobWatcher")
	}
	if w.c.Snapshot() != w.snapshot {
		heard = append(heard, "Snapshot")
	}
	w.told, w.snapshot = false, w.c.Snapshot()
	return heard
}

// The steps are those of "When a pod is evicted" in docs/architecture.md.
func TestWhatAnEvictionAnnounces(t *testing.T) {
	template := &world.Template{Requests: world.Amounts{{Resource: "cpu", Value: 1}}}
	w, err := world.New(
		[]world.NodeSpec{{Capacity: world.Amounts{{Resource: "cpu", Value: 1}, {Resource: "pods", Value: 1}}}},
		[]world.JobSpec{{MinAvailable: 1, Roles: []world.RoleSpec{{Replicas: 1, Template: template}}}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	c := New(w, &shortcut.Set{}, false)
	witness := &witness{c: c}
	for topic := range topicCount {
		witness.feeds = append(witness.feeds, c.Watch(topic))
	}
	c.JobWatcher = witness
	c.SetPresent(c.Nodes[0], true)
	pod := &c.Arrive(0, world.Never).Pods[0]
	c.Admit(pod.Job)
	c.EndCycle(true)
	c.Place(pod, c.Nodes[0])
	c.Bind(pod)
	c.EndCycle(true)
	c.BeginCycle()
	witness.heard()

	evict := func() { c.Evict(Eviction{Victim: pod}) }
	for _, step := range []struct {
		name string
		do   func()
		want []string
	}{
		{"evicted and undone", func() { mark := c.Mark(); evict(); c.Undo(mark) }, []string{"QueueAllocation"}},
		{"evicted", evict, []string{"NodeUsage", "QueueAllocation", "Snapshot"}},
		{"committed", func() { c.CommitEviction(pod) }, nil},
		{"releasing", func() { c.EndCycle(true) }, []string{"NodeUsage", "NodeFreed", "Snapshot"}},
		{"replaced", func() { c.Move(pod, PodAbsent); c.Create(pod) }, []string{"NodeUsage", "NodeFreed", "JobWatcher", "Snapshot"}},
	} {
		step.do()
		if got := witness.heard(); !slices.Equal(got, step.want) {
			t.Errorf("%s: announced %v, want %v", step.name, got, step.want)
		}
	}
}

// A fingerprint is a sum of small multiples of hashes, of numbers such as these.
func TestNoHashIsASmallMultipleOfAnother(t *testing.T) {
	multiples := map[uint64]uint64{}
	for i := range uint64(2000) {
		for _, x := range []uint64{i + 1, (i + 1) << 32, (i+1)<<32 | 1, (i+1)<<32 | 2} {
			for times := range uint64(statusCount) {
				multiple := mix(x) * (times + 1)
				if other, taken := multiples[multiple]; taken {
					t.Fatalf("the hashes of %#x and %#x have a multiple in common", other, x)
				}
				multiples[multiple] = x
			}
		}
	}
}
