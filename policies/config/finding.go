package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/text"
)

// A Severity is how much a finding matters. Its value is check's exit code.
type Severity int

const (
	// Note is not the user's mistake: Scoria does not model it, or the scheduler's
	// stock configuration does it too.
	Note Severity = iota
	// Warning is a mistake that the scheduler loads without complaint.
	Warning
	// Error is what the scheduler would refuse to load.
	Error
)

var severityNames = []string{"note", "warning", "error"}

func (s Severity) String() string { return severityNames[s] }

// MarshalText stores a severity by name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (s *Severity) UnmarshalText(name []byte) error {
	i := slices.Index(severityNames, string(name))
	if i < 0 {
		return fmt.Errorf("unknown severity %q", name)
	}
	*s = Severity(i)
	return nil
}

// A Finding is something that the author of a configuration should know.
type Finding struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Unmodelled marks what the configuration asks for and Scoria leaves out.
	Unmodelled bool `json:"unmodelled"`
	// Unlimited marks a finding that the queues' limits do not hold.
	Unlimited bool `json:"-"`
	// Grave marks what is unmodelled and the work depends on. Only [Config.FindingsFor] sets it.
	Grave bool `json:"grave,omitzero"`
}

func (f Finding) String() string {
	return fmt.Sprintf("%s:%d: %s: %s", text.Safe(f.File), f.Line, f.Severity, f.Message)
}

// Worst returns the severity of the worst finding, or Note if there is none.
func Worst(findings []Finding) Severity {
	worst := Note
	for _, f := range findings {
		worst = max(worst, f.Severity)
	}
	return worst
}

func byLine(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return findings
}

// err joins the findings that are errors.
func (c *Config) err() error {
	var errs []error
	for _, f := range c.Findings {
		if f.Severity == Error {
			errs = append(errs, errors.New(f.String()))
		}
	}
	return errors.Join(errs...)
}
