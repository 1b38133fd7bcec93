"""scikit-learn's own `partial_fit`."""

from functools import partial

from benchmarks.peers.sklearn_fit import with_scikit_learn
from encogpy.benchmark.jobs.estimators import PEER, EstimatorStep

PEERS = {PEER: partial(with_scikit_learn, EstimatorStep)}
