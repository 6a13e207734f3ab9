package cli

import (
	"path/filepath"
	"testing"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
	"github.com/scoria-sim/scoria/study/verdict"
)

// The folders under testdata/stored were written by earlier versions, and must
// never be written again: a new format adds a folder beside them.
func openStored(t *testing.T, name string) *folder.Folder {
	t.Helper()
	f, err := folder.Open(filepath.Join("testdata", "stored", name))
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range f.Tables() {
		if _, err := f.Table(table); err != nil {
			t.Error(err)
		}
	}
	return f
}

func TestRunOfFormat1Opens(t *testing.T) {
	f := openStored(t, "format-1/run")
	if spec, err := scenario.ReadSpec(f); err != nil || spec.Config.Name != "default" || len(spec.Inputs) != 2 {
		t.Errorf("got %+v, %v", spec, err)
	}
	if s, err := verdict.CompareStored([]string{f.Path, f.Path}, nil); err != nil || s.Leading()[0].Mean != 300 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestStudiesOfFormat1Open(t *testing.T) {
	for name, points := range map[string]int{"format-1/compare": 0, "format-1/sweep": 2} {
		s, err := experiment.Read(openStored(t, name))
		if err != nil {
			t.Fatal(err)
		}
		row := s.Leading()[1]
		if row.Difference != -300 || row.Verdict != experiment.Better || len(s.Runs) != 6 || s.Runs[5].Seed != "3" ||
			len(s.Points) != points || s.Interval != experiment.OverSeeds || s.Finding == "" {
			t.Errorf("%s: got %+v", name, s)
		}
	}
}
