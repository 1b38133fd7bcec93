"""scikit-learn's own `fit` and `score`."""

from functools import partial

from benchmarks.peers.sklearn_fit import with_scikit_learn
from encogpy.benchmark.jobs.estimators import PEER, EstimatorStart

PEERS = {PEER: partial(with_scikit_learn, EstimatorStart)}
