"""Makes something happen in the middle of a job, at chosen moments, the same ones on every run."""

import contextvars
import sys
from itertools import count
from pathlib import Path

import encogpy as eg

PACKAGE = str(Path(eg.__file__).parent)


def during(job, moment, event):
    """Run `job`, and `event` as the package makes that call. Returns how many calls it made."""
    calls = count()

    def watch(frame, what, _):
        ours = what in ("call", "c_call") and frame.f_code.co_filename.startswith(PACKAGE)
        if ours and next(calls) == moment:
            event()

    sys.setprofile(watch)
    try:
        contextvars.copy_context().run(job)  # so that numpy's settings cannot leak out
    finally:
        sys.setprofile(None)
    return next(calls)


def moments_of(make_job, most):
    """Up to that many moments, spread evenly over such a job."""
    make_job()()  # since only the first has to fill the package's caches
    calls = during(make_job(), -1, None)
    return range(0, calls, -(-calls // most))
