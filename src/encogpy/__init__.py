"""The classic neural networks, right and very fast."""

import lazy_loader

from encogpy import migrations  # noqa: F401  (lets old pickles load)
from encogpy.backends import selection as _  # noqa: F401  (warns if no kernels were built)

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
