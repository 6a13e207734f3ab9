// Package slurmconf reads the syntax of slurm.conf and gres.conf, and what scontrol prints of
// them. The fleet's reader and the scheduler's configuration both build on it.
package slurmconf

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/lazy"
)

// A Place is a line of the main file or, if File is set, of a file that is included at line Top.
type Place struct {
	File      string
	Line, Top int
}

// Prefix returns what goes between the line of the main file and a message.
func (p Place) Prefix() string {
	if p.File == "" {
		return ""
	}
	return fmt.Sprintf("in %s:%d: ", p.File, p.Line)
}

// A Problem is something that Slurm would refuse.
type Problem struct {
	Place
	Message string
}

// A Pair is Key=Value.
type Pair struct {
	Place
	Key, Value string
	// Offsets has the place in its file of each byte of the value, and then of its end.
	Offsets []int
}

// Is reports whether the pair has a key, in any letter case.
func (p Pair) Is(key string) bool { return strings.EqualFold(p.Key, key) }

// A Line is the pairs of a line and its continuations. It is not empty.
type Line []Pair

// Get returns the last pair that has one of the keys.
func (l Line) Get(keys ...string) (Pair, bool) {
	for _, p := range slices.Backward(l) {
		if slices.ContainsFunc(keys, p.Is) {
			return p, true
		}
	}
	return Pair{}, false
}

// Value returns what Get's pair has, or "".
func (l Line) Value(keys ...string) string {
	p, _ := l.Get(keys...)
	return p.Value
}

func (l Line) String() string {
	words := make([]string, len(l))
	for i, p := range l {
		value := strings.NewReplacer(`\`, `\\`, "#", `\#`).Replace(p.Value)
		if value == "" || strings.ContainsAny(value, " \t") {
			value = `"` + value + `"`
		}
		words[i] = p.Key + "=" + value
	}
	return strings.Join(words, " ")
}

var (
	telltale  = lazy.Regexp(`(?im)^[ \t]*((ClusterName|SlurmctldHost|NodeName|PartitionName|Scheduler[TP]\w+|SelectType\w*|Priority[A-Z]\w+)[ \t]*=|include[ \t]+\S+[ \t]*$)`)
	shownHead = lazy.Regexp(`(?m)^(Configuration data as of |SLURM_VERSION +=)`)
	shownPair = lazy.Regexp(`^(\w+) +=(?: +(.*\S))?\s*$`)
	pair      = lazy.Regexp(`^\s*([A-Za-z][\w.]*)\s*[-+*/]?=(?:\s*"([^"]*)"|\s+([^\s=]+)(?:\s|$)|(\S*))`)
	include   = lazy.Regexp(`(?i)^\s*include\s+"?([^\s="]+)"?\s*$`)
)

// Recognizes reports whether a text is meant as slurm.conf, or is scontrol's account of it.
func Recognizes(text string) bool {
	for line := range strings.Lines(text) {
		// The search is slow, and every table's head comes here.
		if start := strings.TrimLeft(line, " \t"); strings.Contains(line, "=") || strings.HasPrefix(line, "Configuration") || strings.EqualFold(start[:min(len(start), 7)], "include") {
			if telltale().MatchString(line) || shownHead().MatchString(line) {
				return true
			}
		}
	}
	return false
}

// Limits on what Include lines may bring in.
const maxIncludes, maxDepth = 1000, 10

type lexer struct {
	open     Opener
	lines    []Line
	problems []Problem
	includes int
}

func (x *lexer) problem(at Place, format string, args ...any) {
	const most = 100
	if len(x.problems) < most {
		x.problems = append(x.problems, Problem{at, fmt.Sprintf(format, args...)})
	}
}

// lex reads a file. A # starts a comment, and a backslash escapes a character or the line's end.
func (x *lexer) lex(text string, in Place, depth int) {
	var joined []byte
	var offsets []int
	offset, number, at := 0, 0, in
	for line := range strings.Lines(text + "\n\n") {
		if number++; len(joined) == 0 {
			at.Line = number
		}
		if depth == 0 {
			at.Top = at.Line
		}
		continues, i := false, 0
		for ; i < len(line) && line[i] != '#' && line[i] != '\n' && !continues; i++ {
			if line[i] == '\\' {
				rest := strings.TrimLeft(line[i+1:], " \t\r\n")
				if continues = rest == "" || rest[0] == '#' && line[i+1] != '#'; continues {
					break
				}
				i++
			}
			joined, offsets = append(joined, line[i]), append(offsets, offset+i)
		}
		if !continues {
			x.take(string(joined), append(offsets, offset+i), at, depth)
			joined, offsets = joined[:0], nil
		}
		offset += len(line)
	}
}

func (x *lexer) take(text string, offsets []int, at Place, depth int) {
	if found := include().FindStringSubmatch(text); found != nil {
		x.include(found[1], at, depth)
		return
	}
	var line Line
	for strings.TrimSpace(text) != "" {
		m := pair().FindStringSubmatchIndex(text)
		if m == nil {
			x.problem(at, "expected Key=Value, not %.40q", strings.TrimSpace(text))
			break
		}
		start, end := max(m[4], m[6], m[8]), max(m[5], m[7], m[9])
		line = append(line, Pair{at, text[m[2]:m[3]], text[start:end], offsets[start : end+1]})
		text, offsets = text[m[1]:], offsets[m[1]:]
	}
	if line != nil {
		x.lines = append(x.lines, line)
	}
}

func (x *lexer) include(name string, at Place, depth int) {
	if x.includes++; x.includes > maxIncludes || depth == maxDepth {
		x.problem(at, "Include goes more than %d deep or through more than %d files; does a file include itself?", maxDepth, maxIncludes)
		x.includes = maxIncludes
		return
	}
	if strings.Contains(name, "%c") {
		name = strings.ReplaceAll(name, "%c", strings.ToLower(slices.Concat(x.lines...).Value("ClusterName")))
	}
	text, err := x.open(name)
	if err != nil {
		x.problem(at, "Include %s: %v", name, err)
		return
	}
	x.lex(text, Place{File: name, Top: at.Top}, depth+1)
}

// lexShown reads scontrol show config, and any scontrol show partition that follows it.
func (x *lexer) lexShown(text string) {
	offset, number, inPartition, inPlugins := 0, 0, false, false
	for line := range strings.Lines(text) {
		number++
		at, offsets := Place{Line: number, Top: number}, make([]int, len(line)+1)
		for i := range offsets {
			offsets[i] = offset + i
		}
		offset += len(line)
		switch m := shownPair().FindStringSubmatchIndex(line); {
		case strings.HasPrefix(line, "PartitionName="):
			x.take(line, offsets, at, 0)
			inPartition = true
		case inPartition && strings.HasPrefix(line, " ") && strings.Contains(line, "="):
			before := len(x.lines)
			x.take(line, offsets, at, 0)
			x.lines = append(x.lines[:before-1], slices.Concat(x.lines[before-1:]...))
		case strings.HasSuffix(strings.TrimSpace(line), "Configuration:"):
			inPlugins = true
		case m != nil && m[4] >= 0 && !inPlugins:
			inPartition = false
			x.lines = append(x.lines, Line{{at, line[m[2]:m[3]], line[m[4]:m[5]], offsets[m[4] : m[5]+1]}})
		}
	}
	for _, line := range x.lines {
		for i, p := range line {
			if p.Value == "(null)" || p.Value == "N/A" {
				line[i].Value = ""
			}
		}
	}
}
