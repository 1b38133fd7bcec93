import json
from pathlib import Path

import pytest

import encogpy as eg
from encogpy.cli import main

PENGUINS = Path(__file__).parents[2] / "examples" / "data" / "penguins.csv"


class Command:
    """Runs encogpy in a scratch folder that holds penguins.csv."""

    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, line, *more):
        status = main([*line.split(), *more])
        return status, *self._capsys.readouterr()

    def output(self, line, *more):
        status, out, err = self(line, *more)
        assert (status, err) == (0, "")
        return out

    def json(self, line, *more):
        return json.loads(self.output(line, *more, "--json"))

    def error(self, line, *more):
        status, out, err = self(line, *more)
        assert (status != 0, out, err.count("\n")) == (True, "", 1)
        return err


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("penguins.csv").write_bytes(PENGUINS.read_bytes())
    return Command(capsys)


@pytest.fixture(scope="session")
def _species():
    return eg.fit(PENGUINS, target="species", hidden=4, max_epochs=30, seed=0)


@pytest.fixture
def species(run, _species):
    """A classifier, which is also saved as species.egz."""
    eg.save(_species, "species.egz")
    return _species
