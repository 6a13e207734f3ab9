# A month of a GPU cluster that five teams share. See docs/capacity-planning.md.
span: 30d
load: 0.45
arrivals: {daily: 0.5, peak: 14h, weekend: 0.5}

nodes:
  - name: h100
    count: 40
    resources: {cpu: 96, memory: 1Ti, nvidia.com/gpu: 8}
    labels: nvidia.com/gpu.product=H100
  - name: a100
    count: 24
    resources: {cpu: 96, memory: 1Ti, nvidia.com/gpu: 8}
    labels: nvidia.com/gpu.product=A100

teams:
  - {name: llm, share: 3, users: 6, mix: {debug: 6, finetune: 4, train: 2, notebook: 2}}
  - {name: vision, share: 3, users: 8, mix: {debug: 4, finetune: 2, train: 0.3, notebook: 5, experiment: 4}}
  - {name: speech, share: 2, users: 4, mix: {debug: 3, finetune: 2, notebook: 5, experiment: 4}}
  - {name: search, share: 2, users: 5, mix: {debug: 1, notebook: 5, experiment: 5}}
  - {name: research, share: 1, users: 4, mix: {debug: 4, finetune: 3, train: 1, notebook: 3}}

shapes:
  - name: debug
    requests: {cpu: 8, memory: 96Gi, nvidia.com/gpu: 1}
    duration: {median: 90m, sigma: 1, max: 1d}
    node_selector: nvidia.com/gpu.product=H100
  - name: finetune
    requests: {cpu: 40, memory: 384Gi, nvidia.com/gpu: 4}
    duration: {median: 4h, sigma: 0.9, max: 2d}
    node_selector: nvidia.com/gpu.product=H100
  - name: train
    requests: {cpu: 80, memory: 768Gi, nvidia.com/gpu: 8}
    replicas: [1, 1, 2, 2, 4, 8]
    together: true
    duration: {median: 8h, sigma: 0.7, max: 2d}
    node_selector: nvidia.com/gpu.product=H100
  - name: notebook
    requests: {cpu: 8, memory: 96Gi, nvidia.com/gpu: 1}
    duration: {median: 3h, sigma: 1, max: 2d}
    node_selector: nvidia.com/gpu.product=A100
  - name: experiment
    requests: {cpu: 40, memory: 384Gi, nvidia.com/gpu: 4}
    duration: {median: 6h, sigma: 0.9, max: 2d}
    node_selector: nvidia.com/gpu.product=A100
