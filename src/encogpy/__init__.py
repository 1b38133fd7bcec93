"""The classic neural networks, right and very fast."""

import lazy_loader

from encogpy import backends  # noqa: F401  (chooses the kernels, and warns if none were built)

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
