"""The timer against a clock that only the contestants advance."""

import numpy as np
import pytest

from encogpy.benchmark import timer
from encogpy.benchmark.job import OURS, Entry
from encogpy.benchmark.timer import Timer, require_same


class Clock:
    def __init__(self):
        self.now = 0.0
        self.log = []

    def entry(self, name, seconds, answer=(1.0, 2.0), warm_up=0.0, **options):
        def run():
            self.now += seconds + (0 if name in self.log else warm_up)
            self.log.append(name)
            return answer

        def start():
            self.now += 1 / 1024
            self.log.append("start")
            return run

        return Entry(start, **options)

    def race(self, settings, restarts=False, **entries):
        rivals = list(entries)[1:]
        return settings.race(entries, rivals=rivals, restarts=restarts, tolerance=1e-9)


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(timer, "perf_counter", lambda: clock.now)
    monkeypatch.setattr(timer, "wait_until_quiet", lambda: clock.log.append("pause"))
    return clock


def test_rounds_alternate_with_a_pause_and_leave_out_warm_up_and_start(clock):
    samples = clock.race(
        Timer(0, 2), encogpy=clock.entry("a", 0.25, warm_up=8), peer=clock.entry("b", 0.5)
    )
    assert samples == {OURS: [0.25, 0.25], "peer": [0.5, 0.5]}
    one_round = ["pause", "start", "a", "pause", "start", "b"]
    assert clock.log == ["start", "a", "start", "b", *one_round, *one_round]


def test_short_calls_are_repeated_to_fill_the_round(clock):
    assert Timer(2, 2).time_round(clock.entry("a", 1 / 1024)) == 1 / 1024
    assert clock.log == ["start"] + ["a"] * 1024


def test_a_job_that_changes_its_contestant_starts_again_for_each_call(clock):
    assert Timer(1, 1).time_round(clock.entry("a", 0.25), restarts=True) == 0.25
    assert clock.log == ["start", "a"] * 4


def test_only_a_peer_far_behind_another_peer_drops_out(clock):
    seconds = {OURS: 2**-10, "best": 2**-4, "close": 2**-3, "far": 2**-1, "hopeless": 4}
    samples = clock.race(Timer(0, 3), **{name: clock.entry(name, s) for name, s in seconds.items()})
    assert [len(rounds) for rounds in samples.values()] == [3, 3, 3, 1, 1]
    assert [clock.log.count(name) for name in ("far", "hopeless")] == [2, 1]


def test_a_slow_warm_up_does_not_put_a_peer_out(clock):
    samples = clock.race(
        Timer(0, 3),
        encogpy=clock.entry("a", 0.5),
        steady=clock.entry("b", 2**-4),
        cold=clock.entry("c", 2**-5, warm_up=0.5),
    )
    assert samples["cold"] == [2**-5] * 3
    assert len(samples[OURS]) == 3


@pytest.mark.parametrize("answer", [(1.0, 2.000001), (1.0, np.nan), (1.0,), ()])
def test_a_different_answer_stops_the_race_before_any_round(clock, answer):
    with pytest.raises(RuntimeError, match=r"^peer gives"):
        clock.race(Timer(), encogpy=clock.entry("a", 1), peer=clock.entry("b", 1, answer))
    assert "pause" not in clock.log


def test_a_peer_can_be_held_to_part_of_the_answer(clock):
    def race(answer):
        peer = clock.entry("b", 1, answer, checked=1, tolerance=0.01)
        return clock.race(Timer(0, 1), encogpy=clock.entry("a", 1), peer=peer)

    assert race([1.005])["peer"] == [1]
    with pytest.raises(RuntimeError, match="different answer"):
        race([1.02])


def test_nan_does_not_agree_with_nan():
    with pytest.raises(RuntimeError, match="different answer"):
        require_same("peer", [np.nan], [np.nan], 1)


@pytest.mark.parametrize("settings", [(-1, 1), (np.nan, 1), (np.inf, 1), (1, 0)])
def test_impossible_settings_are_refused(settings):
    with pytest.raises(ValueError, match="at least one round"):
        Timer(*settings)
