"""The kernels that do the arithmetic, compiled or in numpy, and the choice between them.

The names here are public, and work on plain arrays. The modules beneath are not.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
