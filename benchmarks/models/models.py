"""A scikit-learn pipeline that holds the same scales, categories and weights as the model."""

import warnings
from functools import partial
from typing import Any

import numpy as np

from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.models.models import HIDDEN, PEER, Question, in_form


def pipeline_and_rows(question: Question) -> tuple[Any, Any]:
    """It takes no flat list and no dictionary, so it gets that row as a list in a list."""
    from sklearn.compose import make_column_transformer
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    form, count, rows = question.use.kind, question.use.table.numbers, question.rows
    if form in ("list", "dict"):
        form, rows = "array", [in_form(question.inputs, "list")]
    step: Any = StandardScaler()
    if question.use.table.labels:
        step = make_column_transformer((step, slice(count)), (OneHotEncoder(), slice(count, None)))
    pipeline = make_pipeline(step, MLPClassifier(HIDDEN, activation="tanh", max_iter=1))
    with warnings.catch_warnings(action="ignore"):  # that it has not converged
        pipeline.fit(in_form(question.inputs, form), question.classes)

    scaler = step.transformers_[0][1] if question.use.table.labels else step
    scaler.scale_ = np.concatenate([f.scaler.unit for f in question.model.features[:count]])
    structure = question.model.network.structure
    pipeline[-1].coefs_ = [synapse.weights.copy() for synapse in structure.synapses]
    pipeline[-1].intercepts_ = [layer.threshold.copy() for layer in structure.layers[1:]]
    return pipeline, rows


def with_pipeline(question: Question, threads: int) -> Entry:
    pipeline, rows = pipeline_and_rows(question)
    return Entry.of(partial(pipeline.predict_proba, rows))


def with_confusion_matrix(question: Question, threads: int) -> Entry:
    from sklearn.metrics import confusion_matrix

    pipeline, rows = pipeline_and_rows(question)
    return Entry.of(lambda: confusion_matrix(question.classes, pipeline.predict(rows)))


PEERS = {
    "model_row": {PEER: with_pipeline},
    "model_table": {PEER: with_pipeline},
    "model_score": {PEER: with_confusion_matrix},
}
