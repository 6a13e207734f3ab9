"""The examples run, and the docs show them as they are. UPDATE_DOCS=1 rewrites the table and the picture in docs/research.md."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
EXAMPLES, DOCS = CHECKOUT / "examples/python", CHECKOUT / "docs"


def python(folder: Path, *arguments: str | Path) -> str:
    env = {**os.environ, "PYTHONPATH": str(CHECKOUT / "python/src")}
    command = [sys.executable, "-W", "error::UserWarning", *arguments]
    return subprocess.run(command, cwd=folder, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout


def blocks(page: str, *languages: str) -> list[str]:
    found = re.findall(rf"(?ms)^```(?:{'|'.join(languages)})\n(.*?)^```", (DOCS / page).read_text())
    assert found
    return found


def test_the_code_in_the_manual_runs(tmp_path: Path) -> None:
    shutil.copytree(CHECKOUT / "examples", tmp_path / "examples")
    for block in blocks("python.md", "python"):
        assert python(tmp_path, "-c", block)


def test_the_research_page_shows_what_its_script_does(tmp_path: Path) -> None:
    sources = " ".join(((EXAMPLES / "paper.py").read_text() + (EXAMPLES / "speeds.csv").read_text()).split())
    for block in blocks("research.md", "python", "csv"):
        assert " ".join(block.split()) in sources

    printed, page = python(tmp_path, EXAMPLES / "paper.py"), DOCS / "research.md"
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(page.read_text().replace("```text\n" + blocks("research.md", "text")[0], "```text\n" + printed))
        shutil.copy(tmp_path / "paper/cdf.png", DOCS)
    assert blocks("research.md", "text") == [printed]


def test_learning_improves_on_where_it_began_and_on_fcfs(tmp_path: Path) -> None:
    assert len((EXAMPLES / "learn.py").read_text().splitlines()) < 100
    printed = python(tmp_path, EXAMPLES / "learn.py", "--rounds=3")
    hours = {name: float(value) for name, value in re.findall(r"(?m)^(\w+) +mean JCT of ([\d.]+)", printed)}
    assert hours["learned"] < min(hours["untrained"], hours["fcfs"])


def test_the_benchmark_runs(tmp_path: Path) -> None:
    assert "1000 pods placed as fcfs does" in python(tmp_path, CHECKOUT / "python/bench.py", "--jobs=1000")
