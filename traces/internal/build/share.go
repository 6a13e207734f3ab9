package build

import (
	"encoding/binary"
	"encoding/json"
	"reflect"
	"slices"
	"sync"

	"github.com/scoria-sim/scoria/sim"
)

// sharing keeps one copy of each distinct template and set of constraints.
type sharing struct {
	templates    map[string]*sim.Template
	constraints  map[string]*sim.Constraints
	numbers      map[*sim.Constraints]uint64 // from 1, which leaves 0 for nil
	requested    []string                    // the resources that templates ask for
	key          []byte
	templateSlab slab[sim.Template]
	amountSlab   slab[sim.Amount]
}

// Constraints returns the one copy of c, or nil if it constrains nothing.
func (s *Set) Constraints(c sim.Constraints) *sim.Constraints {
	selector, rest := "", c
	if c.NodeSelector != nil {
		selector, rest.NodeSelector = c.NodeSelector.String(), nil
	}
	encoded := unconstrained()
	if !reflect.ValueOf(&rest).Elem().IsZero() {
		// Plain data always encodes, and maps in order of key.
		encoded, _ = json.Marshal(rest)
	}
	if selector == "" && slices.Equal(encoded, unconstrained()) {
		return nil
	}
	key := selector + string(encoded)
	if s.constraints[key] == nil {
		s.constraints[key] = &c
		s.numbers[&c] = uint64(len(s.constraints))
	}
	return s.constraints[key]
}

// Template returns the one copy of t. Its amounts must be sorted, and its
// constraints come from [Set.Constraints]. The caller may reuse t.Requests.
func (s *Set) Template(t sim.Template) (*sim.Template, error) {
	key := binary.AppendUvarint(s.key[:0], s.numbers[t.Constraints])
	key = appendAmounts(appendAmounts(key, t.Requests), t.Assumed)
	if t.Declared != nil {
		key = appendAmounts(key, *t.Declared)
	}
	s.key = key
	if shared := s.templates[string(key)]; shared != nil {
		return shared, nil
	}
	if err := s.noteResources(t.Requests); err != nil {
		return nil, err
	}
	for _, amount := range t.Requests {
		if !slices.Contains(s.requested, amount.Resource) {
			s.requested = append(s.requested, amount.Resource)
		}
	}
	t.Requests = s.amountSlab.clone(t.Requests...)
	shared := &s.templateSlab.clone(t)[0]
	s.templates[string(key)] = shared
	return shared, nil
}

func appendAmounts(key []byte, amounts sim.Amounts) []byte {
	key = binary.AppendUvarint(key, uint64(len(amounts)))
	for _, amount := range amounts {
		key = binary.AppendUvarint(key, uint64(len(amount.Resource)))
		key = binary.AppendVarint(append(key, amount.Resource...), amount.Value)
	}
	return key
}

var unconstrained = sync.OnceValue(func() []byte {
	encoded, _ := json.Marshal(sim.Constraints{})
	return encoded
})
