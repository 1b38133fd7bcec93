"""`eg.fit` with no tuning beside scikit-learn's MLP, on twelve published tables.

ENCOGPY_DATA names a folder whose `uci` holds the files. Both sides get the same 75/25 splits. Each
is timed from a table in memory to its predictions, encoding and scaling included.
"""

import json
import os
import warnings
from dataclasses import asdict, dataclass
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table

import encogpy as eg
from encogpy.base.arrays import Indices
from encogpy.model.scoring.splitting import split_rows

NAME = "tables"
PEER = "scikit-learn"
SPLITS = 10
POINTS, PERCENT, STANDARD_ERRORS = 1.0, 2.0, 2.0  # by which a table's score may fall short
TIME_RATIO = 5


class Source(NamedTuple):
    """encogpy is told only the target. The peer is also told the task and the identifiers."""

    file: str
    target: int
    classify: bool = True
    identifiers: tuple[int, ...] = ()


SOURCES = (
    Source("iris.data", 4),
    Source("wine.data", 0),
    Source("seeds_dataset.txt", 7),
    Source("processed.cleveland.data", 13),
    Source("breast-cancer-wisconsin.data", 10, identifiers=(0,)),
    Source("auto-mpg.data", 0, classify=False, identifiers=(8,)),
    Source("winequality-red.csv", 11, classify=False),
    Source("car.data", 6),
    Source("abalone.data", 8, classify=False),
    Source("agaricus-lepiota.data", 0),
    Source("adult.data", 14),
    Source("letter-recognition.data", 0),
)


@dataclass(frozen=True)
class Comparison:
    """Each side's score on each split, and its seconds over all of them."""

    file: str
    measure: str
    ours: list[float]
    theirs: list[float]
    our_seconds: float
    their_seconds: float

    @property
    def gains(self) -> np.ndarray:
        """encogpy's lead on each split, in points of accuracy or percent of the peer's RMSE."""
        difference = 100 * np.subtract(self.ours, self.theirs)
        return difference if self.measure == "accuracy" else -difference / np.mean(self.theirs)

    @property
    def standard_error(self) -> float:
        return float(self.gains.std(ddof=1) / np.sqrt(len(self.gains)))

    @property
    def met(self) -> bool:
        margin = POINTS if self.measure == "accuracy" else PERCENT
        return bool(self.gains.mean() >= -max(margin, STANDARD_ERRORS * self.standard_error))


def data_folder() -> Path | None:
    folder = os.environ.get("ENCOGPY_DATA")
    return Path(folder, "uci") if folder else None


def compare(source: Source, folder: Path, seeds: range) -> Comparison:
    table = eg.read_table(folder / source.file)
    column = table[source.target]
    y = column.labels()[0] if source.classify else column.numbers()
    measure = "accuracy" if source.classify else "rmse"
    ours, theirs, our_seconds, their_seconds = [], [], 0.0, 0.0
    for seed in seeds:
        classes = y if source.classify else None
        train, test = split_rows(len(y), 0.25, np.random.default_rng(seed), classes)
        start = perf_counter()
        model = eg.fit(table, target=source.target, test_rows=test, seed=seed)
        our_seconds += perf_counter() - start
        ours.append(model.test.metrics[measure])
        predicted, seconds = with_peer(source, table, y, train, test, seed)
        their_seconds += seconds
        theirs.append(getattr(eg.metrics, measure)(y[test], predicted))
    return Comparison(source.file, measure, ours, theirs, our_seconds, their_seconds)


def with_peer(
    source: Source, table: eg.Table, y: np.ndarray, train: Indices, test: Indices, seed: int
) -> tuple[np.ndarray, float]:
    """Its defaults with 1,000 iterations; numbers mean-filled and z-scored, labels one-hot."""
    from sklearn.compose import make_column_transformer
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.impute import SimpleImputer
    from sklearn.neural_network import MLPClassifier, MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    unused = (source.target, *source.identifiers)
    columns = [column for place, column in enumerate(table.columns) if place not in unused]
    numeric = np.array([column.kind == "number" for column in columns])
    x = np.column_stack([c.numbers() if c.kind == "number" else c.labels()[0] for c in columns])
    pipeline = make_pipeline(
        make_column_transformer(
            (make_pipeline(SimpleImputer(), StandardScaler()), numeric),
            (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ~numeric),
        ),
        (MLPClassifier if source.classify else MLPRegressor)(max_iter=1000, random_state=seed),
    )
    start = perf_counter()
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        predicted = pipeline.fit(x[train], y[train]).predict(x[test])
    return predicted, perf_counter() - start


def run(folder: Path, out: Path, *, seed: int, quick: bool) -> None:
    """Compare, print a table and write tables.json. A quick run is two splits of one table."""
    seeds = range(seed, seed + (2 if quick else SPLITS))
    with Console().status("Training on each table"):
        results = [compare(source, folder, seeds) for source in SOURCES[: 1 if quick else None]]
    report(results, out)


def report(results: list[Comparison], out: Path) -> None:
    gain = float(np.mean([result.gains.mean() for result in results]))
    ours = sum(result.our_seconds for result in results)
    theirs = sum(result.their_seconds for result in results)
    met = {"average": gain > 0, "time": theirs >= TIME_RATIO * ours}
    headings = ("table", "encogpy", PEER, "lead", "our time", "its time", "target")
    table = Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for result in results:
        form, unit = (".2%", "points") if result.measure == "accuracy" else (".4g", "%")
        table.add_row(
            result.file,
            *(format(np.mean(scores), form) for scores in (result.ours, result.theirs)),
            f"{result.gains.mean():+.2f} ± {result.standard_error:.2f} {unit}",
            *(f"{seconds:.1f} s" for seconds in (result.our_seconds, result.their_seconds)),
            _verdict(result.met),
        )
    table.add_row("average", "", "", f"{gain:+.2f}", "", "", _verdict(met["average"]))
    times = f"{theirs / ours:.1f}x", f"{ours:.1f} s", f"{theirs:.1f} s"
    table.add_row("time", "", "", *times, f"{TIME_RATIO}x {_verdict(met['time'])}")
    console = Console(markup=False, highlight=False, width=120)
    console.print(
        f"\nUntuned fit: accuracy or RMSE over {len(results[0].ours)} splits", style="bold"
    )
    console.print(table)
    document: dict[str, Any] = {
        "tables": [asdict(result) | {"met": result.met} for result in results],
        "average_lead": gain,
        "time_ratio": theirs / ours,
        "met": met,
    }
    (out / "tables.json").write_text(json.dumps(document, indent=2), encoding="utf-8")
    console.print(f"\nWrote tables.json in {out}")


def _verdict(met: bool) -> str:
    return "met" if met else "MISSED"
