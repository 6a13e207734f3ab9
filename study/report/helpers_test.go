package report

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/list"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/policies/config"
	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/report/web"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/search"
	"github.com/scoria-sim/scoria/study/view"
	"github.com/scoria-sim/scoria/traces"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// load writes a fleet and a trace, whose rows are name, cpu and job, queue, submit, duration, cpu.
func load(t *testing.T, nodes, jobs [][]string) *scenario.Workload {
	t.Helper()
	write := func(header, memory string, rows [][]string) string {
		var data strings.Builder
		lines := [][]string{strings.Fields(header + " memory")}
		for _, row := range rows {
			lines = append(lines, append(row, memory))
		}
		check(t, csv.NewWriter(&data).WriteAll(lines))
		return data.String()
	}
	return loadCSV(t, write("name cpu", "1Ti", nodes), write("job queue submit duration cpu", "1Gi", jobs))
}

func loadCSV(t *testing.T, nodes, jobs string) *scenario.Workload {
	t.Helper()
	write := func(name, content string) []string {
		path := filepath.Join(t.TempDir(), name)
		check(t, os.WriteFile(path, []byte(content), 0o666))
		return []string{path}
	}
	w, err := scenario.Load(t.Context(), scenario.Source{Sources: traces.Sources{Fleet: write("nodes.csv", nodes), Trace: write("jobs.csv", jobs)}})
	check(t, err)
	return w
}

// plain places each job on the first node that has room.
func plain() *config.Config {
	return builtin.Formats.Parse("plain", []byte("actions: allocate\ntiers:\n- plugins:\n  - name: predicates\n"), builtin.Registry())
}

func reportOn(t *testing.T, w *scenario.Workload) *view.Page {
	t.Helper()
	return build(t, saveRun(t, scenario.Run{Workload: w, Config: plain()}))
}

func rows(count int, row func(i int) string) (all [][]string) {
	for i := range count {
		all = append(all, strings.Split(row(i), "|"))
	}
	return all
}

// busy has jobs that wait. All its names end with the suffix.
func busy(t *testing.T, suffix string) *scenario.Workload {
	return load(t, rows(4, func(i int) string { return fmt.Sprintf("n%d%s|4", i, suffix) }), rows(60, func(i int) string {
		return fmt.Sprintf("j%d%s|q%d%[2]s|%[4]d|%d|%d", i, suffix, i%3, 10*i, 40+i%7*15, 1+i*i%7%4)
	}))
}

func recipe(t *testing.T, name string) *config.Config {
	c, err := builtin.Formats.Load(name, builtin.Registry())
	check(t, err)
	return c
}

func save(t *testing.T, write func(*folder.Draft) error) *folder.Folder {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out")
	draft, err := folder.Create(path, false)
	check(t, err)
	defer draft.Close()
	check(t, write(draft))
	f, err := folder.Open(path)
	check(t, err)
	return f
}

func saveRun(t *testing.T, r scenario.Run) *folder.Folder {
	t.Helper()
	record, err := r.Simulate(t.Context(), nil)
	check(t, err)
	return saveRecord(t, r, record)
}

func saveRecord(t *testing.T, r scenario.Run, record *sim.Record) *folder.Folder {
	t.Helper()
	return save(t, func(draft *folder.Draft) error {
		_, err := r.Save(t.Context(), draft, record)
		return err
	})
}

func saveStudy(t *testing.T, w *scenario.Workload, design experiment.Design, configs ...*config.Config) *folder.Folder {
	t.Helper()
	s, err := search.Runner{Workload: w, Loaded: configs, Workers: 2}.Conduct(t.Context(), design)
	check(t, err)
	return save(t, func(draft *folder.Draft) error { return s.Save(t.Context(), draft) })
}

func build(t *testing.T, f *folder.Folder) *view.Page {
	t.Helper()
	p, err := Build(t.Context(), f, builtin.Registry())
	check(t, err)
	written(t, p)
	return p
}

var encoded = regexp.MustCompile(`base64,[^"]*|"percents":"[^"]*`)

func written(t *testing.T, p *view.Page) string {
	t.Helper()
	var page strings.Builder
	check(t, web.Write(&page, p, "v1"))
	for line := range strings.Lines(encoded.ReplaceAllString(page.String(), "")) {
		if strings.Contains(line, "NaN") || strings.Contains(line, "Inf") || strings.Contains(line, "%!") {
			t.Errorf("the page has %.300q", line)
		}
	}
	return page.String()
}

func sentenceOf(p *view.Page) string {
	return experiment.Recommendation{Headline: p.Finding.Headline, Reason: p.Finding.Reason}.Paragraphs()[0]
}

// headOf returns what stands above a page's figures.
func headOf(page string) string { return regexp.MustCompile(`(?s)<header>.*?<dl>`).FindString(page) }

// chartOf returns the first chart of a type whose title begins so.
func chartOf[C view.Chart](t *testing.T, p *view.Page, title string) C {
	t.Helper()
	var titles []string
	for _, s := range p.Sections {
		for _, c := range s.Charts {
			if chart, ok := c.(C); ok && strings.HasPrefix(c.Outline().Title, title) {
				return chart
			}
			titles = append(titles, c.Outline().Title)
		}
	}
	t.Fatalf("there is no chart %q among %q", title, titles)
	panic("unreachable")
}

func wantCharts(t *testing.T, p *view.Page, titles ...string) {
	t.Helper()
	for _, title := range titles {
		chartOf[view.Chart](t, p, title)
	}
}

// shownOf returns the rows that are shown of the first table whose title begins so, with "|" between cells.
func shownOf(t *testing.T, p *view.Page, title string) (rows []string) {
	t.Helper()
	for _, s := range p.Sections {
		for _, table := range s.Tables {
			if strings.HasPrefix(table.Title, title) {
				table = table.With(func(c view.Column) string { return c.Title })
				for _, row := range list.First(table.Rows, table.Shown) {
					rows = append(rows, strings.Join(row, "|"))
				}
				return rows
			}
		}
	}
	t.Fatalf("there is no table %q", title)
	return nil
}

// figuresOf writes each figure on a line, with a star before the value that stands out.
func figuresOf(p *view.Page) (lines []string) {
	for _, f := range p.Figures {
		var values []string
		for _, v := range f.Values {
			values = append(values, map[bool]string{true: "*"}[v.Main]+strings.TrimSpace(v.Text+" "+v.Of))
		}
		lines = append(lines, f.Label+": "+strings.Join(values, ", "))
	}
	return lines
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
