"""What a model's input and output neurons stand for."""

from collections.abc import Callable, Sequence

from encogpy.base.wording import column_title
from encogpy.model.features.description import Feature
from encogpy.model.features.targets import Classes, OneHotClasses, SeveralClasses, Target


def input_names(
    features: Sequence[Feature], title: Callable[[str], str] = column_title
) -> list[str]:
    """A name for each of the inputs that the features make."""
    return [name for feature in features for name in feature.input_names(title(feature.name))]


def output_names(target: Target) -> list[str]:
    """A name for each output."""
    if isinstance(target, Classes | OneHotClasses):
        return list(map(str, target.labels))
    if isinstance(target, SeveralClasses):
        columns = zip(map(column_title, target.names), target.labels, strict=True)
        return [f"{name}={label}" for name, labels in columns for label in labels]
    return list(map(column_title, target.names))
