import numpy as np
import pytest

from encogpy.benchmark.cases import select_cases
from encogpy.benchmark.jobs import JOBS
from encogpy.benchmark.jobs.networks.predict import PredictBatch
from encogpy.benchmark.jobs.networks.problems import NetworkShape
from encogpy.benchmark.jobs.networks.rprop import RpropEpoch


def names(**selection):
    cases = select_cases(**{"threads": 2, **selection})
    return [f"{case.job.name} {case.shape} {case.precision}".strip() for case in cases]


def test_filters_combine():
    assert names(jobs=["predict"], kinds=["wide"], precisions=["float32"]) == [
        "predict 9984x784-128-10 float32",
        "predict 9984x256-512-512-10 float32",
    ]


def test_a_given_shape_goes_to_every_job_that_takes_it():
    assert names(shapes=["5x3-7-1"], precisions=["float64"], jobs=["rprop", "row", "startup"]) == [
        "rprop 5x3-7-1 float64",
        "row 1x3-7-1 float64",
    ]


def test_quick_mode_reaches_every_job_but_those_that_must_be_named():
    reached = {case.job for case in select_cases(threads=2, quick=True)}
    assert {job.name for job in set(JOBS) - reached} == {"disk", "cluster"}
    assert len(select_cases(threads=2, jobs=["disk", "cluster"], quick=True)) == 3


def test_two_threads_are_not_timed_with_one():
    assert not [name for name in names(threads=1) if name.startswith("threads")]


def test_random_shapes_follow_the_seed_and_cover_both_kinds():
    assert names(draws=3, seed=1) == names(draws=3, seed=1) != names(draws=3, seed=2)
    cases = select_cases(threads=1, jobs=["rprop"], precisions=["float32"], draws=100)
    assert [case.shape.kind for case in cases] == ["narrow", "wide"] * 100
    assert all(case.job.parse(str(case.shape)) == case.shape for case in cases)


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        ({"jobs": ["rprob"]}, "unknown job 'rprob'; choose from rprop"),
        ({"kinds": ["thin"]}, "unknown kind 'thin'"),
        ({"precisions": ["float16"]}, "unknown precision 'float16'"),
        ({"shapes": ["8-12-2"]}, "'8-12-2'; one is '384x8-12-2'"),
        ({"shapes": ["0x8-2"]}, "'0x8-2'"),
        ({"shapes": ["10x8"]}, "'10x8'"),
        ({"jobs": ["threads"], "threads": 1}, "no case matches"),
    ],
)
def test_a_bad_selection_is_named(selection, message):
    with pytest.raises(ValueError, match=message):
        names(**selection)


def test_only_layers_after_the_input_make_a_network_wide():
    assert NetworkShape(1, (784, 64, 64)).kind == "narrow"
    assert NetworkShape(1, (2, 65, 1)).kind == "wide"
    assert NetworkShape(1, (2, 3, 65)).kind == "wide"


def test_flops_count_a_multiply_and_an_add_for_each_product():
    shape = NetworkShape(10, (3, 4, 2))
    forward, weight_gradient, backward = 12 + 8, 12 + 8, 8
    assert PredictBatch().flops(shape) == 2 * 10 * forward
    assert RpropEpoch().flops(shape) == 2 * 10 * (forward + weight_gradient + backward)


def test_the_network_holds_the_problem_s_weights():
    problem = PredictBatch().pose(NetworkShape(7, (3, 4, 2)), "float64", seed=0)
    (first, first_thresholds), (second, second_thresholds) = problem.layers
    sums = np.tanh(problem.inputs @ first + first_thresholds) @ second + second_thresholds
    np.testing.assert_allclose(problem.network().compute(problem.inputs), 1 / (1 + np.exp(-sums)))
