package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/scoria-sim/scoria/traces/internal/recording"
)

// DefaultConfigMap is where Volcano's installer puts its scheduler's configuration.
const DefaultConfigMap = "volcano-system/volcano-scheduler-configmap"

// A Cluster says which cluster to watch, and for how long.
type Cluster struct {
	// Kubeconfig and Context are kubectl's flags. Without them it is found as
	// kubectl finds it, inside a cluster too.
	Kubeconfig, Context string
	// ConfigMap is the NAMESPACE/NAME of the scheduler's configuration.
	ConfigMap string
	// For counts from the start of the recording, whatever the restarts. 0 is for ever.
	For time.Duration
}

// A resource is a kind of object to watch.
type resource struct {
	kind string
	schema.GroupVersionResource
	// namespace and name, unless empty, narrow it to one object.
	namespace, name string
}

func resourceOf(kind, version, plural string) resource {
	_, group, _ := strings.Cut(kind, ".")
	return resource{kind: kind, GroupVersionResource: schema.GroupVersionResource{Group: group, Version: version, Resource: plural}}
}

// resources lists what is watched. scripts/kubernetes/record.yaml grants just these.
func (c Cluster) resources() []resource {
	config := resourceOf(recording.ConfigKind, "v1", "configmaps")
	config.namespace, config.name, _ = strings.Cut(cmp.Or(c.ConfigMap, DefaultConfigMap), "/")
	return []resource{
		resourceOf(recording.PodKind, "v1", "pods"),
		resourceOf(recording.NodeKind, "v1", "nodes"),
		resourceOf(recording.ClassKind, "v1", "priorityclasses"),
		resourceOf(recording.BudgetKind, "v1", "poddisruptionbudgets"),
		resourceOf("Deployment.apps", "v1", "deployments"),
		resourceOf("ReplicaSet.apps", "v1", "replicasets"),
		resourceOf("StatefulSet.apps", "v1", "statefulsets"),
		resourceOf("Job.batch", "v1", "jobs"),
		resourceOf(recording.QueueKind, "v1beta1", "queues"),
		resourceOf(recording.GroupKind, "v1beta1", "podgroups"),
		resourceOf(recording.JobKind, "v1alpha1", "jobs"),
		resourceOf("PyTorchJob.kubeflow.org", "v1", "pytorchjobs"),
		resourceOf("TFJob.kubeflow.org", "v1", "tfjobs"),
		resourceOf("MPIJob.kubeflow.org", "v2beta1", "mpijobs"),
		config,
	}
}

func (c Cluster) connect() (*dynamic.DynamicClient, string, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = c.Kubeconfig, nil
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: c.Context}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("no cluster is configured; give --kubeconfig, or set KUBECONFIG as for kubectl")
	} else if err != nil {
		return nil, "", err
	}
	config.UserAgent, config.WarningHandler, config.QPS, config.Burst = "scoria-record", rest.NoWarnings{}, 20, 50
	client, err := dynamic.NewForConfig(config)
	return client, config.Host, err
}

// identify fails at once if pods or nodes cannot be read. It returns the UID of a
// priority class that every cluster makes for itself, or "" if it may not.
func identify(ctx context.Context, client dynamic.Interface, resources []resource) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	for _, r := range resources[:2] {
		if _, err := client.Resource(r.GroupVersionResource).List(ctx, metav1.ListOptions{Limit: 1}); apierrors.IsForbidden(err) {
			return "", fmt.Errorf("%w; scripts/kubernetes/record.yaml has the rights that it takes", err)
		} else if err != nil {
			return "", err
		}
	}
	classes, err := client.Resource(resources[2].GroupVersionResource).List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=system-cluster-critical"})
	if err != nil || len(classes.Items) == 0 {
		return "", nil //nolint:nilerr // its watch tells of that
	}
	return string(classes.Items[0].GetUID()), nil
}

// Watch records a cluster until its time is up or ctx ends, neither of which is an error.
func Watch(ctx context.Context, cluster Cluster, out Output) (Summary, error) {
	// client-go would log what the watchers put in plainer words.
	ctx = klog.NewContext(ctx, logr.Discard())
	resources := cluster.resources()
	if config := resources[len(resources)-1]; config.namespace == "" || config.name == "" {
		return Summary{}, fmt.Errorf("the scheduler's ConfigMap is %q, where NAMESPACE/NAME is expected", cluster.ConfigMap)
	}
	client, host, err := cluster.connect()
	if err != nil {
		return Summary{}, err
	}
	id, err := identify(ctx, client, resources)
	if err != nil {
		return Summary{}, fmt.Errorf("cannot read the cluster at %s: %w", host, err)
	}
	r, err := out.open(recording.Origin{Source: recording.Watch, Cluster: id})
	if err != nil {
		return Summary{}, err
	}
	if cluster.For > 0 {
		begun := time.Now()
		if r.Start > 0 {
			begun = date(r.Start)
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, begun.Add(cluster.For))
		defer cancel()
	}
	if ctx.Err() == nil {
		r.note(fmt.Sprintf("Recording %s in %s.", host, out.Dir))
		err = (&session{recorder: r}).run(ctx, client, resources)
	}
	summary, closing := r.close()
	return summary, cmp.Or(err, closing)
}

// A session is one process's share of a recording. Its lock guards the recorder.
type session struct {
	sync.Mutex
	*recorder
	// following is set while the pods' watch is open.
	following bool
	fail      context.CancelCauseFunc
}

// A failure ends the session, as against a stop that was asked for.
type failure struct{ error }

// run commits every second in which there is news, and now and then without.
func (s *session) run(ctx context.Context, client dynamic.Interface, resources []resource) error {
	ctx, s.fail = context.WithCancelCause(ctx)
	defer s.fail(nil)
	if s.Cursors == nil {
		s.Cursors = map[string]recording.Cursor{}
	}
	var watchers sync.WaitGroup
	for _, r := range resources {
		w := &watcher{session: s, resource: r, client: client.Resource(r.GroupVersionResource).Namespace(r.namespace)}
		watchers.Go(func() { w.run(ctx) })
	}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for tick := 0; ctx.Err() == nil; tick++ {
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
		s.Lock()
		if s.following {
			s.End = max(s.End, instant(time.Now()))
		}
		if s.HasNews() || tick%30 == 0 {
			s.check(s.Commit())
		}
		s.Unlock()
	}
	watchers.Wait()
	if failed, ok := errors.AsType[failure](context.Cause(ctx)); ok {
		return failed.error
	}
	return nil
}

func (s *session) check(err error) {
	if err != nil {
		s.fail(failure{err})
	}
}
