"""MiniSom, running the face's own program."""

from benchmarks.peers.minisom_train import peers_of
from encogpy.benchmark.jobs.minisom import MiniSomOptions

PEERS = peers_of(MiniSomOptions())
