import numpy as np
import pytest

from encogpy.training.maps.kmeans import kmeans


def in_order(rows):
    return rows[np.lexsort(np.round(rows).T)]


@pytest.mark.parametrize("offset", [0, 1e9])
def test_finds_the_means_of_separate_blobs(backend, offset):
    rng = np.random.default_rng(0)
    places = 20.0 * np.array([(i, j) for i in range(4) for j in range(3)])
    blobs = places[:, None] + rng.normal(size=(12, 500, 2)) + offset
    centres = kmeans(blobs.reshape(-1, 2), 12, seed=1)
    np.testing.assert_allclose(in_order(centres), in_order(blobs.mean(axis=1)), rtol=0, atol=1e-4)


def test_a_seed_fixes_the_centres_and_the_precision_follows_the_rows(backend, dtype):
    rows = np.random.default_rng(0).normal(size=(300, 5)).astype(dtype)
    centres = kmeans(rows, 20, seed=3)
    assert (centres.shape, centres.dtype) == ((20, 5), dtype)
    np.testing.assert_array_equal(centres, kmeans(rows, 20, seed=3))


@pytest.mark.parametrize(("distinct", "count"), [(3, 3), (3, 7), (1, 2), (3, 40)])
def test_duplicate_rows(backend, distinct, count):
    points = np.array([[0.0, 1], [2, 3], [4, -5]])[:distinct]
    centres = kmeans(np.repeat(points, 10, axis=0), count, seed=0)
    assert len(centres) == count
    np.testing.assert_array_equal(np.unique(centres, axis=0), points)


def test_a_rare_row_gets_a_centre(backend):
    rows = np.zeros((50_000, 2))
    rows[123] = 9
    assert sorted(kmeans(rows, 2, seed=0)[:, 0]) == [0, 9]


@pytest.mark.parametrize(
    ("rows", "count", "message"),
    [([1, 2], 1, "2-D"), ([[np.nan]], 1, "finite"), ([[1]], 0, "at least 1")],
)
def test_bad_input(rows, count, message):
    with pytest.raises(ValueError, match=message):
        kmeans(rows, count)
