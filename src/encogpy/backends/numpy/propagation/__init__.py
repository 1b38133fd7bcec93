"""Runs a plan: outputs, errors, gradients and whole epochs."""

from encogpy.backends.numpy.propagation.program import Block, Program
from encogpy.backends.numpy.propagation.rules.step import step

__all__ = ["Block", "Program", "step"]
