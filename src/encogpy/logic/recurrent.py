"""The default logic."""

from __future__ import annotations

from encogpy.logic.feedforward import FeedforwardLogic


class SimpleRecurrentLogic(FeedforwardLogic):
    """Runs a graph without context layers exactly as `FeedforwardLogic` does, and as fast."""
