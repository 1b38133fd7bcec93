from itertools import count

import numpy as np
import pytest


@pytest.fixture
def mapped(tmp_path):
    """Saves an array, and opens it as a memmap."""
    names = count()

    def save(array):
        np.save(path := tmp_path / f"{next(names)}.npy", array)
        return np.load(path, mmap_mode="r")

    return save
