"""What dropout adds to an epoch of Adam on small batches."""

import encogpy as eg
from encogpy.benchmark.job import OURS, Entry, Run, Target
from encogpy.benchmark.jobs.networks.problems import FeedforwardJob, NetworkShape, Problem

WITHOUT = "no dropout"
RATE = 0.1
BATCH_SIZE = 128


class DropoutEpoch(FeedforwardJob):
    name = "dropout"
    title = "Adam epoch with dropout"
    restarts = True
    shapes = (
        NetworkShape(4096, (20, 32, 16, 1)),
        NetworkShape(4096, (16, 64, 26)),
        NetworkShape(4096, (100, 128, 128, 1)),
        NetworkShape(4096, (200, 256, 256, 5)),
    )

    def entries(self, problem: Problem) -> dict[str, Entry]:
        def entry(dropout: float) -> Entry:
            def start() -> Run:
                data = problem.network(), problem.inputs, problem.ideals
                trainer = eg.Adam(*data, batch_size=BATCH_SIZE, dropout=dropout)
                return lambda: trainer.run(1).errors

            return Entry(start, tolerance=0.5)  # dropout's noise raises the error that steps see

        return {OURS: entry(RATE), WITHOUT: entry(0)}

    def target(self, shape: NetworkShape, precision: str) -> Target:
        return Target((WITHOUT,), ratio=1 / 1.1)


JOBS = (DropoutEpoch(),)
