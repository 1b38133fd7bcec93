"""The MATLAB face. MATLAB does not run in Python, so these jobs have no peer."""

from dataclasses import replace
from functools import partial

from encogpy.base.arrays import Array
from encogpy.benchmark.job import Entry, on_both_backends
from encogpy.benchmark.jobs.networks.problems import FeedforwardJob, NetworkShape, Problem
from encogpy.compat import matlab


class MatlabJob(FeedforwardJob):
    shapes = (NetworkShape(75, (4, 10, 3)), NetworkShape(5000, (13, 10, 1)))
    precisions = ("float64",)

    def target(self, shape: NetworkShape, precision: str) -> None:
        return None


class MatlabTrain(MatlabJob):
    name = "matlab_train"
    title = "MATLAB face, an epoch of newff with traingdx"
    epochs = 100
    tolerance: float | None = None

    def network(self, problem: Problem) -> matlab.Network:
        ranges = matlab.minmax(problem.inputs.T)
        return matlab.newff(ranges, problem.shape.widths[1:], BTF="traingdx", seed=0)

    def entries(self, problem: Problem) -> dict[str, Entry]:
        def train() -> Array:
            net = self.network(problem)
            net.trainParam.epochs = net.trainParam.max_fail = self.epochs
            net.trainParam.min_grad = 0
            _, record = matlab.train(net, problem.inputs.T, problem.ideals.T)
            return record.perf.reshape(self.epochs + 1)  # which fails if it stopped early

        entries = on_both_backends(lambda: train)
        return {name: replace(each, tolerance=self.tolerance) for name, each in entries.items()}

    def steps(self, shape: NetworkShape) -> int:
        return self.epochs


class MatlabFit(MatlabTrain):
    name = "matlab_fit"
    title = "MATLAB face, an epoch of fitnet with trainlm"
    epochs = 10
    tolerance = 1e-4  # each lightly damped solve magnifies the rounding of the last

    def network(self, problem: Problem) -> matlab.Network:
        return matlab.fitnet(problem.shape.widths[1:-1], seed=0)


class MatlabSim(MatlabJob):
    name = "matlab_sim"
    title = "MATLAB face, sim of one column"

    def entries(self, problem: Problem) -> dict[str, Entry]:
        blank = matlab.fitnet(problem.shape.widths[1:-1], seed=0)
        net = matlab.configure(blank, problem.inputs.T, problem.ideals.T)
        return on_both_backends(lambda: partial(matlab.sim, net, problem.inputs[0]))


JOBS = (MatlabTrain(), MatlabFit(), MatlabSim())
