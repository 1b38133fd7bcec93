import json
from dataclasses import replace

import pytest

import encogpy as eg
from encogpy.benchmark.cases import Case, select_cases
from encogpy.benchmark.job import FALLBACK, OURS, Entry, backend_in_use
from encogpy.benchmark.jobs.system.startup import Import
from encogpy.benchmark.machine import Machine, describe_machine
from encogpy.benchmark.report import print_report
from encogpy.benchmark.runner import measure
from encogpy.benchmark.timer import Timer
from encogpy.cli.benchmark import benchmark

ONCE = Timer(seconds=0, rounds=1)


@pytest.fixture
def machine():
    limits = {"float64": 1e9, "float32": 2e9}
    return Machine("", 1, "", backend_in_use(), eg.backend_info()["threads"], limits, {})


def small_case(job, precision="float32"):
    (case,) = select_cases(threads=2, jobs=[job], shapes=["9x3-5-2"], precisions=[precision])
    return case


@pytest.mark.parametrize("precision", ["float64", "float32"])
@pytest.mark.parametrize("job", ["rprop", "predict", "row", "threads"])
def test_a_job_s_contestants_agree_and_leave_the_settings_alone(machine, job, precision):
    before = eg.backend_info()
    result = measure(small_case(job, precision), machine, ONCE)
    assert list(result.samples) == [OURS, "one thread" if job == "threads" else FALLBACK]
    assert eg.backend_info() == before


def test_each_start_trains_from_the_same_weights():
    case = small_case("rprop")
    entry = case.job.entries(case.job.pose(case.shape, case.precision, seed=0))[OURS]
    errors = entry.start()()
    assert errors[0] > errors[1] > errors[2]
    assert entry.start()() == errors


def test_figures_are_for_one_epoch_and_the_limit_of_the_precision(machine, monkeypatch):
    monkeypatch.setattr(Timer, "race", lambda *_, **__: {OURS: [1e-3], FALLBACK: [3e-3]})
    result = measure(small_case("rprop"), machine, ONCE)
    assert result.medians[OURS] == pytest.approx(1e-3 / 100)
    assert result.share == pytest.approx(2 * 9 * (25 + 25 + 10) / 1e-5 / 2e9)


def test_a_wrong_peer_is_named_with_its_case(machine):
    before = eg.backend_info()
    peers = {"guesser": lambda problem, threads: Entry.of(lambda: problem.ideals)}
    with pytest.raises(RuntimeError, match="9x3-5-2 float32: guesser gives a different answer"):
        measure(small_case("predict"), machine, ONCE, peers=peers)
    assert eg.backend_info() == before


def test_a_job_can_measure_something_other_than_time(machine, capsys):
    class Memory(Import):
        unit = "B"

        def gauge(self, entries):
            return dict(zip(entries, ([3e6], [2.5e6]), strict=True))

        def target(self, shape, precision):
            return replace(super().target(shape, precision), extra=1e6)

    print_report(machine, [measure(Case(Memory(), Memory.shapes[0], ""), machine, ONCE)])
    assert "3 MB 2.5 MB 500 kB 1 MB met" in " ".join(capsys.readouterr().out.split())


def test_the_numpy_backend_is_not_compared_with_itself(machine):
    eg.set_backend("numpy")
    try:
        with pytest.raises(ValueError, match="compiled kernels are not in use"):
            describe_machine()
    finally:
        eg.set_backend(machine.kernels)


def test_the_command_prints_one_json_object(capsys):
    if backend_in_use() == "numpy":
        pytest.skip("needs the compiled kernels")
    benchmark(job=("predict",), shape=("9x3-2",), precision=("float32",), json=True)
    document = json.loads(capsys.readouterr().out)
    assert document["machine"]["kernels"] == backend_in_use()
    assert [(entry["shape"], entry["rival"]) for entry in document["results"]] == [
        ("9x3-2", FALLBACK)
    ]
