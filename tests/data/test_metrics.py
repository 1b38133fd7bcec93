import numpy as np
import pytest

from encogpy.data import metrics


def test_classes():
    actual, predicted = list("aabbc"), list("abbbd")
    assert metrics.accuracy(actual, predicted) == 0.6
    labels, counts = metrics.confusion_matrix(actual, predicted)
    assert labels.tolist() == list("abcd")
    assert counts.tolist() == [[1, 1, 0, 0], [0, 2, 0, 0], [0, 0, 0, 1], [0, 0, 0, 0]]


def test_numbers_whether_flat_or_in_a_column():
    actual, predicted = [0, 2, -4, 10], [[1], [3], [-3], [5]]
    assert metrics.rmse(actual, predicted) == pytest.approx(np.sqrt(7))
    assert metrics.mean_absolute_error(actual, predicted) == 2
    assert metrics.r_squared(actual, predicted) == pytest.approx(1 - 28 / 104)
    assert metrics.percent_absolute_error(actual, predicted) == (pytest.approx(125 / 3), 1)


def test_undefined_scores_are_nan():
    assert np.isnan(metrics.r_squared([0.1] * 3, [1, 2, 3]))
    assert np.isnan(metrics.percent_absolute_error([0], [1]).mean)


@pytest.mark.parametrize(
    ("score", "actual", "predicted", "message"),
    [
        (metrics.rmse, [1, 2], [1], "shape"),
        (metrics.rmse, [], [], "no values"),
        (metrics.rmse, [1], [np.nan], "NaN"),
        (metrics.accuracy, ["1"], [1], "text"),
        (metrics.accuracy, np.eye(2), np.eye(2), "decode"),
    ],
)
def test_errors_name_the_cause(score, actual, predicted, message):
    with pytest.raises((ValueError, TypeError), match=message):
        score(actual, predicted)


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_errors_survive_squares_that_would_not(unit):
    actual, predicted = unit * np.array([[1, 2, 3, 6], [1, 2, 5, 6]])
    assert metrics.rmse(actual, predicted) / unit == pytest.approx(1)
    assert metrics.r_squared(actual, predicted) == pytest.approx(1 - 4 / 14)
