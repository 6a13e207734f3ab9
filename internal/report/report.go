// Package report turns a stored run or study into one HTML page that needs no
// network. Every list and chart in it is bounded, so its size does not follow
// that of the cluster.
package report

import (
	"context"
	_ "embed"
	"html/template"
	"io"
	"path/filepath"
	"strings"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/report/chart"
	"github.com/scoria-sim/scoria/internal/studies"
	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/policies"
)

//go:embed page.html
var layout string

// A Page is a finished report.
type Page struct {
	// Finding is the conclusion in a sentence, and Remarks are what qualifies it.
	Finding string
	Remarks []string
	// Gaps say which parts could not be drawn, and why.
	Gaps []string

	Name, Subject, Version string
	Figures                []figure
	Sections               []section
}

// A figure is a number that heads the page.
type figure struct{ Label, Value, Note string }

// A section is shown in the order of its fields.
type section struct {
	Title    string
	Intro    string
	Gaps     []string
	Charts   []chart.Chart
	Tables   []*grid
	Listings []listing
	Notes    []string
}

// A listing is the text of a file.
type listing struct{ Title, Text string }

// Build makes the report of a folder. Parts that need a replay are left out, with
// the reason, if the inputs are no longer as they were.
func Build(ctx context.Context, f *folder.Folder, registry policies.Registry) (*Page, error) {
	path, err := filepath.Abs(f.Path)
	if err != nil {
		return nil, err
	}
	p := &Page{Name: filepath.Base(path), Version: folder.Version()}
	if studies.IsStudy(f) {
		err = p.addStudy(ctx, f, registry)
	} else {
		err = p.addRun(ctx, f, registry)
	}
	if err != nil {
		return nil, err
	}
	for _, s := range p.Sections {
		p.Gaps = append(p.Gaps, s.Gaps...)
	}
	return p, ctx.Err()
}

// Write writes the page as HTML.
func (p *Page) Write(w io.Writer) error {
	// It is parsed here, so that other commands do not pay for it as they start.
	t, err := template.New("page").Funcs(template.FuncMap{"safe": safe, "lines": safeLines}).Parse(layout)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// Headline returns the finding's advice, and the reason that follows its colon.
func (p *Page) Headline() []string { return strings.SplitAfterN(p.Finding, ": ", 2) }

// add leaves out the sections that have nothing to say.
func (p *Page) add(sections ...section) {
	for _, s := range sections {
		if s.Title != "" {
			p.Sections = append(p.Sections, s)
		}
	}
}

// safe shows control characters, and bounds what one name can add to the page.
func safe(s string) string { return text.Safe(clip(s, 1_000)) }

func safeLines(s string) string {
	return text.SafeLines(strings.NewReplacer("\r\n", "\n", "\t", "  ").Replace(clip(strings.TrimSpace(s), 10_000)))
}

func clip(s string, most int) string {
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most], "") + "…"
}
