"""The features and the target of a model, as steps that an exporter has to spell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from encogpy.base.arrays import Array
from encogpy.base.terms import Term, X, apply, where, with_sign
from encogpy.data.scaling import HavLogScaler, LinearScaler, Scaler, ZScoreScaler
from encogpy.formats.base import scaling_steps
from encogpy.model.features.kinds import (
    FARTHEST,
    CategoryFeature,
    DateFeature,
    NumberFeature,
)
from encogpy.model.model import Model


@dataclass(frozen=True)
class Numbers:
    """The network's inputs at `places` are `term` of the raw numbers in `columns`."""

    columns: list[int]
    places: list[int]
    term: Term


@dataclass(frozen=True)
class Categories:
    """The inputs from `place` on are a row of `codes`: a label's, or else the last."""

    column: int
    place: int
    feature: CategoryFeature
    codes: Array


def encoding(model: Model) -> tuple[list[Numbers], list[Categories]]:
    """How raw columns, numbered as `model.features`, become the network's inputs.

    Columns that are treated alike share one term, so a wide table does not make a long program.
    """
    features: list[Any] = model.features
    starts = [0, *accumulate(feature.width for feature in features)]
    alike: dict[tuple[type, ...], list[int]] = defaultdict(list)
    categories = []
    for column, feature in enumerate(features):
        if isinstance(feature, CategoryFeature):
            codes = np.vstack([feature.encoder.codes, feature.mean_code])
            if feature.width:
                categories.append(Categories(column, starts[column], feature, codes))
        else:
            alike[type(feature), *map(type, scaling_steps(feature.scaler))].append(column)

    numbers, missing = [], apply("is_nan", X)
    for (kind, *_), columns in alike.items():
        scalers = [features[column].scaler for column in columns]
        if kind is NumberFeature:
            filled = where(missing, np.array([features[column].fill for column in columns]), X)
            term = apply("clip", _scaled(filled, scalers), -FARTHEST, FARTHEST)
        else:
            term = where(missing, 0, _scaled(X, scalers))
        numbers.append(Numbers(columns, [starts[column] for column in columns], term))
    if marked := [i for i, f in enumerate(features) if f.kind == "number" and f.marks_missing]:
        numbers.append(Numbers(marked, [starts[i] + 1 for i in marked], where(missing, 1, 0)))
    for column, feature in enumerate(features):
        if isinstance(feature, DateFeature) and (count := len(feature.periods)):
            angle = X * (2 * np.pi) / np.tile(feature.periods, 2)
            wave = apply("sin", angle + np.repeat([0, np.pi / 2], count))
            places = list(range(starts[column] + 1, starts[column + 1]))
            numbers.append(Numbers([column] * len(places), places, where(missing, 0, wave)))
    return numbers, categories


def _scaled(term: Term, scalers: Sequence[Scaler]) -> Term:
    for settings in _steps(scalers):
        if len(settings) == 1:
            term = with_sign(apply("log1p", apply("abs", term) * settings[0]), term)
        else:
            origin, unit, base = settings
            term = (term - origin) / unit + base
    return term


def decoding(scaler: Scaler) -> Term:
    """From the network's outputs to the target's own units."""
    term = X
    for settings in reversed(list(_steps([scaler]))):
        if len(settings) == 1:
            term = with_sign(apply("expm1", apply("abs", term)) / float(settings[0][0]), term)
        else:
            origin, unit, base = settings
            term = (term - base) * unit + origin
    return term


def _steps(scalers: Sequence[Scaler]) -> Iterator[Array]:
    """For each step that they share: havlog's factors, or the origins, units and bases."""
    for steps in zip(*map(scaling_steps, scalers), strict=True):
        yield np.hstack([_settings(step) for step in steps])


def _settings(step: Scaler) -> Array:
    if isinstance(step, HavLogScaler):
        return np.array([[step.factor]])
    if isinstance(step, LinearScaler | ZScoreScaler):
        return np.array([step.origin, step.unit, step.base])
    raise ValueError(f"the export cannot express {type(step).__name__}")
