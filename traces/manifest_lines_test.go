package traces

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

const (
	longJob = `---
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata:
  name: j
  creationTimestamp: "2025-03-01T00:00:00Z"
  annotations:
    # how long it runs
    scoria/duration: 1h

spec:
  minAvailable: 2
  queue: default
  priorityClassName: system-node-critical
  policies:
  - event: PodFailed
    action: RestartJob
  tasks:
  - name: first
    replicas: 1
    template:
      spec:
        containers:
        - resources:
            requests:
              cpu: "1"
  - name: second
    replicas: 3
    template:
      metadata:
        annotations:
          scoria/submit: "2025-03-02"
      spec:
        priorityClassName: system-cluster-critical
        hostNetwork: false
        tolerations:
        - key: a
          operator: Exists
        - effect: NoSchedule
          key: b
        initContainers:
        - name: init
        containers:
        - name: side
        - name: main
          resources:
            requests:
              cpu: 500m
              memory: 16Gi
            limits:
              nvidia.com/gpu: "4"
`
	longQueues = `kind: Queue
metadata:
  name: top
spec:
  deserved:
    cpu: "8"
---
kind: Queue
metadata:
  name: below
spec:
  weight: 2
  parent: top
  deserved:
    cpu: "4"
`
	longNode = `kind: Node
metadata:
  name: node
spec:
  taints:
  - effect: NoSchedule
    key: a
  - effect: NoExecute
    key: b
status:
  allocatable:
    cpu: "8"
    memory: 64Gi
`
)

// asJSON returns a stream of YAML documents as indented JSON, in a list or not.
func asJSON(t *testing.T, stream string, listed bool) string {
	t.Helper()
	var objects []string
	for document := range strings.SplitSeq(strings.TrimPrefix(stream, "---\n"), "---\n") {
		var indented bytes.Buffer
		plain, err := yaml.YAMLToJSON([]byte(document))
		if err != nil || json.Indent(&indented, plain, "", " ") != nil {
			t.Fatal(err)
		}
		objects = append(objects, indented.String())
	}
	if listed {
		return "{\"items\": [\n" + strings.Join(objects, ",\n") + "]}"
	}
	return strings.Join(objects, "\n")
}

// Each case puts a mistake in place of a value, and wants to hear of the line that has it.
func TestAManifestsMistakesNameTheirLine(t *testing.T) {
	for _, c := range []struct{ manifest, before, mistake, want string }{
		{longJob, "minAvailable: 2", "minAvailable: 99", "a minAvailable of 99"},
		{longJob, "replicas: 3", "replicas: three", "expected a whole number"},
		{longJob, "replicas: 3", "replicas: -33", "negative count"},
		{longJob, "hostNetwork: false", "hostNetwork: [odd]", "true or false"},
		{longJob, "hostNetwork: false", "hostNetwrok: true", "is ignored"},
		{longJob, "minAvailable: 2", "runningEstimate: soon", `invalid duration "soon"`},
		{longJob, `creationTimestamp: "2025-03-01T00:00:00Z"`, "creationTimestamp: 2025", "expected text"},
		{longJob, "key: b", "key: [odd]", "expected text"},
		{longJob, "name: second", "name: Second", "lower-case"},
		{longJob, "queue: default", "queue: root", "is the root"},
		{longJob, "scoria/duration: 1h", "scoria/duration: soon", "expected seconds"},
		{longJob, `scoria/submit: "2025-03-02"`, "scoria/submit: 90s", "counts from 0"},
		{longJob, `creationTimestamp: "2025-03-01T00:00:00Z"`, "creationTimestamp: March", `"March" is not a Kubernetes timestamp`},
		{longJob, `creationTimestamp: "2025-03-01T00:00:00Z"`, `creationTimestamp: "9999-03-01T00:00:00Z"`, "between the years"},
		{longJob, "priorityClassName: system-node-critical", "priorityClassName: high", "no file defines"},
		{longJob, "priorityClassName: system-cluster-critical", "priorityClassName: high", "no file defines"},
		{longJob, "memory: 16Gi", "memory: 16GB", "not a Kubernetes quantity"},
		{longJob, "memory: 16Gi", `memory: "1e-999999999"`, "out of range"},
		{longJob, "memory: 16Gi", "memory: 64", "only 64 bytes"},
		{longJob, "cpu: 500m", "cpu: -500m", "must not be negative"},
		{longJob, `nvidia.com/gpu: "4"`, "nvidia.com/gpu: 500m", "whole number"},
		{longQueues, "weight: 2", "weight: 99999", "from 1 to 65535"},
		{longQueues, "parent: top", "parent: tpo", "not defined"},
		{longQueues, `cpu: "4"`, `cpu: "44"`, "deserve more cpu"},
		{longNode, "memory: 64Gi", "memory: -64Gi", "must not be negative"},
	} {
		stream := strings.Replace(c.manifest, c.before, c.mistake, 1)
		key, value, _ := strings.Cut(c.mistake, ": ")
		for form, text := range map[string]string{"YAML": stream, "JSON": asJSON(t, stream, false), "JSON list": asJSON(t, stream, true)} {
			t.Run(form+" "+c.mistake, func(t *testing.T) {
				files := map[string]texts{longJob: {trace: text}, longQueues: {queues: text}, longNode: {fleet: text}}[c.manifest]
				in, err := files.load(t)
				message := fmt.Sprint(err)
				if err == nil {
					message = strings.Join(in.Warnings, "\n")
				}
				line := 0
				for i, written := range strings.Split(strings.ReplaceAll(text, `"`, ""), "\n") {
					if strings.Contains(written, key+": "+strings.Trim(strings.Replace(value, "odd]", "", 1), `"`)) {
						line = i + 1
					}
				}
				wantText(t, message, fmt.Sprintf(":%d: ", line), c.want)
			})
		}
	}
}

func TestAMistakeInAListsItemNamesTheItemsLine(t *testing.T) {
	texts{fleet: strings.Replace(longNode, "NoExecute", "Never", 1)}.wantError(t, "fleet:8: ", "each taint needs")
	texts{trace: strings.Replace(longJob, "effect: NoSchedule", "effect: Never", 1)}.wantError(t, "trace:39: ", `the toleration of "b"`)
}

func TestAMistakeBehindAnAliasNamesTheAliasesLine(t *testing.T) {
	const node = "kind: Node\nmetadata:\n  name: node\n  labels: &sizes\n    cpu: lots\nstatus:\n  capacity: *sizes\n  phase: Running\n"
	texts{fleet: node}.wantError(t, "fleet:7: ", `"lots" of "cpu"`)
}
