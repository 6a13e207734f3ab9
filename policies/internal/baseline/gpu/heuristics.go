package gpu

import "github.com/scoria-sim/scoria/sim"

const topScore = 100

// complement turns the mean of two fractions into a score: the smaller, the better.
func complement(cpu, gpu float64) int64 {
	return int64(float64(1-float64((cpu+gpu)/2)) * topScore)
}

func (f *fleet) scaled(v sim.Vector) (cpu, gpu float64) {
	return float64(v[sim.CPU]) / float64(f.mostCPU), float64(f.gpuOf(v)) / float64(f.mostGPU)
}

// bestFit leaves out the authors' rescaling to 0..100, which keeps whole scores in
// their order.
func (f *fleet) bestFit(shape *sim.Shape, node *sim.Node) int64 {
	free := node.Free()
	return complement(
		float64(free[sim.CPU]-shape.Requests[sim.CPU])/float64(f.mostCPU),
		float64(f.gpuOf(free)-f.gpuOf(shape.Requests))/float64(f.mostGPU))
}

func (f *fleet) dotProduct(shape *sim.Shape, node *sim.Node) int64 {
	freeCPU, freeGPU := f.scaled(node.Free())
	cpu, gpu := f.scaled(shape.Requests)
	return complement(float64(freeCPU*cpu), float64(freeGPU*gpu))
}

// packing has three bands: a shared device, the tighter the better; a node in
// use, taking few devices; and an idle node, the smaller the better.
func (f *fleet) packing(shape *sim.Shape, node *sim.Node) int64 {
	request := f.gpuOf(shape.Requests)
	if request == 0 {
		return 0
	}
	r := f.roomOf(node)
	if r.idle == f.gpuOf(node.Capacity())/device {
		return max(topScore/3-r.idle, min(r.idle, topScore/3))
	}
	tightest := int64(device)
	for _, left := range r.shared {
		if left >= request {
			tightest = min(tightest, left)
		}
	}
	if tightest < device {
		return topScore - tightest/100
	}
	return max(topScore/2-(request+device-1)/device, topScore/3)
}

// clustering has four bands, by the pods with GPUs that a node has: only like
// ones, some, none at all, and only others. Within a band, fuller is better.
// Pods are alike if they take the same number of whole GPUs, which is 0 for a share.
func (f *fleet) clustering(shape *sim.Shape, node *sim.Node) int64 {
	request := f.gpuOf(shape.Requests)
	if request == 0 {
		return 0
	}
	var like, unlike bool
	for _, pod := range node.Pods() {
		if held := f.gpuOf(pod.Shape.Requests); held > 0 {
			same := held/device == request/device
			like, unlike = like || same, unlike || !same
		}
	}
	const width = topScore / 4
	score := width * (f.mostGPU - f.gpuOf(node.Free())) / f.mostGPU
	switch {
	case like && !unlike:
		return score + 3*width
	case like:
		return score + 2*width
	case !unlike:
		return score + width
	}
	return score
}
