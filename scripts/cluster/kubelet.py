#!/usr/bin/env python3
"""Stands in for every node's kubelet. It runs a bound pod for the seconds in its
annotation "seconds", marks it as succeeded, and deletes it a little later."""

import threading
import time

import api

LINGER = 6


def stamp():
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def run(pod, evicted):
    meta = pod["metadata"]
    path = f"/api/v1/namespaces/{meta['namespace']}/pods/{meta['name']}"
    began = stamp()

    def report(phase, state):
        containers = [{"name": c["name"], "image": c["image"], "state": state} for c in pod["spec"]["containers"]]
        api.call("PATCH", path + "/status", {"status": {"phase": phase, "startTime": began, "containerStatuses": containers}})

    report("Running", {"running": {"startedAt": began}})
    stopped = evicted.wait(float(meta["annotations"]["seconds"]))
    report("Failed" if stopped else "Succeeded", {"terminated": {"exitCode": 143 if stopped else 0, "startedAt": began, "finishedAt": stamp()}})
    time.sleep(0 if stopped else LINGER)
    api.call("DELETE", path + "?gracePeriodSeconds=0")


running = {}
for pod in api.watch("/api/v1/pods"):
    meta = pod["metadata"]
    if "nodeName" in pod["spec"] and "seconds" in meta.get("annotations", {}):
        if meta["uid"] not in running:
            running[meta["uid"]] = threading.Event()
            threading.Thread(target=run, args=(pod, running[meta["uid"]]), daemon=True).start()
        if "deletionTimestamp" in meta:
            running[meta["uid"]].set()
