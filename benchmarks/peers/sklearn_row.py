"""scikit-learn's own `predict`."""

from functools import partial

from benchmarks.peers.sklearn_fit import with_scikit_learn
from encogpy.benchmark.jobs.estimators import PEER, EstimatorRow

PEERS = {PEER: partial(with_scikit_learn, EstimatorRow)}
