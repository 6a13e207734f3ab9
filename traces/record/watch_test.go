package record

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	rbac "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/recording"
)

func node(name, labels string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {%s}, annotations: {note: SECRET}},
  status: {allocatable: {cpu: "8", pods: "110"}, addresses: [{address: SECRET}], images: [{names: ["acme/model:latest"], sizeBytes: 900000000}]}}`, name, labels)
}

// pod has a secret wherever one might be. The stage is pending, running or done.
func pod(name, stage, metadata, spec string) string {
	status := map[string]string{
		"running": "phase: Running, conditions: [{type: PodScheduled, status: 'True', lastTransitionTime: NOW, message: SECRET}]",
		"done":    "phase: Succeeded, conditions: [{type: PodScheduled, status: 'True', lastTransitionTime: NOW}], containerStatuses: [{state: {terminated: {finishedAt: NOW, message: SECRET}}}]",
	}[stage]
	if stage != "pending" {
		spec += " nodeName: acme-1,"
	}
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {%s name: %s, namespace: acme, creationTimestamp: NOW, managedFields: [{manager: SECRET}]},
  spec: {%s schedulerName: volcano, serviceAccountName: SECRET, imagePullSecrets: [{name: SECRET}], volumes: [{name: SECRET, secret: {secretName: SECRET}}], futureField: SECRET,
    containers: [{name: SECRET, image: acme/model, command: [SECRET], args: [SECRET], env: [{name: A, value: SECRET}], resources: {requests: {cpu: "2"}},
      livenessProbe: {exec: {command: [SECRET]}}}]},
  status: {%s}}`, metadata, name, spec, status)
}

func plain(name, stage string) string { return pod(name, stage, "", "") }

// contents returns all that a folder holds, unzipped.
func contents(t *testing.T, dir string) string {
	var all bytes.Buffer
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range append(files, dir) {
		if info, err := os.Stat(path); err != nil || info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s is not private: %v", path, err)
		}
		text, _ := os.ReadFile(path)
		if unzipped, err := gzip.NewReader(bytes.NewReader(text)); err == nil {
			text, _ = io.ReadAll(unzipped)
		}
		all.Write(text)
	}
	return all.String()
}

// recordVolcano records a cluster in which every name has "acme" in it.
func recordVolcano(t *testing.T, anonymize bool) string {
	s, dir := newAPIServer(t), filepath.Join(t.TempDir(), "recording")
	const applied = "kubectl.kubernetes.io/last-applied-configuration: SECRET"
	s.apply(node("acme-1", "acme.com/pool: acme-gpu"), node("acme-2", ""), node("acme-3", ""),
		"{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: acme-high}, value: 7, description: SECRET}",
		"{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: acme-team, annotations: {"+applied+"}}, spec: {weight: 3}}",
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: volcano-scheduler-configmap}, data: {other: SECRET, volcano-scheduler.conf: "{actions: allocate, metrics: {elasticsearch.password: SECRET},
		  tiers: [{plugins: [{name: binpack, enabledNodeOrder: true, arguments: {binpack.weight: 5, binpack.resources: 'nvidia.com/gpu, a.com/b'}},
		    {name: extender, arguments: {extender.urlPrefix: SECRET, apiToken: SECRET, where: 'https://u:SECRET@h'}}]}]}"}}`)
	stop := s.record(dir, anonymize)
	inJob := "annotations: {volcano.sh/job-name: acme-train, volcano.sh/task-spec: acme-worker, " + applied + "},"
	inGroup := "labels: {acme-app: acme-spark}, annotations: {scheduling.k8s.io/group-name: acme-spark},"
	apart := "nodeSelector: {acme.com/pool: acme-gpu}, affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {acme-app: acme-spark}}}]}},"
	s.apply(`{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, metadata: {name: acme-train, namespace: acme, creationTimestamp: NOW}, spec: {queue: acme-team, priorityClassName: acme-high, minAvailable: 2,
		  plugins: {ssh: [SECRET]}, tasks: [{name: acme-worker, replicas: 2, template: {spec: {containers: [{image: acme/model, command: [SECRET], resources: {requests: {cpu: "2"}}}]}}}]}}`,
		"{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, metadata: {name: acme-spark, namespace: acme, creationTimestamp: NOW}, spec: {queue: acme-team, minMember: 1}}",
		"{apiVersion: batch/v1, kind: Job, metadata: {name: acme-later, namespace: acme}, spec: {suspend: true, template: {spec: {containers: [{command: [SECRET]}]}}}}")
	for _, stage := range []string{"pending", "running", "done"} {
		s.apply(pod("acme-train-acme-worker-0", stage, inJob, ""), pod("acme-train-acme-worker-1", stage, inJob, ""), pod("acme-driver", stage, inGroup, apart))
	}
	s.delete(pod("acme-driver", "done", inGroup, apart))
	s.caughtUp(dir)
	stop()
	return dir
}

