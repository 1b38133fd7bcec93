import dataclasses
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from networks import layered

import encogpy as eg
from encogpy.plan.plan import Basis, Formula, Link, LinkKind, Loss, Objective


def python(code, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "ENCOGPY_BACKEND"}
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=inherited | environment, capture_output=True, text=True)


def test_info_follows_the_choice(backend):
    info = eg.backend_info()
    expected = ("numpy", None) if backend == "numpy" else ("compiled", backend)
    assert (info["backend"], info["instruction_set"]) == expected
    kernels = layered(2, 1).structure.engine.kernels
    assert f".{backend}." in kernels.__name__


def test_an_unknown_backend_is_refused():
    with pytest.raises(ValueError, match=r"'cuda' is not available.*numpy"):
        eg.set_backend("cuda")


def test_the_environment_can_choose():
    done = python("import encogpy; print(encogpy.backend_info())", ENCOGPY_BACKEND="numpy")
    assert "'backend': 'numpy'" in done.stdout
    assert not done.stderr


def test_without_kernels_it_runs_on_numpy_and_says_so_once(tmp_path):
    binaries = shutil.ignore_patterns("*.so", "*.pyd")
    shutil.copytree(Path(eg.__file__).parent, tmp_path / "encogpy", ignore=binaries)
    done = python(
        "import encogpy as eg\n"
        "for _ in range(2):\n"
        "    network = eg.FeedForwardPattern(input_count=1, output_count=1).generate(0)\n"
        "    eg.ResilientPropagation(network, [[1]], [[0.5]]).run(5)\n"
        "print(eg.backend_info()['backend'])",
        PYTHONPATH=str(tmp_path),
    )
    assert done.stdout.strip() == "numpy"
    assert done.stderr.count("without its compiled kernels") == 1


def test_importing_loads_no_heavy_library():
    heavy = {"duckdb", "scipy", "rich", "cyclopts", "matplotlib", "charset_normalizer"}
    assert python(f"import encogpy, sys; print({heavy} & set(sys.modules))").stdout == "set()\n"


@pytest.mark.parametrize(
    "change",
    [
        {"thresholds": 12},
        {"thresholds": -1},
        {"size": 5},
        {"size": 0},
        {"links": ()},
        {"links": (Link(LinkKind.WEIGHTED, 0, 1000),)},
        {"links": (Link(LinkKind.WEIGHTED, 7),)},
        {"links": (Link(LinkKind.COPIED, 0),)},
        {"links": (Link(LinkKind.WEIGHTED, 0, delayed=True),)},
        {"links": (Link(LinkKind.DISTANCE, 0),)},
        {"links": (Link(LinkKind.DISTANCE, 0),), "activation": Basis(Formula.MEXICAN_HAT)},
    ],
)
def test_a_plan_that_leaves_its_arrays_is_refused(backend, change):
    engine = layered(2, 4).structure.engine
    first, last = engine.plan.nodes
    plan = dataclasses.replace(engine.plan, nodes=(first, dataclasses.replace(last, **change)))
    with pytest.raises(ValueError, match="invalid plan"):
        engine.kernels.Program(plan, "float64")


def test_kernels_check_their_arrays(compiled):
    network = layered(2, 4)
    engine, weights = network.structure.engine, network.weights
    program, rows = engine.program, np.ones((3, 2))
    block = engine.kernels.Block(rows, np.ones((3, 4)), np.ones(3))
    narrow = engine.kernels.Block(rows, rows, np.ones(3))
    state, goal = np.empty(0), Objective(Loss.SQUARED_ERROR, 1, network.frozen)
    for call in (
        lambda: program.forward(weights[1:], rows, state),
        lambda: program.forward(weights, rows.T, state),
        lambda: program.forward(weights, rows.astype("float32"), state),
        lambda: program.forward(weights, rows, np.empty(1)),
        lambda: program.forward_row(weights.astype("float32"), rows[0], state),
        lambda: engine.kernels.Block(rows, rows[1:], np.ones(3)),
        lambda: engine.kernels.Block(rows, rows, np.ones(3), [4, -1]),
        lambda: program.evaluate(weights, narrow, goal),
        lambda: program.evaluate(weights, block, goal._replace(frozen=network.frozen[1:])),
        lambda: program.evaluate(weights, block, goal, np.ones(2)),
        lambda: program.evaluate(weights, block, goal, np.ones(24)[::2]),
    ):
        with pytest.raises((TypeError, ValueError), match=r"expected|not the plan's"):
            call()
