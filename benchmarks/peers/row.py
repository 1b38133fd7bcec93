"""To the other libraries, one row is a batch of one."""

from benchmarks.peers.predict import PEERS

__all__ = ["PEERS"]
