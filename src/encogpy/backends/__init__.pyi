from .interface import (
    gradient,
    layer_views,
    nearest,
    propagate,
    relax,
    rprop_step,
    weight_count,
)
from .relaxation import Recall
from .selection import (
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
