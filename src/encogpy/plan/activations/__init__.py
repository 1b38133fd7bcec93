"""Activation functions, with their true derivatives, and their names.

The formulas here serve the numpy backend; `kernel` names the compiled twin of each.
"""

from encogpy.base import checks
from encogpy.plan.activations.base import Activation
from encogpy.plan.activations.piecewise import (
    ActivationBiPolar,
    ActivationClippedLinear,
    ActivationCompetitive,
    ActivationLinear,
    ActivationRamp,
    ActivationReLU,
    ActivationStep,
)
from encogpy.plan.activations.smooth import (
    ActivationBipolarSteepenedSigmoid,
    ActivationElliott,
    ActivationElliottSymmetric,
    ActivationExp,
    ActivationGaussian,
    ActivationLOG,
    ActivationSigmoid,
    ActivationSIN,
    ActivationSmoothReLU,
    ActivationSoftMax,
    ActivationSteepenedSigmoid,
    ActivationTANH,
)

__all__ = [
    "ACTIVATIONS",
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
    "as_activation",
    "describe",
]


ACTIVATIONS: dict[str, Activation] = {
    "linear": ActivationLinear(),
    "sigmoid": ActivationSigmoid(),
    "tanh": ActivationTANH(),
    "relu": ActivationReLU(),
    "softmax": ActivationSoftMax(),
    "smooth_relu": ActivationSmoothReLU(),
    "exp": ActivationExp(),
    "log": ActivationLOG(),
    "sin": ActivationSIN(),
    "gaussian": ActivationGaussian(),
    "ramp": ActivationRamp(),
    "clipped_linear": ActivationClippedLinear(),
    "elliott": ActivationElliott(),
    "elliott_symmetric": ActivationElliottSymmetric(),
    "steepened_sigmoid": ActivationSteepenedSigmoid(),
    "bipolar_steepened_sigmoid": ActivationBipolarSteepenedSigmoid(),
    "bipolar": ActivationBiPolar(),
    "step": ActivationStep(),
    "competitive": ActivationCompetitive(),
}


def as_activation(activation: str | Activation) -> Activation:
    if isinstance(activation, Activation):
        return activation
    if not isinstance(activation, str):
        raise TypeError(f"activation must be a name or an Activation object, got {activation!r}")
    return checks.choice(activation, "activation", ACTIVATIONS)


def describe(activation: Activation) -> str:
    """Its name if it has one, as it would be written in a call."""
    names = [name for name, known in ACTIVATIONS.items() if known == activation]
    return repr(names[0] if names else activation)
