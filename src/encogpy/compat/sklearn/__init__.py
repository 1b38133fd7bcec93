"""scikit-learn estimators that run on encogpy's kernels. They need the `sklearn` extra."""

try:
    import sklearn  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'these estimators need scikit-learn: pip install "encogpy[sklearn]"', name=error.name
    ) from error

from encogpy.compat.sklearn.classifier import MLPClassifier
from encogpy.compat.sklearn.maps import SelfOrganizingMap
from encogpy.compat.sklearn.regressor import MLPRegressor
from encogpy.compat.sklearn.scalers import (
    HavLogScaler,
    LinearScaler,
    LogScaler,
    TanhScaler,
    UnitLengthScaler,
    ZScoreScaler,
)

__all__ = [
    "HavLogScaler",
    "LinearScaler",
    "LogScaler",
    "MLPClassifier",
    "MLPRegressor",
    "SelfOrganizingMap",
    "TanhScaler",
    "UnitLengthScaler",
    "ZScoreScaler",
]
