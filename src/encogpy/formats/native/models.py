"""A model's way from raw rows to its network and back, to and from the native document."""

from __future__ import annotations

from dataclasses import asdict

import msgspec
import numpy as np

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.data.encoding import ENCODERS
from encogpy.data.scaling import (
    HavLogScaler,
    LinearScaler,
    LogScaler,
    Scaler,
    ScalerChain,
    TanhScaler,
    ZScoreScaler,
)
from encogpy.formats.base import name_of, named, scaling_steps
from encogpy.formats.native import schema
from encogpy.formats.native.archive import Reader, Writer
from encogpy.formats.reports import bare_report
from encogpy.model.features.kinds import CategoryFeature, DateFeature, Feature, NumberFeature
from encogpy.model.features.targets import Classes, Quantities
from encogpy.model.model import Model
from encogpy.model.report import Report
from encogpy.network import BasicNetwork
from encogpy.training.history import History, StopReason

_FUNCTIONS: dict[str, type[Scaler]] = {"log": LogScaler, "tanh": TanhScaler}
_MAX_LABEL_CHARACTERS = 2**26  # numpy gives every label the room of the longest


def describe_model(model: Model, archive: Writer) -> schema.Model:
    target, history = model.target, model.history
    return schema.Model(
        columns=model.column_names,
        has_header=model.has_header,
        decimal=model.decimal,
        inputs=[_describe_feature(feature) for feature in model.features],
        target=schema.Classes(target.names, target.labels.tolist())
        if isinstance(target, Classes)
        else schema.Quantities(target.names, _describe_scaler(target.scaler)),
        report=asdict(model.report),
        history=schema.History(
            errors=archive.add("errors", history.errors),
            stop_reason=history.stop_reason.value,
            seconds=history.seconds,
            validation_errors=archive.add("validation_errors", history.validation_errors),
            best_epoch=history.best_epoch,
        ),
    )


def _describe_feature(feature: Feature) -> schema.Input:
    if isinstance(feature, CategoryFeature):
        encoder = feature.encoder
        return schema.CategoryInput(
            name=feature.name,
            encoding=name_of(encoder, ENCODERS),
            categories=encoder.categories,
            low=encoder.low,
            high=encoder.high,
            unknown=feature.mean_code.tolist(),
            match_case=feature.match_case,
        )
    scaling = _describe_scaler(feature.scaler)
    if isinstance(feature, DateFeature):
        return schema.DateInput(feature.name, scaling, feature.periods, feature.day_first)
    return schema.NumberInput(feature.name, scaling, feature.fill, feature.marks_missing)


def _describe_scaler(scaler: Scaler) -> list[schema.Step]:
    return [_describe_step(step) for step in scaling_steps(scaler)]


def _describe_step(step: Scaler) -> schema.Step:
    if isinstance(step, HavLogScaler):
        return schema.HavLog(step.factor)
    if not isinstance(step, LinearScaler | ZScoreScaler):
        return schema.Fixed(name_of(step, _FUNCTIONS))
    origin, unit, base = step.origin.tolist(), step.unit.tolist(), step.base.tolist()
    if isinstance(step, LinearScaler):
        return schema.Linear(origin, unit, base, step.low, step.high)
    return schema.ZScore(origin, unit, base)


def build_model(record: schema.Model, network: BasicNetwork, archive: Reader) -> Model:
    features = [_build_feature(each) for each in record.inputs]
    names = record.target.names
    target: Classes | Quantities
    if isinstance(record.target, schema.Classes):
        target = Classes(names, _labels(record.target.labels))
        outputs = len(target.labels)
    else:
        target, outputs = Quantities(names, _scaler(record.target.scaling, len(names))), len(names)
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


def _build_feature(record: schema.Input) -> Feature:
    if isinstance(record, schema.NumberInput):
        fill = checks.number(record.fill, "fill")
        return NumberFeature(record.name, _scaler(record.scaling, 1), record.marks_missing, fill)
    if isinstance(record, schema.DateInput):
        return DateFeature(
            record.name, _scaler(record.scaling, 1), record.periods, record.day_first
        )
    kind = named(record.encoding, "encoding", ENCODERS)
    encoder = kind(record.categories, low=record.low, high=record.high)
    unknown = _vector(record.unknown, "unknown", encoder.width)
    return CategoryFeature(record.name, encoder, unknown, record.match_case)


def _scaler(records: list[schema.Step], width: int) -> Scaler:
    steps = [_build_step(record, width) for record in records]
    return steps[0] if len(steps) == 1 else ScalerChain(*steps)


def _build_step(record: schema.Step, width: int) -> Scaler:
    if isinstance(record, schema.HavLog):
        return HavLogScaler(record.factor)
    if isinstance(record, schema.Fixed):
        return named(record.name, "function", _FUNCTIONS)()
    scaler = (
        LinearScaler(record.low, record.high)
        if isinstance(record, schema.Linear)
        else ZScoreScaler()
    )
    scaler.origin = _vector(record.origin, "origin", width)
    scaler.unit = _vector(record.unit, "unit", width)
    scaler.base = _vector(record.base, "base", width)
    if not scaler.unit.all():
        raise ValueError("a scaling's unit must not be zero")
    return scaler


def _vector(values: list[float], name: str, length: int) -> Array:
    if len(values) != length:
        raise ValueError(f"{name} must have a length of {length}, got {len(values)}")
    return checks.finite(np.array(values), name, np.float64)


def _labels(labels: list[schema.Scalar]) -> Array:
    if len(set(map(type, labels))) != 1 or len(set(labels)) < len(labels):
        raise ValueError("the labels must be distinct, and of one type")
    room = len(labels) * max(len(str(label)) for label in labels)
    checks.whole_number(room, "the labels' total length", 0, _MAX_LABEL_CHARACTERS)
    return np.array(labels)
