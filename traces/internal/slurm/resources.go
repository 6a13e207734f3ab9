package slurm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/build"
	"github.com/scoria-sim/scoria/traces/internal/cell"
)

// A gres is a count of a generic resource, such as gpu or shard. Its type may be empty.
type gres struct {
	name, typ string
	count     int64
}

const gpu = "gpu"

// resourceOf returns Scoria's name for a generic resource.
func resourceOf(name string) string {
	if name == gpu {
		return sim.GPU
	}
	return "gres/" + name
}

// typedGPUs names the resource that counts the GPUs of one type.
func typedGPUs(typ string) string { return "gres/gpu." + typ }

// A gresList has each generic resource once with no type, which is its total,
// and then once for each of its types.
type gresList []gres

func (l gresList) find(name, typ string) int {
	return slices.IndexFunc(l, func(g gres) bool { return g.name == name && g.typ == typ })
}

func (l gresList) count(name, typ string) int64 {
	if i := l.find(name, typ); i >= 0 {
		return l[i].count
	}
	return 0
}

// maxGRES is more kinds than any site has, and bounds the work on one row.
const maxGRES = 100

func (l gresList) plus(g gres) gresList {
	if i := l.find(g.name, g.typ); i >= 0 {
		l[i].count = min(l[i].count+g.count, maxCount)
	} else if g.count > 0 && len(l) < maxGRES {
		l = append(l, g)
	}
	return l
}

// atLeast raises a count to that of g.
func (l gresList) atLeast(g gres) gresList {
	g.count = max(g.count-l.count(g.name, g.typ), 0)
	return l.plus(g)
}

func (l gresList) gpuTypes() (typed gresList) {
	for _, g := range l {
		if g.name == gpu && g.typ != "" {
			typed = append(typed, g)
		}
	}
	return typed
}

func (l gresList) checkNames() error {
	for _, g := range l {
		if !cell.IsResource(resourceOf(g.name)) {
			return fmt.Errorf("%.80q cannot be the name of a resource", g.name)
		}
	}
	return nil
}

// A size is what Scoria takes from a list of trackable resources.
type size struct {
	cpus, nodes int64
	memory      memory
	gres        gresList
	// licenses and burstBuffer belong to the cluster, and not to a node.
	licenses, burstBuffer bool
}

// or fills in what s lacks from other.
func (s size) or(other size) size {
	s.cpus, s.nodes, s.memory = cmp.Or(s.cpus, other.cpus), cmp.Or(s.nodes, other.nodes), cmp.Or(s.memory, other.memory)
	s.licenses, s.burstBuffer = s.licenses || other.licenses, s.burstBuffer || other.burstBuffer
	if s.gres == nil {
		s.gres = other.gres
	}
	return s
}

// amounts leaves out the types of generic resources.
func (s size) amounts() sim.Amounts {
	amounts := make(sim.Amounts, 0, 2+len(s.gres))
	amounts = appendAmount(appendAmount(amounts, "cpu", s.cpus), "memory", s.memory.bytes)
	for _, g := range s.gres {
		if g.typ == "" {
			amounts = appendAmount(amounts, resourceOf(g.name), g.count)
		}
	}
	build.Sort(amounts)
	return amounts
}

func appendAmount(amounts sim.Amounts, resource string, count int64) sim.Amounts {
	if count <= 0 {
		return amounts
	}
	return append(amounts, sim.Amount{Resource: resource, Value: count * sim.Unit(resource)})
}

// parseTRES parses a list such as cpu=32,gres/gpu:a100=1,gres/gpu=1,mem=128G.
func parseTRES(text string) (s size, err error) {
	var ofTypes gresList
	for item := range strings.SplitSeq(text, ",") {
		name, value, found := strings.Cut(item, "=")
		class, generic, _ := strings.Cut(name, "/")
		switch {
		case !found && item != "":
			err = errors.New("expected a list such as cpu=8,mem=32G,node=1")
		case name == "cpu":
			s.cpus, err = count(value)
		case name == "mem":
			s.memory, err = parseMemory(value)
		case name == "node":
			s.nodes, err = count(value)
		case class == "license":
			s.licenses = true
		case class == "bb":
			s.burstBuffer = true
		case class == "gres" && generic != "gpumem" && generic != "gpuutil": // those two measure use
			var g gres
			g.name, g.typ, _ = strings.Cut(generic, ":")
			g.count, err = count(value)
			s.gres = s.gres.plus(g)
			if g.typ != "" {
				ofTypes = ofTypes.plus(gres{name: g.name, count: g.count})
			}
		}
		if err != nil {
			return size{}, err
		}
	}
	// The typed ones are among the untyped, if the site tracks both.
	for _, total := range ofTypes {
		s.gres = s.gres.atLeast(total)
	}
	return s, nil
}

// parseGRES parses a list such as gpu:a100:4(S:0,1),gpu:2,shard:8. It leaves out
// what jobs do not use up.
func parseGRES(text string) (list gresList) {
	inBrackets := false
	for item := range strings.SplitSeq(text, ",") {
		isSockets := inBrackets
		inBrackets = (inBrackets || strings.Contains(item, "(")) && !strings.Contains(item, ")")
		item, _, _ = strings.Cut(item, "(")
		parts := strings.Split(item, ":")
		if isSockets || item == "" || item == "NONE" || slices.Contains(parts, "no_consume") {
			continue
		}
		g := gres{name: parts[0], count: 1}
		if g.name == "7696487" { // old versions may print the number that they make of the name
			g.name = gpu
		}
		if number, err := count(parts[len(parts)-1]); err == nil && len(parts) > 1 {
			g.count, parts = number, parts[:len(parts)-1]
		}
		list = list.plus(g)
		if len(parts) > 1 && parts[1] != "" {
			g.typ = parts[1]
			list = list.plus(g)
		}
	}
	return list
}

// requestedGRES parses ReqGRES into a job's totals. That is what it held up to
// Slurm 19.05, whereas 20.02 writes the request as it was made. sacct does not count
// a job's tasks or sockets, so for those the totals are only the least possible.
func requestedGRES(text string, nodes int64) (list gresList, exact bool) {
	exact = true
	for request := range strings.FieldsSeq(text) {
		times := int64(1)
		if scope, rest, _ := strings.Cut(request, ":"); strings.HasPrefix(scope, "PER_") {
			request = rest
			if scope != "PER_JOB" {
				times = max(nodes, 1)
			}
			exact = exact && (scope == "PER_JOB" || scope == "PER_NODE" || strings.HasPrefix(text, "PER_JOB:"))
		}
		for _, g := range parseGRES(request) {
			g.count = min(g.count, maxCount/times) * times
			list = list.atLeast(g)
		}
	}
	return list, exact
}
