"""The classic neural networks, right and very fast."""

from encogpy.backends import backend_info, set_backend, set_num_threads
from encogpy.graph.activations import (
    Activation,
    ActivationBiPolar,
    ActivationBipolarSteepenedSigmoid,
    ActivationClippedLinear,
    ActivationCompetitive,
    ActivationElliott,
    ActivationElliottSymmetric,
    ActivationGaussian,
    ActivationLinear,
    ActivationLOG,
    ActivationRamp,
    ActivationReLU,
    ActivationSigmoid,
    ActivationSIN,
    ActivationSmoothReLU,
    ActivationSoftMax,
    ActivationSteepenedSigmoid,
    ActivationStep,
    ActivationTANH,
)
from encogpy.graph.layers import BasicLayer, Layer
from encogpy.graph.randomizers import (
    GaussianRandomizer,
    NguyenWidrowRandomizer,
    Randomizer,
    UniformRandomizer,
    XavierRandomizer,
)
from encogpy.graph.synapses import (
    DirectSynapse,
    OneToOneSynapse,
    Synapse,
    SynapseType,
    WeightedSynapse,
    WeightlessSynapse,
)
from encogpy.logic.base import NeuralLogic
from encogpy.logic.feedforward import FeedforwardLogic
from encogpy.logic.recurrent import SimpleRecurrentLogic
from encogpy.network import BasicNetwork
from encogpy.patterns.base import NeuralNetworkPattern
from encogpy.patterns.feedforward import FeedForwardPattern
from encogpy.training.history import History, StopReason
from encogpy.training.resilient import ResilientPropagation
from encogpy.training.trainer import Trainer

__version__ = "0.1.0"

__all__ = [
    "Activation",
    "ActivationBiPolar",
    "ActivationBipolarSteepenedSigmoid",
    "ActivationClippedLinear",
    "ActivationCompetitive",
    "ActivationElliott",
    "ActivationElliottSymmetric",
    "ActivationGaussian",
    "ActivationLOG",
    "ActivationLinear",
    "ActivationRamp",
    "ActivationReLU",
    "ActivationSIN",
    "ActivationSigmoid",
    "ActivationSmoothReLU",
    "ActivationSoftMax",
    "ActivationSteepenedSigmoid",
    "ActivationStep",
    "ActivationTANH",
    "BasicLayer",
    "BasicNetwork",
    "DirectSynapse",
    "FeedForwardPattern",
    "FeedforwardLogic",
    "GaussianRandomizer",
    "History",
    "Layer",
    "NeuralLogic",
    "NeuralNetworkPattern",
    "NguyenWidrowRandomizer",
    "OneToOneSynapse",
    "Randomizer",
    "ResilientPropagation",
    "SimpleRecurrentLogic",
    "StopReason",
    "Synapse",
    "SynapseType",
    "Trainer",
    "UniformRandomizer",
    "WeightedSynapse",
    "WeightlessSynapse",
    "XavierRandomizer",
    "backend_info",
    "set_backend",
    "set_num_threads",
]
