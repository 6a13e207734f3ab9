package build

import (
	"encoding/binary"
	"encoding/json"
	"reflect"
	"slices"
	"sync"

	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/sim"
)

// sharing keeps one copy of each distinct template and set of constraints.
type sharing struct {
	templates      map[string]*sim.Template
	constraints    map[string]*sim.Constraints
	requested      []string // the resources that templates ask for
	key            []byte
	templateSlab   slab[sim.Template]
	constraintSlab slab[sim.Constraints]
	amountSlab     slab[sim.Amount]
}

// Constraints returns the one copy of c, or nil if it constrains nothing.
func (s *Set) Constraints(c sim.Constraints) *sim.Constraints {
	selector, rest := "", c
	if c.NodeSelector != nil {
		selector, rest.NodeSelector = c.NodeSelector.String(), nil
	}
	key := selector
	if !reflect.ValueOf(rest).IsZero() {
		// Plain data always encodes, and maps in order of key.
		if encoded, _ := json.Marshal(rest); !slices.Equal(encoded, unconstrained()) {
			key += string(encoded)
		}
	}
	if key == "" {
		return nil
	}
	shared := s.constraints[key]
	if shared == nil {
		shared = &s.constraintSlab.clone(c)[0]
		s.constraints = list.Foresee(s.constraints, len(s.Jobs), cap(s.Jobs))
		s.constraints[key] = shared
	}
	return shared
}

// Template returns the one copy of t. Its amounts must be sorted, and its
// constraints come from [Set.Constraints]. The caller may reuse t.Requests.
func (s *Set) Template(t sim.Template) (*sim.Template, error) {
	key := binary.AppendUvarint(s.key[:0], address(t.Constraints))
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
	s.templates = list.Foresee(s.templates, len(s.Jobs), cap(s.Jobs))
	s.templates[string(key)] = shared
	return shared, nil
}

// address tells the shared constraints apart in a key. The set keeps them alive, so none is reused.
func address(c *sim.Constraints) uint64 { return uint64(reflect.ValueOf(c).Pointer()) }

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
