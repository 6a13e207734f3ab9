"""Scoria never outlives the Python that started it."""

import gc
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import Files

import scoria

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def status(pid: int) -> list[str]:
    """The name, the state and the parent."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[1:4]
    except (FileNotFoundError, ProcessLookupError):
        return ["", "Z", ""]


def children(parent: int) -> list[int]:
    pids = [int(entry) for entry in os.listdir("/proc") if entry.isdigit()]
    return [pid for pid in pids if status(pid)[::2] == ["(scoria)", str(parent)]]


def runs(pid: int) -> bool:
    return status(pid)[1] != "Z"


def test_a_policy_that_raises_leaves_no_process_and_no_folder(small: Files, tmp_path: Path) -> None:
    before = set(tmp_path.iterdir())
    with pytest.raises(ZeroDivisionError):
        scoria.run(lambda cluster: 1 / cluster.time, out=tmp_path / "out", **small)
    assert children(os.getpid()) == [] and set(tmp_path.iterdir()) == before


def test_a_cluster_that_is_dropped_ends(small: Files) -> None:
    cluster = scoria.Cluster(**small)
    assert len(children(os.getpid())) == 1
    del cluster
    gc.collect()
    assert children(os.getpid()) == []


def test_a_child_that_is_killed_is_an_error(small: Files) -> None:
    with scoria.Cluster(**small) as cluster:
        os.kill(children(os.getpid())[0], signal.SIGKILL)
        with pytest.raises(scoria.ScoriaError, match="ended with code -9"):
            cluster.advance()


PARENTS = {
    "deciding": "scoria.run(lambda _: stay(), fleet=fleet, trace=trace)",
    # The fork holds the pipes open until the test closes its input.
    "forked": "scoria.run(lambda _: stay() if os.fork() else os._exit(len(sys.stdin.read())), fleet=fleet, trace=trace)",
    # A pipe that stays empty stands for a trace that takes long to read.
    "reading": "threading.Thread(target=hold).start(); scoria.run(print, fleet=fleet, trace=slow)",
    "recipe": "threading.Thread(target=hold).start(); scoria.run('fcfs', fleet=fleet, trace=slow)",
}
PRELUDE = """
import os, sys, threading, time, scoria
fleet, trace, slow = sys.argv[1:]
def stay(): print(flush=True); time.sleep(600)
def hold():
    with open(slow, "w"): stay()
"""


@pytest.mark.parametrize("parent", PARENTS)
def test_the_child_ends_when_its_parent_is_killed(small: Files, tmp_path: Path, parent: str) -> None:
    os.mkfifo(slow := tmp_path / "slow.csv")
    held = os.open(slow, os.O_RDWR)  # so that the parent's end is not the trace's
    env = {**os.environ, "PYTHONPATH": str(Path(scoria.__file__).parents[1]), "TMPDIR": str(tmp_path)}
    arguments = [sys.executable, "-c", PRELUDE + PARENTS[parent], str(small["fleet"]), str(small["trace"]), str(slow)]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as python:
        try:
            assert python.stdout and python.stdout.readline()
            while not (started := children(python.pid)):
                time.sleep(0.01)
            python.kill()
            patience = time.monotonic() + 30
            while runs(started[0]) and time.monotonic() < patience:
                time.sleep(0.01)
            assert not runs(started[0])
        finally:
            python.kill()
            os.close(held)
