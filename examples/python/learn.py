"""Learns which job to start next, by the cross-entropy method, and tests that on days that it has not seen."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import scoria
from scoria.gym import Env

Weights = NDArray[np.float64]
Day = dict[str, Path]


def draw_day(seed: int, folder: str) -> Day:
    out = Path(folder, str(seed))
    description = Path(__file__).with_name("day.yaml")
    subprocess.run(["scoria", "generate", description, f"--seed={seed}", f"--out={out}"], check=True, capture_output=True)
    return {"fleet": out / "nodes.csv", "trace": out / "jobs.csv"}


def play(env: Env, weights: Weights, day: Day) -> float:
    """Scores each job by a weighted sum of its row, and waits unless some score is 0 or more. Returns the mean JCT in hours."""
    observation, info = env.reset(options=day)
    done = False
    while not done:
        scores = np.append(observation["jobs"] @ weights, 0)
        observation, _, done, _, info = env.step(np.where(info["action_mask"], scores, -np.inf).argmax())
    assert info["metrics"]["jobs.completed"] == info["metrics"]["jobs.total"]
    return float(info["metrics"]["jct.mean"] / 3600)


def learn(env: Env, days: list[Day], start: Weights, rounds: int) -> Weights:
    """Each round tries 16 policies on the same few days, and moves towards the best 4."""
    random = np.random.default_rng(1)
    mean, spread = start, np.ones_like(start)
    for i in range(rounds):
        batch = [days[d] for d in random.choice(len(days), 3, replace=False)]
        tried = random.normal(mean, spread, (16, len(mean)))
        hours = np.array([np.mean([play(env, weights, day) for day in batch]) for weights in tried])
        best = tried[hours.argsort()[:4]]
        mean, spread = best.mean(axis=0), best.std(axis=0) + 0.2
        print(f"round {i + 1}: mean JCT of {hours.mean():.2f} h, and {hours.min():.2f} h at best", flush=True)
    return mean


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=12)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        days = [draw_day(seed, folder) for seed in range(1, 41)]
        seen, unseen = days[:20], days[20:]
        with Env(episodes=seen) as env:
            untrained = np.eye(4 + len(env.resources))[0]  # the oldest job that fits
            learned = learn(env, seen, untrained, rounds)
            hours = {
                name: [play(env, weights, day) for day in unseen] for name, weights in [("untrained", untrained), ("learned", learned)]
            }
        for recipe in ("fcfs", "easy", "sjf"):
            hours[recipe] = [scoria.run(recipe, fleet=day["fleet"], trace=day["trace"]).metrics["jct.mean"] / 3600 for day in unseen]

    print(f"\nOn {len(unseen)} unseen days:")
    for name in sorted(hours, key=lambda name: sum(hours[name])):
        wins = np.less(hours[name], hours["fcfs"]).sum()
        print(f"{name:10} mean JCT of {np.mean(hours[name]):.2f} h, better than fcfs on {wins} days")


if __name__ == "__main__":
    main()
