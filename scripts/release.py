#!/usr/bin/env python3
"""Build release archives of the current commit, with their checksums.

The version is the commit's tag, such as v1.2.0, or else Go's pseudo-version.
Changes that are not committed are left out.
"""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
TARGETS = [f"{system}/{arch}" for system in ("linux", "darwin", "windows") for arch in ("amd64", "arm64")]


def build(source, target, folder):
    """Build the program into folder, and return the version that Go stamped on it."""
    system, arch = target.split("/")
    program = folder / ("scoria.exe" if system == "windows" else "scoria")
    subprocess.run(
        ["go", "build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w", "-o", program, "./cmd/scoria"],
        cwd=source, env={**os.environ, "GOOS": system, "GOARCH": arch, "CGO_ENABLED": "0"}, check=True)
    stamps = subprocess.check_output(["go", "version", "-m", program], text=True)
    return re.search(r"^\tmod\t\S+\t(\S+)", stamps, re.MULTILINE)[1]


def pack(source, target, out):
    """Write one target's archive into out, and return its path."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "contents")
        version = build(source, target, folder)
        for name in ("docs", "examples", "python"):
            shutil.copytree(source / name, folder / name)
        for file in (source / "README.md", source / "CONTRIBUTING.md", *source.glob("LICEN[CS]E*")):
            shutil.copy(file, folder)
        name = f"scoria_{version}_{target.replace('/', '_')}"
        folder.rename(folder.with_name(name))
        kind = "zip" if target.startswith("windows/") else "gztar"
        return Path(shutil.make_archive(str(out / name), kind, scratch, name, owner="root", group="root"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="SYSTEM/ARCH", default=TARGETS, help="default: " + " ".join(TARGETS))
    parser.add_argument("--out", type=Path, default=CHECKOUT / "dist", help="default: dist")
    args = parser.parse_args()
    if unknown := sorted(set(args.targets) - set(TARGETS)):
        parser.error(f"unknown target {unknown[0]}; choose from {' '.join(TARGETS)}")
    out = args.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    sums = ""
    with tempfile.TemporaryDirectory() as source:
        subprocess.run(["git", "-c", "advice.detachedHead=false", "clone", "--quiet", CHECKOUT, source], check=True)
        for target in args.targets:
            archive = pack(Path(source), target, out)
            sums += f"{hashlib.sha256(archive.read_bytes()).hexdigest()}  {archive.name}\n"
            print(archive, flush=True)
    (out / "SHA256SUMS").write_text(sums)


if __name__ == "__main__":
    main()
