"""Times first fit in Python on 100 nodes, and checks that it places every pod as the built-in fcfs does."""

import argparse
import gzip
import os
import random
import tempfile
import time
from pathlib import Path

import scoria


def first_fit(cluster: scoria.Cluster) -> None:
    for job in cluster.waiting:
        if not job.fits:
            break
        cpu, memory = job.roles[0].requests["cpu"], job.roles[0].requests["memory"]
        cluster.start(job, on=[next(node for node in cluster.nodes if node.free["cpu"] >= cpu and node.free["memory"] >= memory)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=20_000)
    jobs = parser.parse_args().jobs
    draw = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        fleet, trace = Path(folder, "nodes.csv"), Path(folder, "jobs.csv")
        fleet.write_text("name,cpu,memory\n" + "".join(f"n{i:03},32,128Gi\n" for i in range(100)))
        # These ask for nine tenths of the CPUs.
        rows = (f"j{i},{i + draw.random():.3f},{draw.expovariate(1 / 464) + 1:.3f},{2 ** draw.randrange(5)},4Gi\n" for i in range(jobs))
        trace.write_text("job,submit,duration,cpu,memory\n" + "".join(rows))

        out, before, began = Path(folder, "out"), os.times(), time.perf_counter()
        mine = scoria.run(first_fit, fleet=fleet, trace=trace, out=out)
        wall, processor = time.perf_counter() - began, sum(os.times()[:4]) - sum(before[:4])
        decisions = gzip.decompress((out / "choices.jsonl.gz").read_bytes()).count(b"\n")
        if not mine.tables["placements"].equals(scoria.run("fcfs", fleet=fleet, trace=trace).tables["placements"]):
            raise SystemExit("the placements differ from those of fcfs")
    print(f"{jobs} pods placed as fcfs does, with a mean wait of {mine.metrics['wait.mean']:.1f} s")
    for count, what in [(decisions, "decisions to start or to wait"), (jobs, "placements")]:
        print(f"{count / wall:.0f} {what} a second; {count / processor:.0f} by the processor time of Python and Scoria together")


if __name__ == "__main__":
    main()
