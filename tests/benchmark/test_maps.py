import numpy as np
import pytest

import encogpy as eg
from encogpy.benchmark.cases import select_cases
from encogpy.benchmark.job import FALLBACK, OURS
from encogpy.benchmark.jobs.maps.problems import MapShape


@pytest.mark.parametrize("job", ["nearest", "nearest_trained", "map_online", "map_batch"])
def test_both_backends_give_one_answer_from_each_start(job):
    case = select_cases(threads=1, jobs=[job], shapes=["50x3@4x5"])[0]
    assert case.shape == MapShape(50, 3, (4, 5)) == case.job.parse(str(case.shape))
    entries = case.job.entries(case.job.pose(case.shape, case.precision, seed=0))
    ours, again, fallback = (entries[name].start()() for name in (OURS, OURS, FALLBACK))
    assert eg.backend_info()["backend"] == "numpy"
    np.testing.assert_array_equal(ours, again)
    np.testing.assert_allclose(ours, fallback, rtol=1e-5)
