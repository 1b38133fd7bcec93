"""The classic neural networks, right and very fast."""

from encogpy.backends import backend_info, set_backend, set_num_threads
from encogpy.data import metrics
from encogpy.data.encoding import BinaryEncoder, EquilateralEncoder, OneHotEncoder, OrdinalEncoder
from encogpy.data.fann import read_fann_data
from encogpy.data.reading import read_table
from encogpy.data.scaling import (
    HavLogScaler,
    LinearScaler,
    LogScaler,
    ScalerChain,
    TanhScaler,
    UnitLengthScaler,
    ZScoreScaler,
)
from encogpy.data.table import Table
from encogpy.formats import FormatError, load, read_encog_data, save
from encogpy.graph.activations import (
    Activation,
    ActivationBiPolar,
    ActivationBipolarSteepenedSigmoid,
    ActivationClippedLinear,
    ActivationCompetitive,
    ActivationElliott,
    ActivationElliottSymmetric,
    ActivationExp,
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
from encogpy.graph.context import ContextLayer
from encogpy.graph.layers import BasicLayer, Layer
from encogpy.graph.radial import RadialBasisFunctionLayer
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
from encogpy.logic.art1 import ART1Logic
from encogpy.logic.bam import BAMLogic
from encogpy.logic.base import NeuralLogic
from encogpy.logic.boltzmann import BoltzmannLogic
from encogpy.logic.feedforward import FeedforwardLogic
from encogpy.logic.grid import Grid
from encogpy.logic.hopfield import HopfieldLogic
from encogpy.logic.recurrent import SimpleRecurrentLogic
from encogpy.logic.som import SOMLogic
from encogpy.model.cross_validation import CrossValidation, cross_validate
from encogpy.model.evaluation import Evaluation
from encogpy.model.fitting import fit
from encogpy.model.model import Model
from encogpy.model.sweep import sweep
from encogpy.network import BasicNetwork
from encogpy.patterns.base import NeuralNetworkPattern
from encogpy.patterns.competitive import CPNPattern, SOMPattern
from encogpy.patterns.feedforward import ADALINEPattern, FeedForwardPattern
from encogpy.patterns.memories import ART1Pattern, BAMPattern, BoltzmannPattern, HopfieldPattern
from encogpy.patterns.radial import RadialBasisPattern
from encogpy.patterns.recurrent import ElmanPattern, JordanPattern
from encogpy.series import forecast, windows
from encogpy.training.backpropagation import (
    Adam,
    AdaptiveBackpropagation,
    Backpropagation,
    ManhattanPropagation,
    QuickPropagation,
)
from encogpy.training.boltzmann import BoltzmannLearning
from encogpy.training.centers import place_centers
from encogpy.training.competitive import CompetitiveTraining
from encogpy.training.conjugate import ScaledConjugateGradient
from encogpy.training.counterpropagation import TrainInstar, TrainOutstar
from encogpy.training.evolution import GeneticAlgorithm, SimulatedAnnealing
from encogpy.training.history import History, StopReason
from encogpy.training.lbfgs import LBFGS
from encogpy.training.least_squares import LeastSquares
from encogpy.training.levenberg import BayesianRegularization, LevenbergMarquardt
from encogpy.training.perceptron import DeltaRule, PerceptronRule
from encogpy.training.resilient import ResilientPropagation
from encogpy.training.trainer import Trainer

__version__ = "0.1.0"

__all__ = [
    "LBFGS",
    "ADALINEPattern",
    "ART1Logic",
    "ART1Pattern",
    "Activation",
    "ActivationBiPolar",
    "ActivationBipolarSteepenedSigmoid",
    "ActivationClippedLinear",
    "ActivationCompetitive",
    "ActivationElliott",
    "ActivationElliottSymmetric",
    "ActivationExp",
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
    "Adam",
    "AdaptiveBackpropagation",
    "BAMLogic",
    "BAMPattern",
    "Backpropagation",
    "BasicLayer",
    "BasicNetwork",
    "BayesianRegularization",
    "BinaryEncoder",
    "BoltzmannLearning",
    "BoltzmannLogic",
    "BoltzmannPattern",
    "CPNPattern",
    "CompetitiveTraining",
    "ContextLayer",
    "CrossValidation",
    "DeltaRule",
    "DirectSynapse",
    "ElmanPattern",
    "EquilateralEncoder",
    "Evaluation",
    "FeedForwardPattern",
    "FeedforwardLogic",
    "FormatError",
    "GaussianRandomizer",
    "GeneticAlgorithm",
    "Grid",
    "HavLogScaler",
    "History",
    "HopfieldLogic",
    "HopfieldPattern",
    "JordanPattern",
    "Layer",
    "LeastSquares",
    "LevenbergMarquardt",
    "LinearScaler",
    "LogScaler",
    "ManhattanPropagation",
    "Model",
    "NeuralLogic",
    "NeuralNetworkPattern",
    "NguyenWidrowRandomizer",
    "OneHotEncoder",
    "OneToOneSynapse",
    "OrdinalEncoder",
    "PerceptronRule",
    "QuickPropagation",
    "RadialBasisFunctionLayer",
    "RadialBasisPattern",
    "Randomizer",
    "ResilientPropagation",
    "SOMLogic",
    "SOMPattern",
    "ScaledConjugateGradient",
    "ScalerChain",
    "SimpleRecurrentLogic",
    "SimulatedAnnealing",
    "StopReason",
    "Synapse",
    "SynapseType",
    "Table",
    "TanhScaler",
    "TrainInstar",
    "TrainOutstar",
    "Trainer",
    "UniformRandomizer",
    "UnitLengthScaler",
    "WeightedSynapse",
    "WeightlessSynapse",
    "XavierRandomizer",
    "ZScoreScaler",
    "backend_info",
    "cross_validate",
    "fit",
    "forecast",
    "load",
    "metrics",
    "place_centers",
    "read_encog_data",
    "read_fann_data",
    "read_table",
    "save",
    "set_backend",
    "set_num_threads",
    "sweep",
    "windows",
]
