package expr

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	exprlang "github.com/expr-lang/expr"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/sim/hook"
)

// The limits on an expression. It has no loops, so its length bounds its time.
const (
	maxLength = 4096
	// maxMemory stops "let" from doubling a string again and again.
	maxMemory = 10_000
)

// A result is the set of types that an expression may give.
type result uint8

const (
	number result = 1 << iota
	truth
)

func (r result) String() string {
	return map[result]string{number: "a number", truth: "true or false", number | truth: "a number, true or false"}[r]
}

// An expression is compiled once, and shared by all runs.
type expression struct {
	key string
	// summary is the source on one line.
	summary  string
	program  *vm.Program
	gives    result
	mentions []mention
	inputs   inputs
}

func compile(key, source string, sees scope, gives result) (*expression, error) {
	e := &expression{key: key, summary: strings.Join(strings.Fields(source), " "), gives: gives}
	err := e.compile(source, sees)
	if located, ok := errors.AsType[*file.Error](err); ok {
		return nil, &policies.ArgumentError{Key: key, Line: located.Line, Column: located.Column + 1, Err: errors.New(located.Message)}
	} else if err != nil {
		return nil, &policies.ArgumentError{Key: key, Err: err}
	}
	return e, nil
}

func (e *expression) compile(source string, sees scope) (err error) {
	if len(source) > maxLength {
		return fmt.Errorf("an expression may have %d characters at most", maxLength)
	}
	if e.mentions, err = findMentions(source, sees); err != nil {
		return err
	}
	types := map[string]any{}
	for _, m := range e.mentions {
		types[m.name] = m.zero
		e.inputs |= m.inputs
	}
	if e.program, err = exprlang.Compile(source, exprlang.Env(types), exprlang.Patch(newJoiner(source))); err != nil {
		return err
	}
	// Where the type is not known until then, open checks it as the run goes.
	if t := e.program.Node().Type(); t.Kind() != reflect.Interface {
		if _, ok := e.asNumber(reflect.Zero(t).Interface()); !ok {
			return fmt.Errorf("must give %s, but gives %s", e.gives, t)
		}
	}
	return nil
}

// asNumber converts a result. True is 1 and false is 0.
func (e *expression) asNumber(value any) (float64, bool) {
	switch v := value.(type) {
	case float64:
		return v, e.gives&number != 0
	case int:
		return float64(v), e.gives&number != 0
	case bool:
		if v {
			return 1, e.gives&truth != 0
		}
		return 0, e.gives&truth != 0
	}
	return 0, false
}

func (e *expression) reads() sim.Reads { return e.inputs.reads() }

// traits are the variables that have one value for a role, and few in all.
var traits = strings.Fields("queue.name queue.weight queue.priority job.user job.priority job.pods job.minAvailable pod.role pod.priority")

// trait returns nil unless the expression reads anything just because of those.
func (e *expression) trait(s *sim.Session) *hook.Trait {
	var getters []func(subject) any
	var others inputs
	for _, m := range e.mentions {
		if slices.Contains(traits, m.name) {
			getters = append(getters, m.get)
		} else {
			others |= m.inputs
		}
	}
	if getters == nil || others.reads() == sim.ReadsAnything {
		return nil
	}
	return &hook.Trait{Reads: others.reads(), Append: func(key []byte, pod *sim.Pod) []byte {
		for _, get := range getters {
			key = fmt.Appendf(key, "%#v,", get(subject{session: s, pod: pod, job: pod.Job}))
		}
		return key
	}}
}

func (in inputs) reads() sim.Reads {
	switch {
	case in&(identity|changing) != 0:
		return sim.ReadsAnything
	case in != 0:
		return sim.ReadsUsage
	default:
		return sim.ReadsSpecs
	}
}

// open returns the expression's function for one run.
func (e *expression) open(s *sim.Session) func(subject) float64 {
	getters := make([]func(subject) any, len(e.mentions))
	for i, m := range e.mentions {
		getters[i] = m.get
		if m.vector != nil {
			getters[i] = amountOf(s.World(), m.vector, m.resource)
		}
	}
	values, machine := make(map[string]any, len(getters)), vm.VM{MemoryBudget: maxMemory}
	return func(of subject) float64 {
		of.session = s
		for i, get := range getters {
			values[e.mentions[i].name] = get(of)
		}
		value, err := machine.Run(e.program, values)
		if err != nil {
			message, _, _ := strings.Cut(err.Error(), "\n")
			panic(fmt.Errorf("%s failed for %s: %s", e.key, of, message))
		}
		result, ok := e.asNumber(value)
		if !ok {
			panic(fmt.Errorf("%s must give %s, but gave %#v for %s", e.key, e.gives, value, of))
		}
		return result
	}
}
