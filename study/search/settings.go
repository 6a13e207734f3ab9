package search

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/samplemv"

	"github.com/scoria-sim/scoria/study/experiment"
)

// grid varies the last key fastest.
func grid(keys []experiment.Key) (variants []experiment.Variant) {
	var sizes []int
	for _, key := range keys {
		sizes = append(sizes, len(key.Values))
	}
	for _, picks := range combin.Cartesian(sizes) {
		var v experiment.Variant
		for k, pick := range picks {
			v.Values = append(v.Values, keys[k].Values[pick])
		}
		variants = append(variants, v)
	}
	return variants
}

// hypercube returns the distinct settings of a Latin hypercube, always the same one.
func hypercube(keys []experiment.Key, samples int) []experiment.Variant {
	cube := mat.NewDense(samples, len(keys), nil)
	samplemv.LatinHypercube{Q: distmv.NewUnitUniform(len(keys), nil), Src: rand.NewPCG(1, 1)}.Sample(cube)
	var variants []experiment.Variant
	seen := map[string]bool{}
	for row := range samples {
		var v experiment.Variant
		for i, key := range keys {
			v.Values = append(v.Values, key.At(cube.At(row, i)))
		}
		if id := (experiment.Trial{Variant: v}).ID(); !seen[id] {
			seen[id], variants = true, append(variants, v)
		}
	}
	return variants
}
