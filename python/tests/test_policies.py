import gzip
import math
import random
import subprocess
from pathlib import Path
from typing import Any

import pytest
from conftest import Files, write

import scoria
from scoria import ChoiceError, Cluster, ScoriaError


def command(*words: str | Path) -> str:
    return subprocess.run(["scoria", *words], check=True, capture_output=True, text=True).stdout


def placements(result: scoria.Result) -> list[tuple[Any, ...]]:
    return [(row["pod"], row["node"], row["start"], row["end"], row["outcome"]) for row in result.tables["placements"].to_pylist()]


def greedy(cluster: Cluster) -> None:
    for job in cluster.waiting:
        if job.fits:
            cluster.start(job)


def first_fit(cluster: Cluster) -> None:
    """Works the nodes out for itself."""
    for job in cluster.waiting:
        each = {name: amount for name, amount in job.roles[0].requests.items() if amount}
        slots = [node for node in cluster.candidates(job) for _ in range(int(min(node.free[name] // each[name] for name in each)))]
        assert job.fits == (len(slots) >= job.pods)
        if not job.fits:
            break
        cluster.start(job, on=slots[: job.pods])


def srtf(cluster: Cluster) -> None:
    cluster.run_in_order(sorted(cluster.jobs, key=lambda job: job.remaining))


def las(cluster: Cluster) -> None:
    if cluster.waiting:
        cluster.wake_at((cluster.time // 360 + 1) * 360)
    cluster.run_in_order(sorted(cluster.jobs, key=lambda job: job.service))


@pytest.mark.parametrize(("policy", "recipe"), [(first_fit, "fcfs"), (srtf, "srtf"), (las, "las")])
def test_a_policy_in_python_places_as_the_built_in_one(busy: Files, policy: scoria.Policy, recipe: str) -> None:
    mine, theirs = scoria.run(policy, **busy), scoria.run(recipe, **busy)
    assert theirs.metrics["jct.mean"] > 150  # so jobs have waited
    assert placements(mine) == placements(theirs)


def test_the_configuration_chooses_the_nodes_that_the_policy_does_not(tmp_path: Path) -> None:
    files = write(tmp_path, "name,cpu\na,4\nb,4\n", "job,submit,duration,cpu\nx,0,9,1\ny,1,9,1\n")
    assert [row[1] for row in placements(scoria.run(greedy, **files))] == ["a", "a"]
    assert [row[1] for row in placements(scoria.run(greedy, config="spread", **files))] == ["a", "b"]
    with pytest.raises(ScoriaError, match="kube has no actions for a program to replace"):
        scoria.run(greedy, config="kube", **files)


def test_suspending_moving_timers_and_progress(small: Files, tmp_path: Path) -> None:
    (tmp_path / "speeds.csv").write_text("gpu_model,speed\nK80,1\nV100,2\n")
    with Cluster(**small, speeds=tmp_path / "speeds.csv", restore=5) as cluster:
        (long,), (slow, fast) = cluster.waiting, cluster.nodes
        assert (long.gpus, long.pods, long.speed_on(slow), long.speed_on(fast), fast.gpu_model) == (4, 2, 1, 2, "V100")
        cluster.start(long, among=[fast, slow])
        assert (long.nodes, fast.free_gpus) == ([fast, slow], 0)
        cluster.wake_at(4)
        cluster.wake_at(12)
        cluster.advance()
        assert (cluster.time, long.remaining, long.service, long.speed, long.first_start) == (4, 96, 16, 1, 0)
        cluster.advance()
        (short,) = cluster.arrived
        assert (cluster.time, short.fits, short.first_start) == (10, False, None)
        cluster.suspend(long)
        assert (cluster.waiting, short.fits, long.remaining) == ([long, short], True, 90)
        cluster.start(short, on=[slow])
        cluster.advance()
        cluster.suspend(short)
        cluster.start(short, on=[fast])
        cluster.advance()
        # It restores from 12 to 17, and does its other 18 seconds in 9.
        assert (cluster.finished, short.end, short.service, short.remaining) == ([short], 26, 16, 0)


def test_an_elastic_job_of_two_roles_starts_in_part_and_grows(tmp_path: Path) -> None:
    jobs = "job,submit,duration,role,cpu,replicas,min_available\nx,0,9,ps,4,1,1\nx,0,9,worker,1,3,1\n"
    with Cluster(**write(tmp_path, "name,cpu\na,2\nb,4\n", jobs)) as cluster:
        (job,), (a, b) = cluster.waiting, cluster.nodes
        assert (job.min_pods, job.requests["cpu"], cluster.candidates(job), cluster.candidates(job, 1)) == (2, 7, [b], [a, b])
        with pytest.raises(ChoiceError, match="less than its minimum"):
            cluster.start(job, on=[b])
        with pytest.raises(ChoiceError, match="for pod x-worker-2, node a has too little cpu free"):
            cluster.start(job, on=[b, a, a, a])
        cluster.start(job, on=[b, a])
        assert (job.nodes, job.waiting, job.fits) == ([b, a], 2, True)
        cluster.start(job)
        assert (job.nodes, cluster.waiting, cluster.running, job.fits) == ([b, a, a], [job], [job], False)


def test_attributes_and_dependencies(tmp_path: Path) -> None:
    files = write(tmp_path, "name,cpu\na,4\n", "job,submit,duration,cpu,after,deadline\nx,0,9,1,,20\ny,1,9,1,x,30\n")
    seen: list[tuple[float, str]] = []

    def watch(cluster: Cluster) -> None:
        seen.extend((cluster.time, job.attributes["deadline"]) for job in cluster.arrived)
        greedy(cluster)

    scoria.run(watch, attribute="deadline", **files)
    assert seen == [(0, "20"), (9, "30")]


def test_a_wrong_choice_says_why_and_the_run_goes_on(small: Files) -> None:
    with Cluster(**small) as cluster, Cluster(**small) as other:
        (job,), (a, b) = cluster.waiting, cluster.nodes
        wrong: Any = 0
        for choose, why in [
            (lambda: cluster.start(job, on=[a, a]), "node a has too little nvidia.com/gpu free: 0, where it asks for 2"),
            (lambda: cluster.start(job, on=wrong), "on takes a list of the cluster's nodes, not 0"),
            (lambda: cluster.start(wrong), "want one of this cluster's jobs, not 0"),
            (lambda: cluster.start(other.waiting[0]), "want one of this cluster's jobs"),
            (lambda: cluster.suspend(job), "job long cannot be suspended: it is not running"),
            (lambda: cluster.run_in_order([job, job]), "job long is in the order twice"),
            (lambda: cluster.wake_at(0), "must be an instant after 0"),
            (lambda: cluster.wake_at(math.nan), "must be an instant after 0"),
            (lambda: cluster.wake_at(1e30), "must be an instant after 0"),
        ]:
            with pytest.raises(ChoiceError, match=why):
                choose()  # type: ignore[no-untyped-call]
        cluster.start(job, on=[a, b])
        cluster.advance()
        with pytest.raises(ChoiceError, match="job short cannot start: too little free: nvidia.com/gpu"):
            cluster.start(cluster.waiting[0])


def test_mistakes_outside_a_choice(small: Files, tmp_path: Path) -> None:
    with pytest.raises(ScoriaError, match="unknown flag: --lod"):
        scoria.run(greedy, lod=2, **small)
    with pytest.raises(ScoriaError, match="did you mean srtf"):
        scoria.run("srft", **small)
    with pytest.raises(ScoriaError, match="put scoria on the PATH"):
        scoria.run(greedy, program=tmp_path / "none", **small)
    with pytest.raises(ScoriaError, match="returns nothing"):
        scoria.run(lambda cluster: cluster.waiting[0], **small)
    with pytest.raises(ScoriaError, match="not a folder of Scoria's results"):
        scoria.load(tmp_path)
    with pytest.warns(scoria.ScoriaWarning, match="colour"):
        scoria.run(greedy, **write(tmp_path, "name,cpu\na,4\n", "job,submit,duration,cpu,colour\nx,0,9,1,red\n"))


def erratic(seed: int) -> scoria.Policy:
    draw = random.Random(seed)

    def policy(cluster: Cluster) -> None:
        if cluster.running and draw.random() < 0.2:
            cluster.suspend(draw.choice(cluster.running))
        if draw.random() < 0.2:
            cluster.run_in_order(draw.sample(cluster.jobs, len(cluster.jobs)))
        if draw.random() < 0.2:
            cluster.wake_at(cluster.time + draw.uniform(0.1, 20))
        for job in cluster.waiting:
            if not job.fits:
                with pytest.raises(ChoiceError):
                    cluster.start(job)
            else:
                cluster.start(job, among=draw.choice([None, draw.sample(cluster.nodes, len(cluster.nodes))]))
        for node in cluster.nodes:
            held = sum(job.roles[0].requests["cpu"] * job.nodes.count(node) for job in cluster.jobs)
            assert node.free["cpu"] == (node.capacity["cpu"] - held if node.present else 0)

    return policy


@pytest.mark.parametrize("flags", [{}, {"config": "default", "seed": 3, "mtbf": "20m", "repair": "1m", "restore": 2, "gpu_sharing": True}])
def test_any_choices_are_replayed_without_their_program(busy: Files, tmp_path: Path, flags: dict[str, Any]) -> None:
    result = scoria.run(erratic(1), name="erratic", out=tmp_path / "mine", **busy, **flags)
    assert result.metrics["jobs.completed"] == 150 and result.metrics["jobs.suspended"] > 0
    assert placements(scoria.run(erratic(1), exhaustive=True, **busy, **flags)) == placements(result)
    assert scoria.load(tmp_path / "mine").tables == result.tables

    # explain fails if its replay departs from the stored placements.
    assert "too little free" in command("explain", tmp_path / "mine")
    assert "Pod j149-main-0" in command("explain", tmp_path / "mine", "--pod", "j149")
    scoria.run("fcfs", out=tmp_path / "fcfs", **busy)
    assert "erratic" in command("compare", tmp_path / "fcfs", tmp_path / "mine", "--out", tmp_path / "both")
    for folder in ("mine", "both"):
        command("report", tmp_path / folder)
        page = (tmp_path / folder / "report.html").read_text()
        assert "Waits by cause" in page and "are missing" not in page

    (tmp_path / "mine" / "choices.jsonl.gz").write_bytes(gzip.compress(b""))
    with pytest.raises(subprocess.CalledProcessError) as failure:
        command("explain", tmp_path / "mine")
    assert "choices.jsonl.gz is missing or has changed" in failure.value.stderr


def test_a_result_prints_as_the_command_does(small: Files) -> None:
    assert (
        str(scoria.run("fcfs", **small)) == command("run", "--config=fcfs", "--fleet", small["fleet"], "--trace", small["trace"]).rstrip()
    )
    assert "greedy" in str(scoria.run(greedy, **small))
