"""Making do with fewer inputs: which ones matter most, and the features that give only those.

Inputs are taken one at a time, as in forward stepwise regression, so that one which repeats an
earlier one comes late. For a line, they are to predict the ideals. For a network with hidden
layers, they are to predict whatever a network without a budget finds in all the inputs.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from encogpy.base.arrays import Floats
from encogpy.data.encoding import BinaryEncoder, OneHotEncoder
from encogpy.model.features.description import Feature
from encogpy.model.features.kinds import CategoryFeature, DateFeature, NumberFeature
from encogpy.model.recipes.plain.rows import RawRows
from encogpy.model.recipes.plain.training import train_network
from encogpy.model.recipes.recipe import Recipe
from encogpy.model.report import in_a_line
from encogpy.tables.notes import Notes
from encogpy.tables.table import quote

_REDUNDANT = 1e-8  # an input with this share of its variance left is given by the earlier ones


@dataclass(eq=False)
class Ranking:
    """The most useful parts of some features. Nothing is computed while all of them fit.

    A part is an input, except that a category's parts are its labels, whatever its encoding.
    """

    rows: RawRows
    features: list[Feature]
    random: np.random.Generator

    def for_a_line(self, most_inputs: int) -> list[Feature]:
        whole = self._whole(most_inputs)
        return whole or self._first(self.rows.ideals.astype(np.float64), most_inputs)

    def for_a_network(self, most_inputs: int) -> list[Feature]:
        return self._whole(most_inputs) or self._first(self._signals, most_inputs)

    def _whole(self, most_inputs: int) -> list[Feature] | None:
        features = [
            self._narrowed(place, set(range(parts.width)))
            for place, parts in enumerate(self._in_parts)
        ]
        return features if sum(feature.width for feature in features) <= most_inputs else None

    def _first(self, outputs: Floats, most_inputs: int) -> list[Feature]:
        """The features of the parts that best predict those outputs, for as long as they fit."""
        owners = [(k, part) for k, each in enumerate(self._in_parts) for part in range(each.width)]
        parts: dict[int, set[int]] = {}
        chosen: dict[int, Feature] = {}
        room = most_inputs
        for column in _stepwise(self._inputs, outputs, self.rows.weights):
            place, part = owners[column]
            wider = self._narrowed(place, own := parts.get(place, set()) | {part})
            if (cost := wider.width - (chosen[place].width if place in chosen else 0)) <= room:
                parts[place], chosen[place], room = own, wider, room - cost
            if not room:
                break
        return [chosen[place] for place in sorted(chosen)] or [self._narrowed(0, {0})]

    def _narrowed(self, place: int, parts: set[int]) -> Feature:
        """The smallest feature that gives those parts."""
        feature = self.features[place]
        if isinstance(feature, NumberFeature):
            return replace(feature, marks_missing=1 in parts)
        if isinstance(feature, DateFeature):
            cycles = {(part - 1) % len(feature.periods) for part in parts - {0}}
            return replace(feature, periods=[feature.periods[k] for k in sorted(cycles)])
        assert isinstance(feature, CategoryFeature)
        return _with_codes_for(feature, parts, self._shares[place])

    @cached_property
    def _in_parts(self) -> list[Feature]:
        def one_hot(feature: CategoryFeature) -> Feature:
            encoder = OneHotEncoder(feature.encoder.categories)
            return replace(feature, encoder=encoder, mean_code=np.zeros(encoder.width))

        return [one_hot(f) if isinstance(f, CategoryFeature) else f for f in self.features]

    @cached_property
    def _shares(self) -> dict[int, Floats]:
        """For each column of categories, the share of the rows that has each of its codes."""
        shares = {}
        for place, feature in enumerate(self._in_parts):
            if isinstance(feature, CategoryFeature):
                shares[place] = self.rows.encode([feature], Notes()).mean(0, np.float64)
        return shares

    @cached_property
    def _inputs(self) -> Floats:
        return self.rows.encode(self._in_parts, Notes()).astype(np.float64, copy=False)

    @cached_property
    def _signals(self) -> Floats:
        """The sums of an unlimited network's tanh units, weighted by what they do to its outputs.

        To first order, a squared error in these is that squared error in the outputs.
        """
        network = train_network(self.rows, self._in_parts, Recipe(), self.random, Notes()).network
        first, second = (np.asarray(each.weights) for each in network.structure.synapses)
        sums = self._inputs @ first + network.structure.layers[1].threshold
        slopes = 1 - np.tanh(sums) ** 2
        values, vectors = np.linalg.eigh((slopes.T @ slopes) * (second @ second.T) / len(sums))
        signals: Floats = sums @ (vectors * np.sqrt(values.clip(0)))
        return signals


def _stepwise(inputs: Floats, outputs: Floats, weights: Floats | None) -> Iterator[int]:
    """Each time, the input that most lowers the squared error of a linear fit to the outputs."""
    roots = 1 if weights is None else np.sqrt(weights)[:, None]
    inputs = (inputs - np.average(inputs, 0, weights)) * roots
    # What the inputs so far leave of each one's variance, and of its covariance with the outputs.
    variances, covariances = (inputs**2).sum(0), inputs.T @ (outputs * roots)
    floors = _REDUNDANT * variances
    factor = np.empty((0, len(variances)))  # the rows of a Cholesky factor, in the order taken
    while len(left := np.flatnonzero(variances > floors)):
        best = int(left[((covariances[left] ** 2).sum(1) / variances[left]).argmax()])
        yield best
        length = np.sqrt(variances[best])
        row = (inputs[:, best] @ inputs - factor[:, best] @ factor) / length
        covariances = covariances - np.outer(row, covariances[best] / length)
        variances, factor = variances - row**2, np.vstack([factor, row])
        variances[best] = 0


def _with_codes_for(feature: CategoryFeature, parts: set[int], shares: Floats) -> CategoryFeature:
    """Those categories keep their codes, and the rest share one. Two codes take a single input."""
    labels = feature.encoder.categories
    is_kept = np.isin(np.arange(len(labels)), list(parts))
    if feature.pooled and is_kept[-1]:
        # Only the last code can be shared, and the rare labels have it already.
        is_kept[-1] = False
        if not is_kept.any():
            is_kept[shares[:-1].argmax()] = True
    if (~is_kept).sum() <= 1:
        common, rest = labels[:-1], labels[-1:]
        sizes = shares
    else:
        common, rest = list(compress(labels, is_kept)), list(compress(labels, ~is_kept))
        rest.sort(key=bool)  # the missing label can stand for a pool, but not be in one
        sizes = np.append(shares[is_kept], shares[~is_kept].sum())
    encoder = (BinaryEncoder if len(sizes) == 2 else type(feature.encoder))([*common, rest[0]])
    pooled = [*rest[1:], *feature.pooled]
    mean_code = sizes @ encoder.codes / (sizes.sum() or 1)
    return replace(feature, encoder=encoder, mean_code=mean_code, pooled=pooled)


def note_narrowing(whole: list[Feature], narrowed: list[Feature], notes: Notes) -> None:
    """Say which columns lost some of their parts. The report lists those that lost them all."""
    before = {feature.name: _part_count(feature) for feature in whole}
    losses = [
        f"{quote(feature.name)} ({count} of {before[feature.name]} {_noun(feature)})"
        for feature in narrowed
        if (count := _part_count(feature)) < before[feature.name]
    ]
    if losses:
        notes.add(f"the budget leaves room for only part of {in_a_line(losses)}")


def _part_count(feature: Feature) -> int:
    if isinstance(feature, CategoryFeature):
        return len(feature.encoder.categories)
    return feature.width


def _noun(feature: Feature) -> str:
    return "codes" if feature.kind == "category" else "inputs"
