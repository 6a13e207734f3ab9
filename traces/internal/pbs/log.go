// Package pbs reads the accounting log of OpenPBS, PBS Professional and Torque.
package pbs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/cell"
)

// Recognise reports whether a file has a line of the log.
func Recognise(head []byte) bool {
	return bytes.Contains(head, []byte{';'}) && bytes.Contains(head, []byte{'/'}) &&
		regexp.MustCompile(`(^|[\r\n]) *\d\d/\d\d/\d{4} \d\d:\d\d:\d\d;[A-Za-z];[^;\s]*;`).Match(head[:min(len(head), 8192)])
}

// An entry is one line of the log. It keeps the first error in its attributes.
type entry struct {
	// written is by the server's clock, in a zone that the log does not name.
	written    time.Time
	kind, id   string
	attributes map[string]string
	err        error
}

// The kinds of entry that start or end a run.
const started, ended, rerun, checkpointed, deleted, aborted = "S", "E", "R", "C", "D", "A"

func (e *entry) parse(line string) {
	clear(e.attributes)
	cells := strings.SplitN(line, ";", 4)
	e.written, e.err = time.Parse("01/02/2006 15:04:05", cells[0])
	if e.err != nil || len(cells) < 4 {
		e.err = errors.New("expected a line such as 01/31/2025 11:00:00;E;7.server;user=ann …")
		return
	}
	e.kind, e.id = cells[1], cells[2]
	for rest := cells[3]; rest != ""; {
		word, after, _ := strings.Cut(rest, " ")
		key, value, _ := strings.Cut(word, "=")
		// A value that has spaces is in whichever quotes it does not hold.
		if value != "" && (value[0] == '"' || value[0] == '\'') {
			if quoted, tail, closed := strings.Cut(rest[len(key)+2:], value[:1]); closed {
				value, after = quoted, tail
			}
		}
		e.attributes[key], rest = value, after
	}
}

// attribute returns an attribute as parse reads it, or the zero value if it is absent.
func attribute[T any](e *entry, key string, parse func(string) (T, error)) (value T) {
	if text := e.attributes[key]; text != "" {
		var err error
		if value, err = parse(text); err != nil {
			e.err = cmp.Or(e.err, fmt.Errorf("%s is %.80q: %w", key, text, err))
		}
	}
	return value
}

func (e *entry) time(key string) sim.Time { return attribute(e, key, cell.Duration) }

func (e *entry) name(key string) string {
	return attribute(e, key, func(text string) (string, error) { return text, cell.CheckName(text) })
}
