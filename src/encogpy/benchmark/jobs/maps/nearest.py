"""The search for each row's nearest unit.

The answer is the distance to it, since peers that search inexactly pick other units on near ties.
"""

from functools import partial

from encogpy.benchmark.job import Entry, Target, on_both_backends
from encogpy.benchmark.jobs.maps.problems import MapJob, MapProblem, MapShape


class NearestUnit(MapJob):
    name = "nearest"
    title = "Nearest unit"
    shapes = (
        MapShape(2000, 4, (10, 10)),
        MapShape(100_000, 16, (30, 30)),
        MapShape(20_000, 57, (17, 23)),
        MapShape(5000, 784, (20, 20)),
    )
    ratio_to_faiss = 1.2

    def entries(self, problem: MapProblem) -> dict[str, Entry]:
        logic = problem.network().logic
        return on_both_backends(lambda: partial(logic.winner_distance, problem.rows))

    def target(self, shape: MapShape, precision: str) -> Target | None:
        if shape.kind == "wide":
            return None
        if precision == "float32":
            return Target(("faiss",), ratio=self.ratio_to_faiss)
        return Target(("numpy", "scikit-learn"), ratio=2)


class NearestOnTrainedMap(NearestUnit):
    name = "nearest_trained"
    title = "Nearest unit, trained map"
    trained_epochs = 10
    ratio_to_faiss = 2
