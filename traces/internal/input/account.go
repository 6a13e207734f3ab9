package input

import (
	"fmt"
	"slices"
	"strconv"
)

// A Place is a line of a file, or the whole file if Line is 0.
type Place struct {
	File *File
	Line int
}

// At returns the place of a line.
func (f *File) At(line int) Place { return Place{f, line} }

func (p Place) String() string {
	if p.Line == 0 {
		return p.File.Name
	}
	return p.File.Name + ":" + strconv.Itoa(p.Line)
}

// Wrap puts the place before an error. It returns nil for nil.
func (p Place) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%v: %w", p, err)
}

// Errorf returns an error that starts with the place.
func (p Place) Errorf(format string, args ...any) error {
	return p.Wrap(fmt.Errorf(format, args...))
}

// A Skip counts the rows or objects that were left out for one reason.
type Skip struct {
	Reason string
	Count  int
}

// maxTopics keeps the account short, and its upkeep cheap, whatever a file holds.
const maxTopics = 50

// Skip counts one row or object as left out.
func (f *File) Skip(reason string) {
	for i := range f.Skipped {
		if f.Skipped[i].Reason == reason {
			f.Skipped[i].Count++
			return
		}
	}
	if len(f.Skipped) == maxTopics {
		reason = "other reasons"
	}
	if len(f.Skipped) > maxTopics {
		f.Skipped[maxTopics].Count++
		return
	}
	f.Skipped = append(f.Skipped, Skip{reason, 1})
}

type warning struct {
	topic, first string
	repeats      int
}

// Warnf records a warning. Later ones on the same topic in the file are only counted.
func (p Place) Warnf(topic, format string, args ...any) {
	f := p.File
	if len(f.warnings) >= maxTopics {
		topic = ""
	}
	for i := range f.warnings {
		if f.warnings[i].topic == topic {
			f.warnings[i].repeats++
			return
		}
	}
	f.warnings = append(f.warnings, warning{topic: topic, first: p.Errorf(format, args...).Error()})
}

// HasWarned reports whether a further warning on the topic would only be counted.
func (f *File) HasWarned(topic string) bool {
	return len(f.warnings) > maxTopics || slices.ContainsFunc(f.warnings, func(w warning) bool { return w.topic == topic })
}

// Warnings returns one line for each topic.
func (f *File) Warnings() []string {
	var lines []string
	for _, w := range f.warnings {
		if w.repeats > 0 {
			w.first += fmt.Sprintf(" (and %d more like it)", w.repeats)
		}
		lines = append(lines, w.first)
	}
	return lines
}
