package sim_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/internal/shortcut"
	pt "github.com/scoria-sim/scoria/policies/policytest"
	"github.com/scoria-sim/scoria/sim"
)

// A workload is gangs of up to eight pods in eight queues, on nodes of which a quarter have GPUs.
type workload struct {
	name, recipe string
	nodes, jobs  int
	// load is the share of the GPUs that the jobs ask for, and shapes how many kinds of pod there are.
	load   float64
	shapes int
	// unlimited jobs have no estimates.
	seeded, evicts, unlimited bool
}

var workloads = []workload{
	{name: "busy", recipe: "default", nodes: 1000, jobs: 20_000, load: 0.9, shapes: 100},
	{name: "seeded", recipe: "default", nodes: 1000, jobs: 20_000, load: 0.9, shapes: 100, seeded: true},
	{name: "backlog", recipe: "default", nodes: 300, jobs: 20_000, load: 3, shapes: 100},
	{name: "unique", recipe: "default", nodes: 1000, jobs: 20_000, load: 0.9, shapes: 1 << 30},
	{name: "evictions", recipe: "default", nodes: 300, jobs: 5000, load: 1.2, shapes: 100, evicts: true},
	{name: "easy", recipe: "easy", nodes: 200, jobs: 10_000, load: 1.2, shapes: 100},
	{name: "kube", recipe: "kube", nodes: 300, jobs: 10_000, load: 1.2, shapes: 100},
	{name: "slurm", recipe: "slurm", nodes: 200, jobs: 5000, load: 1.2, shapes: 100},
	{name: "slurm-unlimited", recipe: "slurm", nodes: 200, jobs: 5000, load: 1.2, shapes: 100, unlimited: true},
	{name: "conservative", recipe: "conservative", nodes: 50, jobs: 1000, load: 1.2, shapes: 100},
}

func (w workload) world(b *testing.B) *sim.World {
	k, random := sketch{alike: true}, rand.New(rand.NewPCG(1, 1))
	for i := range w.nodes {
		k.nodes = append(k.nodes, []node{{cpu: 96, mem: 768, gpu: 8000}, {cpu: 64, mem: 256}, {cpu: 64, mem: 512}, {cpu: 32, mem: 128}}[i%4])
	}
	work := 0.0
	for range w.jobs {
		shape := rand.New(rand.NewPCG(uint64(random.IntN(w.shapes)), 2))
		r := role{cpu: 1 + shape.Int64N(16), mem: 1 + shape.Int64N(120), gpu: []int64{0, 0, 1000, 2000, 4000, 8000}[shape.IntN(6)]}
		r.n, r.duration = []int32{1, 1, 1, 1, 2, 4, 8}[random.IntN(7)], 1+sim.Time(1800*random.ExpFloat64())
		k.jobs = append(k.jobs, job{queue: fmt.Sprint("q", random.IntN(8)), estimate: 2 * r.duration, roles: []role{r}})
		work += float64(r.gpu) * float64(r.n) * float64(r.duration)
	}
	for i := range k.jobs {
		k.jobs[i].submit = sim.Time(random.Float64() * work / (w.load * 2000 * float64(w.nodes)))
		if w.unlimited {
			k.jobs[i].estimate = 0
		}
		if w.evicts {
			k.jobs[i].priority = random.Int32N(3)
		}
	}
	return must.Get(k.world())(b)
}

func (w workload) run(b *testing.B, off ...shortcut.ID) {
	world, text, options := w.world(b), pt.Recipe(b, w.recipe), sim.Options{Grace: sim.DefaultGrace, Shortcuts: &shortcut.Set{}}
	if w.evicts {
		text = strings.Replace(text, "allocate, backfill", "allocate, preempt, reclaim, backfill", 1)
	}
	if w.seeded {
		options.Seed = new(uint64(1))
	}
	for _, id := range off {
		options.Shortcuts.Off[id] = true
	}
	configured, pods := scheduler(b, text), 0
	b.ReportAllocs()
	for b.Loop() {
		pods += len(must.Get(sim.Run(b.Context(), world, configured, options))(b).Stays)
	}
	b.ReportMetric(float64(pods)/b.Elapsed().Seconds(), "pods/s")
}

func BenchmarkRun(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) { w.run(b) })
	}
}

// BenchmarkWithout shows what each shortcut gains, against BenchmarkRun on the same workload.
// Choose among them, as with -bench Without/evictions/Nominees.
func BenchmarkWithout(b *testing.B) {
	for _, w := range workloads {
		for id := range shortcut.Count {
			b.Run(w.name+"/"+id.String(), func(b *testing.B) { w.run(b, id) })
		}
	}
}
