"""AForge.NET's Neuro classes, in Python's spelling. docs/aforge.md lists the differences."""

from encogpy.compat.aforge.functions import (
    BipolarSigmoidFunction,
    SigmoidFunction,
    ThresholdFunction,
)
from encogpy.compat.aforge.networks import ActivationNetwork, DistanceNetwork, Neuron
from encogpy.compat.aforge.supervised import (
    BackPropagationLearning,
    DeltaRuleLearning,
    PerceptronLearning,
    ResilientBackpropagationLearning,
)
from encogpy.compat.aforge.unsupervised import ElasticNetworkLearning, SOMLearning

__all__ = [
    "ActivationNetwork",
    "BackPropagationLearning",
    "BipolarSigmoidFunction",
    "DeltaRuleLearning",
    "DistanceNetwork",
    "ElasticNetworkLearning",
    "Neuron",
    "PerceptronLearning",
    "ResilientBackpropagationLearning",
    "SOMLearning",
    "SigmoidFunction",
    "ThresholdFunction",
]
