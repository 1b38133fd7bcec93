"""The peers search a trained map as they do any other."""

from benchmarks.peers.nearest import PEERS

__all__ = ["PEERS"]
