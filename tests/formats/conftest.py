import pytest

import encogpy as eg


@pytest.fixture
def load_text(tmp_path):
    """Loads a string as the content of a file with that suffix."""

    def load(text, suffix=".eg", encoding="utf-8"):
        (path := tmp_path / f"given{suffix}").write_bytes(text.encode(encoding))
        return eg.load(path)

    return load
