"""The kernels that do the arithmetic, compiled or in numpy, and the choice between them."""

from encogpy.backends.selection import (
    available_backends,
    backend_info,
    peak_flops,
    set_backend,
    set_num_threads,
)

__all__ = ["available_backends", "backend_info", "peak_flops", "set_backend", "set_num_threads"]
