//go:build !amd64 || purego

package vec

const hasTwins = false

var hasWider = false

func maxWide([]float64) float64                                    { panic(noTwin) }
func reachingWide([]int32, int, []float64, float64) int            { panic(noTwin) }
func skipWide([]float64, int) (int, int)                           { panic(noTwin) }
func runWide(*Program, []float64, [2]int, []float64, *[2]float64)  { panic(noTwin) }
func runWider(*Program, []float64, [2]int, []float64, *[2]float64) { panic(noTwin) }

const noTwin = "vec: this build has no vector instructions"
