"""Every job and its peers, gathered from the folders beside this file.

A module there may have `JOBS`, which the wheel does not hold, and `PEERS`, by the name of the job
and then of the library. A peer uses its library in its best ordinary form, and imports it only when
called, so that the others run without it.
"""

from collections.abc import Collection
from importlib import import_module
from pathlib import Path
from typing import Any

from encogpy.benchmark import jobs
from encogpy.benchmark.job import Job
from encogpy.benchmark.runner import Peer

_MODULES = [
    import_module(f"benchmarks.{path.parent.name}.{path.stem}")
    for path in sorted(Path(__file__).parent.glob("*/[a-z]*.py"))
]

JOBS: tuple[Job[Any, Any], ...] = (
    *jobs.JOBS,
    *(job for module in _MODULES for job in getattr(module, "JOBS", ())),
)
PEERS: dict[str, dict[str, Peer]] = {
    job: peers for module in _MODULES for job, peers in getattr(module, "PEERS", {}).items()
}


def peers_for(job: str, libraries: Collection[str]) -> dict[str, Peer]:
    """Those of `libraries` that can do the job."""
    return {name: peer for name, peer in PEERS.get(job, {}).items() if name in libraries}
