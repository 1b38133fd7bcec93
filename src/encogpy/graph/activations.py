"""The activations that a layer can have. Their formulas lie with the backends, which run them."""

from encogpy.backends.activations import *  # noqa: F403
from encogpy.backends.activations import ACTIVATIONS as ACTIVATIONS
from encogpy.backends.activations import Activation as Activation


def describe(activation: Activation) -> str:
    """Its name if it has one, as it would be written in a call."""
    names = [name for name, known in ACTIVATIONS.items() if known == activation]
    return repr(names[0] if names else activation)
