"""Choose what to time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from encogpy.benchmark.job import PRECISIONS, Job, Shape
from encogpy.benchmark.jobs import JOBS

QUICK_SHAPES = 1


@dataclass(frozen=True)
class Case:
    job: Job[Any, Any]
    shape: Shape
    precision: str
    """Empty for a job that has none."""


def select_cases(
    *,
    threads: int,
    among: Sequence[Job[Any, Any]] = JOBS,
    jobs: Sequence[str] = (),
    kinds: Sequence[str] = (),
    precisions: Sequence[str] = (),
    shapes: Sequence[str] = (),
    draws: int = 0,
    seed: int = 0,
    quick: bool = False,
) -> list[Case]:
    """The cases that pass every filter; an empty filter passes all.

    Given `shapes`, and `draws` random shapes of each kind, replace the jobs' own.
    """
    require_known("job", jobs, [job.name for job in among])
    require_known("precision", precisions, PRECISIONS)
    chosen = [job for job in among if (job.name in jobs if jobs else not job.on_request)]
    for text in shapes:
        if all(job.parse(text) is None for job in chosen):
            example = chosen[0].shapes[0]
            raise ValueError(f"no chosen job takes the shape {text!r}; one is '{example}'")

    def shapes_of(job: Job[Any, Any]) -> Sequence[Shape]:
        if not shapes and not draws:
            return job.shapes[:QUICK_SHAPES] if quick else job.shapes
        rng = np.random.default_rng(seed)
        given = [shape for text in shapes if (shape := job.parse(text)) is not None]
        return given + [shape for _ in range(draws) for shape in job.draw(rng)]

    require_known("kind", kinds, sorted({shape.kind for job in among for shape in job.shapes}))
    cases = [
        Case(job, shape, precision)
        for job in chosen
        if threads >= job.min_threads
        for precision in job.precisions
        if not precisions or not precision or precision in precisions
        for shape in shapes_of(job)
        if not kinds or shape.kind in kinds
    ]
    if not cases:
        raise ValueError(f"no case matches this selection with {threads} thread(s)")
    return cases


def require_known(what: str, names: Sequence[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"unknown {what} {name!r}; choose from {', '.join(known)}")
