"""The child process of test_ctrl_c.py. It reads a job's name, runs it until Ctrl-C, and reports.

Most jobs are a single call that would last minutes, so one that is deaf cannot pass.
"""

import signal
import sys
import traceback
from functools import partial

import numpy as np
from trainer_cases import EVERY_TRAINER, trainer_for

import encogpy as eg
from encogpy.backends import selection
from encogpy.logic import competition
from encogpy.plan.maps import Metric
from encogpy.plan.optimizer import Bounds

RNG = np.random.default_rng(0)


def repeated(row, count=10**7):
    """Many rows in no memory."""
    return np.broadcast_to(row, (count, len(row)))


def wide():
    return eg.FeedForwardPattern(input_count=1, hidden=[1200, 1200], output_count=1).generate(0)


def elman():
    return eg.ElmanPattern(input_count=1, hidden=1200, output_count=1).generate(0)


def som(inputs=1):
    return eg.SOMPattern(input_count=inputs, shape=(300, 300)).generate(0)


def one_epoch(network, rows):
    trainer = eg.ResilientPropagation(network, np.zeros(rows), np.ones(rows))
    return network, trainer.iteration


def small_batches(batch_size):
    network = wide()
    trainer = eg.Backpropagation(network, np.zeros(9), np.ones(9), batch_size=batch_size)
    engine, rows = network.engine, 10**6
    block = engine.kernels.Block(np.zeros((rows, 1)), np.ones((rows, 1)), np.ones(rows), None, True)
    objective = trainer._objective._replace(scale=1 / rows)
    arguments = network.weights, block, objective, trainer._optimizer, np.arange(rows)[None]
    return network, partial(engine.program.descend_batches, *arguments, batch_size, Bounds())


def curvature():
    network = eg.FeedForwardPattern(input_count=1, hidden=[500], output_count=1).generate(0)
    trainer = eg.LevenbergMarquardt(network, np.zeros(2 * 10**6), np.ones(2 * 10**6))
    return network, partial(trainer._source.curvature, network.weights, trainer._objective)


def factorisation():
    """It is over in a moment, so the test asks where Ctrl-C was heard."""
    size = 2500
    solve = partial(selection.active.algebra.solve, np.eye(size), np.ones(size), np.ones(size))
    return wide(), solve


def prediction(network):
    return network, partial(network.compute, repeated([0.5]))


def hopfield():
    """Weights that never let it settle."""
    network = eg.HopfieldPattern(neuron_count=64).generate()
    network.logic.synapse.weights = -np.eye(64)
    return network, partial(network.logic.recall, np.ones((64, 64)), 10**9)


def bam():
    """Each side turns the other over."""
    network = eg.BAMPattern(f1_count=64, f2_count=64).generate()
    network.tag_layer("INPUT", network.get_layer("F1"))
    there, back = network.logic.synapses
    there.weights, back.weights = np.eye(64), -np.eye(64)
    return network, partial(network.logic.recall, np.ones((64, 64)), None, 10**9)


def art1():
    network = eg.ART1Pattern(input_count=2, output_count=10**5).generate()
    return network, partial(network.logic.learn, np.ones((10**6, 2), bool))


def boltzmann():
    network = eg.BoltzmannPattern(neuron_count=64).generate()
    return network, partial(network.logic.sample, 64, cycles=10**9)


def nearest_unit():
    network = som()
    network.weights = 0  # a tie, which no search can prune
    return network, partial(network.logic.winner, repeated([0.5]))


def map_training(mode):
    network, rows = som(16), RNG.random((300_000, 16))
    return network, eg.CompetitiveTraining(network, rows, mode=mode, start="keep").iteration


def distances():
    network = som()
    rows = repeated(np.ones(1))
    return network, partial(competition.winners, network.logic.codebook, rows, Metric.MANHATTAN)


def training(name):
    inputs = RNG.integers(2, size=(2000, 8))
    trainer = trainer_for(name, inputs, inputs[:, :1] * inputs[:, 1:2])
    return trainer.network, trainer.run


JOBS = {
    "one epoch": lambda: one_epoch(wide(), 2 * 10**6),
    "one sequence": lambda: one_epoch(elman(), 10**6),
    "online epoch": lambda: small_batches(1),
    "small batches": lambda: small_batches(8),
    "curvature": curvature,
    "factorisation": factorisation,
    "prediction": lambda: prediction(wide()),
    "prediction of a sequence": lambda: prediction(elman()),
    "hopfield": hopfield,
    "bam": bam,
    "art1": art1,
    "boltzmann": boltzmann,
    "nearest unit": nearest_unit,
    "batch map": lambda: map_training("batch"),
    "online map": lambda: map_training("online"),
    "distances": distances,
} | {name: partial(training, name) for name in EVERY_TRAINER}


def serve():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell may have it ignored
    eg.set_num_threads(2)
    for name in sys.stdin:
        network, job = JOBS[name.strip()]()
        try:
            print("running", flush=True)
            while True:
                job()
        except KeyboardInterrupt as interrupt:
            print(traceback.extract_tb(interrupt.__traceback__)[-1].filename, flush=True)
        rows = np.ones((2, network.input_count))
        if isinstance(network.logic, eg.HopfieldLogic | eg.BAMLogic):
            network.logic.clear()
        outputs = network.compute(rows)
        print(np.isfinite(outputs).all() and (outputs == network.clone().compute(rows)).all())
        sys.stdout.flush()


if __name__ == "__main__":
    serve()
