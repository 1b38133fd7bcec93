"""A model's way from raw rows to its network and back, to and from the native document."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import msgspec

from encogpy.formats.base import named
from encogpy.formats.native import schema
from encogpy.formats.native.archive import Reader, Writer
from encogpy.formats.native.records import from_record, record_type, to_record
from encogpy.formats.reports import bare_report
from encogpy.model.features.kinds import FEATURES
from encogpy.model.features.targets import TARGETS
from encogpy.model.model import Model
from encogpy.model.report import Report
from encogpy.network import BasicNetwork
from encogpy.training.history import History, StopReason


def document_type() -> Any:
    """The document's schema, with a record for each kind of feature and of target."""
    generic: Any = schema.Document
    return generic[record_type(FEATURES), record_type(TARGETS)]


def describe_model(model: Model, archive: Writer) -> schema.Model[Any, Any]:
    history = model.history
    return schema.Model(
        columns=model.column_names,
        has_header=model.has_header,
        decimal=model.decimal,
        inputs=[to_record(k, FEATURES, archive, f"input{i}") for i, k in enumerate(model.features)],
        target=to_record(model.target, TARGETS, archive, "target"),
        report=asdict(model.report),
        history=schema.History(
            errors=archive.add("errors", history.errors),
            stop_reason=history.stop_reason.value,
            seconds=history.seconds,
            validation_errors=archive.add("validation_errors", history.validation_errors),
            best_epoch=history.best_epoch,
        ),
    )


def build_model(record: schema.Model[Any, Any], network: BasicNetwork, archive: Reader) -> Model:
    features = [from_record(each, FEATURES, archive) for each in record.inputs]
    target = from_record(record.target, TARGETS, archive)
    names, outputs = target.names, target.decoding.width
    inputs = sum(feature.width for feature in features)
    if (inputs, outputs) != (network.input_count, network.output_count):
        raise ValueError(
            f"its columns make {inputs} inputs and {outputs} outputs, but its network has "
            f"{network.input_count} and {network.output_count}"
        )
    used, columns = [feature.name for feature in features] + names, set(record.columns)
    if len(columns) < len(record.columns) or len(columns.intersection(used)) < len(used):
        raise ValueError("each input and each target must be a column of its own")
    try:
        (report := msgspec.convert(record.report, Report)).summary()
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
        # A report only describes, so one from another release must not keep its model shut.
        sizes = [layer.neuron_count for layer in network.structure.layers]
        report = bare_report(features, target, sizes, "this release cannot read its report")
    return Model(
        network=network,
        features=features,
        target=target,
        column_names=record.columns,
        has_header=record.has_header,
        decimal=record.decimal,
        report=report,
        history=_build_history(record.history, archive),
    )


def _build_history(record: schema.History, archive: Reader) -> History:
    reason = named(record.stop_reason, "stop reason", {each.value: each for each in StopReason})
    errors, validation_errors = (
        archive.floats(name, None).copy() for name in (record.errors, record.validation_errors)
    )
    return History(errors, reason, record.seconds, validation_errors, record.best_epoch)
