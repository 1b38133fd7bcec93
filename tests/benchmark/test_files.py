import numpy as np
import pytest

from encogpy.benchmark.cases import Case
from encogpy.benchmark.job import OURS
from encogpy.benchmark.jobs.system import files
from encogpy.benchmark.results import Result

JOB = files.ModelFiles()


@pytest.mark.parametrize("shape", [each for each in JOB.shapes if each.action == "load"], ids=str)
def test_each_format_gives_back_the_weights(shape, monkeypatch):
    monkeypatch.setattr(files, "WIDTH", 5)
    problem = JOB.pose(shape, "", seed=0)
    for entry in JOB.entries(problem).values():
        np.testing.assert_array_equal(entry.start()(), problem[1].weights)


@pytest.mark.parametrize(("seconds", "met"), [(0.09, True), (0.11, False)])
def test_the_target_is_a_time_whatever_the_peer_takes(seconds, met):
    samples = {OURS: [seconds], files.BARE_VECTOR: [1.0]}
    assert Result(Case(JOB, JOB.shapes[0], ""), samples).met is met
