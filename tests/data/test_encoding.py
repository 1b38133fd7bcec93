import numpy as np
import pytest

from encogpy.data.encoding import (
    ENCODERS,
    BinaryEncoder,
    EquilateralEncoder,
    OneHotEncoder,
    OrdinalEncoder,
)


@pytest.mark.parametrize("make", ENCODERS.values())
@pytest.mark.parametrize("count", [1, 2, 3, 8, 13])
def test_noisy_codes_decode_to_their_categories(make, count):
    random = np.random.default_rng(count)
    values = random.integers(count, size=200)
    encoder = make(low=-1)
    codes = encoder.fit_transform(values)
    assert np.all(np.abs(codes) <= 1 + 1e-12)
    noise = random.uniform(-0.04, 0.04, codes.shape)
    np.testing.assert_array_equal(encoder.inverse(codes + noise), values)


def test_binary_codes_follow_the_declared_order():
    encoder = BinaryEncoder("bcxfks")
    assert encoder.fit_transform("fs").tolist() == [[0, 1, 1], [1, 0, 1]]
    assert encoder.inverse([[1, 0.9, 1]]).tolist() == ["s"]  # 111 is no category's code
    assert [BinaryEncoder(range(k)).width for k in (1, 2, 4, 5, 8, 9)] == [0, 1, 2, 3, 3, 4]


def test_equilateral_codes():
    root = np.sqrt(3) / 2
    three = EquilateralEncoder("abc", low=-1).codes
    np.testing.assert_allclose(three, [[-root, -0.5], [root, -0.5], [0, 1]], atol=1e-15)
    codes = EquilateralEncoder(range(9)).codes
    distances = np.linalg.norm(codes[:, None] - codes, axis=2)[np.triu_indices(9, 1)]
    np.testing.assert_allclose(distances, distances[0])


@pytest.mark.parametrize("make", [OneHotEncoder, BinaryEncoder, OrdinalEncoder])
def test_tens_of_thousands_of_categories(make):
    encoder = make(range(30_000))
    assert encoder.inverse(encoder.transform([29_999, 7])).tolist() == [29_999, 7]


def test_one_hot_and_ordinal():
    assert OneHotEncoder().fit_transform(["p", "e"]).tolist() == [[0, 1], [1, 0]]
    assert OneHotEncoder("ep").inverse([[-5, -4], [9, 2]]).tolist() == ["p", "e"]
    assert OrdinalEncoder(["low", "mid", "high"]).transform(["high", "mid"]).tolist() == [
        [1],
        [0.5],
    ]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: OneHotEncoder("ab").transform("abz"), "'z' in row 2"),
        (lambda: OneHotEncoder("aa"), "twice"),
        (lambda: OneHotEncoder().fit([1, np.nan]), "NaN"),
        (lambda: EquilateralEncoder().fit_transform(range(1001)), "1,000 categories"),
        (lambda: OneHotEncoder().transform("a"), "no categories"),
        (lambda: OneHotEncoder("ab").inverse([[1, 2, 3]]), "rows of 2 outputs"),
        (lambda: OneHotEncoder("ab").inverse([[1, np.nan]]), "NaN"),
    ],
)
def test_errors_name_the_cause(action, message):
    with pytest.raises(ValueError, match=message):
        action()
