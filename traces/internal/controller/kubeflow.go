package controller

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scoria-sim/scoria/traces/internal/manifest"
)

// Trains reports whether a kind is one of Kubeflow's training jobs.
func Trains(kind string) bool {
	_, specs := new(trainingSpec).replicaSpecs(kind)
	return specs != nil
}

type trainingJob struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     trainingSpec      `json:"spec"`
	Status   struct {
		StartTime      *metav1.Time `json:"startTime"`
		CompletionTime *metav1.Time `json:"completionTime"`
	} `json:"status"`
}

type replicaSpecs map[string]struct {
	Replicas      *int32                 `json:"replicas"`
	Template      corev1.PodTemplateSpec `json:"template"`
	RestartPolicy string                 `json:"restartPolicy"`
}

// A trainingSpec has the fields of all the kinds. The raw ones have no bearing on where pods run.
type trainingSpec struct {
	PyTorch replicaSpecs `json:"pytorchReplicaSpecs"`
	TF      replicaSpecs `json:"tfReplicaSpecs"`
	MPI     replicaSpecs `json:"mpiReplicaSpecs"`
	XGBoost replicaSpecs `json:"xgbReplicaSpecs"`
	Paddle  replicaSpecs `json:"paddleReplicaSpecs"`
	JAX     replicaSpecs `json:"jaxReplicaSpecs"`
	MXNet   replicaSpecs `json:"mxReplicaSpecs"`

	RunPolicy struct {
		Suspend          bool `json:"suspend"`
		SchedulingPolicy struct {
			MinAvailable  *int32               `json:"minAvailable"`
			Queue         string               `json:"queue"`
			MinResources  *corev1.ResourceList `json:"minResources"`
			PriorityClass string               `json:"priorityClass"`
			Timeout       json.RawMessage      `json:"scheduleTimeoutSeconds"`
		} `json:"schedulingPolicy"`
		CleanPodPolicy json.RawMessage `json:"cleanPodPolicy"`
		TTL            json.RawMessage `json:"ttlSecondsAfterFinished"`
		Deadline       json.RawMessage `json:"activeDeadlineSeconds"`
		BackoffLimit   json.RawMessage `json:"backoffLimit"`
		ManagedBy      json.RawMessage `json:"managedBy"`
	} `json:"runPolicy"`

	ElasticPolicy     json.RawMessage `json:"elasticPolicy"`
	ProcessesPerNode  json.RawMessage `json:"nprocPerNode"`
	SuccessPolicy     json.RawMessage `json:"successPolicy"`
	DynamicWorker     json.RawMessage `json:"enableDynamicWorker"`
	SlotsPerWorker    json.RawMessage `json:"slotsPerWorker"`
	CleanPodPolicy    json.RawMessage `json:"cleanPodPolicy"`
	MainContainer     json.RawMessage `json:"mainContainer"`
	LauncherAsWorker  json.RawMessage `json:"runLauncherAsWorker"`
	SSHAuthMountPath  json.RawMessage `json:"sshAuthMountPath"`
	LauncherCreation  json.RawMessage `json:"launcherCreationPolicy"`
	MPIImplementation json.RawMessage `json:"mpiImplementation"`
	JobMode           json.RawMessage `json:"jobMode"`
}

// replicaSpecs returns the field in which a kind lists its pods, or nil for another kind.
func (s *trainingSpec) replicaSpecs(kind string) (field string, _ *replicaSpecs) {
	switch kind {
	case "PyTorchJob":
		return "pytorchReplicaSpecs", &s.PyTorch
	case "TFJob":
		return "tfReplicaSpecs", &s.TF
	case "MPIJob":
		return "mpiReplicaSpecs", &s.MPI
	case "XGBoostJob":
		return "xgbReplicaSpecs", &s.XGBoost
	case "PaddleJob":
		return "paddleReplicaSpecs", &s.Paddle
	case "JAXJob":
		return "jaxReplicaSpecs", &s.JAX
	case "MXJob":
		return "mxReplicaSpecs", &s.MXNet
	}
	return "", nil
}

// readTraining leaves a missing schedulerName empty, since a flag of the operator decides it.
func readTraining(o *manifest.Object) (*Work, error) {
	var job trainingJob
	if err := manifest.Decode(o, &job); err != nil {
		return nil, err
	}
	field, specs := job.Spec.replicaSpecs(o.Kind)
	if len(*specs) == 0 {
		return nil, manifest.In("spec", fmt.Errorf("a cluster would refuse it: it has no %s", field))
	}
	w := &Work{Meta: job.Metadata, Training: true, Suspended: job.Spec.RunPolicy.Suspend, Start: job.Status.StartTime, End: job.Status.CompletionTime}
	var pods int32
	for _, name := range slices.Sorted(maps.Keys(*specs)) {
		spec, path := (*specs)[name], "spec."+field+"."+name
		task := Task{
			Name: strings.ToLower(name), Path: path + ".template.", CountPath: path + ".replicas",
			Template: spec.Template, Replicas: *cmp.Or(spec.Replicas, new(int32(1))),
		}
		task.label(map[string]string{"training.kubeflow.org/job-name": o.Name, "training.kubeflow.org/replica-type": task.Name})
		w.Tasks, pods = append(w.Tasks, task), pods+task.Replicas
	}
	policy := job.Spec.RunPolicy.SchedulingPolicy
	w.Group.MinMember, w.Group.MinResources = *cmp.Or(policy.MinAvailable, &pods), policy.MinResources
	w.Group.Queue, w.Group.PriorityClassName = policy.Queue, policy.PriorityClass
	return w, nil
}
