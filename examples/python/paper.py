"""From an idea to a paper's table and CDF, which it writes to the folder paper. docs/research.md goes through it."""

import subprocess
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import scoria

HERE, OUT = Path(__file__).parent, Path("paper")
WEEKS = range(1, 6)


def climb(cluster: scoria.Cluster) -> None:
    """Runs the jobs with the least estimated service left, and moves them to faster GPUs as those come free."""
    jobs = sorted(cluster.jobs, key=lambda job: job.estimate * job.gpus - job.service)
    cluster.run_in_order(jobs)
    for job in jobs:
        if job.nodes:
            faster = [node for node in cluster.nodes if job.speed_on(node) > job.speed]
            if sum(node.free_gpus // (job.gpus / job.pods) for node in faster) >= job.pods:
                cluster.suspend(job)
                cluster.start(job, among=sorted(faster, key=job.speed_on, reverse=True))


POLICIES: dict[str, scoria.Policy | str | Path] = {
    "climb": climb,
    "srtf": "srtf",
    "las": "las",
    "tiresias": HERE / "tiresias.conf",
    "tetris": "tetris",
    "gavel": "gavel",
}


def replay(name: str, policy: scoria.Policy | str | Path, week: int) -> scoria.Result:
    inputs = OUT / f"week{week}"
    result = scoria.run(
        policy,
        fleet=inputs / "nodes.csv",
        trace=inputs / "jobs.csv",
        speeds=HERE / "speeds.csv",
        restore="30s",
        warmup="1d",
        out=OUT / f"{name}{week}",
        force=True,
    )
    # A job that never ends has no completion time, and would flatter the mean.
    assert result.metrics["jobs.completed"] == result.metrics["jobs.total"]
    return result


def table(runs: dict[str, list[scoria.Result]]) -> list[list[str]]:
    def hours(name: str, metric: str) -> list[float]:
        return [result.metrics[metric] / 3600 for result in runs[name]]

    rows = [["Policy", "Mean JCT (h)", "Median (h)", "p99 (h)", "Mean over climb's"]]
    for name in runs:
        ratios = np.divide(hours(name, "jct.mean"), hours("climb", "jct.mean"))
        means = [f"{np.mean(hours(name, metric)):.2f}" for metric in ("jct.mean", "jct.p50", "jct.p99")]
        rows.append([name, *means, f"{ratios.mean():.2f} ({ratios.min():.2f} to {ratios.max():.2f})"])
    return rows


def cdf(runs: dict[str, list[scoria.Result]]) -> Figure:
    figure = Figure(figsize=(5, 3), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="Job completion time (hours)", ylabel="Fraction of jobs", xlim=(0.02, 300))
    for (name, results), style in zip(runs.items(), cycle(["-", "--", ":", "-.", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1))])):
        # The table jobs also has those of the warm-up, which come first.
        jcts = [result.tables["jobs"]["jct"].to_numpy()[int(result.metrics["jobs.warmup"]) :] for result in results]
        axes.ecdf(np.concatenate(jcts) / 3600, label=name, linestyle=style)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    return figure


def main() -> None:
    for week in WEEKS:
        command = ["scoria", "generate", str(HERE / "week.yaml"), f"--seed={week}", f"--out={OUT}/week{week}", "--force"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    runs = {name: [replay(name, policy, week) for week in WEEKS] for name, policy in POLICIES.items()}

    head, *rows = table(runs)
    lines = [r"\begin{tabular}{lrrrr}", " & ".join(head) + r" \\ \hline", *(" & ".join(row) + r" \\" for row in rows), r"\end{tabular}"]
    (OUT / "table.tex").write_text("\n".join(lines) + "\n")
    for row in (head, *rows):
        print("{:8} {:>13} {:>11} {:>8}  {}".format(*row))
    figure = cdf(runs)
    figure.savefig(OUT / "cdf.pdf")
    figure.savefig(OUT / "cdf.png", dpi=150)


if __name__ == "__main__":
    main()
