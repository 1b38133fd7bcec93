"""Kohonen's rule on a bare codebook, against the formulas written out."""

import numpy as np
import pytest

from encogpy.logic.grid import Grid, neighborhood_on
from encogpy.plan.maps import Form
from encogpy.training.maps import updates


@pytest.mark.parametrize("rate", [1, 0.25])
@pytest.mark.parametrize("freezes", [False, True])
def test_a_batch_update_goes_part_of_the_way_to_the_means(backend, rate, freezes):
    rng, grid = np.random.default_rng(0), Grid(3, 4)
    codebook, rows = rng.normal(size=(12, 2)), rng.normal(size=(20, 2))
    winners = rng.integers(2, size=20)  # so that the far units have no share of any row
    frozen = rng.random(codebook.shape) < 0.3 * freezes
    shares = np.linalg.norm(grid.positions[:, None] - grid.positions[winners], axis=2) <= 1
    has_share = shares.any(axis=1, keepdims=True)
    means = shares @ rows / shares.sum(axis=1, keepdims=True).clip(min=1)
    expected = np.where(has_share & ~frozen, codebook + rate * (means - codebook), codebook)

    totals, bubble = updates.tally(codebook, rows, winners), neighborhood_on(grid, Form.BUBBLE)
    updates.batch(codebook, *totals, bubble, 1, rate=rate, frozen=frozen if freezes else None)
    assert not has_share.all()
    np.testing.assert_allclose(codebook, expected, atol=1e-14)
