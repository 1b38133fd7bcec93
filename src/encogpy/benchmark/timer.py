"""Time contestants against each other, in alternating rounds after a checked warm-up."""

import math
import timeit
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from time import perf_counter, process_time, sleep

import numpy as np
from numpy.typing import ArrayLike

from encogpy.benchmark.job import OURS, Entry

FAR_BEHIND = 3  # a contestant this many times slower than the best rival is not timed again
LONG_CALL = 1.0  # seconds; in a call this long, the cost of warming up is lost
QUIET_WINDOW = 0.015  # seconds; longer than the scheduler's tick, at which CPU time is counted
LONGEST_PAUSE = 0.5


@dataclass(frozen=True)
class Timer:
    seconds: float = 0.25
    """For each contestant over all rounds, though a round always makes one whole call."""
    rounds: int = 5

    def __post_init__(self) -> None:
        if not 0 <= self.seconds < math.inf or self.rounds < 1:
            raise ValueError(
                "expected a finite time of 0 or more and at least one round, "
                f"got {self.seconds} seconds and {self.rounds} rounds"
            )

    def race(
        self,
        entries: Mapping[str, Entry],
        *,
        rivals: Collection[str],
        restarts: bool,
        tolerance: float,
    ) -> dict[str, list[float]]:
        """Each contestant's seconds for one call, in each round that it ran.

        Everyone must first give the answer that `OURS` gives, within `tolerance`.
        """
        best, answers = {}, {}
        for name, entry in entries.items():
            best[name], answers[name] = _call_once(entry)
        for name, entry in entries.items():
            if name != OURS:
                expected = np.ravel(answers[OURS])[: entry.checked]
                require_same(name, answers[name], expected, entry.tolerance or tolerance)

        def far_behind(name: str) -> bool:
            return name != OURS and best[name] > FAR_BEHIND * min(best[r] for r in rivals)

        samples = {
            name: [seconds] if seconds > LONG_CALL and far_behind(name) else []
            for name, seconds in best.items()
        }
        for _ in range(self.rounds):
            for name in [name for name in entries if not (samples[name] and far_behind(name))]:
                wait_until_quiet()
                samples[name].append(self.time_round(entries[name], restarts))
                best[name] = min(best[name], samples[name][-1])
        return samples

    def time_round(self, entry: Entry, restarts: bool = False) -> float:
        """The mean time of as many calls as fill one round."""
        run = entry.start()
        deadline = perf_counter() + self.seconds / self.rounds
        calls, total, batch = 0, 0.0, 1
        while True:
            total += timeit.Timer(run, timer=perf_counter).timeit(batch)
            calls += batch
            remaining = deadline - perf_counter()
            if remaining <= 0:
                return total / calls
            if restarts:
                run = entry.start()
            else:
                # Batches keep the clock out of calls that last under a microsecond.
                batch = calls if remaining > total else math.ceil(calls * remaining / total)


def _call_once(entry: Entry) -> tuple[float, ArrayLike]:
    run = entry.start()
    began = perf_counter()
    answer = run()
    return perf_counter() - began, answer


def wait_until_quiet() -> None:
    """Pause until the last contestant's idle threads stop spinning."""
    for _ in range(round(LONGEST_PAUSE / QUIET_WINDOW)):
        used = process_time()
        sleep(QUIET_WINDOW)
        if process_time() - used < 0.1 * QUIET_WINDOW:
            return


def require_same(name: str, answer: ArrayLike, expected: ArrayLike, tolerance: float) -> None:
    """Refuse an answer that is off by more than `tolerance` of the largest expected value."""
    got, wanted = np.ravel(answer).astype(float), np.ravel(expected).astype(float)
    if got.size != wanted.size:
        raise RuntimeError(f"{name} gives {got.size} values where {wanted.size} are expected")
    difference, allowed = np.abs(got - wanted).max(), tolerance * np.abs(wanted).max()
    if not difference <= allowed:
        raise RuntimeError(
            f"{name} gives a different answer: off by {difference:.3g}, "
            f"where rounding explains {allowed:.3g}"
        )
