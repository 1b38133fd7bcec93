"""MATLAB's neural network toolbox, with one sample in each column.

docs/matlab.md lists the differences.
"""

from encogpy.compat.matlab.creation import feedforwardnet, fitnet, newff, patternnet
from encogpy.compat.matlab.functions import ind2vec, logsig, purelin, softmax, tansig, vec2ind
from encogpy.compat.matlab.network import Network, configure, init, perform, rng, sim
from encogpy.compat.matlab.scaling import mapminmax, mapstd, minmax, postmnmx, premnmx, tramnmx
from encogpy.compat.matlab.training import train

__all__ = [
    "Network",
    "configure",
    "feedforwardnet",
    "fitnet",
    "ind2vec",
    "init",
    "logsig",
    "mapminmax",
    "mapstd",
    "minmax",
    "newff",
    "patternnet",
    "perform",
    "postmnmx",
    "premnmx",
    "purelin",
    "rng",
    "sim",
    "softmax",
    "tansig",
    "train",
    "tramnmx",
    "vec2ind",
]
