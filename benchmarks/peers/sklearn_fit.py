"""scikit-learn itself, running the same program as the face."""

from functools import partial

from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.estimators import PEER, EstimatorFit, EstimatorJob, Task


def with_scikit_learn(job: type[EstimatorJob], task: Task, threads: int) -> Entry:
    from sklearn import neural_network

    return Entry(partial(job.start, task, neural_network))


PEERS = {PEER: partial(with_scikit_learn, EstimatorFit)}
