package traces

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func examples(t *testing.T, page string) (blocks []string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "docs", page))
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range regexp.MustCompile("(?s)```(?:csv|yaml)\r?\n(.*?)```").FindAllSubmatch(text, -1) {
		blocks = append(blocks, string(block[1]))
	}
	return blocks
}

func TestExamplesInTheDocs(t *testing.T) {
	own := examples(t, "inputs.md")
	in := texts{fleet: own[0], trace: own[1], queues: own[2]}.mustLoad(t)
	wantEqual(t, "nodes, jobs and queues", []int{len(in.Nodes), len(in.Jobs), len(in.Queues)}, []int{2, 2, 1})

	in = texts{trace: examples(t, "your-cluster.md")[0]}.mustLoad(t)
	wantEqual(t, "requests", in.Jobs[0].Roles[0].Template.Requests, amounts(64, 0, 8))

	in = mustGenerate(t, own[3], 1)
	wantEqual(t, "nodes and queues", []int{len(in.Nodes), len(in.Queues)}, []int{16, 2})
}
