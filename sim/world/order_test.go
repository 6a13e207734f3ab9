package world

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"
)

func TestSortJobsIsAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for count := range 60 {
		jobs := make([]JobSpec, count)
		for i := range jobs {
			jobs[i] = JobSpec{Submit: Time(random.IntN(5)), Name: strconv.Itoa(random.IntN(4)), Priority: int32(i)}
		}
		want := slices.Clone(jobs)
		slices.SortStableFunc(want, func(a, b JobSpec) int { return bySubmit(&a, &b) })
		if SortJobs(jobs); !reflect.DeepEqual(jobs, want) {
			t.Fatalf("got %v, want %v", jobs, want)
		}
	}
}
