package manifest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scoria-sim/scoria/internal/must"
	"github.com/scoria-sim/scoria/traces/internal/input"
)

func TestSkimFindsWhatScanDoes(t *testing.T) {
	for _, text := range []string{
		`{"kind":"Node","metadata":{"labels":{"name":"x"},"annotations":{"a":"\",\"name\":\"x"},"name":"a"}} {"kind":"Pod","metadata":{"name":"p"}}`,
		"[{\"kind\":\"Node\",\"metadata\":{\"name\":\"a\"}},\n{\"metadata\":{\n\"name\" : \"b\"},\"kind\":\"Node\"}]",
		`{"kind":"NodeList","metadata":{"name":"l"},"items":[{"metadata":{"name":"a"}},{"kind":"Pod","metadata":{"name":"p"}}]}`,
		`{"items":[{"kind":"Node","metadata":{"name":"a"}},{"kind":"Pod","metadata":{"name":"p","ownerReferences":[{"kind":"Node","name":"x"}]}}],"kind":"List"}`,
		"kind: Node\r\nmetadata:\r\n  labels:\r\n    name: x\r\n\r\n  name: 'a' # one\r\nspec:\r\n  name: x\r\n---\r\nmetadata: {name: b}\r\nkind: Node\r\n",
		"items:\n- kind: Node\n  metadata:\n    name: a\n  spec:\n    taints:\n    - key: x\n- metadata:\n    name: p\n    ownerReferences:\n    - kind: Node\n      name: x\n  kind: Pod\nkind: List\n",
		"kind: NodeList\nitems:\n  - metadata:\n      name: a\n  - {metadata: {labels: {name: x}, name: b}}\n---\nmetadata:\n  name: x\nkind: Pod\n",
		"- kind: ConfigMap\n  metadata: {name: c}\n  data:\n    node: |\n      kind: Node\n      metadata:\n        name: x\n- {kind: Node, metadata: {name: a}}\n",
	} {
		open := func() *input.File { return must.Get(input.New(t.Context(), "f", strings.NewReader(text)))(t) }
		var got, want []string
		Skim(open(), "Node", func(name []byte, line int) bool {
			got = append(got, fmt.Sprintf("%d:%s", line, name))
			return true
		})
		err := Scan(open(), func(o *Object) error {
			if o.Kind == "Node" {
				want = append(want, fmt.Sprintf("%d:%s", o.At.Line, o.Name))
			}
			return nil
		})
		if err != nil || want == nil || !slices.Equal(got, want) {
			t.Errorf("got %v, want %v (%v) in:\n%s", got, want, err, text)
		}
	}
}
