"""The scalers' kernels. Their results are tested through the scalers."""

import numpy as np
import pytest

from encogpy.backends import selection


def test_the_kernel_refuses_arrays_that_it_would_overrun(compiled):
    rescale, rows = selection.active.columns.rescale, np.ones((4, 2))
    for scales, out in (
        (np.ones((3, 1)), np.ones((4, 2))),
        (np.ones((2, 3)).T, np.ones((4, 2))),
        (np.ones((3, 2)), np.ones((3, 2))),
        (np.ones((3, 2)), np.ones((4, 2))[::-1, ::-1]),
        (np.ones((3, 2)), np.broadcast_to(rows, (4, 2))),
    ):
        with pytest.raises(ValueError, match="expected"):
            rescale(rows, scales, False, out)
