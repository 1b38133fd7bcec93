"""The error over the course of training."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.model.model import Model
from encogpy.plots.style import GREY, ORANGE, axes_or_new, chart, colors
from encogpy.plots.text import legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

_HIGHEST = 1e100  # a log axis overflows on the last errors of a run that diverged


def learning_curves(
    runs: Any, *, target_error: float | None = None, ax: Axes | None = None
) -> Axes:
    """The training error in each epoch, and the validation error if there is one.

    Parameters
    ----------
    runs
        A History, a trainer that has run, a Model, or a list of errors; or a dictionary from
        names to several of those, to compare them.
    target_error
        Drawn as a level line.
    """
    several = isinstance(runs, Mapping)
    curves = {name: _errors(run) for name, run in (runs if several else {"training": runs}).items()}
    if not curves:
        raise ValueError("there are no runs to draw")
    if target_error is not None:
        checks.number(target_error, "target_error")
    is_crowded = sum(1 + bool(validation.size) for _, validation in curves.values()) > 4
    ax = axes_or_new(ax, 6.4 + 2 * is_crowded, 4)
    entries: list[tuple[Line2D, object]] = []
    for (name, (errors, validation)), color in zip(
        curves.items(), colors(len(curves)), strict=True
    ):
        entries.append((_line(ax, errors, color=color), name))
        if np.isfinite(validation).any():
            line = _line(ax, validation, color=color if several else ORANGE, ls="--")
            entries.append((line, f"{name}, validation" if several else "validation"))
            best = int(np.nanargmin(validation))
            dot = ax.plot(best + 1, validation[best], "o", color=line.get_color(), mec="white")[0]
            if not several:
                entries.append((dot, f"lowest, in epoch {best + 1:,}"))
    if target_error is not None:
        entries.append((ax.axhline(target_error, color=GREY, ls=":"), f"target, {target_error:g}"))
    _scale_errors(ax, np.concatenate([np.asarray(line.get_ydata()) for line, _ in entries]))
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5]))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.set(xlabel="Epoch", ylabel="Error", title="Learning curve" + "s" * (len(entries) > 1))
    chart(ax)
    if several or len(entries) > 1:
        beside = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
        place: dict[str, Any] = beside if is_crowded else {"loc": "best"}
        legend(ax, [line for line, _ in entries], [label for _, label in entries], **place)
    return ax


def _errors(run: Any) -> tuple[Array, Array]:
    """A run's training and validation errors, with NaN for those that cannot be drawn."""
    history = getattr(run, "history", run)
    if history is None:
        raise ValueError(f"this {type(run).__name__} has no history to draw; run it first")
    errors = checks.numbers(getattr(history, "errors", history), "the errors")
    if errors.ndim != 1 or not errors.size:
        raise ValueError(f"expected an error for each epoch, got shape {errors.shape}")
    validation = getattr(history, "validation_errors", None)
    both = (np.asarray(e, np.float64) for e in (errors, [] if validation is None else validation))
    training, validation = (np.where(np.abs(e) < _HIGHEST, e, np.nan) for e in both)
    if isinstance(run, Model) and run.report.training.families:
        # Until a blend's first checkpoint, its history only repeats what was measured there.
        repeats = np.logical_and.accumulate(training == training[0]).sum() - 1
        training[: max(repeats, 0)] = validation[: max(repeats, 0)] = np.nan
    return training, validation


def _line(ax: Axes, errors: Array, **style: Any) -> Line2D:
    marker = "." if len(errors) <= 20 else ""
    return ax.plot(np.arange(1, len(errors) + 1), errors, marker=marker, lw=1.6, **style)[0]


def _scale_errors(ax: Axes, errors: Array) -> None:
    """Logarithmic, if the errors span enough for that to show more."""
    positive = errors[errors > 0]
    if positive.size and not (errors < 0).any() and positive.max() > 10 * positive.min():
        ax.set_yscale("log")
