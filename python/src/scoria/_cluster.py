"""The cluster as a policy sees it, kept up to date from the lines of `scoria step`."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from scoria._child import WAIT, Child, ChoiceError, Flag, Path, ScoriaError

PROTOCOL = 1
GPU = "nvidia.com/gpu"
LAST_INSTANT = 1e12


@dataclass(eq=False, slots=True)
class Node:
    """A machine. Amounts are in CPUs, bytes and devices, by the resource's name."""

    id: int
    name: str
    labels: Mapping[str, str] = field(repr=False)
    capacity: Mapping[str, float] = field(repr=False)
    free: Mapping[str, float]
    """All zeros while the node is not present."""
    present: bool = False

    @property
    def free_gpus(self) -> float:
        return self.free.get(GPU, 0)

    @property
    def gpu_model(self) -> str:
        return self.labels.get("nvidia.com/gpu.product", "")


@dataclass(frozen=True, slots=True)
class Role:
    """The like pods of a job, with what each asks for."""

    name: str
    pods: int
    requests: Mapping[str, float]


@dataclass(eq=False, repr=False, slots=True)
class Job:
    """A job that has arrived. Times are in seconds."""

    _cluster: Cluster
    id: int
    name: str
    queue: str
    user: str
    submit: float
    priority: int
    estimate: float
    """The user's estimate of its run time or, if the trace has none, the true one."""
    min_pods: int
    roles: list[Role]
    profile: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)
    waiting: int = 0
    """How many of its pods wait."""
    nodes: list[Node] = field(default_factory=list)
    """The node of each pod that runs."""
    first_start: float | None = None
    end: float | None = None
    _demand: int = 0
    _progress: Mapping[str, float] = field(default_factory=dict)
    _speeds: list[float] | None = None

    def __repr__(self) -> str:
        return f"Job({self.name!r}, waiting={self.waiting}, nodes={[node.name for node in self.nodes]})"

    @property
    def pods(self) -> int:
        return sum(role.pods for role in self.roles)

    @property
    def requests(self) -> dict[str, float]:
        """What all its pods ask for together."""
        return {name: sum(role.pods * role.requests[name] for role in self.roles) for name in self.roles[0].requests}

    @property
    def gpus(self) -> float:
        return sum(role.pods * role.requests.get(GPU, 0) for role in self.roles)

    @property
    def fits(self) -> bool:
        """Whether cluster.start(job) would succeed now."""
        return self._demand in self._cluster._fits

    @property
    def remaining(self) -> float:
        """The time that it would still take at speed 1, which no real scheduler knows."""
        return self._measure("remaining")

    @property
    def service(self) -> float:
        """Its attained service: the GPU-seconds for which it has been on nodes, or CPU-seconds if it has no GPU."""
        return self._measure("service")

    @property
    def speed(self) -> float:
        """The speed of its slowest pod that works, or 0."""
        return self._measure("speed")

    def speed_on(self, node: Node) -> float:
        """The speed that it would have with all its pods on the node."""
        if self._speeds is None:
            self._speeds = self._cluster._child.ask({"do": "speeds", "job": self.id})["speeds"]
        return self._speeds[node.id]

    def _measure(self, name: str) -> float:
        cluster = self._cluster
        if self.nodes and not cluster._measured:
            for progress in cluster._child.ask({"do": "progress"})["progress"]:
                cluster._jobs[progress["id"]]._progress = progress
            cluster._measured = True
        return self._progress[name]


