package report

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/config"
	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/studies"
	"github.com/scoria-sim/scoria/policies/builtin"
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
	write := func(name, header, memory string, rows [][]string) []string {
		var data bytes.Buffer
		lines := [][]string{strings.Fields(header + " memory")}
		for _, row := range rows {
			lines = append(lines, append(row, memory))
		}
		check(t, csv.NewWriter(&data).WriteAll(lines))
		path := filepath.Join(t.TempDir(), name)
		check(t, os.WriteFile(path, data.Bytes(), 0o666))
		return []string{path}
	}
	w, err := scenario.Load(t.Context(), scenario.Source{Sources: traces.Sources{
		Fleet: write("nodes.csv", "name cpu", "1Ti", nodes), Trace: write("jobs.csv", "job queue submit duration cpu", "1Gi", jobs),
	}})
	check(t, err)
	return w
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
	c, err := config.Load(name, builtin.Registry())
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
	return save(t, func(draft *folder.Draft) error {
		_, err := r.Save(t.Context(), draft, record)
		return err
	})
}

func saveStudy(t *testing.T, w *scenario.Workload, design studies.Design, configs ...*config.Config) *folder.Folder {
	t.Helper()
	s, err := studies.Runner{Workload: w, Loaded: configs, Workers: 2}.Conduct(t.Context(), design)
	check(t, err)
	return save(t, func(draft *folder.Draft) error { return s.Save(t.Context(), draft) })
}

func build(t *testing.T, f *folder.Folder) *Page {
	t.Helper()
	p, err := Build(t.Context(), f, builtin.Registry())
	check(t, err)
	return p
}

func written(t *testing.T, p *Page) string {
	t.Helper()
	var page strings.Builder
	check(t, p.Write(&page))
	// Only a picture's data may have these letters.
	for line := range strings.Lines(page.String()) {
		if !strings.Contains(line, "base64") && (strings.Contains(line, "NaN") || strings.Contains(line, "Inf")) {
			t.Errorf("the page has %q", line)
		}
	}
	return page.String()
}

func chartTitles(p *Page) (titles []string) {
	for _, s := range p.Sections {
		for _, c := range s.Charts {
			titles = append(titles, c.Title)
		}
	}
	return titles
}
