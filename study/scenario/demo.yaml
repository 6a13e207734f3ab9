# A week of a busy GPU cluster. Small jobs that are spread over the nodes leave
# none free for the training jobs, which need all eight GPUs of a node.
span: 7d
load: 0.65
arrivals: {daily: 0.5, peak: 14h, weekend: 0.7}

nodes:
  - name: gpu
    count: 48
    resources: {cpu: 96, memory: 768Gi, nvidia.com/gpu: 8}
    labels: pool=gpu
  - name: cpu
    count: 20
    resources: {cpu: 64, memory: 256Gi}
    labels: pool=cpu

teams:
  - {name: language, weight: 4, share: 2, users: 6, mix: {notebook: 6, finetune: 4, train: 3, pretrain: 1, etl: 2}}
  - {name: vision, weight: 3, share: 3, users: 8, mix: {notebook: 6, experiment: 8, finetune: 3, train: 1, etl: 2}}
  - {name: speech, weight: 2, share: 2, users: 4, mix: {notebook: 8, experiment: 6, finetune: 2, etl: 3}}
  - {name: search, weight: 1, share: 2, users: 5, mix: {notebook: 5, experiment: 3, etl: 10}}

shapes:
  - name: notebook
    requests: {cpu: 8, memory: 64Gi, nvidia.com/gpu: 1}
    duration: {median: 50m, sigma: 1.1, max: 12h}
    overestimate: 3
  - name: experiment
    requests: {cpu: 16, memory: 128Gi, nvidia.com/gpu: 2}
    duration: {median: 1h, sigma: 1, max: 12h}
    overestimate: 3
  - name: finetune
    requests: {cpu: 40, memory: 320Gi, nvidia.com/gpu: 4}
    duration: {median: 80m, sigma: 0.8, max: 12h}
    overestimate: 2
  - name: train
    requests: {cpu: 80, memory: 640Gi, nvidia.com/gpu: 8}
    replicas: [1, 1, 1, 2]
    together: true
    duration: {median: 90m, sigma: 0.7, max: 12h}
    overestimate: 2
  - name: pretrain
    requests: {cpu: 80, memory: 640Gi, nvidia.com/gpu: 8}
    replicas: [2, 2, 4]
    together: true
    duration: {median: 2h, sigma: 0.6, max: 12h}
    overestimate: 2
  - name: etl
    requests: {cpu: 16, memory: 48Gi}
    replicas: [1, 2, 4, 8]
    duration: {distribution: pareto, min: 20m, alpha: 1.6, max: 8h}
    overestimate: 4
    node_selector: pool=cpu
