#!/usr/bin/env python3
"""Holds `scoria check` against a real kube-scheduler: check_kube.py SCORIA KUBE-SCHEDULER [FILE...].

The scheduler must accept the recipes, their resolved forms and a tuned best.conf, and refuse just
those of the test files in which check finds an error. Each FILE is compared too.
"""
import http.server
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

FINDINGS = Path(__file__).resolve().parent.parent / "policies/kube/testdata/findings.txtar"
HEADER = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"


class EmptyServer(http.server.BaseHTTPRequestHandler):
    """Stands in for the API server, which the scheduler asks one question before it writes its file."""

    def do_GET(self):
        self.send_error(404)

    def log_message(self, *_):
        pass


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def files(scoria, scratch):
    """Yields the name and the text of each configuration."""
    for recipe in ("kube", "kube-pack"):
        yield recipe, output(scoria, "recipes", recipe)
        yield recipe + "-resolved", output(scoria, "check", recipe, "--resolved")
    (scratch / "nodes.csv").write_text("name,cpu,memory,nvidia.com/gpu\n" + "".join(f"n{i},32,128Gi,4\n" for i in range(10)))
    (scratch / "jobs.csv").write_text("job,submit,duration,cpu,memory,nvidia.com/gpu\n" +
                                      "".join(f"j{i},{60 * i},{300 + i * 37 % 600},{1 + i % 4},{2 + i % 7}Gi,{i % 2}\n" for i in range(400)))
    output(scoria, "tune", "--fleet", scratch / "nodes.csv", "--trace", scratch / "jobs.csv", "--config=kube",
           "--minimize=nodes.in_use.mean", "--budget=30", "--out", scratch / "tuned")
    best = (scratch / "tuned/best.conf").read_text()
    if best == output(scoria, "recipes", "kube"):
        sys.exit("tune changed nothing, so its best.conf shows nothing")
    yield "best", best
    parts = re.split(r"(?m)^-- (\S+) --\n", FINDINGS.read_text())[1:]
    for name, text in zip(parts[::2], parts[1::2]):
        yield name, text if text.startswith("apiVersion") else HEADER + text


def main(scoria, scheduler, *more):
    compared = refused = differing = 0
    with tempfile.TemporaryDirectory() as scratch, http.server.HTTPServer(("127.0.0.1", 0), EmptyServer) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        scratch = Path(scratch)
        flags = [f"--master=http://127.0.0.1:{server.server_port}", "--secure-port=0", f"--write-config-to={scratch}/written"]
        for name, text in [*files(scoria, scratch), *((path, Path(path).read_text()) for path in more)]:
            path = scratch / "given"
            path.write_text(text)
            real = subprocess.run([scheduler, f"--config={path}", *flags], capture_output=True, text=True, timeout=60)
            ours = subprocess.run([scoria, "check", path], capture_output=True, text=True)
            compared, refused = compared + 1, refused + bool(real.returncode)
            if bool(real.returncode) != (ours.returncode == 2 or name.endswith("elsewhere")):
                differing += 1
                print(f"{name}: kube-scheduler exited {real.returncode}: {real.stderr[-300:]}\ncheck exited {ours.returncode}: {ours.stdout[:300]}")
            elif not real.returncode and subprocess.run([scoria, "check", scratch / "written"], capture_output=True).returncode > ours.returncode:
                differing += 1
                print(f"{name}: check finds more in it once kube-scheduler has written out its defaults")
    print(f"{compared - differing} of {compared} configurations get the same verdict; kube-scheduler refused {refused}")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