func TestARecordingHasWhatSchedulingNeedsAndNoSecret(t *testing.T) {
	t.Parallel()
	for _, anonymize := range []bool{false, true} {
		dir := recordVolcano(t, anonymize)
		stored := contents(t, dir)
		if strings.Contains(stored, "SECRET") || strings.Contains(stored, "acme") == anonymize || !strings.Contains(stored, `"held":true`) {
			t.Errorf("with anonymize %v, it stores\n%s", anonymize, stored)
		}
		config, _ := os.ReadFile(filepath.Join(dir, recording.ConfigFile))
		for _, kept := range []string{"binpack.weight: 5", "nvidia.com/gpu, a.com/b", "enabledNodeOrder: true", "name: extender"} {
			if !bytes.Contains(config, []byte(kept)) {
				t.Errorf("the configuration lacks %q:\n%s", kept, config)
			}
		}
		in := load(t, dir)
		if len(in.Nodes) != 3 || len(in.Jobs) != 2 || len(in.Queues) != 1 || in.Queues[0].Weight != 3 {
			t.Fatalf("got %+v", in)
		}
		slices.SortFunc(in.Jobs, func(a, b sim.JobSpec) int { return int(a.MinAvailable - b.MinAvailable) })
		spark, train := in.Jobs[0], in.Jobs[1]
		pooled := in.Nodes[slices.IndexFunc(in.Nodes, func(n sim.NodeSpec) bool { return len(n.Labels) == 2 })]
		if train.Queue != in.Queues[0].Name || spark.Queue != train.Queue || train.Priority != 7 || !train.HasRecordedWait || train.CutOff ||
			len(train.Roles[0].Pods) != 2 || train.Roles[0].Pods[1].Node != pooled.Name {
			t.Errorf("with anonymize %v, the Job is %+v", anonymize, train)
		}
		// Names that matched still do.
		c := spark.Roles[0].Template.Constraints
		wanted, _ := c.NodeSelector.Requirements()
		avoided := c.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0].LabelSelector.MatchLabels
		if !wanted[0].Values().Has(pooled.Labels[wanted[0].Key()]) || fmt.Sprint(avoided) != fmt.Sprint(c.Labels) || len(c.Images) != 1 {
			t.Errorf("with anonymize %v, the constraints are %+v", anonymize, c)
		}
	}
}

func TestALostConnectionLosesNothing(t *testing.T) {
	t.Parallel()
	s, dir := newAPIServer(t), t.TempDir()
	s.apply(node("acme-1", ""), plain("old", "running"))
	stop := s.record(dir, false)
	s.locked(func() { s.down = true })
	s.awaitNote("does not answer")
	s.apply(plain("brief", "done"))
	s.delete(plain("brief", "done"))
	s.locked(func() { s.down = false })
	s.awaitNote("answers again")
	s.caughtUp(dir)
	stop()
	if in := load(t, dir); jobNames(in) != "acme/brief acme/old" || len(in.Warnings) > 0 {
		t.Errorf("got %s, with the warnings %q", jobNames(in), in.Warnings)
	}
}

func TestAnExpiredWatchLeavesAGap(t *testing.T) {
	t.Parallel()
	s, dir := newAPIServer(t), t.TempDir()
	s.apply(node("acme-1", ""), plain("stays", "running"), plain("goes", "running"))
	stop := s.record(dir, false)
	s.locked(func() { s.down = true })
	s.awaitNote("does not answer")
	s.apply(plain("brief", "done"), plain("new", "running"))
	s.delete(plain("brief", "done"), plain("goes", "running"))
	s.locked(func() { s.down, s.forgotten = false, len(s.events)+1 })
	s.awaitNote("There is a gap")
	stop()
	in := load(t, dir)
	gaps := fmt.Sprint(in.Files[len(in.Files)-1].Gaps)
	if jobNames(in) != "acme/goes acme/new acme/stays" || !strings.Contains(fmt.Sprint(in.Warnings), "has 1 gap") || !strings.Contains(gaps, "an end in a gap") {
		t.Errorf("got %s, with the warnings %q and the gaps %s", jobNames(in), in.Warnings, gaps)
	}
}

