package record

import (
	"bytes"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/scoria-sim/scoria/traces/internal/recording"
)

// keep returns what a recording keeps of an object.
func (r *recorder) keep(kind string, object fields) fields {
	switch kind {
	case recording.PodKind:
		return r.keepPod(object)
	case recording.ConfigKind:
		kept := r.object("owner", object)
		kept["data"] = r.object(kind, schedulerConfig(object))
		return kept
	case recording.NodeKind:
		kept := r.object(kind, object)
		if status, _ := kept["status"].(fields); status != nil {
			conditions, _ := status["conditions"].([]any)
			status["conditions"] = slices.DeleteFunc(conditions, func(c any) bool {
				condition, _ := c.(fields)
				return condition["type"] != string(corev1.NodeReady)
			})
		}
		return kept
	}
	return r.object(kind, object)
}

// schedulerConfig finds the configuration among a ConfigMap's files.
func schedulerConfig(configMap fields) fields {
	files, _, _ := unstructured.NestedStringMap(configMap, "data")
	for _, name := range slices.Sorted(maps.Keys(files)) {
		var config fields
		if yaml.Unmarshal([]byte(files[name]), &config) == nil && (config["actions"] != nil || config["kind"] == "KubeSchedulerConfiguration") {
			return config
		}
	}
	return nil
}

// put stores what is kept of an object, and returns its entry.
func (r *recorder) put(kind string, kept fields, seen sighting) (e recording.Entry, err error) {
	if kind == recording.PodKind {
		if e, err = r.podEntry(kept, seen); err == nil {
			r.Put(e)
		}
		return e, err
	}
	object := unstructured.Unstructured{Object: kept}
	e = r.entry(kind, string(object.GetUID()), seen.when(object.GetCreationTimestamp().Time))
	suspended, _, _ := unstructured.NestedBool(kept, "spec", "suspend")
	runSuspended, _, _ := unstructured.NestedBool(kept, "spec", "runPolicy", "suspend")
	hold(&e, suspended || runSuspended, seen.at)
	if kind == recording.ConfigKind {
		kept, _ = kept["data"].(fields)
		if err := r.saveConfig(kept); err != nil {
			return e, err
		}
	}
	text := encode(kept)
	// Of work the last state says all, but a replay must know how the cluster changed.
	hasStates := kind == recording.NodeKind || kind == recording.QueueKind || kind == recording.ConfigKind
	if hasStates && e.Object != nil && !bytes.Equal(e.Object, text) && !bytes.Equal(withoutImages(e.Object), withoutImages(text)) {
		r.finish(e, seen.at, "")
		e.Since = max(e.Since, seen.at)
	}
	e.Object = text
	r.Put(e)
	return e, nil
}

// withoutImages is for comparing a node's states, since its images change with every pull.
func withoutImages(text []byte) []byte {
	var node fields
	_ = json.Unmarshal(text, &node) // encode wrote it
	unstructured.RemoveNestedField(node, "status", "images")
	return encode(node)
}

func (r *recorder) saveConfig(config fields) error {
	if len(config) == 0 {
		r.note("The scheduler's ConfigMap holds no configuration that can be read.")
		return nil
	}
	text, err := yaml.Marshal(config)
	if err != nil {
		return err
	}
	return r.WriteFile(recording.ConfigFile, text)
}
