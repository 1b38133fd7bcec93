"""What `import encogpy` adds to a new interpreter that imports numpy."""

import subprocess
import sys
from dataclasses import dataclass
from functools import partial

from encogpy.benchmark.job import OURS, Entry, Job, Target

NUMPY_ALONE = "numpy alone"


@dataclass(frozen=True)
class NewProcess:
    kind: str = "process"

    def __str__(self) -> str:
        return "new process"


class Import(Job[NewProcess, None]):
    name = "startup"
    title = "Import"
    shapes = (NewProcess(),)
    precisions = ("",)

    def pose(self, shape: NewProcess, precision: str, seed: int) -> None:
        return None

    def entries(self, problem: None) -> dict[str, Entry]:
        def importing(modules: str) -> Entry:
            command = [sys.executable, "-P", "-c", f"import {modules}"]
            return Entry.of(partial(subprocess.check_call, command))

        return {OURS: importing("numpy, encogpy"), NUMPY_ALONE: importing("numpy")}

    def target(self, shape: NewProcess, precision: str) -> Target:
        return Target((NUMPY_ALONE,), extra=0.05)
