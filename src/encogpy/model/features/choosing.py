"""Choosing each column's feature, from the training rows alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from encogpy.base.wording import option
from encogpy.data.encoding import ENCODERS, MAX_CATEGORIES, Encoding
from encogpy.data.scaling import SCALINGS, HavLogScaler, Scaler, ScalerChain, Scaling, ZScoreScaler
from encogpy.model.features.description import Feature
from encogpy.model.features.identifiers import is_identifier, mostly_distinct
from encogpy.model.features.kinds import (
    CategoryFeature,
    DateFeature,
    NumberFeature,
)
from encogpy.model.features.readings import label_indices
from encogpy.tables import cells
from encogpy.tables.cells import Floats, Indices
from encogpy.tables.frames import as_table
from encogpy.tables.notes import Notes
from encogpy.tables.table import Column, Kind, quote

Fill = Literal["mean", "median", "zero"]

_FILLS: dict[str, Any] = {"mean": np.mean, "median": np.median, "zero": lambda values: 0.0}
_OUTLIER_RATIO = 30  # a deviation of so many interquartile ranges comes from outliers
_QUARTILE_SAMPLE = 10_007  # the most values that are sorted to find the quartiles
_PERIODS = (365.2425, 7.0, 1.0)  # a year, a week and a day, in days


@dataclass(frozen=True)
class ColumnOptions:
    """What the user said about the columns, each given by its name in the table."""

    encoding: Encoding = "one-hot"
    categories: Mapping[str, Sequence[Any] | None] = field(default_factory=dict)
    numbers: frozenset[str] = frozenset()
    day_first: bool | None = None
    match_case: bool | None = None
    scaling: Scaling | None = "z-score"
    fill: Fill = "mean"
    dates: frozenset[str] = frozenset()

    def kind(self, column: Column) -> Kind:
        """What the column is taken to hold."""
        if column.name in self.categories:
            return "category"
        if column.name in self.dates:
            return "date"
        return "number" if column.name in self.numbers else column.kind

    def declared(self, column: Column) -> list[str] | None:
        """The column's declared categories as labels, if it has any."""
        declared = self.categories.get(column.name)
        if declared is None:
            return None
        places, labels = as_table(list(declared))[0].labels(bool(self.match_case))
        return [labels[place] for place in places]


def learn_feature(
    column: Column, rows: Indices, options: ColumnOptions, ideals: NDArray[Any] | None = None
) -> Feature | str:
    """The column's feature, or the reason to leave it out. ``ideals`` are those of the rows."""
    kind = options.kind(column)
    if kind == "category":
        return _learn_category(column, rows, options)
    day_first = column.day_first(options.day_first) if kind == "date" else None
    values = (column.dates(day_first) if kind == "date" else column.numbers())[rows]
    present = values[~np.isnan(values)]
    if not len(present):
        return "empty"
    span = np.ptp(present)
    if span == 0 and (kind == "date" or len(present) == len(values)):
        return "constant"
    if kind == "date":
        # A period is of use if the dates cover it more than once, and differ in their phase.
        periods = [p for p in _PERIODS if span >= 1.5 * p and np.ptp(present % p) > 0]
        return DateFeature(column.name, ZScoreScaler().fit(present), periods, day_first)
    if column.name not in options.numbers and is_identifier(column.name, values, rows, ideals):
        return "identifier"
    marks_missing = bool(span == 0 or len(present) <= 0.95 * len(values))
    scaler = (
        SCALINGS[options.scaling]().fit(present) if options.scaling else _default_scaler(present)
    )
    return NumberFeature(column.name, scaler, marks_missing, float(_FILLS[options.fill](present)))


def _default_scaler(values: Floats) -> Scaler:
    """A z-score, unless a few far values would squeeze the rest into a point: then havlog first."""
    scaler = ZScoreScaler().fit(values)
    sample = np.sort(values[:: 1 + len(values) // _QUARTILE_SAMPLE])
    quartiles = np.interp((0.25, 0.5, 0.75), np.linspace(0, 1, len(sample)), sample)
    if not 0 < _OUTLIER_RATIO * (quartiles[2] - quartiles[0]) < scaler.unit[0]:
        return scaler
    steps = ZScoreScaler().fit(quartiles), HavLogScaler()
    return ScalerChain(*steps, ZScoreScaler().fit(ScalerChain(*steps).transform(values)))


def note_outliers(features: list[Feature], options: ColumnOptions, notes: Notes) -> None:
    """Say which columns got havlog without the user asking for it."""
    for feature in [] if options.scaling else features:
        if isinstance(feature, NumberFeature) and isinstance(feature.scaler, ScalerChain):
            name = quote(feature.name)
            notes.add(f"column {name} has a few values that dwarf the rest, so havlog scales it")


def _learn_category(column: Column, rows: Indices, options: ColumnOptions) -> CategoryFeature | str:
    places, labels = column.labels(options.match_case)
    counts = np.bincount(places[rows], minlength=len(labels))
    match_case = bool(options.match_case)
    categories = options.declared(column)
    if categories is None:
        seen = int(np.count_nonzero(counts))
        if seen == 1:
            return "constant" if labels[counts.argmax()] else "empty"
        filled = counts[~cells.among(labels, [""])].sum()
        if column.name not in options.categories and mostly_distinct(seen, filled):
            return "identifier"
        check_category_count(column, seen, f"leave it out with {option('ignore')}")
        categories = sorted(labels[place] for place in np.flatnonzero(counts))
    else:
        check_declared(column, places, labels, categories, match_case)
    encoder = ENCODERS[options.encoding](categories)
    indices = label_indices(labels, categories, match_case)
    known = indices >= 0
    mean_code = counts[known] @ encoder.codes[indices[known]] / max(counts[known].sum(), 1)
    return CategoryFeature(column.name, encoder, mean_code, match_case)


def check_category_count(column: Column, count: int, advice: str) -> None:
    """Refuse a column with more categories than the limit."""
    if count > MAX_CATEGORIES:
        raise ValueError(
            f"column {quote(column.name)} has {count:,} categories, and the limit is "
            f"{MAX_CATEGORIES:,}: {advice}"
        )


def check_declared(
    column: Column, places: Indices, labels: list[str], declared: list[str], match_case: bool
) -> None:
    """Refuse a label that is neither declared nor missing."""
    unknown: NDArray[np.bool_] = label_indices(labels, declared, match_case) < 0
    unknown = (unknown & ~cells.among(labels, [""]))[places]
    if unknown.any():
        row = int(unknown.argmax())
        raise ValueError(
            f"{column.locate(row)}: {quote(labels[places[row]])} is not among the categories "
            f"declared for column {quote(column.name)}"
        )
