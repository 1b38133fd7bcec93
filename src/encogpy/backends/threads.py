"""How many threads the compiled kernels may use."""

from __future__ import annotations

import os

from encogpy.backends.quota import cpu_quota

MAX_THREADS = 64


def default_thread_count() -> int:
    """`OMP_NUM_THREADS` if it is set, but no more than the CPUs that this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    count = len(affinity(0)) if affinity else os.cpu_count() or 1
    requested = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    if requested.isdecimal() and int(requested) > 0:
        count = min(count, int(requested))
    # Threads beyond a quota would only be throttled.
    return min(count, cpu_quota() or count, MAX_THREADS)
