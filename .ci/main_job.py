"""Does the main job with the installed encogpy, away from the checkout, and checks the results.

Usage: main_job.py BACKEND, where BACKEND is "compiled" or "numpy": the one that must be chosen.
"""

import csv
import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENCOGPY = Path(sysconfig.get_path("scripts"), "encogpy")
TABLE = "examples/data/penguins.csv"


def column(lines, name):
    return [row[name] for row in csv.DictReader(lines.splitlines())]


with tempfile.TemporaryDirectory() as folder:
    shutil.copytree(ROOT / "examples", Path(folder, "examples"))

    def run(*command):
        return subprocess.check_output(command, cwd=folder, text=True)

    options = ["--target", "species", "--seed", "0", "--out", "model.egz", "--json"]
    report = json.loads(run(ENCOGPY, "train", TABLE, *options))
    assert report["backend"] == sys.argv[1], report
    assert report["test"]["accuracy"] > 0.95, report

    predicted = column(run(ENCOGPY, "predict", "model.egz", TABLE), "species")
    actual = column((ROOT / TABLE).read_text(), "species")
    right = sum(a == b for a, b in zip(predicted, actual, strict=True))
    assert right > 0.95 * len(actual), predicted

    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert run(sys.executable, "-c", re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1])

print(f"{right} of {len(actual)} right, {report['backend']}, Python {sys.version.split()[0]}")
