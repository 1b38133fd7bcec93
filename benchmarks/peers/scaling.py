"""z-scores in scikit-learn, whose divisor is N where ours is N - 1."""

from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.stages import ClusterProblem


def with_scikit_learn(problem: ClusterProblem, threads: int) -> Entry:
    from sklearn.preprocessing import StandardScaler

    factor = (1 - 1 / len(problem.rows)) ** 0.5
    return Entry.of(lambda: StandardScaler().fit_transform(problem.rows)[-1] * factor)


PEERS = {"scikit-learn": with_scikit_learn}
