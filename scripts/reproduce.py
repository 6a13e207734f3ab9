#!/usr/bin/env python3
"""Repeats the published results in docs/validation.md, and prints them beside Scoria's.

Exits with 1 if any is not reproduced.

examples:
  scripts/reproduce.py ../shared/data
  scripts/reproduce.py ../shared/data --only kth --only drf
"""
import argparse
import csv
import gzip
import io
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# The name, the flags, the mean wait and bounded slowdown, and the tolerance: 0 is to the last digit.
KTH = [
    ("FCFS", ["--config", "fcfs"], "353776.41", "6814.9733", 0),
    ("EASY, exact run times", ["--config", "easy", "--exact-estimates"], "6327.68", "71.7224", 0),
    ("EASY, users' estimates", ["--config", "easy"], "6836.87", "92.5765", 0.005),
]
GPU_POLICIES = ["random", "dot-product", "gpu-clustering", "gpu-packing", "best-fit", "fgd"]
GPU_TABLE = {
    "default": [87.47, 90.85, 91.88, 92.00, 93.08, 95.39],
    "gpuspec33": [86.46, 89.14, 92.12, 93.22, 93.09, 94.55],
    "multigpu50": [90.27, 94.85, 95.81, 96.18, 95.74, 97.18],
}


class Bench:
    """Runs the program, and prints rows of Markdown tables."""

    def __init__(self, scoria, data, scratch):
        self.scoria, self.data, self.scratch, self.failures = scoria, data, scratch, 0

    def run(self, command, *flags):
        subprocess.run([self.scoria, command, *flags, "--out", self.scratch / "out", "--force"], check=True, stdout=subprocess.DEVNULL)

    def table(self, name):
        text = subprocess.check_output([self.scoria, "show", self.scratch / "out", name, "--format", "csv"], text=True)
        return list(csv.DictReader(io.StringIO(text)))

    def write(self, name, lines):
        (self.scratch / name).write_text("\n".join(lines) + "\n")
        return self.scratch / name

    def head(self, title, *columns):
        print(f"\n{title}\n\n| {' | '.join(columns)} | Agrees |\n{'|---' * (len(columns) + 1)}|")

    def row(self, agrees, *cells):
        self.failures += not agrees
        print(f"| {' | '.join(map(str, cells))} | {'yes' if agrees else 'NO'} |", flush=True)


def published_waits(path):
    with gzip.open(path, "rt") as lines:
        rows = (line.split() for line in lines if line.strip() and not line.startswith(";"))
        return {int(row[0]): float(row[2]) for row in rows}


def kth(bench):
    bench.head("Backfilling on KTH-SP2", "Policy", "Figure", "Published", "Scoria")
    for name, flags, wait, slowdown, tolerance in KTH:
        bench.run("run", "--trace", bench.data / "swf/KTH-SP2-filtered.swf.gz", *flags)
        summary = {row["metric"]: row["value"] for row in bench.table("summary")}
        for figure, metric, published in ("mean wait, s", "wait.mean", wait), ("mean bounded slowdown", "slowdown.mean", slowdown):
            ours = f"{float(summary[metric]):.{len(published.partition('.')[2])}f}"
            bench.row(abs(float(ours) / float(published) - 1) <= tolerance, name, figure, published, ours)
        if "--exact-estimates" in flags:
            waits = published_waits(bench.data / "swf/published/KTH-SP2.easy-exact-runtimes.swf.gz")
            same = sum(waits.get(int(job["job"])) == float(job["wait"]) for job in bench.table("jobs"))
            bench.row(same == len(waits), name, "jobs with the published wait", len(waits), same)


