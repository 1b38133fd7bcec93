"""Checks that mypy and pyright find real types in the installed encogpy. Run it from elsewhere."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import encogpy

PROGRAM = """
from typing import assert_type, reveal_type

import encogpy as eg
from encogpy._core import pool
from encogpy._core.baseline import algebra, propagation

network = eg.FeedForwardPattern(input_count=2, hidden=6, output_count=1).generate(seed=1)
assert_type(eg.ResilientPropagation(network, [[0, 1]], [1]).run(5).epochs, int)
assert_type(eg.fit("penguins.csv", target="species"), eg.Model)
assert_type(algebra.dot(network.weights, network.weights), float)
"""
names = [f"eg.{name}" for name in encogpy.__all__] + ["pool.set_threads", "propagation.Program"]

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "use.py").write_text(PROGRAM + "".join(f"reveal_type({n})\n" for n in names))
    Path(folder, "pyrightconfig.json").write_text('{"typeCheckingMode": "standard"}')
    for checker in (["mypy", "--strict"], ["basedpyright", "--pythonpath", sys.executable]):
        command = [sys.executable, "-m", *checker, "use.py"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        types = re.findall(r'(?:Revealed type|Type of ".*?") is "(.*)', done.stdout)
        assert done.returncode == 0, done.stdout + done.stderr
        assert len(types) == len(names), done.stdout
        untyped = [n for n, t in zip(names, types, strict=True) if t in ('Any"', 'Unknown"')]
        assert not untyped, untyped
        print(f"{checker[0]}: {len(names)} names have types")
