"""Where a trainer's rows are: in memory, on disk or on a cluster."""

from encogpy.migrations import former_names

__getattr__ = former_names(__name__)
