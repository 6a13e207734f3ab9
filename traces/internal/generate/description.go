package generate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/internal/yamltree"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// A description is a workload as docs/inputs.md defines it.
type description struct {
	Span     scalar
	Load     scalar
	Jobs     scalar
	Arrivals struct{ Daily, Peak, Weekend scalar }
	Nodes    []nodeKind
	Teams    []team
	Shapes   []shape
}

type nodeKind struct {
	Name, Count, Labels, Taints scalar
	Resources                   map[string]scalar
}

type team struct {
	Name, Weight, Share, Users scalar
	Mix                        map[string]scalar
}

type shape struct {
	Name, Share, Priority, Tolerations, Overestimate, Together scalar

	NodeSelector scalar `yaml:"node_selector"`
	Requests     map[string]scalar
	Replicas     scalars
	Duration     struct{ Distribution, Median, Mean, Sigma, Alpha, Min, Max scalar }
}

// A scalar is a value as written, with its line. The line is 0 if it is absent.
type scalar struct {
	text string
	line int
}

func (s *scalar) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return fmt.Errorf("line %d: expected a single value", node.Line)
	}
	*s = scalar{node.Value, node.Line}
	return nil
}

func (s scalar) given() bool { return s.line > 0 }

// scalars is a list, or one value.
type scalars []scalar

func (s *scalars) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*s = scalars{{node.Value, node.Line}}
		return nil
	}
	return node.Decode((*[]scalar)(s))
}

// A checker converts scalars, and keeps the first error.
type checker struct {
	name     string
	err      error
	warnings []string
	// line is that of the entry in hand, for errors about what it lacks.
	line int
}

var (
	unknownField = lazy.Regexp(`^field (.*) not found in type.*`)
	wrongType    = lazy.Regexp(`^cannot unmarshal !!(\w+).*`)
)

func (c *checker) parse(text []byte) (d description, err error) {
	if len(text) > limit.DescriptionBytes {
		return d, fmt.Errorf("%s: a description may have at most %d bytes", c.name, limit.DescriptionBytes)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err = decoder.Decode(&d); err == nil || errors.Is(err, io.EOF) {
		return d, nil
	}
	line, message := yamltree.SplitError(err.Error())
	if line == 0 {
		return d, fmt.Errorf("%s: %w", c.name, err)
	}
	message, _, _ = strings.Cut(message, "\n")
	message = unknownField().ReplaceAllString(message, `unknown key "$1"`)
	return d, fmt.Errorf("%s:%d: %s", c.name, line, wrongType().ReplaceAllString(message, "a $1 does not belong here"))
}

func (c *checker) check(key string, s scalar, err error) {
	switch {
	case err == nil || c.err != nil:
	case s.given():
		c.err = fmt.Errorf("%s:%d: %s is %.80q: %w", c.name, s.line, key, s.text, err)
	default:
		c.err = fmt.Errorf("%s:%d: %s is missing: %w", c.name, max(c.line, 1), key, err)
	}
}

// parsed returns a scalar as parse reads it. If it is absent, it reads fallback.
func parsed[T any](c *checker, key string, s scalar, fallback string, parse func(string) (T, error)) T {
	value, err := parse(cmp.Or(s.text, fallback))
	c.check(key, s, err)
	return value
}

func (c *checker) whole(key string, s scalar, fallback string, low, high int64) int64 {
	return parsed(c, key, s, fallback, func(text string) (int64, error) { return cell.Int(text, low, high) })
}

func (c *checker) number(key string, s scalar, fallback string, low, high float64) float64 {
	value := parsed(c, key, s, fallback, cell.Float)
	if value < low || value > high {
		c.check(key, s, fmt.Errorf("expected a number from %g to %g", low, high))
	}
	return value
}

func (c *checker) share(key string, s scalar) float64 { return c.number(key, s, "1", 0, 1e9) }

func (c *checker) seconds(key string, s scalar, fallback string) float64 {
	return parsed(c, key, s, fallback, cell.Duration).Seconds()
}

// entry starts on an entry of a list, and returns its name.
func (c *checker) entry(name scalar, taken []string) string {
	c.line = cmp.Or(name.line, c.line)
	c.check("name", name, cell.CheckName(name.text))
	if slices.Contains(taken, name.text) {
		c.check("name", name, errors.New("an earlier entry has that name"))
	}
	return name.text
}

func (c *checker) amounts(resources map[string]scalar) sim.Amounts {
	var amounts sim.Amounts
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		written := resources[name]
		value, err := cell.Quantity(written.text, name)
		c.check(name, written, err)
		amount := sim.Amount{Resource: name, Value: value}
		if cell.TinyMemory(amount) && !cell.HasUnit(written.text) {
			c.check(name, written, cell.ErrNoUnit)
		} else if cell.TinyMemory(amount) {
			c.warnings = append(c.warnings, fmt.Sprintf("%s:%d: "+cell.TinyMemoryWarning, c.name, written.line, value))
		}
		if value > 0 {
			amounts = append(amounts, amount)
		}
	}
	return amounts
}
