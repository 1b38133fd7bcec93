"""The classic neural networks, right and very fast."""

import lazy_loader

# The first chooses the kernels, and warns if none were built. The second lets old pickles load.
from encogpy import backends, migrations  # noqa: F401

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
