"""k-means in scikit-learn, from one k-means++ start as ours is."""

from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.stages import ClusterProblem

TOLERANCE = 0.25  # two starts end in different minima


def with_scikit_learn(problem: ClusterProblem, threads: int) -> Entry:
    from sklearn.cluster import KMeans

    def run() -> float:
        found = KMeans(len(problem.centers), n_init=1, random_state=0).fit(problem.rows)
        return problem.misfit(found.cluster_centers_)

    return Entry(lambda: run, tolerance=TOLERANCE)


PEERS = {"scikit-learn": with_scikit_learn}
