package gavel

import "math"

// A demand is one job in the allocation problem.
type demand struct {
	gpus float64
	// worth is what all its time on each type of GPU is worth, and 0 where it cannot run.
	worth []float64
}

// maxMin returns the fraction x[job][type] of its time that each job is to spend on each type:
//
//	maximize t, where t ≤ Σ_type worth × x and Σ_type x ≤ 1 for each job,
//	and Σ_job gpus × x ≤ capacity for each type.
//
// The optimum is seldom unique, since the worst-off job leaves the others slack. Like Gavel's solver,
// this is an interior-point method, which ends in the middle of the optimal allocations, where the
// simplex method would end at a corner. Jobs are tied only by t and the capacities, so a step takes
// time in proportion to their number.
func maxMin(demands []demand, capacity []float64) [][]float64 {
	p := newProgram(demands, capacity)
	for range 100 {
		if mean := p.meanGap(); mean*float64(len(p.all)) < tolerance || !p.step(centering*mean) {
			break
		}
	}
	x := make([][]float64, len(demands))
	for i, job := range p.jobs {
		x[i] = make([]float64, len(capacity))
		for k, kind := range job.types {
			// Rounding makes like jobs tie, and what is left of a zero vanish.
			x[i][kind] = math.Round(job.x[k].slack*precision) / precision
		}
	}
	return x
}

const tolerance, centering, precision = 1e-6, 0.2, 1e4

// A bound is one inequality: its slack and its price, which stay above 0, and their steps.
type bound struct{ slack, price, slackStep, priceStep float64 }

func (b *bound) stiffness() float64 { return b.price / b.slack }

type program struct {
	jobs       []block
	capacities []bound
	// all has every bound.
	all []*bound
}

// A block is one job's part of the program, for the types that it can use.
type block struct {
	gpus  float64
	types []int
	worth []float64
	// x has the bounds x ≥ 0, fair the one on t, and whole the one on its time.
	x           []bound
	fair, whole bound
	// own is its matrix in a step, and responses what that makes of the right-hand sides: one for the
	// step of t, one for each capacity, and its own.
	own, responses [][]float64
}

func matrix(rows, columns int) [][]float64 {
	m := make([][]float64, rows)
	for i := range m {
		m[i] = make([]float64, columns)
	}
	return m
}

// newProgram starts from an even split of half of everything.
func newProgram(demands []demand, capacity []float64) *program {
	p := &program{jobs: make([]block, len(demands)), capacities: make([]bound, len(capacity))}
	var asked float64
	for _, d := range demands {
		asked += d.gpus
	}
	for kind, gpus := range capacity {
		p.capacities[kind].slack, p.all = gpus, append(p.all, &p.capacities[kind])
	}
	for i, d := range demands {
		b := &p.jobs[i]
		b.gpus, b.whole.slack = d.gpus, 1
		for kind, worth := range d.worth {
			if worth > 0 {
				x := min(1/float64(len(capacity)), capacity[kind]/asked) / 2
				b.types, b.worth, b.x = append(b.types, kind), append(b.worth, worth), append(b.x, bound{slack: x})
				b.fair.slack, b.whole.slack = b.fair.slack+float64(worth*x), b.whole.slack-x
				p.capacities[kind].slack -= float64(d.gpus * x)
			}
		}
		b.own, b.responses = matrix(len(b.x), len(b.x)), matrix(len(b.x), len(capacity)+2)
		p.all = append(p.all, &b.fair, &b.whole)
		for k := range b.x {
			p.all = append(p.all, &b.x[k])
		}
	}
	for _, b := range p.all {
		b.price = 1 / b.slack / float64(len(demands))
	}
	return p
}

func (p *program) meanGap() (sum float64) {
	for _, b := range p.all {
		sum += float64(b.slack * b.price)
	}
	return sum / float64(len(p.all))
}

