"""Whole runs, and their results."""

import contextlib
import math
import pathlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field

import pyarrow as pa
from pyarrow import ipc

from scoria._child import Child, Flag, Path, ScoriaError
from scoria._cluster import Cluster

Policy = Callable[[Cluster], object]


@dataclass(frozen=True)
class Result:
    """A run's or a study's results. Printing a run that was just made shows what `scoria run` would."""

    metrics: dict[str, float]
    """By name, such as jct.mean. NaN means not defined. A study has its figures in its tables."""
    tables: dict[str, pa.Table] = field(repr=False)
    summary: str = field(default="", repr=False)

    def __str__(self) -> str:
        return self.summary or repr(self)


def load(folder: Path) -> Result:
    """Reads a folder that Scoria saved."""
    path = pathlib.Path(folder)
    if not (path / "manifest.json").is_file():
        raise ScoriaError(f"{path} is not a folder of Scoria's results: it has no manifest.json")
    tables = {}
    for file in sorted(path.glob("[!.]*.arrow")):
        try:
            with pa.OSFile(str(file)) as source:
                tables[file.stem] = ipc.open_file(source).read_all()
        except pa.ArrowInvalid as error:
            raise ScoriaError(f"{file} is damaged: {error}") from None
    rows = tables["summary"].to_pylist() if "summary" in tables else []
    return Result({row["metric"]: math.nan if row["value"] is None else row["value"] for row in rows}, tables)


def run(policy: Policy | Path, *, out: Path | None = None, program: Path = "scoria", **flags: Flag) -> Result:
    """Replays a trace under a function, or under a recipe such as "srtf" or a configuration's file.

    The flags are those of `scoria run`, as in fleet="nodes.csv", trace="jobs.csv", load=1.5 or gpu_sharing=True.
    With `out`, the run is saved in that folder, for `scoria compare`, `explain` and `report`.
    """
    with tempfile.TemporaryDirectory(prefix="scoria-") as scratch:
        folder = pathlib.Path(scratch, "run") if out is None else out
        flags["out"] = folder
        if callable(policy):
            flags.setdefault("name", getattr(policy, "__name__", type(policy).__name__).strip("<>"))
            summary = _step(policy, Cluster(program=program, **flags))
        else:
            if "config" in flags:
                raise ScoriaError(f"{policy} is the configuration already: config= is for a policy that is a function")
            with contextlib.closing(Child(program, "run", {**flags, "config": policy})) as child:
                summary = child.finish()
        saved = load(folder)
    if out is None:
        summary = summary.rpartition("\nSaved in ")[0]
    return Result(saved.metrics, saved.tables, summary.rstrip())


def _step(policy: Policy, cluster: Cluster) -> str:
    with cluster:
        while not cluster.done:
            returned = policy(cluster)
            if returned is not None:
                raise ScoriaError(
                    f"a policy acts by calling such as cluster.start(job), and returns nothing; this one returned {returned!r:.80}"
                )
            cluster.advance()
    return cluster.summary
