package config

import (
	"fmt"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
	"github.com/scoria-sim/scoria/sim"
)

// A Source is a file that a format is reading, and collects what it has to say.
// Lines are counted in Text, and findings cite them in the file.
type Source struct {
	// File is the path as it was given, or a recipe's name.
	File     string
	Text     string
	Registry policies.Registry
	// Folder is the file's, or "" if no other file may be read. Included keeps, by name, those that
	// a format has read from there, for the copies that [Config.With] makes.
	Folder   string
	Included map[string]string

	findings  []Finding
	omissions []omission
	// above and indent are the lines above Text in the file, and the columns left of it.
	above, indent int
	// oneLine is set if all of Text stands for one line of the file, as a quoted string does.
	oneLine bool
}

// FileLine returns the line of the file that holds a line of Text.
func (s *Source) FileLine(line int) int {
	if s.oneLine {
		line = 1
	}
	return s.above + max(line, 1)
}

// Substitute replaces Text with a text that one of its lines stands for.
func (s *Source) Substitute(line int, text string) {
	s.Text, s.above, s.oneLine = text, line-1, true
}

// Report adds a finding.
func (s *Source) Report(severity Severity, line int, format string, args ...any) {
	s.findings = append(s.findings, Finding{
		File: s.File, Line: s.FileLine(line), Severity: severity, Message: text.Safe(fmt.Sprintf(format, args...)),
	})
}

// MarkUnlimited makes the last finding one that is [Finding.Unlimited].
func (s *Source) MarkUnlimited() { s.findings[len(s.findings)-1].Unlimited = true }

// Unmodelled notes something that runs leave out, with a test of whether a workload depends on it.
func (s *Source) Unmodelled(line int, test RelianceTest, format string, args ...any) {
	s.Report(Note, line, format, args...)
	finding := &s.findings[len(s.findings)-1]
	finding.Unmodelled = true
	s.omissions = append(s.omissions, omission{*finding, test})
}

type omission struct {
	Finding
	test RelianceTest
}

// A Reliance says why work depends, or may depend, on something that is not
// modelled. It is zero if the work does not.
type Reliance struct {
	Reason  string
	Certain bool
}

// A RelianceTest judges one workload.
type RelianceTest func(*sim.World) Reliance

// Perhaps is the test for what any work may depend on.
func Perhaps(reason string) RelianceTest {
	return func(*sim.World) Reliance { return Reliance{Reason: reason} }
}

// Unknown is the test for what Scoria knows nothing of, and Never for what changes no decision.
var Unknown, Never = Perhaps("this work may depend on it"), Perhaps("")