// step takes one of Newton's towards the point at which every slack times its price is the target.
// It reports false, and changes nothing, once the arithmetic is too coarse to go on.
func (p *program) step(target float64) bool {
	// The unknowns that the jobs share are the step of t and, for each capacity, its stiffness
	// times the step of its use.
	n := len(p.capacities)
	shared, known := matrix(n+1, n+1), matrix(n+1, 1)
	known[0][0] = 1
	for kind := range p.capacities {
		shared[kind+1][kind+1] = -1 / p.capacities[kind].stiffness()
	}
	for i := range p.jobs {
		p.jobs[i].eliminate(target, p.capacities, shared, known)
	}
	solve(shared, known)
	for kind := range p.capacities {
		p.capacities[kind].slackStep = 0
	}
	for i := range p.jobs {
		p.jobs[i].substitute(known, p.capacities)
	}
	length := 1.0
	for _, b := range p.all {
		b.priceStep = target/b.slack - b.price - float64(b.stiffness()*b.slackStep)
		length = min(length, 0.95/max(-b.slackStep/b.slack, -b.priceStep/b.price, 0.95))
	}
	if math.IsNaN(length) {
		return false
	}
	for _, b := range p.all {
		b.slack, b.price = b.slack+float64(length*b.slackStep), b.price+float64(length*b.priceStep)
	}
	return true
}

// eliminate solves for the job's step in terms of the shared unknowns, and adds its part to their equations.
func (b *block) eliminate(target float64, capacities []bound, shared, known [][]float64) {
	fair, last := b.fair.stiffness(), len(capacities)+1
	for k, kind := range b.types {
		for l := range b.types {
			b.own[k][l] = float64(fair*b.worth[k]*b.worth[l]) + b.whole.stiffness()
		}
		b.own[k][k] += b.x[k].stiffness()
		clear(b.responses[k])
		b.responses[k][0], b.responses[k][kind+1] = -fair*b.worth[k], b.gpus
		b.responses[k][last] = target * (1/b.x[k].slack + b.worth[k]/b.fair.slack - 1/b.whole.slack - b.gpus/capacities[kind].slack)
	}
	solve(b.own, b.responses)
	shared[0][0], known[0][0] = shared[0][0]+fair, known[0][0]-target/b.fair.slack
	for k, kind := range b.types {
		for column, response := range b.responses[k][:last] {
			shared[0][column] += float64(fair * b.worth[k] * response)
			shared[kind+1][column] -= float64(b.gpus * response)
		}
		known[0][0] += float64(fair * b.worth[k] * b.responses[k][last])
		known[kind+1][0] -= float64(b.gpus * b.responses[k][last])
	}
}

// substitute works out the steps of the job's slacks, and adds to the capacities'.
func (b *block) substitute(shared [][]float64, capacities []bound) {
	b.fair.slackStep, b.whole.slackStep = -shared[0][0], 0
	for k, kind := range b.types {
		step := b.responses[k][len(shared)]
		for column := range shared {
			step -= float64(b.responses[k][column] * shared[column][0])
		}
		b.x[k].slackStep, b.fair.slackStep, b.whole.slackStep = step, b.fair.slackStep+float64(b.worth[k]*step), b.whole.slackStep-step
		capacities[kind].slackStep -= float64(b.gpus * step)
	}
}

// solve turns b into a⁻¹b by Gauss-Jordan elimination. Gonum's would round differently on different processors.
func solve(a, b [][]float64) {
	for i := range a {
		for r := i + 1; r < len(a); r++ {
			if math.Abs(a[r][i]) > math.Abs(a[i][i]) {
				a[i], a[r], b[i], b[r] = a[r], a[i], b[r], b[i]
			}
		}
		for r := range a {
			if r != i {
				factor := a[r][i] / a[i][i]
				subtract(a[r], a[i], factor)
				subtract(b[r], b[i], factor)
			}
		}
	}
	for i := range b {
		for c := range b[i] {
			b[i][c] /= a[i][i]
		}
	}
}

func subtract(row, other []float64, times float64) {
	for c := range row {
		row[c] -= float64(times * other[c])
	}
}
