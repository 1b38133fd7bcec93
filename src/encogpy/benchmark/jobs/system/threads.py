"""An RPROP epoch on two threads against the same on one."""

import subprocess
import sys
from functools import partial

import encogpy as eg
from encogpy.benchmark.job import OURS, Entry, Run, Target
from encogpy.benchmark.jobs.networks.problems import FeedforwardJob, NetworkShape, Problem
from encogpy.benchmark.jobs.networks.rprop import epochs_per_call, start_training
from encogpy.benchmark.timer import Timer

ONE_THREAD = "one thread"
LONG_JOB = 10**7  # rows times connections


class TwoThreads(FeedforwardJob):
    name = "threads"
    title = "RPROP epoch on two threads"
    shapes = FeedforwardJob.shapes[2:5]
    min_threads = 2
    restarts = True

    def entries(self, problem: Problem) -> dict[str, Entry]:
        def start(threads: int) -> Run:
            eg.set_num_threads(threads)
            return start_training(problem)

        return {OURS: Entry(partial(start, 2)), ONE_THREAD: Entry(partial(start, 1))}

    def target(self, shape: NetworkShape, precision: str) -> Target | None:
        is_long = shape.rows * shape.connections >= LONG_JOB
        return Target((ONE_THREAD,), ratio=1.8) if is_long else None

    def steps(self, shape: NetworkShape) -> int:
        return epochs_per_call(shape)


class BesideABusyProcess(TwoThreads):
    """Both contestants share the machine with a process that never sleeps."""

    name = "crowded"
    title = "RPROP epoch on two threads, beside a busy process"
    shapes = FeedforwardJob.shapes[1:4]

    def gauge(self, entries: dict[str, Entry]) -> dict[str, list[float]]:
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
            try:
                return Timer().race(entries, rivals=[ONE_THREAD], restarts=True, tolerance=0)
            finally:
                busy.kill()

    def target(self, shape: NetworkShape, precision: str) -> Target:
        return Target((ONE_THREAD,), ratio=0.77)  # no more than 1.3 times as long
