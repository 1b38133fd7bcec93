"""Fitted scalers as terms."""

from encogpy.base.terms import Term, apply, with_sign
from encogpy.data.scaling import (
    HavLogScaler,
    LinearScaler,
    LogScaler,
    Scaler,
    ScalerChain,
    TanhScaler,
    ZScoreScaler,
)


def scaled(term: Term, scaler: Scaler) -> Term:
    """What `transform` makes of the term, for a scaler that was fitted to one column."""
    match scaler:
        case ScalerChain():
            for step in scaler.scalers:
                term = scaled(term, step)
            return term
        case LinearScaler() | ZScoreScaler():
            return (term - scaler.origin.item()) / scaler.unit.item() + scaler.base.item()
        case HavLogScaler():
            return with_sign(apply("log1p", apply("abs", term) * scaler.factor), term)
        case LogScaler():
            return apply("log", term)
        case TanhScaler():
            return apply("tanh", term)
    raise ValueError(f"a feature cannot be scaled by {type(scaler).__name__}")


def unscaled(term: Term, scaler: Scaler) -> Term:
    """What `inverse` makes of the term, which has an element for each of the scaler's columns."""
    match scaler:
        case ScalerChain():
            for step in reversed(scaler.scalers):
                term = unscaled(term, step)
            return term
        case LinearScaler() | ZScoreScaler():
            return (term - scaler.base) * scaler.unit + scaler.origin
        case HavLogScaler():
            return with_sign(apply("expm1", apply("abs", term)) / scaler.factor, term)
        case LogScaler():
            return apply("exp", term)
    raise ValueError(f"the export cannot express {type(scaler).__name__}")


def fitted_to(columns: int, scaler: Scaler) -> Scaler:
    """The scaler, if it is for that many columns."""
    if isinstance(scaler, ScalerChain):
        for step in scaler.scalers:
            fitted_to(columns, step)
    elif isinstance(scaler, LinearScaler | ZScoreScaler) and len(scaler.origin) != columns:
        raise ValueError(f"origin must have a length of {columns}, got {len(scaler.origin)}")
    return scaler
