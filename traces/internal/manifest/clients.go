package manifest

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/scoria-sim/scoria/internal/lazy"
)

// inferKind is for the items of a list from the API server or a client library,
// which state no kind. It returns "" for a shape that is none of those read.
func inferKind(text []byte) string {
	var shape struct {
		Spec   struct{ Containers json.RawMessage }
		Status struct{ Allocatable, NodeInfo json.RawMessage }
		Value  json.RawMessage
	}
	_ = json.Unmarshal(text, &shape) // a field of another type is only another shape
	switch {
	case shape.Spec.Containers != nil:
		return "Pod"
	case shape.Status.Allocatable != nil || shape.Status.NodeInfo != nil:
		return "Node"
	case shape.Value != nil:
		return "PriorityClass"
	}
	return ""
}

var (
	underscore = lazy.Regexp(`_[a-z]`)
	pythonTime = lazy.Regexp(`^\d{4}-\d\d-\d\d \d\d:\d\d:[\d.]+[-+]\d\d:\d\d$`)
	// These hold keys of the user's choosing.
	freeKeys = []string{"annotations", "labels", "match_labels", "node_selector", "requests", "limits", "overhead", "allocatable", "capacity"}
)

// fromPython restores the API's spelling to what to_dict() of the Python client
// writes: keys in snake_case, and a space in timestamps. The lines stay as they are.
func fromPython(text []byte) []byte {
	var restored []byte
	copied := 0
	replace := func(end int, old, with string) {
		if bytes.HasSuffix(text[:end], []byte(old+`"`)) {
			restored = append(append(restored, text[copied:end-len(old)-1]...), with...)
			copied = end - 1
		}
	}
	for v := range values(text) {
		if slices.Contains(freeKeys, v.parent) {
			continue
		}
		if strings.Contains(v.key, "_") {
			key := strings.Replace(v.key, "host_ip", "hostIP", 1)
			replace(v.keyEnd, v.key, underscore().ReplaceAllStringFunc(key, func(pair string) string { return strings.ToUpper(pair[1:]) }))
		}
		if stamp, _ := v.token.(string); pythonTime().MatchString(stamp) {
			replace(v.end, stamp, strings.Replace(stamp, " ", "T", 1))
		}
	}
	return append(restored, text[copied:]...)
}
