package batch

import (
	"math"
	"math/bits"

	"github.com/scoria-sim/scoria/internal/shortcut"
	"github.com/scoria-sim/scoria/sim"
)

// Shortcut BatchVacancies. vacancies finds the nodes that have room for a shape now. Once a node
// has had none, it is not looked at again until the hook Removed says that a pod has left it.
type vacancies struct {
	s       *sim.Session
	byShape []vacancy
	words   int // that they take in all
	// freed is a ring of the nodes that pods have left, of which count were ever noted.
	freed []int
	count int64
}

type vacancy struct {
	// hopeful has a bit for each node that may have room, as of the seen'th to be freed.
	hopeful []uint64
	seen    int64
}

// vacancyBudget bounds the words that are kept.
const vacancyBudget = 4 << 20

func newVacancies(s *sim.Session) vacancies {
	return vacancies{s: s, byShape: make([]vacancy, len(s.World().Shapes)), freed: make([]int, len(s.Nodes()))}
}

func (v *vacancies) note(node *sim.Node) {
	v.freed[v.count%int64(len(v.freed))] = node.Index
	v.count++
}

// hopeful returns a shape's bits, up to date.
func (v *vacancies) hopeful(shape *sim.Shape) []uint64 {
	own, nodes := &v.byShape[shape.Index], len(v.freed)
	unknown := own.hopeful == nil
	if unknown {
		words := (nodes + 63) / 64
		v.words += words
		if v.words > vacancyBudget {
			clear(v.byShape)
			v.words = words
		}
		own.hopeful = make([]uint64, words)
	}
	if unknown || v.count-own.seen > int64(nodes) || !v.s.Shortcuts().On(shortcut.BatchVacancies) {
		for i := range own.hopeful {
			own.hopeful[i] = math.MaxUint64
		}
		own.seen = v.count
	}
	for ; own.seen < v.count; own.seen++ {
		node := v.freed[own.seen%int64(nodes)]
		own.hopeful[node/64] |= 1 << (node % 64)
	}
	return own.hopeful
}

// next returns the first node from an index on that suits a want's pods and has
// room for one, present or not. If none has, it returns the number of nodes.
func (v *vacancies) next(w want, from int) int {
	hopeful, nodes := v.hopeful(w.shape), v.s.Nodes()
	for i := from; i < len(nodes); {
		switch rest := hopeful[i/64] >> (i % 64); {
		case rest == 0:
			i += 64 - i%64
		case rest&1 == 0:
			v.s.Shortcuts().Hit(shortcut.BatchVacancies)
			i += bits.TrailingZeros64(rest)
		case w.shape.Requests.Fits(nodes[i].Free()) && v.s.Suits(w.pods[0], nodes[i]):
			return i
		default:
			hopeful[i/64] &^= 1 << (i % 64)
		}
	}
	return len(nodes)
}
