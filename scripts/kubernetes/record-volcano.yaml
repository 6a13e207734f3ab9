# Lets record.yaml's recorder read the configuration of Volcano's scheduler, and no other ConfigMap.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: scoria-record, namespace: volcano-system}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [volcano-scheduler-configmap], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: scoria-record, namespace: volcano-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: scoria-record}
subjects: [{kind: ServiceAccount, name: scoria-record, namespace: scoria}]
