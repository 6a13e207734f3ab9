# A busy day on 32 GPUs. Users overestimate their run times, as they do.
span: 1d
load: 0.95
arrivals: {daily: 0.5, peak: 14h}

nodes:
  - {name: gpu, count: 4, resources: {cpu: 96, memory: 768Gi, nvidia.com/gpu: 8}}

teams:
  - {name: lab, users: 10, mix: {notebook: 6, finetune: 3, train: 1}}

shapes:
  - name: notebook
    requests: {cpu: 8, memory: 64Gi, nvidia.com/gpu: 1}
    duration: {median: 40m, sigma: 1.1, max: 8h}
    overestimate: 3
  - name: finetune
    requests: {cpu: 40, memory: 320Gi, nvidia.com/gpu: 4}
    duration: {median: 1h, sigma: 0.9, max: 8h}
    overestimate: 2
  - name: train
    requests: {cpu: 80, memory: 640Gi, nvidia.com/gpu: 8}
    replicas: [1, 1, 2]
    together: true
    duration: {median: 90m, sigma: 0.7, max: 8h}
    overestimate: 2
