"""Other libraries, each in its best ordinary form.

The module named after a job holds its `PEERS`, by name. A peer imports its library when it is
called, so that the others run without it.
"""

import sys
from collections.abc import Collection, Sequence
from ctypes.util import find_library
from importlib import import_module
from importlib.util import find_spec

from encogpy.benchmark.cases import require_known
from encogpy.benchmark.machine import installed_versions
from encogpy.benchmark.runner import Peer

PACKAGES = {
    "JAX": ("jax",),
    "PyTorch": ("torch",),
    "ONNX Runtime": ("onnxruntime", "onnx"),
    "scikit-learn": ("scikit-learn",),
    "numpy": ("numpy",),
    "hopfieldnetwork": ("hopfieldnetwork",),
    "faiss": ("faiss-cpu",),
    "MiniSom": ("minisom",),
    "pandas": ("pandas",),
    "polars": ("polars",),
    "XPySom": ("xpysom",),
}
SHARED_LIBRARIES = {"FANN": "floatfann"}


def installed_peers(wanted: Sequence[str] = ()) -> dict[str, str]:
    """The version of each installed peer, among those `wanted` (in lower case) or among all."""
    versions = {name: find_library(library) for name, library in SHARED_LIBRARIES.items()}
    for name, packages in PACKAGES.items():
        found = installed_versions(*packages)
        versions[name] = found[packages[0]] if len(found) == len(packages) else None

    names = {name.lower().replace(" ", "-"): name for name in versions}
    require_known("peer", wanted, names)
    chosen = [names[option] for option in wanted or names]
    if missing := ", ".join(name for name in chosen if not versions[name]):
        if wanted:
            raise ValueError(f"not installed: {missing}")
        print(f"Not installed, so left out: {missing}", file=sys.stderr)
    return {name: version for name in chosen if (version := versions[name])}


def peers_for(job: str, names: Collection[str]) -> dict[str, Peer]:
    """Those of `names` that can do the job."""
    module = f"{__name__}.{job}"
    peers: dict[str, Peer] = import_module(module).PEERS if find_spec(module) else {}
    return {name: peer for name, peer in peers.items() if name in names}