def drf(bench):
    bench.head("The example of the DRF paper", "User", "Published", "Scoria")
    users = {"A": ("1,4G", 3, "memory"), "B": ("3,1G", 2, "cpu")}
    jobs = [f"{user}{i},0,60,{user},{size}" for user, (size, _, _) in users.items() for i in range(10)]
    bench.run("run", "--config", "user-drf", "--fleet", bench.write("nodes.csv", ["name,cpu,memory", "pool,9,18G"]),
              "--trace", bench.write("jobs.csv", ["job,submit,duration,user,cpu,memory", *jobs]))
    first = [job for job in bench.table("jobs") if float(job["start"]) == 0]
    for user, (_, tasks, dominant) in users.items():
        own = [job["dominant_resource"] for job in first if job["job"].startswith(user)]
        published, ours = f"{tasks} tasks, dominant in {dominant}", f"{len(own)} tasks, dominant in {', '.join(sorted(set(own)))}"
        bench.row(published == ours, user, published, ours)


def erlang_c(servers, load):
    blocking = 1
    for n in range(1, servers + 1):
        blocking = load * blocking / (n + load * blocking)
    return blocking / (1 - load / servers * (1 - blocking))


def erlang(bench):
    runs, jobs, warmup, service = 10, 30_000, 3_000, 100
    student = 3.250  # for 99% and 9 degrees of freedom
    bench.head("M/M/c queues", "Servers", "Utilization", "Figure", "Erlang C", "Scoria")
    for servers, load in (1, 0.5), (4, 3), (16, 14):
        fleet = bench.write("nodes.csv", ["name,cpu,memory", *(f"n{i},1,1Gi" for i in range(servers))])
        samples = []
        for seed in range(runs):
            draw, now, lines = random.Random(f"{servers} {seed}").expovariate, 0, ["job,submit,duration,cpu"]
            for i in range(jobs):
                now += draw(load / service)
                lines.append(f"j{i},{now:.6f},{draw(1 / service):.6f},1")
            bench.run("run", "--config", "fcfs", "--fleet", fleet, "--trace", bench.write("jobs.csv", lines))
            waits = [float(job["wait"]) for job in bench.table("jobs")[warmup:]]
            samples.append((statistics.fmean(wait > 0 for wait in waits), statistics.fmean(waits)))
        chance = erlang_c(servers, load)
        for figure, theory, values in zip(["chance of waiting", "mean wait, s"], [chance, chance * service / (servers - load)], zip(*samples)):
            mean, margin = statistics.fmean(values), student * statistics.stdev(values) / runs**0.5
            bench.row(abs(mean - theory) <= margin, servers, f"{load / servers:.1%}", figure, f"{theory:.3f}", f"{mean:.3f} ± {margin:.3f}")


def fgd(bench):
    bench.head("GPUs allocated when the fleet is filled, in percent", "Pod list", "Policy", "Published", "Scoria", "Standard deviation")
    configs = [word for policy in GPU_POLICIES for word in ("--config", policy)]
    for pods, figures in GPU_TABLE.items():
        bench.run("compare", "--fleet", bench.data / "openb/openb_node_list_gpu_node.csv",
                  "--trace", bench.data / f"openb/openb_pod_list_{pods}.csv", "--fill", "1.3", "--seeds", "10", *configs)
        runs = bench.table("runs")
        peaks = {policy: [100 * float(run["peak.nvidia.com/gpu"]) for run in runs if run["config"] == policy] for policy in GPU_POLICIES}
        means = {policy: statistics.fmean(values) for policy, values in peaks.items()}
        for policy, published in zip(GPU_POLICIES, figures):
            agrees = abs(means[policy] - published) <= 1 and means[policy] <= means["fgd"]
            bench.row(agrees, pods, policy, f"{published:.2f}", f"{means[policy]:.2f}", f"{statistics.stdev(peaks[policy]):.2f}")


def main():
    parts = {part.__name__: part for part in (kth, drf, erlang, fgd)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with swf/ and openb/")
    parser.add_argument("--only", action="append", choices=parts, help="repeat only this part; may be repeated")
    parser.add_argument("--scoria", help="the program to run (a fresh build)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.scoria or Path(scratch) / "scoria", args.data, Path(scratch))
        if not args.scoria:
            subprocess.run(["go", "build", "-o", bench.scoria, "./cmd/scoria"], cwd=ROOT, check=True)
        for name in args.only or parts:
            parts[name](bench)
    if bench.failures:
        sys.exit(f"\nNot reproduced: {bench.failures}")


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(str(error))
