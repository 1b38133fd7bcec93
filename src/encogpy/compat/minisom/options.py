"""What MiniSom's named options stand for."""

from __future__ import annotations

from typing import Any

from encogpy.migrations import stored
from encogpy.plan.maps import Form, Metric


# Each decay takes one time or an array of them.
@stored
def _asymptotic(start: float, t: Any, end: int) -> Any:
    return start / (1 + t / (end / 2))


@stored
def _inverse_to_zero(start: float, t: Any, end: int) -> Any:
    return start * (end / 100) / (end / 100 + t)


@stored
def _linear_to_zero(start: float, t: Any, end: int) -> Any:
    return start * (1 - t / end)


@stored
def _inverse_to_one(start: float, t: Any, end: int) -> Any:
    return start / (1 + t * ((start - 1) / end))


@stored
def _linear_to_one(start: float, t: Any, end: int) -> Any:
    return start + t * (1 - start) / end


RATE_DECAYS = {
    "asymptotic_decay": _asymptotic,
    "inverse_decay_to_zero": _inverse_to_zero,
    "linear_decay_to_zero": _linear_to_zero,
}
SIGMA_DECAYS = {
    "asymptotic_decay": _asymptotic,
    "inverse_decay_to_one": _inverse_to_one,
    "linear_decay_to_one": _linear_to_one,
}
FORMS = {
    "gaussian": Form.GAUSSIAN,
    "mexican_hat": Form.MEXICAN_HAT,
    "bubble": Form.SQUARE,
    "triangle": Form.TRIANGLE,
}
METRICS = {
    "euclidean": Metric.EUCLIDEAN,
    "cosine": Metric.COSINE,
    "manhattan": Metric.MANHATTAN,
    "chebyshev": Metric.EXCESS,  # MiniSom takes no absolute value
    "absolute_chebyshev": Metric.CHEBYSHEV,
}
