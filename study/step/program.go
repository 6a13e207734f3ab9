package step

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/yamltree"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/results"
	"github.com/scoria-sim/scoria/sim"
)

const (
	actionName = "step"
	// choicesFile has the choices that took effect, as the protocol's own lines.
	choicesFile = "choices.jsonl.gz"
	// maxLine holds a choice that names a million jobs.
	maxLine = 16 << 20
)

// A Program is the other end of one run.
type Program struct {
	in *bufio.Scanner
	// out is nil if the choices are stored ones, which nobody is told about.
	out *json.Encoder

	choices bytes.Buffer
	zipper  *gzip.Writer
	log     *json.Encoder
	opened  bool
}

// Connect returns the program that writes its choices to in, and reads from out.
func Connect(in io.Reader, out io.Writer) *Program {
	p := &Program{in: lines(in), out: json.NewEncoder(out)}
	p.zipper, _ = gzip.NewWriterLevel(&p.choices, gzip.BestSpeed) // the level is valid
	p.log = json.NewEncoder(p.zipper)
	return p
}

func lines(in io.Reader) *bufio.Scanner {
	scanner := bufio.NewScanner(in)
	scanner.Buffer(nil, maxLine)
	return scanner
}

// Configure returns a configuration, for one run, with the plugins of another and the program in
// the place of its actions.
func (p *Program) Configure(name string, base *config.Config, registry policies.Registry) (*config.Config, error) {
	hasActions := false
	text, err := yamltree.Edit(base.Text, func(root yamltree.Place) {
		if hasActions = root.Get("actions").Node != nil; hasActions {
			tiers := root.Get("tiers").Node
			root.Node.Content = nil
			root.Set("actions", actionName)
			if tiers != nil {
				root.Set("tiers", tiers)
			}
		}
	})
	if err != nil || !hasActions {
		return nil, fmt.Errorf("the configuration %s has no actions for a program to replace: give one in Volcano's format, or none", base.Name)
	}
	return builtin.Formats.Parse(name, []byte(text), withAction(registry, func() *Program {
		if p.opened {
			panic(errors.New("the run has outlasted the failures that were drawn for it, and the program cannot be taken back: raise --mtbf, or shorten the waits"))
		}
		p.opened = true
		return p
	})), nil
}

func withAction(registry policies.Registry, program func() *Program) policies.Registry {
	registry.Actions = append(slices.Clip(registry.Actions), policies.Action{
		Name: actionName, Summary: "does as another program chooses",
		New: policies.Fixed(func(s *sim.Session) func() { return newStepper(s, program()).cycle }),
	})
	return registry
}

// Replaying returns the registry that a stored run needs. If a program made the run, the
// registry has an action that makes the same choices again.
func Replaying(registry policies.Registry, f *folder.Folder) (policies.Registry, error) {
	if !f.Lists(choicesFile) {
		return registry, nil
	}
	path := filepath.Join(f.Path, choicesFile)
	if !folder.Wrote(path) {
		return registry, fmt.Errorf("%s is missing or has changed, and the run cannot be replayed without its program's choices", path)
	}
	stored, err := os.ReadFile(path)
	return withAction(registry, func() *Program {
		unzipped, err := gzip.NewReader(bytes.NewReader(stored))
		if err != nil {
			panic(err)
		}
		return &Program{in: lines(unzipped)}
	}), err
}

// SaveChoices adds the choices to the draft of the run, once that has ended.
func (p *Program) SaveChoices(draft *folder.Draft) error {
	return errors.Join(p.zipper.Close(), draft.WriteFile(choicesFile, p.choices.Bytes()))
}

// End sends the last line, with the run's metrics and the text that sums it up.
func (p *Program) End(summary *results.Summary, text string) error {
	last := end{Metrics: map[string]*float64{}, Summary: text}
	for _, m := range summary.Metrics() {
		last.Metrics[m.Name] = defined(m.Value)
	}
	return p.out.Encode(message{End: &last})
}

// The methods below are called within a cycle, so they end the run by a panic.

func (p *Program) live() bool { return p.out != nil }

func (p *Program) tell(m message) {
	if err := p.out.Encode(m); err != nil {
		panic(fmt.Errorf("the program no longer listens: %w", err))
	}
}

func (p *Program) next() (choice, error) {
	for p.in.Scan() {
		if line := bytes.Trim(p.in.Bytes(), " \t\r\ufeff"); len(line) > 0 {
			return parseChoice(line)
		}
	}
	if errors.Is(p.in.Err(), bufio.ErrTooLong) {
		panic(fmt.Errorf("a choice is longer than the limit of %d MiB", maxLine>>20))
	}
	panic(errors.Join(errors.New("the choices ended before the run did"), p.in.Err()))
}

// keep notes a choice that has taken effect.
func (p *Program) keep(c choice) {
	if p.live() {
		_ = p.log.Encode(c) // it came from JSON, and goes to memory
	}
}

func (p *Program) refuse(mistake error) {
	if !p.live() {
		panic(fmt.Errorf("a stored choice can no longer be made: %w", mistake))
	}
	p.tell(message{Error: strings.ReplaceAll(mistake.Error(), "\n", ": ")})
}
