"""The report of a model whose training is not known."""

from __future__ import annotations

from encogpy.model.features.description import Feature
from encogpy.model.features.targets import Target
from encogpy.model.recipes.recipe import Training
from encogpy.model.report import ColumnDecision, Report


def bare_report(features: list[Feature], target: Target, sizes: list[int], origin: str) -> Report:
    """It has no rows, and so prints only the task, where the model came from, and its sizes."""
    columns = [ColumnDecision(feature.name, feature.kind, feature.width) for feature in features]
    return Report(
        rows=0,
        header=False,
        task=target.task,
        task_reason=origin,
        target=target.names,
        encoding="",
        scaling="",
        columns=columns + [ColumnDecision(name, "target") for name in target.names],
        training=Training("", sizes, "", 0.0, 0, "", 0),
        train={},
        test=None,
        notes=[],
    )
