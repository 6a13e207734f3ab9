package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	"sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// decodeJob refuses, as the API server's strict validation does, a field that is
// unknown, repeated, in another case or of another type.
func decodeJob(manifest string) (job batch.Job, err error) {
	data, err := yaml.YAMLToJSONStrict([]byte(manifest))
	if err != nil {
		return job, err
	}
	strict, err := json.UnmarshalStrict(data, &job)
	if job.GroupVersionKind() != batch.SchemeGroupVersion.WithKind("Job") {
		strict = append(strict, fmt.Errorf("it is a %s", job.GroupVersionKind()))
	}
	return job, errors.Join(append(strict, err)...)
}

// readJob also returns the ConfigMap before the Job, if there is one.
func readJob(t *testing.T, name string) (batch.Job, string, core.ConfigMap) {
	file, err := os.ReadFile(checkout + "/scripts/kubernetes/" + name)
	if err != nil {
		t.Fatal(err)
	}
	documents := strings.Split(string(file), "\n---\n")
	manifest := documents[len(documents)-1]
	var study core.ConfigMap
	if len(documents) > 1 {
		if err := yaml.UnmarshalStrict([]byte(documents[0]), &study); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
	}
	job, err := decodeJob(manifest)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	pod := job.Spec.Template.Spec
	if mount := pod.Containers[0].VolumeMounts[0]; pod.RestartPolicy != core.RestartPolicyNever ||
		mount.Name != pod.Volumes[0].Name || mount.MountPath != pod.Containers[0].WorkingDir {
		t.Errorf("%s: the pod must never restart, and must work in its volume", name)
	}
	return job, manifest, study
}

func TestManifestsAreCheckedStrictly(t *testing.T) {
	_, manifest, _ := readJob(t, "shards.yaml")
	for _, mistake := range []string{"paralelism: 4", "Parallelism: 4", "parallelism: four", "completions: 4"} {
		if _, err := decodeJob(strings.Replace(manifest, "parallelism: 4", mistake, 1)); err == nil {
			t.Errorf("%q is accepted", mistake)
		}
	}
}

// No cluster is at hand, so this runs the containers' commands as their pods would.
func TestTheJobsCommandsGiveAPlainSweep(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the containers' commands need sh")
	}
	volume := filepath.Join(workspace(t, false), "examples")
	shards, _, study := readJob(t, "shards.yaml")
	try := func(c core.Container, env ...string) ([]byte, error) {
		cmd := exec.CommandContext(t.Context(), c.Command[0], slices.Concat(c.Command[1:], c.Args)...)
		cmd.Dir, cmd.Env = volume, slices.Concat(os.Environ(), env, []string{"GORACE=atexit_sleep_ms=0"})
		if len(c.EnvFrom) > 0 && c.EnvFrom[0].ConfigMapRef.Name == study.Name {
			for name, value := range study.Data {
				cmd.Env = append(cmd.Env, name+"="+value)
			}
		}
		return cmd.CombinedOutput()
	}
	run := func(c core.Container, env ...string) {
		if output, err := try(c, env...); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	if mode := shards.Spec.CompletionMode; mode == nil || *mode != batch.IndexedCompletion {
		t.Fatal("the Job is not indexed")
	}
	for index := range *shards.Spec.Completions {
		run(shards.Spec.Template.Spec.Containers[0], fmt.Sprint("JOB_COMPLETION_INDEX=", index))
	}
	merge, _, _ := readJob(t, "merge.yaml")
	// Another study is applied, and none of its pods starts.
	asked := study.Data["STUDY"]
	study.Data["STUDY"] += " --seeds 2"
	if output, err := try(merge.Spec.Template.Spec.Containers[0]); err == nil || !strings.Contains(string(output), "of another study") {
		t.Fatalf("the earlier study's shards were merged: %v\n%s", err, output)
	}
	study.Data["STUDY"] = asked
	run(merge.Spec.Template.Spec.Containers[0])
	run(core.Container{Command: []string{"sh", "-ec", `scoria sweep --fleet nodes.csv --trace jobs.csv --vary binpack.weight=0..20 --out plain
		for table in plain/*.arrow; do cmp $table study/${table#plain/}; done`}})
}
