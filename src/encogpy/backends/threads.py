"""How many threads the compiled kernels may use."""

from __future__ import annotations

import os

MAX_THREADS = 64
_QUOTA_FILE = "/sys/fs/cgroup/cpu.max"


def _container_quota() -> int:
    """The CPUs' worth of time that a Linux container is given. More threads only get throttled."""
    try:
        with open(_QUOTA_FILE, "rb") as file:
            quota, period = map(int, file.read().split())
    except (OSError, ValueError):  # no container, or a quota of "max"
        return MAX_THREADS
    return -(-quota // period)


def default_thread_count() -> int:
    """`OMP_NUM_THREADS` if it is set, but no more than the CPUs that this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    count = len(affinity(0)) if affinity else os.cpu_count() or 1
    requested = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    if requested.isdecimal() and int(requested) > 0:
        count = min(count, int(requested))
    return min(count, _container_quota(), MAX_THREADS)
