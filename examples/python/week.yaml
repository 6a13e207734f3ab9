# A week of training jobs on 64 GPUs of three generations. The fastest come first, so that
# a baseline that takes the first free node is at no disadvantage.
span: 7d
load: 1.1
arrivals: {daily: 0.5, peak: 14h}

nodes:
  - {name: a100, count: 2, resources: {cpu: 64, nvidia.com/gpu: 8}, labels: nvidia.com/gpu.product=A100}
  - {name: v100, count: 3, resources: {cpu: 64, nvidia.com/gpu: 8}, labels: nvidia.com/gpu.product=V100}
  - {name: t4, count: 3, resources: {cpu: 64, nvidia.com/gpu: 8}, labels: nvidia.com/gpu.product=T4}

teams:
  - {name: lab, users: 12}

shapes:
  - {name: small, share: 12, requests: {cpu: 4, nvidia.com/gpu: 1}, duration: {median: 40m, sigma: 1.4, max: 1d}, overestimate: 4}
  - {name: medium, share: 4, requests: {cpu: 16, nvidia.com/gpu: 4}, duration: {median: 90m, sigma: 1.2, max: 1d}, overestimate: 4}
  - name: large
    requests: {cpu: 32, nvidia.com/gpu: 8}
    replicas: [1, 1, 2]
    together: true
    duration: {median: 3h, sigma: 1, max: 1d}
    overestimate: 4
