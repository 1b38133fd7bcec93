import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    """The folder of published data sets, which are not part of the repository."""
    folder = os.environ.get("ENCOGPY_DATA")
    if not folder:
        pytest.skip("ENCOGPY_DATA does not name the folder of published data sets")
    return Path(folder)
