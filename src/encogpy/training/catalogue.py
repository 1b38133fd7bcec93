"""The general supervised trainers, by the names that `fit` and the command line take."""

from encogpy.training.backpropagation import (
    Adam,
    AdaptiveBackpropagation,
    Backpropagation,
    ManhattanPropagation,
    QuickPropagation,
)
from encogpy.training.conjugate import ScaledConjugateGradient
from encogpy.training.evolution import GeneticAlgorithm, SimulatedAnnealing
from encogpy.training.lbfgs import LBFGS
from encogpy.training.levenberg import BayesianRegularization, LevenbergMarquardt
from encogpy.training.resilient import ResilientPropagation
from encogpy.training.supervised import SupervisedTrainer

TRAINERS: dict[str, type[SupervisedTrainer]] = {
    "rprop": ResilientPropagation,
    "lbfgs": LBFGS,
    "lm": LevenbergMarquardt,
    "br": BayesianRegularization,
    "scg": ScaledConjugateGradient,
    "adam": Adam,
    "backprop": Backpropagation,
    "adaptive": AdaptiveBackpropagation,
    "quickprop": QuickPropagation,
    "manhattan": ManhattanPropagation,
    "annealing": SimulatedAnnealing,
    "genetic": GeneticAlgorithm,
}
