package cell_test

import (
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/scoria-sim/scoria/traces/internal/cell"
)

func FuzzSelectorReadsAsKubernetesDoes(f *testing.F) {
	for _, text := range []string{
		"rack in (b,a,b)", "in in (in,notin)", "rack in (a, b)", "rack in (a,)", "rack in ()", "a in (b),c in (d)", "a=b,c in (d)", "!a in (b)", " in (a)",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := cell.Selector(text)
		want, wantErr := labels.Parse(text)
		if (err != nil) != (wantErr != nil) || err == nil && !want.Empty() && !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v and %v, want %v and %v", text, got, err, want, wantErr)
		}
	})
}
