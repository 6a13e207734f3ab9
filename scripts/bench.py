#!/usr/bin/env python3
"""Times whole `scoria` processes, reading and writing included.

examples:
  scripts/bench.py                              openb and busy, built from this checkout
  scripts/bench.py compare                      100 runs of openb: four recipes on 25 seeds
  scripts/bench.py kth-fcfs kth-easy kth-exact  KTH-SP2 under fcfs, and under easy with either estimates
  scripts/bench.py fgd                          openb's GPUs filled by Fragmentation Gradient Descent
  scripts/bench.py busy large --runs 3
  scripts/bench.py busy seeded evictions        busy with a seed, and with priorities, preempt and reclaim
  scripts/bench.py busy kube-busy               any workload, and the same under kube-scheduler's default profile
  scripts/bench.py kth-slurm slurm-busy         KTH-SP2, and any workload, under the recipe slurm
  scripts/bench.py gang-10000 queues-1000       one gang of that many pods; busy over that many queues
  scripts/bench.py burst-100000 explain         busy's first jobs, all at time 0; explain on busy's last pod
  scripts/bench.py autoscaled                   busy with every kind of node in a pool that may be empty
  scripts/bench.py easy-backlog                 any workload under easy, conservative, srtf, las, tiresias, tetris or gavel
  scripts/bench.py slurm-estimated-20000        that many of busy's jobs, with time limits of up to four times their length
  scripts/bench.py kube-priorities-100000       that many of busy's jobs, with three priorities drawn at random
  scripts/bench.py slurm-overloaded-5000        that many with such limits, arriving three times as fast
  scripts/bench.py kube-distinct-10000          that many at time 0, of which no two are alike
  scripts/bench.py openb --flags=--exhaustive
  scripts/bench.py busy --against ./old-scoria  alternates the two programs
"""
import argparse
import csv
import functools
import multiprocessing
import os
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import namedtuple
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
Sample = namedtuple("Sample", "wall cpu mebibytes")
RECIPES = ("kube", "slurm", "easy", "conservative", "srtf", "las", "tiresias", "tetris", "gavel")
KTH = {"kth-fcfs": ["--config=fcfs"], "kth-easy": ["--config=easy"], "kth-exact": ["--config=easy", "--exact-estimates"],
       "kth-slurm": ["--config=slurm"]}


def inputs(name, shared, scratch):
    """Returns the flags that name a workload's files, which it writes if need be."""
    if name == "openb":
        data = shared / "data/openb"
        return ["--fleet", data / "openb_node_list_all_node.csv", "--trace", data / "openb_pod_list_default.csv"]
    folder = Path(name)
    if not (folder / "jobs.csv").exists():
        folder = scratch / name
    if not (folder / "jobs.csv").exists():
        subprocess.run([sys.executable, shared / "bench/make_workload.py", name, folder], check=True)
    return ["--fleet", folder / "nodes.csv", "--trace", folder / "jobs.csv"]


def varied(name, shared, scratch, change):
    """Returns the flags for busy's fleet and its jobs as a function changes them."""
    *flags, trace = inputs("busy", shared, scratch)
    with open(trace, newline="") as source:
        jobs = change(list(csv.DictReader(source)), random.Random(1))
    with open(scratch / f"{name}.csv", "w", newline="") as target:
        writer = csv.DictWriter(target, jobs[0])
        writer.writeheader()
        writer.writerows(jobs)
    return [*flags, target.name]


def estimated(size, jobs, lots):
    return [dict(job, estimate=int(int(job["duration"]) * lots.uniform(1, 4))) for job in jobs[:size]]


