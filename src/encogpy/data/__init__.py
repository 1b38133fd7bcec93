"""Scalers, encoders and metrics: the way to and from the numbers that a network reads."""

from encogpy.data import metrics  # noqa: F401  (`encogpy.metrics` is looked up here)
