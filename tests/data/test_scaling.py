import math
import statistics

import numpy as np
import pytest

from encogpy.base import chunks
from encogpy.data import columns
from encogpy.data.scaling import (
    HavLogScaler,
    Line,
    LinearScaler,
    LogScaler,
    ScalerChain,
    TanhScaler,
    UnitLengthScaler,
    ZScoreScaler,
)

pytestmark = pytest.mark.usefixtures("backend")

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
        (lambda: ZScoreScaler().fit([[0, 1], [1, 0]]).inverse([1, -np.inf]), r"-inf at \[1\]"),
        (lambda: LinearScaler().fit([-1e308, 1e308]), "column 0 spans more than"),
        (lambda: ZScoreScaler().fit([]), "at least one row"),
        (lambda: ZScoreScaler().fit([[1, np.nan]]), "column 1 has no values"),
        (lambda: ZScoreScaler().transform([1]), "not been fitted"),
        (lambda: ZScoreScaler().fit(np.eye(3)).transform(np.ones((3, 1))), "expected 3 columns"),
        (lambda: UnitLengthScaler().fit(np.eye(3)).inverse(np.ones((1, 3))), "lengths of 3 rows"),
        (lambda: LinearScaler(1, 1), "high must be above 1, got 1"),
        (lambda: HavLogScaler(0), "above 0"),
    ],
)
def test_errors_name_the_cause(action, message):
    with pytest.raises(ValueError, match=message):
        action()


@pytest.fixture
def _small_blocks(monkeypatch):
    monkeypatch.setattr(chunks, "CACHE_VALUES", 40)
    monkeypatch.setattr(columns, "_LEAST_ROWS", 3)


@pytest.mark.usefixtures("_small_blocks")
@pytest.mark.parametrize("shape", [(2, 30), (500, 1), (300, 2), (131, 9), (45, 19)])
@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray, lambda a: a[::-1, ::-1]])
def test_blocks_of_any_layout_against_scikit_learn(shape, layout):
    preprocessing = pytest.importorskip("sklearn.preprocessing")
    rng = np.random.default_rng(0)
    values = layout(rng.normal(5, 2, shape) + np.linspace(0, 3, shape[0])[:, None])
    found = UnitLengthScaler().fit_transform(values)
    np.testing.assert_allclose(found, preprocessing.normalize(values), rtol=1e-14)
    values[2:, :][rng.random(shape)[2:] < 0.3] = np.nan
    values[: len(values) // 3, 0] = np.nan
    found = LinearScaler(-1, 2).fit_transform(values)
    np.testing.assert_allclose(found, preprocessing.minmax_scale(values, (-1, 2)), atol=1e-12)
    scaler = ScalerChain(HavLogScaler(), ZScoreScaler()).fit(values)
    logs = np.copysign(np.log1p(np.abs(values)), values)
    wanted = (logs - np.nanmean(logs, axis=0)) / np.nanstd(logs, axis=0, ddof=1)
    np.testing.assert_allclose(scaler.transform(values), wanted, atol=1e-12)
    np.testing.assert_allclose(scaler.inverse(wanted), values, rtol=1e-12)


@pytest.mark.usefixtures("_small_blocks")
@pytest.mark.parametrize("size", [1e-300, 1e300])
def test_sizes_whose_squares_no_float_holds(size):
    values = np.random.default_rng(0).normal(size=(90, 2))
    for make in (ZScoreScaler, UnitLengthScaler):
        found = make().fit_transform(values * size)
        np.testing.assert_allclose(found, make().fit_transform(values), atol=1e-14)


@pytest.mark.usefixtures("_small_blocks")
@pytest.mark.parametrize("make", SCALERS)
def test_a_bad_value_in_a_late_block_is_named_by_its_row(make):
    values = np.random.default_rng(0).uniform(0.1, 1, (90, 2))
    scaler = make().fit(values)
    values[77, 1] = np.inf
    for action in (make().fit, scaler.transform, scaler.inverse):
        with pytest.raises(ValueError, match=r"inf at \[77, 1\]"):
            action(values)


@pytest.mark.usefixtures("_small_blocks")
def test_a_long_flat_row_is_not_cut_into_blocks():
    row = np.arange(200.0)
    wanted = (row - row.mean()) / row.std(ddof=1)
    found = ScalerChain(UnitLengthScaler(), ZScoreScaler()).fit_transform(row)
    np.testing.assert_allclose(found, wanted, atol=1e-14)
    assert LinearScaler().fit([row, row + 2]).transform(row + 1).tolist() == [0.5] * 200


def test_masked_values_are_missing():
    values = np.ma.masked_equal([1, 2, -999, 3], -999)
    np.testing.assert_array_equal(ZScoreScaler().fit_transform(values), [-1, 0, np.nan, 1])


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_given_line_rounds_as_the_plain_formula_does(backend, order):
    rng = np.random.default_rng(0)
    x = np.array(rng.normal(size=(300, 5)), order=order)
    x[0, :3] = np.inf, -np.inf, np.nan
    x_offset, gain, y_offset = rng.normal(size=(3, 5))
    line = Line(x_offset, gain, y_offset)
    np.testing.assert_array_equal(line.apply(x), (x - x_offset) * gain + y_offset)
    np.testing.assert_array_equal(line.reverse(x), (x - y_offset) / gain + x_offset)
