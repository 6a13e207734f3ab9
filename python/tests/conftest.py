"""The tests need scoria on the PATH."""

import random
from pathlib import Path
from typing import Any

import pytest

Files = dict[str, Any]


def write(folder: Path, nodes: str, jobs: str) -> Files:
    files = {"fleet": folder / "nodes.csv", "trace": folder / "jobs.csv"}
    files["fleet"].write_text(nodes)
    files["trace"].write_text(jobs)
    return files


@pytest.fixture
def small(tmp_path: Path) -> Files:
    nodes = "name,cpu,nvidia.com/gpu,labels\na,8,2,nvidia.com/gpu.product=K80\nb,8,2,nvidia.com/gpu.product=V100\n"
    return write(tmp_path, nodes, "job,submit,duration,cpu,nvidia.com/gpu,replicas\nlong,0,100,1,2,2\nshort,10,20,1,1,1\n")


@pytest.fixture
def busy(tmp_path: Path) -> Files:
    """Gangs, selectors and jobs that take no time, on a fleet that is too small for them."""
    draw = random.Random(1)
    nodes = "name,cpu,nvidia.com/gpu,labels\n" + "".join(f"n{i},16,{4 + 4 * (i % 2)},rack={i % 3}\n" for i in range(6))
    jobs = "job,submit,duration,cpu,nvidia.com/gpu,replicas,min_available,node_selector,queue\n"
    for i in range(150):
        replicas = draw.choice([1, 1, 1, 2, 3])
        cells = [f"j{i}", i * 10 + draw.randrange(3) * 10, draw.randrange(30) * 10, draw.choice([1, 4]), draw.choice([0, 1, 2, 4])]
        cells += [replicas, replicas, draw.choice(["", "", "rack=1"]), draw.choice("pq")]
        jobs += ",".join(map(str, cells)) + "\n"
    return write(tmp_path, nodes, jobs)
