"""Each contestant with its defaults, on one thread, from a pandas frame to its predictions."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import encogpy as eg


class Predictor(NamedTuple):
    """Both give probabilities or numbers. `row` takes a list of cells, if the library can."""

    table: Callable[[Any], Any]
    row: Callable[[list[Any]], Any] | None = None


def _labels(frame: Any) -> list[str]:
    return list(frame.select_dtypes(exclude=["number", "bool"]))


def ours(frame: Any, y: Any, classify: bool, effort: str = "normal") -> Predictor:
    task: Any = "classification" if classify else "regression"
    model = eg.fit(frame, y, task=task, effort=effort, seed=0)
    predict = model.predict_proba if classify else model.predict
    return Predictor(predict, predict)


def catboost(frame: Any, y: Any, classify: bool) -> Predictor:
    from catboost import CatBoostClassifier, CatBoostRegressor

    labels = _labels(frame)
    gaps = dict.fromkeys(labels, "")  # it takes no missing label
    model = (CatBoostClassifier if classify else CatBoostRegressor)(
        cat_features=labels, thread_count=1, verbose=0, allow_writing_files=False
    ).fit(frame.fillna(gaps), y)
    predict = partial(model.predict_proba if classify else model.predict, thread_count=1)
    return Predictor(lambda rows: predict(rows.fillna(gaps)), predict)


def lightgbm(frame: Any, y: Any, classify: bool) -> Predictor:
    from lightgbm import LGBMClassifier, LGBMRegressor

    def prepared(rows: Any) -> Any:
        rows = rows.astype(dict.fromkeys(labels, "category"))
        return rows.set_axis(map(str, range(rows.shape[1])), axis=1)  # it refuses some names

    labels = _labels(frame)
    model = (LGBMClassifier if classify else LGBMRegressor)(n_jobs=1, verbose=-1)
    predict = getattr(model.fit(prepared(frame), y), "predict_proba" if classify else "predict")
    return Predictor(lambda rows: predict(prepared(rows)))


def linear(frame: Any, y: Any, classify: bool) -> Predictor:
    """Ridge or logistic regression, on z-scores and one-hot labels."""
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression, RidgeCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    model = make_pipeline(
        make_column_transformer(
            (OneHotEncoder(handle_unknown="ignore"), _labels(frame)),
            remainder=make_pipeline(SimpleImputer(), StandardScaler()),
        ),
        LogisticRegression(max_iter=1000) if classify else RidgeCV(np.logspace(-3, 3, 7), cv=3),
    ).fit(frame, y)
    return Predictor(model.predict_proba if classify else model.predict)


CONTESTANTS: dict[str, Callable[[Any, Any, bool], Predictor]] = {
    "CatBoost": catboost,
    "LightGBM": lightgbm,
    "linear": linear,
    "encogpy": ours,
    "quick": partial(ours, effort="quick"),
}
