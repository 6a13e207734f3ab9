#!/usr/bin/env python3
"""Checks record and validate against a real API server, kube-scheduler and Prometheus.

    local-cluster.sh check.py SCORIA [DIR]

DIR, if given, keeps the recordings.
"""

import atexit
import gzip
import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import api

SCORIA = sys.argv[1]
CLUSTER = Path(os.environ["CLUSTER"])
OUT = Path(sys.argv[2] if len(sys.argv) > 2 else CLUSTER)
MANIFESTS = Path(__file__).resolve().parents[1] / "kubernetes"
NODES, PODS, ARRIVALS, SCRAPE_INTERVAL = 12, 300, 45, 2
SECRET = "hunter2"
SUBMITTED = {}


def run(*command, text=None):
    return subprocess.run([str(word) for word in command], input=text, text=True, check=True, stdout=subprocess.PIPE).stdout


def expect(holds, what):
    print("ok  " if holds else "FAIL", what, flush=True)
    if not holds:
        sys.exit(1)


def wait_for(what, condition):
    deadline = time.time() + 300
    while not condition():
        if time.time() > deadline:
            expect(False, f"waiting for {what}")
        time.sleep(0.25)


def lines(folder):
    """Every whole line of a recording, oldest first."""
    journal = (folder / "recording.jsonl").read_text() if (folder / "recording.jsonl").exists() else ""
    parts = "".join(gzip.decompress(part.read_bytes()).decode() for part in sorted(folder.glob("part-*")))
    return [json.loads(line) for line in (parts + journal).split("\n")[:-1]]


def entries(folder, kind):
    return [line for line in lines(folder) if line.get("kind") == kind]


def pods_of(folder):
    return {e["pod"]["name"]: e for e in entries(folder, "Pod")}


def reached(folder):
    return max((line["mark"]["end"] for line in lines(folder) if "mark" in line), default=0) / 1e6


def in_gap(folder, start, end):
    return any(gap["since"] / 1e6 <= start and end <= gap["until"] / 1e6 for gap in entries(folder, "Gap"))


def record(folder, *flags):
    """Starts a recorder, and returns once it is up to date."""
    now = time.time()
    recorder = subprocess.Popen([SCORIA, "record", "--kubeconfig", CLUSTER / "record.kubeconfig", "--out", folder, *flags])
    atexit.register(recorder.kill)
    wait_for("the recorder", lambda: reached(folder) > now or recorder.poll() is not None)
    return recorder


def stop(recorder):
    recorder.send_signal(signal.SIGTERM)
    expect(recorder.wait() == 0, "a signal ends the recorder cleanly")


def pod_spec(cpu):
    return {"restartPolicy": "Never", "containers": [{
        "name": "main", "image": "work", "command": ["work", SECRET], "env": [{"name": "PASSWORD", "value": SECRET}],
        "resources": {"requests": {"cpu": str(cpu), "memory": f"{2 * cpu}Gi"}}}]}


def submit(name, cpu, seconds, **spec):
    SUBMITTED[name] = time.time()
    api.call("POST", "/api/v1/namespaces/default/pods", {"metadata": {"name": name, "annotations": {"seconds": str(seconds)}}, "spec": pod_spec(cpu) | spec})


def live_pods():
    return api.call("GET", "/api/v1/pods")["items"]


