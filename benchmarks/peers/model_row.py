"""The same pipeline as for a table."""

from benchmarks.peers.model_table import PEERS

__all__ = ["PEERS"]
