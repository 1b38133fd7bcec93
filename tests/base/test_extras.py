import shlex
import tomllib
from pathlib import Path

import pytest

from encogpy.base import extras

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]


@pytest.mark.parametrize("extra", PROJECT["optional-dependencies"])
def test_the_command_installs_what_the_extra_declares(extra):
    declared = [each.split(">=")[0] for each in PROJECT["optional-dependencies"][extra]]
    assert shlex.split(extras.install_command(extra))[4:] == declared
    assert extras.installed(extra)
