"""The hardware and software behind a set of figures."""

import os
import platform
import re
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import encogpy as eg
from encogpy.backends import peak_flops
from encogpy.benchmark.job import PRECISIONS, backend_in_use
from encogpy.benchmark.timer import wait_until_quiet


@dataclass(frozen=True)
class Machine:
    processor: str
    cores: int | None
    system: str
    kernels: str
    threads: int
    limits: dict[str, float]
    """The measured multiply-add rate of the threads in use, in FLOP/s for each precision."""
    versions: dict[str, str]


def describe_machine() -> Machine:
    info = eg.backend_info()
    if info["backend"] == "numpy":
        raise ValueError(
            "the compiled kernels are not in use, so there is nothing to compare: "
            "unset ENCOGPY_BACKEND, or install encogpy from a wheel or with a C++ compiler"
        )
    wait_until_quiet()
    return Machine(
        processor=_processor(),
        cores=os.cpu_count(),
        system=f"{platform.system()} {platform.machine()}",
        kernels=backend_in_use(),
        threads=int(info["threads"]),
        limits={precision: peak_flops(precision) for precision in PRECISIONS},
        versions={"Python": platform.python_version(), **installed_versions("encogpy", "numpy")},
    )


def installed_versions(*packages: str) -> dict[str, str]:
    found = {name: next(iter(metadata.distributions(name=name)), None) for name in packages}
    return {name: package.version for name, package in found.items() if package}


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    fields = dict(re.findall(r"^(model name|cpu family|model)\s*: (.*)$", text, re.MULTILINE))
    name = fields.pop("model name", None) or platform.processor() or platform.machine()
    # A virtual machine often hides the generation from the name, but not from these numbers.
    return ", ".join([name, *(f"{key} {value}" for key, value in fields.items())])
