"""The most memory that training adds to a process, against one copy of its data."""

import subprocess
import sys
from dataclasses import dataclass

from encogpy.benchmark.job import OURS, Entry, Job, Target
from encogpy.benchmark.jobs.networks.problems import NetworkShape
from encogpy.benchmark.jobs.networks.trainers import NamedShape, TrainerEpoch

ONE_COPY = "one copy of the data"

_PROGRAM = """
import resource, sys
import numpy as np
import encogpy as eg
from encogpy.training.catalogue import TRAINERS

name, precision, rows, *widths = *sys.argv[1:3], *map(int, sys.argv[3:])
rng = np.random.default_rng(0)
inputs, ideals = (rng.random((rows, width), precision) for width in (widths[0], widths[-1]))
network = eg.FeedForwardPattern(
    input_count=widths[0], hidden=widths[1:-1], output_count=widths[-1]
).generate(0, precision)
TRAINERS["rprop"](network.clone(), inputs[:9], ideals[:9]).run(1)  # loads the kernels
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
TRAINERS[name](network, inputs, ideals).run(2)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
"""


@dataclass(frozen=True)
class _Measured:
    """An entry's call, which gives bytes in place of an answer."""

    shape: NamedShape
    precision: str

    def peak(self) -> float:
        network = self.shape.network
        arguments = map(str, (self.shape.name, self.precision, network.rows, *network.widths))
        growth = int(subprocess.check_output([sys.executable, "-P", "-c", _PROGRAM, *arguments]))
        return max(1, growth * (1 if sys.platform == "darwin" else 1024))

    def data(self) -> float:
        network = self.shape.network
        return network.rows * (network.widths[0] + network.widths[-1]) * _size(self.precision)


class TrainingMemory(Job[NamedShape, _Measured]):
    name = "memory"
    title = "Memory that training adds"
    unit = "B"
    precisions = () if sys.platform == "win32" else ("float64", "float32")
    shapes = (
        NamedShape("rprop", NetworkShape(10**6, (20, 32, 16, 1))),
        NamedShape("adam", NetworkShape(10**6, (20, 32, 16, 1))),
        NamedShape("lm", NetworkShape(10**6, (20, 9, 1))),
        NamedShape("lm", NetworkShape(20_000, (20, 50, 20, 3))),
        NamedShape("lbfgs", NetworkShape(20_000, (784, 128, 10))),
    )

    def pose(self, shape: NamedShape, precision: str, seed: int) -> _Measured:
        return _Measured(shape, precision)

    def entries(self, problem: _Measured) -> dict[str, Entry]:
        return {OURS: Entry.of(problem.peak), ONE_COPY: Entry.of(problem.data)}

    def gauge(self, entries: dict[str, Entry]) -> dict[str, list[float]]:
        return {name: [float(entry.start()())] for name, entry in entries.items()}  # type: ignore[arg-type]

    def target(self, shape: NamedShape, precision: str) -> Target:
        """A weight and a place in the order for each row, some scratch, and a share of weights."""
        weights = shape.network.weight_count
        squared = 32 * weights**2 if shape.name in ("lm", "br") else 0
        return Target((ONE_COPY,), extra=32 * shape.network.rows + 2e7 + 512 * weights + squared)

    def parse(self, text: str) -> NamedShape | None:
        return TrainerEpoch().parse(text)


def _size(precision: str) -> int:
    return 4 if precision == "float32" else 8