class Cluster:
    """A run that has stopped for decisions. Each takes effect at once, or raises ChoiceError and changes nothing.

    scoria.run makes one and hands it to a policy. For a loop of your own:

        with Cluster(fleet="nodes.csv", trace="jobs.csv") as cluster:
            while not cluster.done:
                ...
                cluster.advance()
    """

    def __init__(self, *, program: Path = "scoria", **flags: Flag) -> None:
        """Starts `scoria step` with the flags, and goes on to the first arrival."""
        self.time = 0.0
        self.arrived: list[Job] = []
        """The jobs that have come since the last stop."""
        self.finished: list[Job] = []
        """The jobs that have ended since the last stop."""
        self.done = False
        self.metrics: dict[str, float] = {}
        """Empty until the run is done. NaN means not defined."""
        self.summary = ""
        self._jobs: dict[int, Job] = {}
        self._waiting: dict[int, Job] = {}
        self._fits: frozenset[int] = frozenset()
        self._measured = False
        self._timers: list[float] = []
        self._child = Child(program, "step", flags)
        try:
            hello = self._child.listen()["hello"]
            if hello["protocol"] != PROTOCOL:
                raise ScoriaError(
                    f"{program} speaks protocol {hello['protocol']}, and this package {PROTOCOL}: install both from one version"
                )
            self.nodes = [
                Node(i, node["name"], node.get("labels", {}), node["capacity"], dict.fromkeys(node["capacity"], 0.0))
                for i, node in enumerate(hello["nodes"])
            ]
            """The whole fleet in its order, present or not."""
            self._hear(self._child.listen())
            if not self.done:
                self._child.warn()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Cluster:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the run. Unless it was done, nothing is saved."""
        self._child.close()

    @property
    def jobs(self) -> list[Job]:
        """The jobs that have arrived and not finished, in order of arrival."""
        return list(self._jobs.values())

    @property
    def waiting(self) -> list[Job]:
        """The jobs with pods that wait, in order of arrival."""
        return list(self._waiting.values())

    @property
    def running(self) -> list[Job]:
        """The jobs with pods on nodes, in order of arrival."""
        return [job for job in self._jobs.values() if job.nodes]

    def candidates(self, job: Job, role: int = 0) -> list[Node]:
        """The nodes that could take one pod of the job now, by their room and by every filter."""
        return [self.nodes[i] for i in self._child.ask({"do": "candidates", "job": self._id(job), "role": role})["candidates"]]

    def start(self, job: Job, *, on: Iterable[Node] | None = None, among: Iterable[Node] | None = None) -> None:
        """Starts or resumes the job's pods that wait: at least its minimum, and as many more as fit.

        `on` has a node for each pod that is to start, in the order of the roles. With `among`, each pod takes the first of
        those nodes that can have it. With neither, the configuration chooses, and by default takes the first node that fits.
        """
        choice: dict[str, object] = {"do": "start", "job": self._id(job)}
        for name, nodes in (("on", on), ("among", among)):
            if nodes is not None:
                choice[name] = _ids(name, nodes)
        self._hear(self._child.ask(choice))

    def suspend(self, job: Job) -> None:
        """Takes the job off its nodes. It keeps its work, and pays the run's `restore` when it resumes."""
        self._hear(self._child.ask({"do": "suspend", "job": self._id(job)}))

    def run_in_order(self, jobs: Iterable[Job]) -> None:
        """Runs each of the jobs that fits beside those before it, and suspends later ones to make room, as srtf and las do."""
        self._hear(self._child.ask({"do": "order", "jobs": [self._id(job) for job in jobs]}))

    def wake_at(self, time: float) -> None:
        """Sets a timer: the run stops at that time, even if nothing else happens."""
        at = round(float(time), 6)
        if not self.time < at < LAST_INSTANT:
            raise ChoiceError(
                f"cannot set a timer for {time}: it must be an instant after {self.time}, which is now, and before {LAST_INSTANT:g}"
            )
        if at not in self._timers[:1]:
            heapq.heappush(self._timers, at)

    def advance(self) -> None:
        """Goes on until a job arrives, a pod ends, the fleet changes, a timer is due, or the run is done."""
        answer = self._child.ask({"do": "wait", "until": self._timers[0]} if self._timers else WAIT)
        self.arrived, self.finished, self._measured = [], [], False
        self._hear(answer)
        while self._timers and self._timers[0] <= self.time:
            heapq.heappop(self._timers)

    def _id(self, job: Job) -> int:
        if not isinstance(job, Job) or job._cluster is not self:
            raise ChoiceError(f"want one of this cluster's jobs, not {job!r}")
        return job.id

    def _hear(self, message: dict[str, Any]) -> None:
        if "end" in message:
            self.done, self.summary = True, message["end"]["summary"]
            self.metrics = {name: math.nan if value is None else value for name, value in message["end"]["metrics"].items()}
            self._child.finish()
            return
        state = message["state"]
        self.time, self._fits = float(state["time"]), frozenset(state.get("fits", ()))
        for spec in state.get("arrived", ()):
            job = self._jobs[spec["id"]] = self._new_job(spec)
            self.arrived.append(job)
        returned = False
        for change in state.get("jobs", ()):
            job = self._jobs[change["id"]]
            job.waiting, job.nodes = change["waiting"], [self.nodes[i] for i in change["on"]]
            returned = returned or (job.waiting > 0 and job.id not in self._waiting and bool(job._progress))
            job.first_start, job._demand, job._progress = change.get("first_start"), change.get("demand", 0), change
            if job.waiting:
                self._waiting[job.id] = job
            else:
                self._waiting.pop(job.id, None)
        if returned:  # to its old place in the line
            self._waiting = {job.id: job for job in self._jobs.values() if job.waiting}
        for last in state.get("finished", ()):
            job = self._jobs.pop(last["id"])
            job.waiting, job.nodes, job.end, job._demand, job._progress = 0, [], self.time, 0, last
            self._waiting.pop(job.id, None)
            self.finished.append(job)
        for change in state.get("nodes", ()):
            node = self.nodes[change["id"]]
            node.present, node.free = change["present"], change["free"]

    def _new_job(self, spec: dict[str, Any]) -> Job:
        roles = [Role(role["name"], role["pods"], role["requests"]) for role in spec["roles"]]
        return Job(
            self,
            spec["id"],
            spec["name"],
            spec["queue"],
            spec["user"],
            spec["submit"],
            spec["priority"],
            spec["estimate"],
            spec["min_pods"],
            roles,
            spec.get("profile", ""),
            spec.get("attributes", {}),
        )


def _ids(name: str, nodes: Iterable[Node]) -> list[int]:
    try:
        return [node.id for node in nodes]
    except (AttributeError, TypeError) as error:
        raise ChoiceError(f"{name} takes a list of the cluster's nodes, not {nodes!r:.80}") from error
