// Package web writes a report as one HTML file that needs no network. All of it
// can be read without its script, which adds tips, look-ups and saving.
package web

import (
	"bytes"
	"embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/evidence"
	"github.com/scoria-sim/scoria/study/report/chart"
	"github.com/scoria-sim/scoria/study/view"
)

//go:embed page.html page.css page.js
var files embed.FS

// Write writes the page, as made by a version of Scoria.
func Write(w io.Writer, page *view.Page, version string) error {
	// It is parsed here, so that other commands do not pay for it as they start.
	t, err := template.New("page.html").Funcs(template.FuncMap{
		"safe": text.Safe, "cell": safeCell, "lines": safeLines, "count": text.Count, "drawings": drawings, "split": split,
		"bounded": view.Bounded, "caveats": caveats,
		"version": func() string { return version },
	}).ParseFS(files, "*")
	if err != nil {
		return err
	}
	return t.Execute(w, page)
}

// IsReport reports whether a file is a page that some version of Scoria wrote.
func IsReport(file []byte) bool {
	head, _, _ := bytes.Cut(file, []byte("<style>"))
	return bytes.HasPrefix(head, []byte("<!DOCTYPE html>")) && bytes.Contains(head, []byte(" · Scoria report</title>"))
}

// IsWhole reports whether no part of a report is missing.
func IsWhole(report []byte) bool { return !bytes.Contains(report, []byte(`<p class="gap">`)) }

// drawings has a chart at each width at which it may be shown, by the name of that width's class.
func drawings(c view.Chart) map[string]chart.Drawing {
	all := map[string]chart.Drawing{"narrow": chart.Draw(c, chart.Narrow)}
	if c.Outline().Wide {
		all["wide"] = chart.Draw(c, chart.Wide)
	}
	return all
}

// caveats leaves out a remedy that an earlier caveat has given.
func caveats(all []evidence.Caveat) []evidence.Caveat {
	all = slices.Clone(all)
	for i, sentence := range evidence.Sentences(all) {
		all[i].Remedy = strings.TrimPrefix(sentence, all[i].Problem)
	}
	return all
}

// A splitTable has its first rows as elements, and the rest as data for the script.
type splitTable struct {
	*view.Table
	First [][]string
	// Rest has the cells of each row joined by tabs.
	Rest  []string
	Total int
	// Many is set if the columns would not fit side by side on a phone.
	Many bool
}

func split(t *view.Table) splitTable {
	t = t.With(func(c view.Column) string { return c.Title })
	shown := min(len(t.Rows), max(t.Shown, 1))
	s := splitTable{Table: t, First: t.Rows[:shown], Total: len(t.Rows) + t.Omitted}
	const phone, narrowestText, wrapsAt = 50, 12, 20 // in letters
	width := 0
	for c, column := range t.Columns {
		letters := len(slices.MaxFunc(s.First, func(a, b []string) int { return len(a[c]) - len(b[c]) })[c])
		if !column.Numeric {
			letters = min(max(letters, narrowestText), wrapsAt)
		}
		for word := range strings.FieldsSeq(column.Title) {
			letters = max(letters, len(word))
		}
		width += letters + 2
	}
	s.Many = width > phone
	for _, row := range t.Rows[shown:] {
		cells := slices.Clone(row)
		for i := range cells {
			cells[i] = safeCell(cells[i])
		}
		s.Rest = append(s.Rest, strings.Join(cells, "\t"))
	}
	return s
}

// safeCell shows control characters, and bounds what one name can add to a table.
func safeCell(s string) string { return text.Safe(clip(s, 1_000)) }

func safeLines(s string) string {
	return text.SafeLines(strings.NewReplacer("\r\n", "\n", "\t", "  ").Replace(clip(strings.TrimSpace(s), 10_000)))
}

func clip(s string, most int) string {
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most], "") + "…"
}
