package bitset_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scoria-sim/scoria/internal/bitset"
)

func TestASetAgreesWithAList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{0, 1, 63, 64, 65, 200} {
		set, kept, dropped := bitset.Full(size), bitset.Full(size), bitset.New(size)
		var list []int
		for i := range size {
			switch random.IntN(4) {
			case 0:
				kept.Remove(i)
			case 1:
				dropped.Add(i)
			default:
				list = append(list, i)
			}
		}
		set.Keep(kept)
		set.Drop(dropped)
		if got := slices.Collect(set.All()); !slices.Equal(got, list) || set.Len() != len(list) {
			t.Fatalf("of %d: %d members %v, want %v", size, set.Len(), got, list)
		}
		for from := range size {
			at, found := slices.BinarySearch(list, from)
			n := random.IntN(size)
			end, _ := slices.BinarySearch(list, min(from+n, size))
			if got := slices.Collect(set.Between(from, min(from+n, size))); !slices.Equal(got, list[at:end]) {
				t.Fatalf("of %d: the %d from %d have %v, want %v", size, n, from, got, list[at:end])
			}
			want, wantLeft := -1, at+n-len(list)
			if wantLeft < 0 {
				want, wantLeft = list[at+n], 0
			}
			if got, left := set.Skip(from, n); got != want || left != wantLeft || set.Has(from) != found {
				t.Fatalf("of %d: Skip(%d, %d) = %d, %d, want %d, %d", size, from, n, got, left, want, wantLeft)
			}
		}
		if set.Join(dropped); !slices.Equal(set, kept) {
			t.Fatalf("of %d: joined %b, want %b", size, set, kept)
		}
	}
}
