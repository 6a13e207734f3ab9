package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/scoria-sim/scoria/policies"
)

// A Format is one scheduler's way of writing a configuration.
type Format struct {
	// Name is the scheduler's.
	Name string
	// Recognizes reports whether a file is meant for this scheduler, mistakes or not.
	Recognizes func(text string) bool
	// Parse reports mistakes to the source, and leaves in it the text that runs store.
	Parse func(*Source) Document
	// Recipes has files recipes/NAME.conf, whose first line is a comment that sums them up.
	Recipes fs.FS
	// Unscored is set if the scheduler chooses nodes by rules, and has no terms.
	Unscored bool
}

// Formats are tried in order. The last takes every file that the others leave, and
// needs no Recognizes.
type Formats []Format

// Load reads a file or, if there is none of that name, a recipe. "" is the
// default recipe. It fails only if there is nothing to read: mistakes are findings.
func (formats Formats) Load(nameOrPath string, registry policies.Registry) (*Config, error) {
	info, err := os.Stat(nameOrPath)
	if err != nil || info.IsDir() {
		if recipe, ok := formats.FindRecipe(cmp.Or(nameOrPath, "default")); ok {
			return formats.Parse(recipe.Name, []byte(recipe.Text), registry), nil
		}
	}
	text, err := readLimited(nameOrPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("configuration %q is neither a file nor a recipe%s", nameOrPath, formats.RecipeHint(nameOrPath))
	}
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	c := formats.parse(Source{File: nameOrPath, Registry: registry, Folder: filepath.Dir(nameOrPath), Included: map[string]string{}}, text)
	c.Path = nameOrPath
	c.Name = strings.TrimSuffix(filepath.Base(nameOrPath), filepath.Ext(nameOrPath))
	return c, nil
}

// readLimited reads just enough of a file for Parse to see that it is too large.
func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	return text, errors.Join(err, file.Close())
}

// Parse loads a text. The name is also the file that findings cite.
func (formats Formats) Parse(name string, file []byte, registry policies.Registry) *Config {
	return formats.parse(Source{File: name, Registry: registry}, file)
}

func (formats Formats) parse(s Source, file []byte) *Config {
	fallback := formats[len(formats)-1]
	if len(file) > maxBytes {
		c := fallback.parse(s)
		c.Findings = []Finding{{File: s.File, Line: 1, Severity: Error, Message: fmt.Sprintf("the file is larger than %d MiB", maxBytes>>20)}}
		return c
	}
	// The decoder replaces what is not text, and cannot fail.
	file, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), file)
	s.Text = strings.ReplaceAll(string(file), "\r\n", "\n")
	for _, format := range formats[:len(formats)-1] {
		if format.Recognizes(s.Text) {
			return format.parse(s)
		}
	}
	return fallback.parse(s)
}

func (f Format) parse(s Source) *Config {
	document := f.Parse(&s)
	return &Config{Name: s.File, Text: s.Text, Findings: byLine(s.findings), Document: document, format: f, source: &s}
}

// SchedulerName returns that of the configuration's [Format].
func (c *Config) SchedulerName() string { return c.format.Name }
