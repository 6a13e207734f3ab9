package cli

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// TestReleasedNamesStay holds the names to those in testdata/promised.txt, which
// is what testdata/names.sh printed for the last release.
func TestReleasedNamesStay(t *testing.T) {
	t.Parallel()
	read := func(name string) string {
		text, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	now := map[string][]string{}
	for line := range strings.Lines(runCommands(t, []transcript{{command: read("names.sh")}})[0]) {
		kind, names, _ := strings.Cut(line, ":")
		now[kind] = append(strings.Fields(names), kind)
	}
	for line := range strings.Lines(read("promised.txt")) {
		kind, names, _ := strings.Cut(line, ":")
		for _, name := range append(strings.Fields(names), kind) {
			if !slices.Contains(now[kind], name) {
				t.Errorf("%s no longer has %s", kind, name)
			}
		}
	}
}
