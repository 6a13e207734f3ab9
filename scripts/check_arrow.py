#!/usr/bin/env python3
"""Checks that pyarrow reads every table as Scoria does: check_arrow.py SCORIA FOLDER..."""
import json
import subprocess
import sys
from pathlib import Path

import pyarrow.ipc


def main(scoria, *folders):
    for folder in map(Path, folders):
        files = json.loads((folder / "manifest.json").read_text())["files"]
        paths = [folder / file["name"] for file in files if file["name"].endswith(".arrow")]
        if not paths:
            return f"{folder} has no tables"
        for path in paths:
            table = pyarrow.ipc.open_file(path).read_all()
            table.validate(full=True)
            shown = subprocess.run([scoria, "show", folder, path.stem, "--format", "json"], stdout=subprocess.PIPE, check=True)
            if table.to_pylist() != json.loads(shown.stdout):
                return f"{path}: pyarrow and `scoria show` disagree"
            print(f"{path.name}: {table.num_rows} rows, {table.num_columns} columns")


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
