"""How the columns of a table become a network's inputs and ideals."""

from encogpy.migrations import former_names

__getattr__ = former_names(__name__)
