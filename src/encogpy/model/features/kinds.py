"""The kinds of feature. A new one is a class here, named in `FEATURES`."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from encogpy.base import checks
from encogpy.base.terms import Term, X, apply, if_missing
from encogpy.data.encoding import Encoder, OneHotEncoder
from encogpy.data.scaling import Scaler
from encogpy.migrations import stored
from encogpy.model.features.description import Codes, Feature, OneHotCodes
from encogpy.model.features.readings import Dates, Labels, Numbers
from encogpy.model.features.scalings import fitted_to, scaled
from encogpy.tables.cells import Floats


@dataclass(frozen=True, eq=False)
class NumberFeature(Feature):
    """A scaled number. A missing one is ``fill``, and sets a second input if gaps are common."""

    name: str
    scaler: Scaler
    marks_missing: bool
    fill: float

    @property
    def reading(self) -> Numbers:
        return Numbers()

    @property
    def inputs(self) -> list[Term]:
        value = scaled(if_missing(self.fill, X), self.scaler)
        return [value, if_missing(1, 0)] if self.marks_missing else [value]

    @property
    def expects_gaps(self) -> bool:
        return self.marks_missing

    def input_names(self, title: str) -> list[str]:
        return [title, f"{title} is missing"][: self.width]

    def settings(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "scaling": self.scaler,
            "fill": self.fill,
            "marks_missing": self.marks_missing,
        }

    @classmethod
    def from_settings(cls, name: str, scaling: Scaler, fill: float, marks_missing: bool) -> Self:
        return cls(name, fitted_to(1, scaling), marks_missing, checks.number(fill, "fill"))


@dataclass(frozen=True, eq=False)
class DateFeature(Feature):
    """The scaled time, then the sine and the cosine of its phase in each of some periods."""

    name: str
    scaler: Scaler
    periods: list[float]
    day_first: bool | None

    @property
    def reading(self) -> Dates:
        return Dates(self.day_first)

    @property
    def inputs(self) -> list[Term]:
        angles = [X * (2 * np.pi) / period for period in self.periods]
        waves = [apply(wave, angle) for wave in ("sin", "cos") for angle in angles]
        return [if_missing(0, term) for term in (scaled(X, self.scaler), *waves)]

    def settings(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "scaling": self.scaler,
            "periods": self.periods,
            "day_first": self.day_first,
        }

    @classmethod
    def from_settings(
        cls, name: str, scaling: Scaler, periods: list[float], day_first: bool | None
    ) -> Self:
        periods = [checks.number(period, "a period", above=0) for period in periods]
        return cls(name, fitted_to(1, scaling), periods, day_first)


@stored
@dataclass(frozen=True, eq=False)
class CategoryFeature(Feature):
    """A code for each label, the missing one included. An unseen label takes the mean code."""

    name: str
    encoder: Encoder
    mean_code: Floats
    match_case: bool

    @property
    def reading(self) -> Labels:
        return Labels(self.encoder.categories, self.match_case)

    @property
    def inputs(self) -> Codes:
        encoder = self.encoder
        if isinstance(encoder, OneHotEncoder) and (encoder.low, encoder.high) == (0, 1):
            return OneHotCodes(self.mean_code)
        return Codes(np.vstack([encoder.codes, self.mean_code]))

    @property
    def expects_gaps(self) -> bool:
        return "" in self.encoder.categories

    def input_names(self, title: str) -> list[str]:
        if isinstance(self.encoder, OneHotEncoder):
            return [f"{title}: {label or 'missing'}" for label in self.encoder.categories]
        return super().input_names(title)

    def settings(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "encoding": type(self.encoder),
            "categories": self.encoder.categories,
            "low": self.encoder.low,
            "high": self.encoder.high,
            "unknown": self.mean_code,
            "match_case": self.match_case,
        }

    @classmethod
    def from_settings(
        cls,
        name: str,
        encoding: type[Encoder],
        categories: list[str],
        low: float,
        high: float,
        unknown: Floats,
        match_case: bool,
    ) -> Self:
        encoder = encoding(categories, low=low, high=high)
        if len(unknown) != encoder.width:
            raise ValueError(f"unknown must have a length of {encoder.width}, got {len(unknown)}")
        return cls(name, encoder, unknown, match_case)


# By their names in model files, which must never change.
FEATURES: dict[str, type[Feature]] = {
    "number": NumberFeature,
    "date": DateFeature,
    "category": CategoryFeature,
}
