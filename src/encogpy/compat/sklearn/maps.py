"""A self-organising map as an estimator."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.metrics.pairwise import nan_euclidean_distances
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.compat.sklearn.rows import FLOATS, plain_rows
from encogpy.migrations import stored
from encogpy.patterns.competitive import SOMPattern
from encogpy.training.maps.competitive import CompetitiveTraining
from encogpy.training.schedules import Setting


@stored
class SelfOrganizingMap(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Kohonen's map, with the interface of `KMeans`. NaN in a row is a missing value.

    The parameters are those of `SOMPattern` and `CompetitiveTraining`; `max_iter` counts epochs.

    Attributes
    ----------
    network_
        The map. Its `logic` has the U-matrix, the hit counts and the grid.
    labels_
        The winning unit of each training row. Units are numbered along the grid's rows.
    """

    def __init__(
        self,
        shape: int | Sequence[int] = (10, 10),
        *,
        topology: str = "rectangular",
        toroidal: bool = False,
        mode: str = "batch",
        neighborhood: str = "gaussian",
        radius: Setting | None = None,
        learning_rate: Setting | None = None,
        decay: str = "exponential",
        start: str = "pca",
        shuffle: bool = True,
        max_iter: int = 20,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.shape, self.topology, self.toroidal = shape, topology, toroidal
        self.mode, self.neighborhood, self.radius = mode, neighborhood, radius
        self.learning_rate, self.decay, self.start = learning_rate, decay, start
        self.shuffle, self.max_iter, self.random_state = shuffle, max_iter, random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train a new map on the rows."""
        self.__dict__.pop("network_", None)
        rows = validate_data(self, X, dtype=FLOATS, ensure_all_finite="allow-nan")
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        network = SOMPattern(
            input_count=rows.shape[1],
            shape=self.shape,
            topology=self.topology,
            toroidal=self.toroidal,
        ).generate(seed=seed, dtype=rows.dtype)
        trainer = CompetitiveTraining(
            network,
            rows,
            mode=self.mode,
            neighborhood=self.neighborhood,
            radius=self.radius,
            learning_rate=self.learning_rate,
            decay=self.decay,
            start=checks.one_of(self.start, "start", "pca", "sample"),
            shuffle=self.shuffle,
            seed=seed,
        )
        history = trainer.run(checks.whole_number(self.max_iter, "max_iter"), progress=False)
        self.network_, self.n_iter_ = network, history.epochs
        self.labels_ = network.logic.winner(rows)
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Array:
        """Train, and return `labels_`."""
        return self.fit(X).labels_

    def predict(self, X: Any) -> Array:
        """The number of each row's nearest unit."""
        rows = self._rows(X)
        return self.network_.logic.winner(rows)

    def transform(self, X: Any) -> Array:
        """Each row's distance to each unit, scaled up for any missing values."""
        rows, units = self._rows(X), self.cluster_centers_.astype(np.float64)
        middle = units.mean(axis=0)  # far from the origin, the distances would be lost in rounding
        return nan_euclidean_distances(rows - middle, units - middle).astype(rows.dtype, copy=False)

    def score(self, X: Any, y: Any = None) -> float:
        """The quantisation error, negated so that more is better."""
        rows = self._rows(X)
        return -self.network_.logic.quantization_error(rows)

    @property
    def cluster_centers_(self) -> Array:
        """Each unit's point, as (units, features)."""
        return self.network_.logic.codebook

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _rows(self, X: Any) -> Array:
        if not hasattr(self, "network_"):
            check_is_fitted(self)
        rows = plain_rows(self, X)
        if rows is not None and rows.dtype in FLOATS:
            return rows
        return validate_data(self, X, dtype=FLOATS, ensure_all_finite="allow-nan", reset=False)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "network_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