func TestARecorderThatWasKilledGoesOn(t *testing.T) {
	t.Parallel()
	s, dir, killed := newAPIServer(t), t.TempDir(), t.TempDir()
	s.apply(node("acme-1", ""))
	stop := s.record(dir, false)
	s.apply(plain("first", "done"), plain("second", "running"))
	s.delete(plain("first", "done"))
	s.caughtUp(dir)
	// This is what a kill in the middle of a commit leaves, with a part that no journal lists.
	journal, err := os.ReadFile(filepath.Join(dir, recording.JournalFile))
	s.must(err)
	s.must(os.WriteFile(filepath.Join(killed, recording.JournalFile), append(journal, `{"kind":"Gap","since":1,"until":2}`+"\n"+`{"mark":{"sta`...), 0o600))
	s.must(os.WriteFile(filepath.Join(killed, "part-000001.jsonl.gz"), []byte("half"), 0o600))
	stop()
	if names := jobNames(load(t, killed)); names != "acme/first acme/second" {
		t.Errorf("before the restart it has %s", names)
	}
	s.apply(plain("second", "done"), pod("first", "done", "uid: again,", ""))
	s.delete(plain("second", "done"), pod("first", "done", "uid: again,", ""))
	s.record(killed, false)()
	if in := load(t, killed); jobNames(in) != "acme/first acme/first~2 acme/second" || len(in.Warnings) > 0 || slices.ContainsFunc(in.Jobs, func(j sim.JobSpec) bool { return j.CutOff }) {
		t.Errorf("got %+v, with the warnings %q", in.Jobs, in.Warnings)
	}
}

func TestAGatedPodArrivesWhenItIsReleased(t *testing.T) {
	t.Parallel()
	s, dir := newAPIServer(t), t.TempDir()
	s.apply(node("acme-1", ""))
	stop := s.record(dir, false)
	const gated = "schedulingGates: [{name: kueue.x-k8s.io/admission}],"
	s.apply(pod("released", "pending", "", gated), pod("kept", "pending", "", gated))
	s.caughtUp(dir)
	released := instant(time.Now())
	s.apply(plain("released", "pending"), plain("released", "done"))
	s.caughtUp(dir)
	stop()
	if in := load(t, dir); jobNames(in) != "acme/released" || in.Jobs[0].Submit < released {
		t.Errorf("got %+v, released at %d", in.Jobs, released)
	}
}

func TestWhatARecorderRefuses(t *testing.T) {
	t.Parallel()
	s, other, dir, full := newAPIServer(t), newAPIServer(t), filepath.Join(t.TempDir(), "recording"), t.TempDir()
	s.must(os.WriteFile(filepath.Join(full, "thesis.tex"), nil, 0o600))
	refused := func(s *apiServer, dir string, anonymize bool, want string) {
		t.Helper()
		if _, err := Watch(t.Context(), Cluster{Kubeconfig: s.kubeconfig, For: time.Second}, s.output(dir, anonymize)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	s.refusals["/apis/apps/v1/replicasets"] = http.StatusForbidden
	stop := s.record(dir, true)
	s.awaitNote("no right to list and watch replicasets.apps")
	refused(s, dir, true, "another scoria is recording")
	stop()
	refused(s, dir, false, "was begun with --anonymize")
	refused(other, dir, true, "another cluster")
	refused(s, full, false, "is not a recording")
	s.must(os.Remove(KeyFile(dir)))
	refused(s, dir, true, "is lost")
	other.locked(func() { other.refusals["/api/v1/pods"] = http.StatusForbidden })
	refused(other, filepath.Join(full, "new"), false, "record.yaml has the rights")
}

func TestARestartDoesNotLengthenARecording(t *testing.T) {
	t.Parallel()
	s, dir := newAPIServer(t), t.TempDir()
	s.record(dir, false)()
	before := contents(t, dir)
	s.apply(plain("late", "running"))
	if _, err := Watch(t.Context(), Cluster{Kubeconfig: s.kubeconfig, For: time.Millisecond}, s.output(dir, false)); err != nil || contents(t, dir) != before {
		t.Errorf("it went on: %v", err)
	}
}

func TestTheManifestsGrantJustWhatIsWatched(t *testing.T) {
	var granted, watched []string
	for _, name := range []string{"record.yaml", "record-volcano.yaml"} {
		file, err := os.ReadFile("../../scripts/kubernetes/" + name)
		for document := range strings.SplitSeq(string(file), "\n---\n") {
			var role struct{ Rules []rbac.PolicyRule }
			if err != nil || yaml.Unmarshal([]byte(document), &role) != nil {
				t.Fatal(name, err)
			}
			for _, rule := range role.Rules {
				for _, group := range rule.APIGroups {
					for _, resource := range rule.Resources {
						granted = append(granted, fmt.Sprint(rule.Verbs, group, "/", resource, "/", strings.Join(rule.ResourceNames, ",")))
					}
				}
			}
		}
	}
	for _, r := range (Cluster{}).resources() {
		watched = append(watched, fmt.Sprint([]string{"list", "watch"}, r.Group, "/", r.Resource, "/", r.name))
	}
	if !slices.Equal(slices.Sorted(slices.Values(granted)), slices.Sorted(slices.Values(watched))) {
		t.Errorf("granted %q\nwatched %q", granted, watched)
	}
}
