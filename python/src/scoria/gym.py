"""Scoria as a Gymnasium environment. Importing this registers it as Scoria-v0."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from scoria._child import ChoiceError, Flag, Path, ScoriaError
from scoria._cluster import Cluster, Job

Observation = dict[str, NDArray[np.float32]]
HOUR = 3600
# Times are shown as log(1 + hours), which this bounds for any that the clock can count.
_LONGEST = 20.0


class Env(gymnasium.Env[Observation, int | np.integer[Any]]):
    """Stops whenever some job could start, and has the agent choose which, or on which node.

    The observation has two arrays:

    - "jobs" has a row for each of `window` waiting jobs: the oldest that fit, then the oldest that do not, then zeros.
      The columns are 1, whether it fits, log(1 + hours) of its wait and of its estimate, and then its share of each of the
      fleet's `resources`.
    - "nodes" has a row for each node, with the share of each resource that it has free.

    With choose="job", action i starts the job in row i on the nodes that the configuration likes. With choose="node", action i
    starts the first row's job on node i, and its pods that find no room there on the next nodes. Either way, the last action waits.
    action_masks() and info["action_mask"] tell which are allowed. Waiting is not, while no job runs. An action that is not allowed
    counts as waiting, or as the first that is; with strict_actions, it raises ChoiceError.

    The reward is minus the hours that jobs have spent in the cluster since the last step, so that the return is minus the sum of
    their completion times. The last info has the run's "metrics".

    Flags are those of `scoria step`. Each of `episodes` has further ones, such as a day of the trace. reset() draws one, or
    takes its options in their place.
    """

    def __init__(
        self,
        *,
        choose: Literal["job", "node"] = "job",
        window: int = 16,
        episodes: Sequence[Mapping[str, Flag]] = ({},),
        strict_actions: bool = False,
        program: Path = "scoria",
        render_mode: None = None,
        **flags: Flag,
    ) -> None:
        if choose not in ("job", "node") or window < 1 or not episodes or render_mode is not None:
            raise ValueError('want choose="job" or "node", a window of 1 or more, at least one episode, and no render_mode')
        self._choose, self._window, self._episodes, self._strict = choose, window, episodes, strict_actions
        self._program, self._flags = program, flags
        self._shown: list[Job] = []
        with self._open({**episodes[0], "out": None}) as first:
            self.cluster = first
            """The episode's run, for a wrapper with observations or rewards of its own."""
        nodes = self.cluster.nodes
        self.resources = [name for name in nodes[0].capacity if name != "pods" and any(node.capacity[name] for node in nodes)]
        self._capacity = self._amounts([node.capacity for node in nodes])
        high = np.array([1, 1, _LONGEST, _LONGEST] + [1] * len(self.resources), dtype=np.float32)
        self.observation_space = spaces.Dict(
            {"jobs": spaces.Box(0, np.tile(high, (window, 1))), "nodes": spaces.Box(0, 1, self._capacity.shape)}
        )
        self._wait = window if choose == "job" else len(nodes)
        self.action_space = spaces.Discrete(self._wait + 1)
        self._mask = np.zeros(self._wait + 1, dtype=np.int8)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.close()
        self.cluster = self._open(options or self._episodes[int(self.np_random.integers(len(self._episodes)))])
        if len(self.cluster.nodes) != len(self._capacity):
            self.close()
            raise ScoriaError(f"this episode has {len(self.cluster.nodes)} nodes, and the spaces were made for {len(self._capacity)}")
        self._capacity = self._amounts([node.capacity for node in self.cluster.nodes])
        self._fleet = self._capacity.sum(axis=0).tolist()
        self._shares: dict[Job, list[float]] = {}
        self._owed = self._advance_until_one_fits()
        if self.cluster.done:
            raise ScoriaError(f"no job of this episode can ever start:\n{self.cluster.summary}")
        return self._observe()

    def step(self, action: int | np.integer[Any]) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._shown:
            raise gymnasium.error.ResetNeeded("no episode is under way: call reset()")
        if not 0 <= action <= self._wait or action != int(action):
            raise ChoiceError(f"the action {action!r} is not a whole number from 0 to {self._wait}")
        index, cluster = int(action), self.cluster
        if not self._mask[index]:
            if self._strict:
                raise ChoiceError(f"the action {index} is not allowed now; these are: {np.flatnonzero(self._mask).tolist()}")
            index = self._wait if self._mask[self._wait] else int(self._mask.argmax())
        spent, self._owed = self._owed, 0.0
        if index == self._wait:
            spent += self._advance()
        elif self._choose == "job":
            cluster.start(self._shown[index])
        else:
            try:
                cluster.start(self._shown[0], among=cluster.nodes[index:] + cluster.nodes[:index])
            except ChoiceError:  # pods of several roles may fit in one order of the nodes, and not in another
                cluster.start(self._shown[0])
        spent += self._advance_until_one_fits()
        observation, info = self._observe()
        return observation, -spent / HOUR, cluster.done, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        return self._mask.astype(np.bool_)

    def close(self) -> None:
        self.cluster.close()
        self._shown = []

    def _open(self, episode: Mapping[str, Flag]) -> Cluster:
        return Cluster(program=self._program, **{**self._flags, **episode})

    def _advance(self) -> float:
        """Returns the seconds that jobs spent in the cluster meanwhile."""
        cluster = self.cluster
        jobs, before = len(cluster._jobs), cluster.time
        cluster.advance()
        for job in cluster.finished:
            self._shares.pop(job, None)
        return jobs * (cluster.time - before)

    def _advance_until_one_fits(self) -> float:
        spent = 0.0
        while not self.cluster.done and not self.cluster._fits:
            spent += self._advance()
        return spent

    def _amounts(self, rows: Sequence[Mapping[str, float]]) -> NDArray[np.float64]:
        return np.array([[row.get(name, 0) for name in self.resources] for row in rows], dtype=np.float64)

    def _row(self, job: Job) -> list[float]:
        if job not in self._shares:
            requests = job.requests
            self._shares[job] = [
                min(requests.get(name, 0) / (total or 1), 1) for name, total in zip(self.resources, self._fleet, strict=True)
            ]
        return [1, job.fits, math.log1p((self.cluster.time - job.submit) / HOUR), math.log1p(job.estimate / HOUR), *self._shares[job]]

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        cluster = self.cluster
        self._shown = [] if cluster.done else sorted(cluster.waiting, key=lambda job: not job.fits)[: self._window]
        jobs = np.zeros((self._window, 4 + len(self.resources)), dtype=np.float32)
        self._mask = np.zeros_like(self._mask)
        if self._shown:
            jobs[: len(self._shown)] = [self._row(job) for job in self._shown]
            if self._choose == "job":
                self._mask[:-1] = jobs[:, 1]
            else:
                first = self._shown[0]
                roles = [i for i, role in enumerate(first.roles) if role.pods]
                self._mask[[node.id for role in roles for node in cluster.candidates(first, role)]] = 1
        self._mask[-1] = cluster.done or any(job.nodes for job in cluster._jobs.values())
        free = self._amounts([node.free for node in cluster.nodes]) / np.where(self._capacity > 0, self._capacity, 1)
        info: dict[str, Any] = {"action_mask": self._mask.copy()}
        if cluster.done:
            info["metrics"] = cluster.metrics
        return {"jobs": jobs, "nodes": free.clip(0, 1).astype(np.float32)}, info


gymnasium.register("Scoria-v0", entry_point="scoria.gym:Env")
