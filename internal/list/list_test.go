package list

import (
	"slices"
	"testing"
)

func TestOrderIsKeptAndTheArgumentLeftAlone(t *testing.T) {
	items := []int{3, 1, 3, 2, 1}
	for name, c := range map[string][2][]int{
		"First":      {First(items, 2), {3, 1}},
		"First, all": {First(items, 9), items},
		"Keep":       {Keep(items, func(n int) bool { return n < 3 }), {1, 2, 1}},
		"Unique":     {Unique(items), {3, 1, 2}},
		"argument":   {items, {3, 1, 3, 2, 1}},
	} {
		if !slices.Equal(c[0], c[1]) {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}
