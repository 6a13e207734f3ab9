//go:build !amd64 || purego

package vec

// wide leaves every value to the portable loops, so the twins are never called.
func wide(int) int { return 0 }

func maxWide([]float64) float64                        { panic(noTwin) }
func skipWide([]float64, float64) int                  { panic(noTwin) }
func fillWide([]float64, float64)                      { panic(noTwin) }
func addWide(_, _ []float64)                           { panic(noTwin) }
func excludeWide(_, _ []float64, _ float64)            { panic(noTwin) }
func fullnessWide([]float64, []Load, float64, float64) { panic(noTwin) }
func percentWide([]float64, *[2]Load, float64)         { panic(noTwin) }
func balance2Wide([]float64, *[2]Load, float64)        { panic(noTwin) }
func balance3Wide([]float64, *[3]Load, float64)        { panic(noTwin) }

const noTwin = "vec: this build has no vector instructions"
