"""MiniSom, running the face's own program."""

from functools import partial

from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.minisom import MiniSomJob, MiniSomTrain
from encogpy.benchmark.maps import MapProblem
from encogpy.benchmark.runner import Peer


def peers_of(job: MiniSomJob) -> dict[str, Peer]:
    def with_minisom(problem: MapProblem, threads: int) -> Entry:
        from minisom import MiniSom

        return Entry(partial(job.start, MiniSom, problem))

    return {"MiniSom": with_minisom}


PEERS = peers_of(MiniSomTrain())
