"""The AForge.NET face. AForge.NET does not run in Python, so these jobs have no peer."""

from abc import abstractmethod
from functools import partial

from encogpy.base.arrays import Array
from encogpy.benchmark.job import Entry, Run, on_both_backends
from encogpy.benchmark.jobs.maps.problems import MapJob, MapProblem, MapShape
from encogpy.benchmark.jobs.networks.problems import FeedforwardJob, NetworkShape, Problem
from encogpy.compat import aforge


class BackPropagationJob(FeedforwardJob):
    shapes = (NetworkShape(75, (4, 5, 3)), NetworkShape(1000, (57, 10, 2)))
    precisions = ("float64",)
    restarts = True

    @abstractmethod
    def teach(self, teacher: aforge.BackPropagationLearning, problem: Problem) -> float: ...

    def entries(self, problem: Problem) -> dict[str, Entry]:
        def start() -> Run:
            network = aforge.ActivationNetwork(aforge.SigmoidFunction(), *problem.shape.widths)
            network.network.weights = problem.weights
            teacher = aforge.BackPropagationLearning(network)
            self.teach(teacher, problem)  # a network's first call also prepares its kernels
            return partial(self.teach, teacher, problem)

        return on_both_backends(start)

    def target(self, shape: NetworkShape, precision: str) -> None:
        return None


class AForgeEpoch(BackPropagationJob):
    name = "aforge_epoch"
    title = "AForge.NET face, backpropagation by run_epoch"

    def teach(self, teacher: aforge.BackPropagationLearning, problem: Problem) -> float:
        return teacher.run_epoch(problem.inputs, problem.ideals)


class AForgeRun(BackPropagationJob):
    name = "aforge_run"
    title = "AForge.NET face, backpropagation by run on one row"

    def teach(self, teacher: aforge.BackPropagationLearning, problem: Problem) -> float:
        return sum(map(teacher.run, problem.inputs, problem.ideals))

    def steps(self, shape: NetworkShape) -> int:
        return shape.rows


class AForgeMap(MapJob):
    name = "aforge_map"
    title = "AForge.NET face, SOMLearning by run_epoch"
    shapes = (MapShape(1000, 3, (10, 10)), MapShape(1000, 3, (100, 100)))
    precisions = ("float64",)
    restarts = True

    def entries(self, problem: MapProblem) -> dict[str, Entry]:
        def start() -> Run:
            network = aforge.DistanceNetwork(problem.shape.inputs, len(problem.codebook))
            weights = network.layers[0].weights
            weights[:] = problem.codebook
            teacher = aforge.SOMLearning(network, *problem.shape.grid)
            teacher.learning_radius = 1.5

            def train() -> Array:
                teacher.run_epoch(problem.rows)
                return weights

            return train

        return on_both_backends(start)

    def target(self, shape: MapShape, precision: str) -> None:
        return None


JOBS = (AForgeEpoch(), AForgeRun(), AForgeMap())
