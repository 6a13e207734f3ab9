# All that a recording keeps of a cluster's objects. A field that is not listed is
# never stored. A rule for a list applies to its items, and a key that ends in *
# stands for all that start so.
#
#   keep       as it is
#   mark       only that it is there
#   name       a name, which --anonymize replaces; likewise key (a label's),
#              labels, counts (by name), image, address, and path (a/b/c)
#   arguments  a plugin's numbers, switches and plain words

parts:
  selector: &selector
    matchLabels: labels
    matchExpressions: &expressions {key: key, operator: keep, values: name}
  nodeTerm: &nodeTerm
    matchExpressions: *expressions
    matchFields: {key: keep, operator: keep, values: name}
  nodeAffinity: &nodeAffinity
    requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: *nodeTerm}
    preferredDuringSchedulingIgnoredDuringExecution: {weight: keep, preference: *nodeTerm}
  podTerm: &podTerm
    labelSelector: *selector
    namespaceSelector: *selector
    namespaces: name
    topologyKey: key
    matchLabelKeys: key
    mismatchLabelKeys: key
  podAffinity: &podAffinity
    requiredDuringSchedulingIgnoredDuringExecution: *podTerm
    preferredDuringSchedulingIgnoredDuringExecution: {weight: keep, podAffinityTerm: *podTerm}
  spread: &spread
    maxSkew: keep
    minDomains: keep
    topologyKey: key
    whenUnsatisfiable: keep
    labelSelector: *selector
    matchLabelKeys: key
    nodeAffinityPolicy: keep
    nodeTaintsPolicy: keep
  resources: &resources {requests: keep, limits: keep}
  container: &container
    image: image
    resources: *resources
    restartPolicy: keep
    ports: {containerPort: keep, hostPort: keep, protocol: keep, hostIP: address}
  podSpec: &podSpec
    containers: *container
    initContainers: *container
    resources: *resources
    overhead: keep
    hostNetwork: keep
    nodeName: name
    nodeSelector: labels
    affinity: {nodeAffinity: *nodeAffinity, podAffinity: *podAffinity, podAntiAffinity: *podAffinity}
    tolerations: {key: key, operator: keep, value: name, effect: keep}
    topologySpreadConstraints: *spread
    schedulerName: name
    priority: keep
    priorityClassName: name
    preemptionPolicy: keep
    terminationGracePeriodSeconds: keep
    schedulingGates: mark
    schedulingGroup: mark
    resourceClaims: mark
    volumes: {persistentVolumeClaim: mark, ephemeral: mark}
  metadata: &metadata
    name: name
    namespace: name
    uid: name
    creationTimestamp: keep
    deletionTimestamp: keep
    labels: labels
    ownerReferences: {apiVersion: keep, kind: keep, name: name, uid: name, controller: keep}
    annotations:
      scheduling.k8s.io/group-name: name
      scheduling.volcano.sh/group-name: name
      scheduling.volcano.sh/queue-name: name
      scheduling.volcano.sh/group-min-member: keep
      volcano.sh/job-name: name
      volcano.sh/queue-name: name
      volcano.sh/task-spec: name
      volcano.sh/task-priority: keep
      volcano.sh/preemptable: keep
      volcano.sh/sla-waiting-time: keep
      sla-waiting-time: keep
      volcano.sh/hierarchy: path
      volcano.sh/hierarchy-weights: keep
      volcano.sh/oversubscription-*: keep
      volcano.sh/numa-topology-policy: keep
      kubernetes.io/config.mirror: mark
      # These only tell of something that is not modelled.
      volcano.sh/network-topology-*: mark
      volcano.sh/task-topology*: mark
      volcano.sh/resource-strategy-*: mark
      volcano.sh/jdb-*: mark
      volcano.sh/revocable-zone: mark
      volcano.sh/cooldown-time: mark
      kueue.x-k8s.io/*: mark
      gang.scheduling.koordinator.sh/*: mark
      yunikorn.apache.org/task-group*: mark
      gpu-fraction: mark
  object: &object {apiVersion: keep, kind: keep, metadata: *metadata}
  containerStatus: &containerStatus {state: {terminated: {finishedAt: keep}}}
  policies: &policies {action: keep, event: keep, events: keep, exitCode: keep}
  groups: &groups
    requiredDuringSchedulingIgnoredDuringExecution: name
    preferredDuringSchedulingIgnoredDuringExecution: name

Pod:
  <<: *object
  spec: *podSpec
  status:
    phase: keep
    reason: keep
    startTime: keep
    conditions: {type: keep, status: keep, reason: keep, lastTransitionTime: keep}
    containerStatuses: *containerStatus
    initContainerStatuses: *containerStatus

Node:
  <<: *object
  spec:
    unschedulable: keep
    taints: {key: key, value: name, effect: keep}
  status:
    allocatable: keep
    conditions: {type: keep, status: keep}
    images: {names: image, sizeBytes: keep}

PriorityClass.scheduling.k8s.io:
  <<: *object
  value: keep
  globalDefault: keep
  preemptionPolicy: keep

PodDisruptionBudget.policy:
  <<: *object
  spec: {selector: *selector, minAvailable: keep, maxUnavailable: keep}

Queue.scheduling.volcano.sh:
  <<: *object
  spec:
    parent: name
    weight: keep
    priority: keep
    reclaimable: keep
    capability: keep
    deserved: keep
    guarantee: {resource: keep}
    affinity: {nodeGroupAffinity: *groups, nodeGroupAntiAffinity: *groups}
  status: {state: keep}

PodGroup.scheduling.volcano.sh:
  <<: *object
  spec:
    queue: name
    priorityClassName: name
    minMember: keep
    minTaskMember: counts
    minResources: keep
    networkTopology: mark
    subGroupPolicy: mark

Job.batch.volcano.sh:
  <<: *object
  spec:
    queue: name
    schedulerName: name
    priorityClassName: name
    minAvailable: keep
    minSuccess: keep
    policies: *policies
    networkTopology: mark
    volumes: mark
    tasks:
      name: name
      replicas: keep
      minAvailable: keep
      policies: *policies
      topologyPolicy: keep
      partitionPolicy: mark
      dependsOn: {name: name}
      template: {metadata: *metadata, spec: *podSpec}
  status:
    retryCount: keep
    succeeded: keep
    failed: keep
    state: {phase: keep, lastTransitionTime: keep}
    conditions: {status: keep, lastTransitionTime: keep}

# Any other kind is one that makes pods.
owner:
  <<: *object
  spec:
    selector: *selector
    suspend: keep
    runPolicy:
      suspend: keep
      schedulingPolicy: {minAvailable: keep, queue: name, priorityClass: name}

SchedulerConfig:
  # Volcano's. Its metrics, which have addresses and passwords, are left out.
  actions: keep
  configurations: {name: keep, arguments: arguments}
  tiers:
    plugins: {name: keep, enable*: keep, arguments: arguments}
  # kube-scheduler's
  apiVersion: keep
  kind: keep
  percentageOfNodesToScore: keep
  podInitialBackoffSeconds: keep
  podMaxBackoffSeconds: keep
  extenders: {filterVerb: keep, prioritizeVerb: keep, preemptVerb: keep, bindVerb: keep, weight: keep}
  profiles:
    schedulerName: name
    percentageOfNodesToScore: keep
    plugins: keep
    pluginConfig:
      name: keep
      args:
        scoringStrategy: keep
        resources: keep
        ignoredResource*: keep
        hardPodAffinityWeight: keep
        ignorePreferredTermsOfExistingPods: keep
        minCandidateNodes*: keep
        defaultingType: keep
        defaultConstraints: *spread
        addedAffinity: *nodeAffinity
