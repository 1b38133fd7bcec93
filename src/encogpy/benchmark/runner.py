"""Measure a case."""

from collections.abc import Callable, Mapping
from statistics import median
from typing import Any

import encogpy as eg
from encogpy.benchmark.cases import Case
from encogpy.benchmark.job import OURS, Entry
from encogpy.benchmark.machine import Machine
from encogpy.benchmark.results import Result, rivals_among
from encogpy.benchmark.timer import Timer

Peer = Callable[[Any, int], Entry]
"""Enters another library for a job's problem, with a number of threads."""

TOLERANCES = {"float64": 1e-9, "float32": 1e-4, "": 0.0}


def measure(
    case: Case,
    machine: Machine,
    timer: Timer,
    *,
    seed: int = 0,
    peers: Mapping[str, Peer] | None = None,
) -> Result:
    job, shape, precision = case.job, case.shape, case.precision
    problem = job.pose(shape, precision, seed)
    entries = job.entries(problem)
    entries |= {name: peer(problem, machine.threads) for name, peer in (peers or {}).items()}
    try:
        calls = job.gauge(entries) or timer.race(
            entries,
            rivals=rivals_among(entries, job.target(shape, precision)),
            restarts=job.restarts,
            tolerance=TOLERANCES[precision],
        )
    except RuntimeError as error:
        raise RuntimeError(f"{job.title}, {shape} {precision}: {error}") from error
    finally:
        eg.set_backend(machine.kernels)
        eg.set_num_threads(machine.threads)
    samples = {name: [call / job.steps(shape) for call in rounds] for name, rounds in calls.items()}
    flops = job.flops(shape)
    share = flops and flops / median(samples[OURS]) / machine.limits[precision]
    return Result(case, samples, share)