def check_manifests():
    # A dry run makes no namespace, so these come first. The recorder's rights are needed below.
    run("kubectl", "create", "namespace", "volcano-system")
    run("kubectl", "apply", "--server-side", "--warnings-as-errors", "-f", MANIFESTS / "record.yaml", "-f", MANIFESTS / "record-volcano.yaml")
    accepted = run("kubectl", "apply", "--server-side", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f", MANIFESTS)
    expect(accepted, f"the API server's dry run accepts the {len(accepted.splitlines())} objects in scripts/kubernetes")
    run("kubectl", "-n", "kube-system", "create", "role", "config", "--verb=list,watch", "--resource=configmaps", "--resource-name=scheduler")
    run("kubectl", "-n", "kube-system", "create", "rolebinding", "config", "--role=config", "--serviceaccount=scoria:scoria-record")


def submit_all(names):
    draw, start = random.Random(1), time.time()
    for name, at in zip(names, sorted(draw.uniform(0, ARRIVALS) for _ in names)):
        time.sleep(max(start + at - time.time(), 0))
        submit(name, draw.choice([1, 2, 2, 4]), draw.randint(6, 16))


def check_watch(folder):
    for i in range(NODES):
        size = {"cpu": "8", "memory": "32Gi", "pods": "110"}
        api.call("POST", "/api/v1/nodes", {"metadata": {"name": f"node-{i:02}"}, "status": {"capacity": size, "conditions": [{"type": "Ready", "status": "True"}]}})
    submit("service", 2, 3600)
    wait_for("the scheduler", lambda: live_pods()[0]["status"]["phase"] == "Running")
    service_node = live_pods()[0]["spec"]["nodeName"]
    flags = ["--config-map", "kube-system/scheduler"]
    recorder = record(folder, *flags)
    names = [f"pod-{i:03}" for i in range(PODS)]
    submitter = threading.Thread(target=submit_all, args=(names,))
    submitter.start()

    time.sleep(ARRIVALS / 4)
    recorder.kill()
    time.sleep(2)
    recorder = record(folder, *flags)
    expect(not entries(folder, "Gap"), "after kill -9, the recorder catches up with no gap")

    time.sleep(ARRIVALS / 4)
    recorder.kill()
    recorder.wait()
    came = time.time()
    submit("unseen", 0, 1, schedulerName="none")
    version = api.call("DELETE", "/api/v1/namespaces/default/pods/unseen")["metadata"]["resourceVersion"]
    went = time.time()
    run("etcdctl", "--endpoints", os.environ["ETCD_URL"], "compact", version)
    recorder = record(folder, *flags)
    wait_for("the gap", lambda: entries(folder, "Gap"))
    expect("unseen" not in pods_of(folder) and in_gap(folder, came, went), "once the server has forgotten its place, it notes a gap around the pod that it missed")

    submitter.join()
    wait_for("the pods to finish", lambda: len(live_pods()) == 1)
    wait_for("the recorder", lambda: all("until" in e for name, e in pods_of(folder).items() if name != "service"))
    stop(recorder)
    pods = pods_of(folder)
    lost = [name for name in SUBMITTED if name not in pods]
    expect(all(in_gap(folder, SUBMITTED[name], SUBMITTED[name]) for name in lost) and len(entries(folder, "Pod")) == len(SUBMITTED) - len(lost),
           f"{len(pods)} pods are recorded once each, and the other {len(lost)} came in the gap")
    expect(SECRET not in str(lines(folder)) and folder.stat().st_mode & 0o077 == 0, "the folder is private, and has no command or environment")
    run(SCORIA, "run", "--trace", folder, "--out", OUT / "replay", "--force")
    placements = json.loads(run(SCORIA, "show", OUT / "replay", "placements", "--format", "json"))
    expect([p["node"] for p in placements if p["pod"] == "service"] == [service_node], "the pod that was already running starts on its own node")


def check_validate(folder):
    print(run(SCORIA, "validate", "--trace", folder))
    verdict = json.loads(run(SCORIA, "validate", "--trace", folder, "--format", "json"))["verdict"]
    expect(verdict == "good", f"the replay is {verdict}")
    fewer = ["--nodes", f"all={NODES * 2 // 3}"]
    print(run(SCORIA, "validate", "--trace", folder, *fewer))
    verdict = json.loads(run(SCORIA, "validate", "--trace", folder, *fewer, "--format", "json"))["verdict"]
    expect(verdict != "good", f"without a third of the nodes, it is {verdict}")


def check_prometheus(watched, folder):
    print(run(SCORIA, "record", "--prometheus", os.environ["PROMETHEUS_URL"], "--since", "2h", "--out", folder))
    truth, pods = pods_of(watched), pods_of(folder)
    for name in SUBMITTED.keys() - truth.keys():
        pods.pop(name, None)  # a scrape may have caught what the watch's gap hid
    expect(sorted(pods) == sorted(truth), f"Prometheus gives the same {len(truth)} pods")

    def requests(source):
        specs = {e["uid"]: e["object"]["containers"][0]["resources"]["requests"] for e in entries(source, "PodSpec")}
        return {name: (specs[e["pod"]["spec"]], e["pod"]["node"]) for name, e in pods_of(source).items() if name in truth}

    def times(e):
        return [t / 1e6 for t in (e["since"], e["pod"]["bound"], e["pod"].get("ended", 0))]

    expect(requests(folder) == requests(watched), "with the same requests and nodes")
    # On a loaded machine scrapes fail, and a recording makes no claim on what ended in a gap.
    errors = [abs(a - b) for name in truth if "vanished" not in (truth[name]["pod"].get("outcome"), pods[name]["pod"].get("outcome"))
              for a, b in zip(times(truth[name]), times(pods[name]))]
    expect(len(errors) > 2 * PODS and max(errors) <= SCRAPE_INTERVAL, f"and {len(errors)} times within {max(errors):.2f} s, at a scrape interval of {SCRAPE_INTERVAL} s")


def check_volcano(folder):
    def apply(*objects):
        run("kubectl", "apply", "-f", "-", text=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))

    def definition(kind, group, version, scope):
        return {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": f"{kind.lower()}s.{group}"}, "spec": {
            "group": group, "scope": scope, "names": {"kind": kind, "plural": kind.lower() + "s"},
            "versions": [{"name": version, "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}}]}}

    scheduling = "scheduling.volcano.sh"
    if "VOLCANO_CRDS" in os.environ:  # a folder with Volcano's own definitions
        run("kubectl", "apply", "--server-side", "-f", os.environ["VOLCANO_CRDS"])
    else:
        apply(definition("Queue", scheduling, "v1beta1", "Cluster"), definition("PodGroup", scheduling, "v1beta1", "Namespaced"), definition("Job", "batch.volcano.sh", "v1alpha1", "Namespaced"))
    run("kubectl", "wait", "--for=condition=established", "--timeout=5m", "crd", "--all")
    config = f"actions: enqueue, allocate\ntiers:\n- plugins: [{{name: gang}}, {{name: predicates}}]\nmetrics: {{elasticsearch.password: {SECRET}}}\n"
    run("kubectl", "-n", "volcano-system", "create", "configmap", "volcano-scheduler-configmap", "--from-literal", "volcano-scheduler.conf=" + config)
    recorder = record(folder, "--anonymize")

    # No Volcano runs here, so this makes the pods that its controller and scheduler would.
    def pod(name, notes):
        return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "annotations": notes | {"seconds": "2"}}, "spec": pod_spec(1) | {"schedulerName": "volcano", "nodeName": "node-00"}}

    task = {"name": "worker", "replicas": 2, "template": {"spec": pod_spec(1)}}
    apply({"apiVersion": scheduling + "/v1beta1", "kind": "Queue", "metadata": {"name": "vision"}, "spec": {"weight": 3}},
          {"apiVersion": scheduling + "/v1beta1", "kind": "PodGroup", "metadata": {"name": "spark"}, "spec": {"queue": "vision", "minMember": 3}},
          {"apiVersion": "batch.volcano.sh/v1alpha1", "kind": "Job", "metadata": {"name": "train"}, "spec": {"queue": "vision", "minAvailable": 2, "tasks": [task]}},
          *(pod(f"spark-{i}", {"scheduling.k8s.io/group-name": "spark"}) for i in range(3)),
          *(pod(f"train-worker-{i}", {"volcano.sh/job-name": "train", "volcano.sh/task-spec": "worker"}) for i in range(2)))
    kinds = [f"Queue.{scheduling}", f"PodGroup.{scheduling}", "Job.batch.volcano.sh"]
    wait_for("Volcano's objects", lambda: all(entries(folder, kind) for kind in kinds) and sum("ended" in e["pod"] for e in pods_of(folder).values()) == 5)
    stop(recorder)
    stored = str(lines(folder)) + (folder / "scheduler.conf").read_text()
    expect(not any(word in stored for word in [SECRET, "vision", "spark", "train", "worker", "node-0"]), "--anonymize leaves no name")
    run(SCORIA, "run", "--trace", folder, "--out", OUT / "volcano-replay", "--force")
    sizes = Counter((p["job"], p["queue"]) for p in json.loads(run(SCORIA, "show", OUT / "volcano-replay", "placements", "--format", "json")))
    queue = entries(folder, kinds[0])[0]["object"]["metadata"]["name"]
    expect(sorted((pods, of) for (_, of), pods in sizes.items() if pods > 1) == [(2, queue), (3, queue)], "Volcano's Job, PodGroup and Queue are recorded, and replay as two gangs")


check_manifests()
check_watch(OUT / "watched")
check_prometheus(OUT / "watched", OUT / "scraped")
check_volcano(OUT / "volcano")
check_validate(OUT / "watched")
