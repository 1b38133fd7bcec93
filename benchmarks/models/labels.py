"""scikit-learn's encoder and metrics."""

from functools import partial

from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.models.labels import PEER, Problem


def with_scikit_learn(problem: Problem, threads: int) -> Entry:
    from sklearn import metrics
    from sklearn.preprocessing import OneHotEncoder

    what, actual, predicted = problem
    ways = {
        "one-hot": lambda actual, _: OneHotEncoder(sparse_output=False).fit_transform(
            actual[:, None]
        ),
        "confusion": metrics.confusion_matrix,
        "accuracy": metrics.accuracy_score,
        "rmse": metrics.root_mean_squared_error,
    }
    return Entry.of(partial(ways[what], actual, predicted))


PEERS = {"labels": {PEER: with_scikit_learn}}
