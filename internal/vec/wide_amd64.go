//go:build !purego

package vec

import "golang.org/x/sys/cpu"

var hasTwins = cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasPOPCNT

// Processors with AVX-512 but not VBMI lower their clock for it.
var hasWider = cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VBMI

//go:noescape
func maxWide(values []float64) float64

//go:noescape
func reachingWide(places []int32, first int, values []float64, wanted float64) int

// skipWide passes over whole blocks, and stops at the first that has more than are left.
//
//go:noescape
func skipWide(values []float64, n int) (at, left int)

// steps are the distances from one half of a block to the next, in turn, and weights has Fullness's
// sum and its reciprocal.
//
//go:noescape
func runWide(p *Program, rows []float64, steps [2]int, totals []float64, weights *[2]float64)

// runWider takes whole blocks, and only the first step.
//
//go:noescape
func runWider(p *Program, rows []float64, steps [2]int, totals []float64, weights *[2]float64)
