"""What a model's input and output neurons stand for."""

from collections.abc import Callable, Sequence

from encogpy.base.wording import column_title
from encogpy.model.features.description import Feature
from encogpy.model.features.targets import Choice, Target


def input_names(
    features: Sequence[Feature], title: Callable[[str], str] = column_title
) -> list[str]:
    """A name for each of the inputs that the features make."""
    return [name for feature in features for name in feature.input_names(title(feature.name))]


def output_names(target: Target) -> list[str]:
    """A name for each output."""
    if isinstance(decoding := target.decoding, Choice):
        return list(map(str, decoding.labels))
    return list(map(column_title, target.names))
