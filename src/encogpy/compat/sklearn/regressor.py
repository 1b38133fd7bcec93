"""scikit-learn's MLPRegressor."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn import neural_network
from sklearn.metrics import r2_score

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.compat.sklearn.perceptron import MORE_SOLVERS, Perceptron
from encogpy.compat.sklearn.rows import are_finite, as_dense, plain_targets

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class MLPRegressor(Perceptron, neural_network.MLPRegressor):
    """`sklearn.neural_network.MLPRegressor`, with its parameters and attributes, but faster.

    `solver` may also be "rprop", "scg" (scaled conjugate gradient), "lm" (Levenberg-Marquardt) or
    "br" (Bayesian regularisation). The last two need the squared error.
    """

    _parameter_constraints = neural_network.MLPRegressor._parameter_constraints | MORE_SOLVERS

    def partial_fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """One more epoch of adam or sgd on these rows, or a whole run of any other solver."""
        return self._train_further(X, y, sample_weight)

    def predict(self, X: Any) -> Array:
        """A number for each row, or a row of them for several targets."""
        outputs = self._outputs(X)
        return outputs.ravel() if outputs.shape[1] == 1 else outputs

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """R², averaged over the targets."""
        predicted = self.predict(X)
        actual = plain_targets(y, len(predicted))
        plain = sample_weight is None and predicted.shape[1:] == () and are_finite(predicted)
        if plain and actual is not None and actual.ndim == 1 < len(actual) and are_finite(actual):
            ideals = actual[:, None].astype(np.float64)
            return self._score_outputs(predicted[:, None], ideals, np.ones(len(ideals)))
        return r2_score(y, predicted, sample_weight=sample_weight)

    def _validate_params(self) -> None:
        super()._validate_params()
        if self.loss == "poisson" and self.solver in ("lm", "br"):
            raise ValueError(f"solver={self.solver!r} needs loss='squared_error', got 'poisson'")

    def _ideals(self, y: Any, fresh: bool) -> Array:
        y = as_dense(y)
        y = checks.numbers(y.astype(np.float64) if y.dtype == object else y, "y")
        if self.loss == "poisson" and y.min() < 0:
            raise ValueError(f"loss='poisson' needs y of at least 0, got {y.min()}")
        return checks.finite(y, "y", np.result_type(y, np.float32)).reshape(len(y), -1)

    def _output_activation(self) -> str:
        return "exp" if self.loss == "poisson" else "identity"

    @np.errstate(over="ignore")
    def _score_outputs(self, outputs: Array, ideals: Array, row_weights: Array) -> float:
        # R², without the validation that makes r2_score cost more than a small epoch does.
        shares = (row_weights / row_weights.sum())[:, None]
        ideals = ideals - (centre := ideals[row_weights.argmax()])  # so that a constant is exact
        missed = (shares * (outputs - centre - ideals) ** 2).sum(axis=0)
        spread = (shares * (ideals - (shares * ideals).sum(axis=0)) ** 2).sum(axis=0)
        unexplained = np.divide(missed, spread, out=1.0 * (missed > 0), where=spread > 0)
        return float(1 - unexplained.mean())
