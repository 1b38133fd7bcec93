"""The results of a sweep."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from encogpy.base.arrays import Array
from encogpy.model.scoring.trials import FACTORS, Sweep, Trial
from encogpy.plots.style import GREY, MOST_COLORS, chart, colors, panels
from encogpy.plots.text import legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def sweep(result: Sweep, *, axes: Any = None) -> Array:
    """A column for each factor that varied: epochs to converge above, and the test score below.

    A line joins the median epochs or the mean scores of settings that differ in that factor alone,
    and a faint dot is one run. Returns the axes as (2, factors).
    """
    if not isinstance(result, Sweep):
        raise TypeError(f"expected what sweep returns, got {type(result).__name__}")
    varied = {factor: series for factor in FACTORS if (series := result.series(factor))}
    varied = varied or {"hidden": [result.trials]}
    width = 5.2 if len(varied) == 1 else 3.3 if result.one_at_a_time else 4.4
    height = 2.9 if result.one_at_a_time or len(varied) == 1 else 3.5
    places = panels(axes, 2 * len(varied), len(varied), width, height).reshape(2, -1)
    for (above, below), (factor, series) in zip(places.T, varied.items(), strict=True):
        shifts = np.linspace(-0.2, 0.2, len(series) + 2)[1:-1]  # so that no mark hides another
        lines = [
            _draw_series(above, below, trials, color, shift, result.max_epochs)
            for trials, color, shift in zip(series, colors(len(series)), shifts, strict=True)
        ]
        levels = [trial.setting.describe(factor) for trial in series[0]]
        for ax in (above, below):
            ax.set_xticks(range(len(levels)), levels, rotation=45 * (len("".join(levels)) > 28))
            ax.set_xlim(-0.4, len(levels) - 0.6)
            chart(ax)
        below.set_xlabel(FACTORS[factor])
        if 1 < len(series) <= MOST_COLORS:
            others = [other for other in varied if other != factor]
            names = [", ".join(map(trials[0].setting.describe, others)) for trials in series]
            title = ", ".join(FACTORS[other] for other in others)
            over = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 3}
            legend(above, lines, names, title=title, columnspacing=1, handlelength=1.2, **over)
    _scale(places, result)
    return places


def _draw_series(
    above: Axes, below: Axes, trials: list[Trial], color: Any, shift: float, limit: int
) -> Line2D:
    def floats(name: str) -> Array:
        return np.array([getattr(trial, name) for trial in trials], np.float64)

    places = np.arange(len(trials)) + shift
    for ax, runs, middle in ((above, "epochs", "median_epochs"), (below, "scores", "mean_score")):
        ax.plot(places, floats(runs), ".", color=color, alpha=0.3, markeredgewidth=0, markersize=8)
        (line,) = ax.plot(places, floats(middle), "o-", color=color, markersize=5)
    diverged = np.isnan(floats("mean_score"))
    for marker, chosen in (("^", np.isnan(floats("median_epochs")) & ~diverged), ("x", diverged)):
        above.plot(places[chosen], np.full(chosen.sum(), limit), marker, color=color, mfc="white")
    return line


def _scale(places: Array, result: Sweep) -> None:
    """One scale for each row, so that the factors can be compared."""
    counts = [count or result.max_epochs for trial in result.trials for count in trial.epochs]
    low, high = min(counts), max(counts)
    limits = np.array([ax.get_ylim() for ax in places[1] if np.isfinite(ax.dataLim.y0)] or [(0, 1)])
    for above, below in places.T:
        above.set(yscale="log", ylim=(low / 1.6, high * 1.9))
        above.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,)))
        above.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        above.yaxis.set_minor_formatter(NullFormatter())
        below.set_ylim(limits.min(), limits.max())
        if result.metric == "accuracy":
            below.yaxis.set_major_formatter(PercentFormatter(1))
        if high == result.max_epochs:
            above.axhline(high, color=GREY, linestyle=":", linewidth=1)
    if high == result.max_epochs:
        along = places[0, 0].get_yaxis_transform()
        words = "△ not converged   \u00d7 diverged"
        places[0, 0].text(0.02, high * 1.25, words, color=GREY, size="small", transform=along)
    places[0, 0].set_ylabel(f"Epochs to an error of {result.target_error:g}")
    places[1, 0].set_ylabel("Test accuracy" if result.metric == "accuracy" else "Test RMSE")
