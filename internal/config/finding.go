package config

import (
	"errors"
	"fmt"
	"slices"

	"github.com/scoria-sim/scoria/internal/text"
)

// A Severity is how much a finding matters. Its value is check's exit code.
type Severity int

const (
	// Note is not the user's mistake: Scoria does not model it, or Volcano's
	// stock configuration does it too.
	Note Severity = iota
	// Warning is a mistake that Volcano loads without complaint.
	Warning
	// Error is what Volcano would refuse to load.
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
}

func (f Finding) String() string {
	return fmt.Sprintf("%s:%d: %s: %s", text.Safe(f.File), f.Line, f.Severity, f.Message)
}

// Worst returns the severity of the worst finding, or Note if there is none.
func (c *Config) Worst() Severity {
	worst := Note
	for _, f := range c.Findings {
		worst = max(worst, f.Severity)
	}
	return worst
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

// report adds a finding at a line of the bare text.
func (c *Config) report(severity Severity, line int, format string, args ...any) {
	c.Findings = append(c.Findings, Finding{
		File: c.origin.file, Line: c.origin.line(line), Severity: severity,
		Message: text.Safe(fmt.Sprintf(format, args...)),
	})
}

// unmodelled notes something that a run will leave out.
func (c *Config) unmodelled(line int, format string, args ...any) {
	c.report(Note, line, format, args...)
	c.Findings[len(c.Findings)-1].Unmodelled = true
}
