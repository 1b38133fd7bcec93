"""A pipeline's predictions, and scikit-learn's confusion matrix of them."""

from benchmarks.peers.model_table import pipeline_and_rows
from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.models import PEER, Question


def with_pipeline(question: Question, threads: int) -> Entry:
    from sklearn.metrics import confusion_matrix

    pipeline, rows = pipeline_and_rows(question)
    return Entry.of(lambda: confusion_matrix(question.classes, pipeline.predict(rows)))


PEERS = {PEER: with_pipeline}
