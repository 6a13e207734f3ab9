package traces

import "testing"

func TestDemo(t *testing.T) {
	in, err := Demo()
	if err != nil {
		t.Fatal(err)
	}
	if len(in.Nodes) != 60 || len(in.Queues) != 4 || len(in.Jobs) < 5000 || len(in.Warnings) > 0 {
		t.Errorf("%d nodes, %d queues, %d jobs, warnings %q", len(in.Nodes), len(in.Queues), len(in.Jobs), in.Warnings)
	}
}
