"""Trainers that need only a score, and no gradient."""

from encogpy.migrations import former_names

__getattr__ = former_names(__name__)
