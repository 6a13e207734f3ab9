package cli

import (
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/text"
	"github.com/scoria-sim/scoria/study/convert"
)

// Readers refuse control characters in names. This starts as a formula does, and
// has a character that turns the rest of a terminal's line around.
const oddName = "@odd\u202e"

func oddInputs(t *testing.T) string {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"nodes.csv": "name,cpu,nvidia.com/gpu,example.com/ODD\nODDn,4,1,1\nODDm,2,,\n",
		"jobs.csv": "job,submit,duration,cpu,example.com/ODD,queue,user,role,priority\n" +
			"ODDa,0,100,4,1,ODDq,ODDu,ODDr,0\nODDb,1,10,4,1,ODDq,ODDv,ODDr,9\nODDc,2,10,1,,ODDp,ODDv,ODDr,0\nODDd,3,10,9,,ODDp,ODDv,ODDr,0\n",
		"queues.yaml":     "{kind: Queue, metadata: {name: unused}}\n---\n{kind: \"ODD\", metadata: {name: x}}\n",
		"scoria.yaml":     "{fleet: nodes.csv, trace: jobs.csv, queues: queues.yaml}\n",
		oddName + ".conf": "actions: allocate, preempt\ntiers:\n- plugins: [{name: priority}, {name: \"ODD\\e[3J\"}, {name: expr, arguments: {name: \"ODD\\e[2J\", score: node.index}}]\n",
	} {
		content = strings.NewReplacer("/ODD", "/odd", "ODD", oddName).Replace(content)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestNamesStayTextInEveryCommand(t *testing.T) {
	t.Parallel()
	commands := []string{
		"check ODD.conf", "check ODD.conf --resolved", "inspect jobs.csv nodes.csv queues.yaml", "convert jobs.csv --out own",
		"run --config ODD.conf --out odd", "run --nodes ODDn=2 --queue-weight ODDq=2 --out plain", "convert odd --out odd.swf", "report odd",
		"step --config ODD.conf --name ODD --out stepped", "explain stepped --job ODDb",
		"compare --config default --config ODD.conf --seeds 3 --out study", "report study", "reopen study 4 --out again", "compare odd plain",
		"sweep --config ODD.conf --vary queue.ODDq.weight=1,2 --seeds 1 --out grid",
		"tune --config ODD.conf --minimize wait.mean --budget 2 --seeds 1",
		"plan --config ODD.conf --target wait.mean<=1h --kind ODDn --max-nodes 3 --seeds 1",
	}
	for _, command := range []string{
		"show odd jobs", "show odd placements", "show odd nodes", "show odd by_user", "show study breakdown", "show grid runs",
		"explain odd", "explain odd --job ODDb", "explain odd --pod ODDc --node ODDn", "explain odd --pod ODDa", "diff odd plain",
	} {
		commands = append(commands, command, command+" --format csv", command+" --format json")
	}
	dir := oddInputs(t)
	for _, command := range commands {
		var stdout, stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), "scoria", strings.Fields(strings.ReplaceAll(command, "ODD", oddName))...)
		cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.Env = dir, &stdout, &stderr, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
		cmd.Stdin = strings.NewReader(`{"do":"suspend","job":0}` + "\n" + strings.Repeat(`{"do":"wait"}`+"\n", 4))
		if err := cmd.Run(); err != nil {
			t.Errorf("%s: %v\n%s", command, err, &stderr)
		}
		for line := range strings.SplitSeq(stdout.String()+stderr.String(), "\n") {
			if strings.ContainsFunc(line, text.Unsafe) {
				t.Errorf("%s prints %q", command, line)
			}
		}
		if strings.HasSuffix(command, "csv") {
			if err := findFormula(stdout.String()); err != nil {
				t.Errorf("%s: %v", command, err)
			}
		}
	}
}

func TestConvertedFilesAreEscapedOnATerminal(t *testing.T) {
	var screen strings.Builder
	file := convert.File{Write: func(w io.Writer) ([]string, error) {
		_, err := io.WriteString(w, "name\n"+oddName+"\n")
		return nil, err
	}}
	if _, err := file.Escaped().Write(&screen); err != nil || screen.String() != "name\n@odd\\u202e\n" {
		t.Errorf("got %q, %v", &screen, err)
	}
}

func findFormula(table string) error {
	rows, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	for _, row := range rows {
		for _, cell := range row {
			if strings.HasPrefix(cell, "@") {
				return fmt.Errorf("a spreadsheet would evaluate %q", cell)
			}
		}
	}
	return err
}
