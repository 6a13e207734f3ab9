package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/text"
)

const checkout = "../.."

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")
	// A command follows "$ " and goes on after a backslash. Its output is all up to the next.
	commandLine = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n`)
	dots        = regexp.MustCompile(`(?m)^ *\.\.\.\n`)
	// Dots may stand for any output but an error.
	failure = regexp.MustCompile(`(?m)^(scoria|sh): `)
)

// A transcript is a command that a page shows, with its output and where that stands.
type transcript struct {
	command, output string
	at              int
}

// TestPagesShowWhatCommandsPrint runs the console blocks of each page in order,
// in one shell, in a folder that has the checkout's examples. Output includes
// stderr. A line of "..." stands for any lines. UPDATE_DOCS=1 rewrites the output
// that no longer matches.
func TestPagesShowWhatCommandsPrint(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the pages' commands need sh")
	}
	pages, _ := filepath.Glob(checkout + "/docs/*.md")
	tested := 0
	for _, path := range append(pages, checkout+"/README.md") {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		page := strings.ReplaceAll(string(content), "\r\n", "\n")
		if shown := transcripts(page); len(shown) > 0 {
			tested++
			t.Run(filepath.Base(path), func(t *testing.T) { checkPage(t, path, page, shown) })
		}
	}
	if tested == 0 {
		t.Error("no page has a console block")
	}
}

func transcripts(page string) (all []transcript) {
	for _, span := range consoleBlock.FindAllStringSubmatchIndex(page, -1) {
		block := page[span[2]:span[3]]
		commands := commandLine.FindAllStringSubmatchIndex(block, -1)
		for i, command := range commands {
			end := len(block)
			if i+1 < len(commands) {
				end = commands[i+1][0]
			}
			all = append(all, transcript{block[command[2]:command[3]], block[command[1]:end], span[2] + command[1]})
		}
	}
	return all
}

func checkPage(t *testing.T, path, page string, shown []transcript) {
	t.Parallel()
	printed, updated := runCommands(t, shown), page
	for i := len(shown) - 1; i >= 0; i-- {
		want := shown[i]
		switch {
		case failure.MatchString(printed[i]) && !failure.MatchString(want.output):
			t.Errorf("%s\nfails:\n%s", want.command, printed[i])
		case matches(want.output, printed[i]):
		case os.Getenv("UPDATE_DOCS") != "":
			updated = updated[:want.at] + refreshed(want.output, printed[i]) + updated[want.at+len(want.output):]
		default:
			t.Errorf("line %d: %s\nprints:\n%s\nThe page shows:\n%s", strings.Count(page[:want.at], "\n"), want.command, printed[i], want.output)
		}
	}
	if updated != page {
		if err := os.WriteFile(path, []byte(updated), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func matches(shown, printed string) bool {
	pattern := regexp.MustCompile(`(?m)^ *\\\.\\\.\\\.\n`).ReplaceAllLiteralString(regexp.QuoteMeta(shown), `(?:.*\n)*`)
	return regexp.MustCompile(`\A` + pattern + `\z`).MatchString(printed)
}

// refreshed returns the printed lines that are most like those shown, so that an update keeps the dots.
func refreshed(shown, printed string) string {
	lines, excerpts := slices.Collect(strings.Lines(printed)), dots.Split(shown, -1)
	nearest := func(line string) int {
		return slices.Index(lines, slices.MinFunc(lines, func(a, b string) int { return text.Distance(line, a) - text.Distance(line, b) }))
	}
	for i, excerpt := range excerpts {
		old, last := slices.Collect(strings.Lines(excerpt)), i == len(excerpts)-1
		if len(lines) == 0 || excerpt == "" && len(excerpts) > 1 {
			excerpts[i] = ""
			continue
		}
		if i > 0 {
			lines = lines[nearest(old[0]):]
		}
		end := len(lines)
		if !last {
			end = nearest(old[len(old)-1]) + 1
		}
		excerpts[i], lines = strings.Join(lines[:end], ""), lines[end:]
	}
	return strings.Join(excerpts, "...\n")
}

// runCommands returns what each command printed.
func runCommands(t *testing.T, shown []transcript) []string {
	const separator = "-- end of output --"
	script := ""
	for _, one := range shown {
		// The exit status is kept for a page that goes on to show it.
		script += one.command + "\nlast=$?; echo '" + separator + "'; (exit $last)\n"
	}
	shell := exec.CommandContext(t.Context(), "sh", "-c", script+"true")
	shell.Dir, shell.Env = workspace(t, strings.Contains(script, "../shared")), append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	output, err := shell.CombinedOutput()
	printed := strings.Split(string(output), separator+"\n")
	if err != nil || len(printed) <= len(shown) {
		t.Fatalf("the shell ended early: %v\n%s", err, output)
	}
	return printed
}

// workspace returns a folder that stands in for the checkout.
func workspace(t *testing.T, needsShared bool) string {
	dir := filepath.Join(t.TempDir(), "scoria")
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(checkout+"/examples")); err != nil {
		t.Fatal(err)
	}
	if needsShared {
		shared, err := filepath.Abs(checkout + "/../shared")
		if _, missing := os.Stat(shared); err != nil || missing != nil {
			t.Skip("the page needs the data in ../shared, beside the checkout")
		}
		if err := os.Symlink(shared, filepath.Join(dir, "..", "shared")); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestOnlyDotsStandForOtherLines(t *testing.T) {
	for shown, want := range map[string]bool{"a\nb\nc\n": true, "a\n...\n": true, "  ...\nc\n": true, "a\nb\n": false, "a\n.\nc\n": false, "...\nb\n": false, "": false} {
		if matches(shown, "a\nb\nc\n") != want {
			t.Errorf("that %q matches should be %v", shown, want)
		}
	}
}
