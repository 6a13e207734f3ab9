//go:build !amd64 || purego

package vec

const hasTwins = false

func maxWide([]float64) float64                                     { panic(noTwin) }
func reachingWide([]int32, int, []float64, float64) int             { panic(noTwin) }
func runWide(*Program, []float64, int, []float64, float64, float64) { panic(noTwin) }

const noTwin = "vec: this build has no vector instructions"
