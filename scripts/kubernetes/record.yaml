# Records the cluster from inside it, on a volume. It can only list and watch.
apiVersion: v1
kind: Namespace
metadata:
  name: scoria
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: scoria-record, namespace: scoria}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: scoria-record}
rules:
  - {apiGroups: [""], resources: [pods, nodes], verbs: [list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [deployments, replicasets, statefulsets], verbs: [list, watch]}
  - {apiGroups: [batch, batch.volcano.sh], resources: [jobs], verbs: [list, watch]}
  - {apiGroups: [scheduling.volcano.sh], resources: [queues, podgroups], verbs: [list, watch]}
  - {apiGroups: [kubeflow.org], resources: [pytorchjobs, tfjobs, mpijobs], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: scoria-record}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: scoria-record}
subjects: [{kind: ServiceAccount, name: scoria-record, namespace: scoria}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: scoria-record, namespace: scoria}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 5Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: scoria-record, namespace: scoria}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: scoria-record}}
  template:
    metadata: {labels: {app: scoria-record}}
    spec:
      serviceAccountName: scoria-record
      securityContext: {runAsNonRoot: true, runAsUser: 65534, fsGroup: 65534, seccompProfile: {type: RuntimeDefault}}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: scoria-record}
      containers:
        - name: scoria
          image: scoria:local
          args: [record, --out, /data/recording]
          volumeMounts:
            - {name: data, mountPath: /data}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
