package results

import (
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/scoria-sim/scoria/sim"
)

// crowded returns jobs that ask for more than 2,000 nodes have, so that
// most queues wait and ask for more than their fair share at every instant.
func crowded(tb testing.TB, count, queues int) *sim.Record {
	random := rand.New(rand.NewPCG(1, 0))
	var (
		nodes []sim.NodeSpec
		jobs  []sim.JobSpec
		stays []sim.Stay
	)
	for n := range 2000 {
		nodes = append(nodes, node(fmt.Sprint("n", n), 32, 1))
	}
	shapes := []sim.JobSpec{job("", "", 0, 1800, 1, 4, 0), job("", "", 0, 1800, 1, 16, 0), job("", "", 0, 1800, 1, 8, 1)}
	for j := range count {
		submit, wait := j/4, random.IntN(3600)
		jobs = append(jobs, sim.JobSpec{
			Name: fmt.Sprintf("j%06d", j), Queue: fmt.Sprint("q", random.IntN(queues)), Submit: seconds(submit), Roles: shapes[j%3].Roles,
		})
		stays = append(stays, stay(int32(j), 0, random.Int32N(2000), submit+wait, submit+wait+1800))
	}
	return record(tb, nodes, jobs, nil, stays...)
}

func BenchmarkSummarize(b *testing.B) {
	for _, queues := range []int{8, 1000} {
		b.Run(fmt.Sprint(queues, " queues"), func(b *testing.B) {
			r := crowded(b, 200_000, queues)
			for b.Loop() {
				Summarize(r, Options{})
			}
		})
	}
}

func BenchmarkTables(b *testing.B) {
	r := crowded(b, 200_000, 8)
	for b.Loop() {
		_, tables, _ := tabulate(r, Options{})
		for _, t := range tables {
			if err := t.WriteArrow(b.Context(), io.Discard); err != nil {
				b.Fatal(err)
			}
		}
	}
}
