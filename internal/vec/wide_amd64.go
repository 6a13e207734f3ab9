//go:build !purego

package vec

import "golang.org/x/sys/cpu"

var hasTwins = cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasPOPCNT

//go:noescape
func maxWide(values []float64) float64

//go:noescape
func reachingWide(places []int32, first int, values []float64, wanted float64) int

//go:noescape
func runWide(p *Program, blocks []float64, stride int, totals []float64, weights, perWeight float64)
