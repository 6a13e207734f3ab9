package explain

import (
	"reflect"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
)

func TestARunThatWasNeverStoredHasTheSameWaits(t *testing.T) {
	stored := replay(t, inputs(t, "nodes.csv", "name,cpu\nn,1\n", "jobs.csv", "job,submit,duration,cpu\na,0,60,1\nb,0,60,1\n"))
	want := must.Get(stored.Waits(t.Context()))(t)
	got := must.Get(OfRecord(stored.run, must.Get(stored.run.Simulate(t.Context(), nil))(t)).Waits(t.Context()))(t)
	if want.Seconds != 60 || !reflect.DeepEqual(got.Queues, want.Queues) {
		t.Errorf("got %+v, want %+v", got.Queues, want.Queues)
	}
}
