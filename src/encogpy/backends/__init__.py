"""The kernels that do the arithmetic, compiled or in numpy, and the choice between them.

The names here are public, and work on plain arrays. The modules beneath are not.
"""

from encogpy.backends.interface import (
    gradient,
    layer_views,
    nearest,
    propagate,
    relax,
    rprop_step,
    weight_count,
)
from encogpy.backends.relaxation import Recall
from encogpy.backends.selection import (
    available_backends,
    backend_info,
    peak_flops,
    set_backend,
    set_num_threads,
)

__all__ = [
    "Recall",
    "available_backends",
    "backend_info",
    "gradient",
    "layer_views",
    "nearest",
    "peak_flops",
    "propagate",
    "relax",
    "rprop_step",
    "set_backend",
    "set_num_threads",
    "weight_count",
]
