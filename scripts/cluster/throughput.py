#!/usr/bin/env python3
"""Measures how many pods a second the real kube-scheduler binds: local-cluster.sh throughput.py [NODES [PODS]]

The pods are all made first, for a scheduler of its own that starts after them and may send as
many requests as it likes. The clock runs from the first binding to the last.
"""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import api

NODES, PODS = [*map(int, sys.argv[1:]), *(1000, 10_000)[len(sys.argv) - 1:]]
PATH = "/api/v1/namespaces/default/pods"


def add_node(i):
    size = {"cpu": "64", "memory": "256Gi", "pods": "110"}
    api.call("POST", "/api/v1/nodes", {"metadata": {"name": f"node-{i}"}, "status": {"capacity": size}})


def add_pod(i):
    container = {"name": "main", "image": "work", "resources": {"requests": {"cpu": "4", "memory": "16Gi"}}}
    api.call("POST", PATH, {"metadata": {"name": f"pod-{i}"}, "spec": {"schedulerName": "timed", "containers": [container]}})


if PODS > 16 * NODES:
    sys.exit("a node has room for 16 pods")
with ThreadPoolExecutor(4) as pool:
    list(pool.map(add_node, range(NODES)))
    list(pool.map(add_pod, range(PODS)))

config = Path(os.environ["CLUSTER"], "timed.json")
config.write_text(json.dumps({
    "apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration", "profiles": [{"schedulerName": "timed"}],
    "clientConnection": {"kubeconfig": os.environ["KUBECONFIG"], "qps": -1}, "leaderElection": {"leaderElect": False}}))
bound = api.send("GET", PATH + "?watch=1&fieldSelector=spec.nodeName!=")
with open(config.with_suffix(".log"), "w") as log:
    scheduler = subprocess.Popen(["kube-scheduler", "--config", config, "--secure-port", "0"], stderr=log)
try:
    times = [time.perf_counter() for _ in zip(range(PODS), bound)]
finally:
    scheduler.kill()
usage = os.wait4(scheduler.pid, 0)[2]
if len(times) < PODS:
    sys.exit(f"the watch ended after {len(times)} bindings")
print(f"{PODS} pods on {NODES} nodes: {(PODS - 1) / (times[-1] - times[0]):.0f} a second,"
      f" and {PODS / (usage.ru_utime + usage.ru_stime):.0f} for each second of the scheduler's own processor time")