# Each takes a size, and busy's jobs and a seeded generator.
SCALED = {
    "gang": lambda size, jobs, _: [dict(job="gang", submit=0, duration=100, replicas=size, cpu="500m", memory="1Gi")],
    "queues": lambda size, jobs, lots: [dict(job, queue=f"q{lots.randrange(size)}") for job in jobs],
    "burst": lambda size, jobs, _: [dict(job, submit=0) for job in jobs[:size]],
    "estimated": estimated,
    "overloaded": lambda *given: [dict(job, submit=int(job["submit"]) // 3) for job in estimated(*given)],
    "priorities": lambda size, jobs, lots: [dict(job, priority=lots.choice([0, 10, 100])) for job in jobs[:size]],
    "distinct": lambda size, jobs, _: [dict(job, submit=0, memory=int(job["memory"][:-2]) * 2**20 + i) for i, job in enumerate(jobs[:size])],
}


def arguments(name, shared, scratch, scoria):
    """Returns the command and flags that a workload stands for."""
    kind, _, size = name.partition("-")
    if kind in RECIPES:
        return [*arguments(size, shared, scratch, scoria), f"--config={kind}"]
    if kind in SCALED and size.isdigit():
        return ["run", *varied(name, shared, scratch, functools.partial(SCALED[kind], int(size)))]
    if name == "seeded":
        return ["run", *inputs("busy", shared, scratch), "--seed=1"]
    if name == "autoscaled":
        return ["run", *inputs("busy", shared, scratch), "--autoscale=all=0..x1"]
    if name == "evictions":
        default = subprocess.check_output([scoria, "recipes", "default"], text=True)
        (scratch / "evictions.conf").write_text(default.replace("allocate, backfill", "allocate, preempt, reclaim, backfill"))
        flags = varied(name, shared, scratch, functools.partial(SCALED["priorities"], None))
        return ["run", *flags, "--config", scratch / "evictions.conf"]
    if name == "explain":
        subprocess.run([scoria, "run", *inputs("busy", shared, scratch), "--out", scratch / "explained"], stdout=subprocess.DEVNULL, check=True)
        placements = subprocess.check_output([scoria, "show", scratch / "explained", "placements", "--format=csv"], text=True)
        return ["explain", scratch / "explained", "--pod", placements.splitlines()[-1].split(",")[0]]
    if name == "compare":
        recipes = [f"--config={recipe}" for recipe in ("default", "spread", "binpack", "gpu-pack")]
        return ["compare", *inputs("openb", shared, scratch), *recipes, "--seeds=25"]
    if name in KTH:
        return ["run", "--trace", shared / "data/swf/KTH-SP2-filtered.swf.gz", *KTH[name]]
    if name == "fgd":
        data = shared / "data/openb"
        return ["run", "--fleet", data / "openb_node_list_gpu_node.csv", "--trace", data / "openb_pod_list_default.csv",
                "--config=fgd", "--fill=1.3", "--seed=1"]
    return ["run", *inputs(name, shared, scratch)]


def measure(command, out):
    start = time.perf_counter()
    saves = command[1] != "explain"
    process = subprocess.Popen([*command, "--out", out] if saves else command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, shlex.join(map(str, command)))
    if saves:
        shutil.rmtree(out)
    # macOS counts bytes, and Linux kibibytes.
    return Sample(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def report(name, programs, samples):
    medians = [statistics.median(sample.wall for sample in taken) for taken in samples]
    for i, (program, taken) in enumerate(zip(programs, samples)):
        walls = [sample.wall for sample in taken]
        line = (f"{name:24} {medians[i]:8.3f} {min(walls):8.3f} {max(walls):8.3f}"
                f" {statistics.median(sample.cpu for sample in taken):8.3f} {max(sample.mebibytes for sample in taken):9.0f}")
        print(line + (f"  {program}: {medians[i] / medians[0]:.2f} times as long" if i else ""), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workloads", nargs="*", default=["openb", "busy"], metavar="WORKLOAD",
                        help="openb, compare, a name that bench/make_workload.py knows, or a folder with nodes.csv and jobs.csv")
    parser.add_argument("--runs", type=int, default=5, help="runs of each program on each workload (5)")
    parser.add_argument("--flags", type=shlex.split, default=[], help="more flags for the command")
    parser.add_argument("--scoria", help="the program to time (a fresh build)")
    parser.add_argument("--against", help="a second program, run in turn with the first")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="the folder with bench/ and data/ (../shared)")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")

    # A process's peak memory starts from its parent's, so the runs get a parent that stays small.
    with tempfile.TemporaryDirectory() as scratch, multiprocessing.get_context("spawn").Pool(1) as launcher:
        scratch = Path(scratch)
        if not args.scoria:
            args.scoria = scratch / "scoria"
            subprocess.run(["go", "build", "-o", args.scoria, "./cmd/scoria"], cwd=ROOT, check=True)
        programs = [program for program in (args.scoria, args.against) if program]
        print(f"{'workload':24} {'median s':>8} {'least':>8} {'most':>8} {'CPU s':>8} {'peak MiB':>9}", flush=True)
        commands = {name: [*arguments(name, args.shared, scratch, args.scoria), *args.flags] for name in args.workloads}
        # The workloads take turns, so that a slow spell of the machine falls on all alike.
        rounds = [{name: [launcher.apply(measure, ([program, *flags], scratch / "out")) for program in programs]
                   for name, flags in commands.items()} for _ in range(args.runs)]
        for name in commands:
            report(name, programs, list(zip(*(taken[name] for taken in rounds))))


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(str(error))
