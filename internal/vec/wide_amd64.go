//go:build !purego

package vec

import "golang.org/x/sys/cpu"

// wide returns how many of n values the twins take. They work in fours, and must
// not be called with none.
func wide(n int) int {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		return n &^ 3
	}
	return 0
}

//go:noescape
func maxWide(values []float64) float64

//go:noescape
func skipWide(values []float64, wanted float64) int

//go:noescape
func fillWide(values []float64, to float64)

//go:noescape
func addWide(values, others []float64)

//go:noescape
func excludeWide(values, room []float64, need float64)

//go:noescape
func fullnessWide(totals []float64, loads []Load, weights, factor float64)

//go:noescape
func percentWide(totals []float64, loads *[2]Load, factor float64)

//go:noescape
func balance2Wide(totals []float64, loads *[2]Load, factor float64)

//go:noescape
func balance3Wide(totals []float64, loads *[3]Load, factor float64)
