from pathlib import Path
from typing import Literal

import gymnasium
import numpy as np
import pytest
from conftest import Files
from gymnasium.utils.env_checker import check_env

import scoria
from scoria.gym import Env

Choose = Literal["job", "node"]


@pytest.mark.parametrize("choose", ["job", "node"])
def test_check_env(busy: Files, choose: Choose) -> None:
    with gymnasium.make("Scoria-v0", choose=choose, episodes=[{"until": 500}, {"from_": 500}], **busy) as env:
        check_env(env.unwrapped)


@pytest.mark.parametrize("choose", ["job", "node"])
def test_the_return_is_the_sum_of_completion_times_whatever_the_agent_does(busy: Files, choose: Choose) -> None:
    with Env(choose=choose, window=4, **busy) as env:
        env.action_space.seed(1)
        for act in (env.action_space.sample, lambda: 4 if choose == "job" else 6):  # the second would always wait
            observation, info = env.reset()
            total, done = 0.0, False
            while not done:
                observation, reward, done, _, info = env.step(act())
                assert observation in env.observation_space
                total += reward
            assert info["metrics"]["jobs.completed"] == 150
            assert -total * 3600 == pytest.approx(150 * info["metrics"]["jct.mean"])
            with pytest.raises(gymnasium.error.ResetNeeded):
                env.step(0)


def test_what_an_agent_sees_and_chooses(small: Files, tmp_path: Path) -> None:
    with Env(choose="node", window=2, strict_actions=True, **small) as env:
        observation, info = env.reset(options={"out": tmp_path / "episode"})
        assert env.resources == ["cpu", "nvidia.com/gpu"]
        assert observation["jobs"] == pytest.approx(np.array([[1, 1, 0, np.log1p(100 / 3600), 2 / 16, 1], [0] * 6]))
        assert info["action_mask"].tolist() == [1, 1, 0]
        with pytest.raises(scoria.ChoiceError, match=r"not allowed now; these are: \[0, 1\]"):
            env.step(2)
        with pytest.raises(scoria.ChoiceError, match="from 0 to 2"):
            env.step(-1)
        assert env.step(1)[1] == pytest.approx(-(100 + 90) / 3600)
        assert env.step(1)[2]
    assert scoria.load(tmp_path / "episode").tables["placements"]["node"].to_pylist() == ["b", "a", "b"]


def test_environments_run_side_by_side(busy: Files) -> None:
    envs = gymnasium.make_vec("Scoria-v0", 2, vectorization_mode="async", **busy)
    try:
        envs.reset(seed=1)
        observations, *_ = envs.step(np.array([0, 0]))
        assert observations["nodes"].shape == (2, 6, 2)
    finally:
        envs.close()
