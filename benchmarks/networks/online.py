"""Online backpropagation in FANN."""

from benchmarks.networks import fann
from encogpy.benchmark.job import Entry, Run
from encogpy.benchmark.jobs.networks.online import MOMENTUM, RATE, epochs_per_call
from encogpy.benchmark.jobs.networks.problems import Problem


def with_fann(problem: Problem, threads: int) -> Entry:
    original, data = fann.Network.of(problem), fann.TrainingData(problem)
    epochs = epochs_per_call(problem.shape)

    def start() -> Run:
        network = original.copy()
        network.use_online(RATE, MOMENTUM)
        return lambda: [network.train_epoch(data) for _ in range(epochs)][:1]

    return Entry(start, tolerance=0.01)  # it clips the activations before taking their slopes


PEERS = {"online": {"FANN": with_fann}}
