"""``encogpy train``."""

from dataclasses import asdict
from json import dumps
from pathlib import Path
from time import perf_counter
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from encogpy.backends import backend_info
from encogpy.cli.outputs import check_outputs, save_plot, written
from encogpy.data.cells import DecimalMark
from encogpy.data.encoding import Encoding
from encogpy.formats import save
from encogpy.model.fitting import fit
from encogpy.model.report import Report, printable
from encogpy.model.targets import Task

_MOST_CLASSES_SHOWN = 12


def train(
    file: Path,
    /,
    *,
    target: list[str] | None = None,
    task: Task | None = None,
    hidden: str | None = None,
    trainer: Literal["rprop"] = "rprop",
    encoding: Encoding = "one-hot",
    test_fraction: float = 0.25,
    seed: int = 0,
    categories: list[str] | None = None,
    numbers: list[str] | None = None,
    ignore: list[str] | None = None,
    header: bool | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
    day_first: bool | None = None,
    match_case: bool | None = None,
    out: Path | None = None,
    plot: Path | None = None,
    json: Annotated[bool, Parameter(negative=(), show_default=False)] = False,
) -> None:
    """Train a network on a table, and score it on rows that it has not seen.

    A column is given by its name, or by its number from 0. Repeat an option to give several.

    Parameters
    ----------
    file
        The table: delimited text, a spreadsheet or Parquet, gzipped or not.
    target
        The column to predict; by default, the last.
    task
        By default, the target's values decide.
    hidden
        The sizes of the hidden layers, such as 16,8; by default, one layer to suit the table.
    trainer
        The training algorithm.
    encoding
        How categories become inputs.
    test_fraction
        The share of rows held out for the test score.
    seed
        Fixes the split and the starting weights.
    categories
        A column to use as categories, whatever it looks like.
    numbers
        A column to use as numbers, even if it looks like an identifier.
    ignore
        A column to leave out.
    header
        Whether the first row holds column names; by default, the cells decide.
    decimal
        The decimal mark, where 1,234 could be read either way.
    sheet
        The sheet of a workbook; by default, the largest.
    day_first
        Whether 01/02/2024 is in February, where no other date shows it.
    match_case
        Whether labels that differ only in case are different labels.
    out
        Save the model to this file, such as model.egz, for predict and evaluate.
    plot
        Draw the learning curve, the network and the test results to this PNG, SVG or PDF file.
    json
        Print the report as one JSON object.
    """
    check_outputs([file], model=out, plot=plot)
    started = perf_counter()
    model = fit(
        file,
        target=target,
        task=task,
        hidden=None if hidden is None else _layer_sizes(hidden),
        encoding=encoding,
        categories=categories or (),
        numbers=numbers or (),
        ignore=ignore or (),
        test_fraction=test_fraction,
        seed=seed,
        header=header,
        decimal=decimal,
        sheet=sheet,
        day_first=day_first,
        match_case=match_case,
    )
    report, seconds = model.report, perf_counter() - started
    if out:
        save(model, out)
    if plot:
        save_plot(plot, lambda plots: plots.model_overview(model))
    if json:
        result: dict[str, Any] = {**asdict(report), **backend_info(), "seed": seed}
        print(dumps(result, allow_nan=False))
    else:
        _show(report, seconds, written(model=out, plot=plot))


def _layer_sizes(text: str) -> list[int]:
    sizes = [size.strip() for size in text.split(",")]
    if not all(size.isdecimal() and int(size) > 0 for size in sizes):
        raise ValueError(f"--hidden takes layer sizes above 0, such as 16,8, not {text!r}")
    return list(map(int, sizes))


def _show(report: Report, seconds: float, files: list[tuple[str, str]]) -> None:
    from rich.console import Console
    from rich.table import Table

    # With these off, brackets and colons in a user's text are only text.
    console = Console(markup=False, emoji=False, highlight=False)
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    for heading, line in report.summary():
        grid.add_row(heading, line, style="bold" if heading == "Test" else None)
    grid.add_row("Time", f"{seconds:.2f} s on the {backend_info()['backend']} backend")
    for heading, line in files:
        grid.add_row(heading, printable(line))
    console.print(grid)

    confusion: dict[str, Any] | None = (report.test or {}).get("confusion")
    if confusion and len(confusion["labels"]) <= _MOST_CLASSES_SHOWN:
        labels = [printable(str(label)) for label in confusion["labels"]]
        matrix = Table("actual \\ predicted", box=None, pad_edge=False)
        for label in labels:
            matrix.add_column(label, justify="right", overflow="fold")
        for label, counts in zip(labels, confusion["counts"], strict=True):
            matrix.add_row(label, *map(str, counts))
        console.print("", matrix)
