import math
import statistics

import numpy as np
import pytest

from encogpy.data.scaling import (
    HavLogScaler,
    LinearScaler,
    LogScaler,
    ScalerChain,
    TanhScaler,
    UnitLengthScaler,
    ZScoreScaler,
)

SCALERS = [
    LinearScaler,
    lambda: LinearScaler(-1, 1),
    ZScoreScaler,
    UnitLengthScaler,
    LogScaler,
    lambda: HavLogScaler(3),
    TanhScaler,
    lambda: ScalerChain(HavLogScaler(), ZScoreScaler()),
    lambda: ScalerChain(HavLogScaler(), UnitLengthScaler()),
]


@pytest.mark.parametrize("make", SCALERS)
@pytest.mark.parametrize("shape", [(1, 3), (7, 1), (7,), (20, 4)])
def test_inverse_undoes_transform_and_leaves_the_input(make, shape):
    values = np.random.default_rng(0).uniform(0.1, 3, shape)
    values.flags.writeable = False
    scaler = make()
    scaled = scaler.fit_transform(values)
    assert scaled.shape == shape
    np.testing.assert_allclose(scaler.inverse(scaled), values, rtol=1e-12)


def test_heart_rates():
    scaled = LinearScaler().fit([60, 182]).transform([60, 127, 154, 166, 182])
    assert scaled.round(12).tolist() == [0, 0.549180327869, 0.770491803279, 0.868852459016, 1]


def test_known_values():
    values = [2.0, 4.0, 9.0]
    scores = [(x - statistics.mean(values)) / statistics.stdev(values) for x in values]
    np.testing.assert_allclose(ZScoreScaler().fit_transform(values), scores)
    np.testing.assert_allclose(LinearScaler(-1, 1).fit([0, 10]).transform([5, 20]), [0, 3])
    np.testing.assert_allclose(HavLogScaler(2).transform([-3, 0]), [-math.log(7), 0])
    np.testing.assert_allclose(LogScaler().transform([math.e]), [1])
    np.testing.assert_allclose(TanhScaler().transform([1]), [math.tanh(1)])
    np.testing.assert_allclose(
        UnitLengthScaler().transform([[3, -4], [0, 0]]), [[0.6, -0.8], [0, 0]]
    )


@pytest.mark.parametrize("make", [LinearScaler, ZScoreScaler])
@pytest.mark.parametrize("constant", [0.0, 0.1, -1e300])
def test_a_constant_column_stays_small_and_comes_back_unchanged(make, constant):
    values = np.column_stack([np.full(7, constant), np.arange(7)])
    scaler = make().fit(values)
    assert np.all(np.abs(scaler.transform(values)[:, 0]) <= 0.5)
    assert np.all(scaler.inverse(scaler.transform(values))[:, 0] == constant)


def test_missing_values_pass_through():
    np.testing.assert_array_equal(
        ZScoreScaler().fit_transform([1, np.nan, 2, 3]), [-1, np.nan, 0, 1]
    )


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: LogScaler().transform([[1, 2], [-3, 4]]), r"above 0, but got -3.0 at \[1, 0\]"),
        (lambda: LogScaler().inverse([710]), "got 710"),
        (lambda: HavLogScaler().inverse([-710]), "got -710"),
        (lambda: TanhScaler().inverse([0.5, 1]), r"between -1 and 1, but got 1.0 at \[1\]"),
        (lambda: ZScoreScaler().fit([1, np.inf]), "finite"),
        (lambda: ZScoreScaler().fit([]), "at least one row"),
        (lambda: ZScoreScaler().fit([[1, np.nan]]), "column 1 has no values"),
        (lambda: ZScoreScaler().transform([1]), "not been fitted"),
        (lambda: ZScoreScaler().fit(np.eye(3)).transform(np.ones((3, 1))), "expected 3 columns"),
        (lambda: UnitLengthScaler().fit(np.eye(3)).inverse(np.ones((1, 3))), "lengths of 3 rows"),
        (lambda: LinearScaler(1, 1), "low < high"),
        (lambda: HavLogScaler(0), "above 0"),
    ],
)
def test_errors_name_the_cause(action, message):
    with pytest.raises(ValueError, match=message):
        action()
