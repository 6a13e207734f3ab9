package recording

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/scoria-sim/scoria/internal/lazy"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

// Is reports whether a path is the folder of a recording.
func Is(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, JournalFile))
	return err == nil
}

// Recognise reports whether a file starts as a journal does.
func Recognise(head []byte) bool { return headerStart().Match(head) }

var headerStart = lazy.Regexp(`^\{"format":\d+,"source":`)

// A journal is what the file of that name holds.
type journal struct {
	header
	Mark
	// live has the entries that may yet change, by kind and UID.
	live     map[string]map[string]*Entry
	finished []*Entry
}

func (j *journal) apply(e *Entry) {
	if e.Until != 0 {
		delete(j.live[e.Kind], e.UID)
		j.finished = append(j.finished, e)
		return
	}
	if j.live[e.Kind] == nil {
		j.live[e.Kind] = map[string]*Entry{}
	}
	j.live[e.Kind][e.UID] = e
}

// liveEntries returns them in order of age.
func (j *journal) liveEntries() (entries []*Entry) {
	for _, kind := range j.live {
		entries = slices.AppendSeq(entries, maps.Values(kind))
	}
	slices.SortFunc(entries, func(a, b *Entry) int {
		return cmp.Or(cmp.Compare(a.Since, b.Since), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.UID, b.UID))
	})
	return entries
}

func readJournal(path string, r io.Reader) (*journal, error) {
	j := &journal{live: map[string]map[string]*Entry{}}
	lines := scanLines(r)
	if !lines.Scan() || json.Unmarshal(lines.Bytes(), &j.header) != nil || j.Format < 1 {
		return nil, fmt.Errorf("%s:1: %w", path, cmp.Or(lines.Err(), errors.New("this is not the journal of a recording")))
	}
	if j.Format > Format {
		return nil, fmt.Errorf("%s has the format %d, and this Scoria reads up to %d; use a newer one", path, j.Format, Format)
	}
	var batch []*Entry
	var damage error
	for number := 2; lines.Scan(); number++ {
		var l line
		switch err := json.Unmarshal(lines.Bytes(), &l); {
		case err != nil: // harmless unless a mark follows
			damage = cmp.Or(damage, damaged(path, number, err))
		case l.Mark == nil:
			batch = append(batch, &l.Entry)
		case damage != nil:
			return nil, damage
		default:
			for _, e := range batch {
				j.apply(e)
			}
			j.Mark, batch = *l.Mark, batch[:0]
		}
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return j, nil
}

func scanLines(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), limit.ObjectBytes)
	return lines
}

func damaged(path string, line int, err error) error {
	return fmt.Errorf("%s:%d: the recording is damaged; copy it again: %w", path, line, err)
}

// appendLines writes each value as a line of JSON.
func appendLines[T any](text *bytes.Buffer, values ...T) error {
	for _, value := range values {
		if err := json.MarshalWrite(text, value, json.Deterministic(true)); err != nil {
			return err
		}
		text.WriteByte('\n')
	}
	return nil
}
