"""What a model's input and output neurons stand for."""

from collections.abc import Callable, Sequence

from encogpy.base.wording import column_title
from encogpy.data.encoding import OneHotEncoder
from encogpy.model.features.kinds import CategoryFeature, Feature, NumberFeature
from encogpy.model.features.targets import Classes, Quantities


def input_names(
    features: Sequence[Feature], title: Callable[[str], str] = column_title
) -> list[str]:
    """A name for each of the inputs that the features make."""
    return [name for feature in features for name in _names(feature, title(feature.name))]


def output_names(target: Classes | Quantities) -> list[str]:
    """A name for each output."""
    if isinstance(target, Classes):
        return list(map(str, target.labels))
    return list(map(column_title, target.names))


def _names(feature: Feature, name: str) -> list[str]:
    if isinstance(feature, NumberFeature):
        return [name, f"{name} is missing"][: feature.width]
    if isinstance(feature, CategoryFeature) and isinstance(feature.encoder, OneHotEncoder):
        return [f"{name}: {label or 'missing'}" for label in feature.encoder.categories]
    if feature.width == 1:
        return [name]
    return [f"{name} ({part + 1} of {feature.width})" for part in range(feature.width)]
