"""``encogpy map``."""

import math
import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from cyclopts import Parameter

from encogpy.backends import backend_info
from encogpy.base.wording import column_title, counted
from encogpy.cli.options import USUAL_READING, USUAL_USE, ColumnUse, Flag, Reading
from encogpy.cli.outputs import check_outputs, save_csv, save_plot, written
from encogpy.cli.terminal import show_fields, show_json
from encogpy.model.features.naming import input_names
from encogpy.model.mapping import TableMap, map_table
from encogpy.model.report import in_a_line

_WIDEST_SHOWN = 30


def map_(
    file: Path,
    /,
    *,
    label: Annotated[str | None, Parameter(alias="--target")] = None,
    shape: str | None = None,
    topology: Literal["hexagonal", "rectangular"] = "hexagonal",
    epochs: int = 30,
    seed: int = 0,
    out: Path | None = None,
    plot: Path | None = None,
    json: Flag = False,
    use: ColumnUse = USUAL_USE,
    reading: Reading = USUAL_READING,
) -> None:
    """Lay the rows of a table out on a self-organising map, with like rows near each other.

    A column is given by its name, or by its number from 0. Repeat an option to give several.

    Parameters
    ----------
    file
        The table: delimited text, a spreadsheet or Parquet, gzipped or not.
    label
        A column that the map does not learn from, and that colours its hits.
    shape
        The grid's rows and columns, such as 10x15; by default, to suit the table.
    topology
        The shape of a unit.
    epochs
        How many passes to make over the rows.
    seed
        Fixes the result.
    out
        Write each row's unit, and its distance from it, to this CSV file.
    plot
        Draw the U-matrix, the hits and the component planes to this PNG, SVG or PDF file.
    json
        Print one JSON object.
    """
    check_outputs([file], table=out, plot=plot)
    sides = None if shape is None else _sides(shape)
    table = reading.read(file)
    found = map_table(
        table,
        label=label,
        shape=sides,
        topology=topology,
        epochs=epochs,
        seed=seed,
        day_first=reading.day_first,
        **asdict(use),
    )
    logic = found.network.logic
    units = logic.winner(found.rows)
    if out:
        row, column = np.divmod(units, logic.grid.columns)
        distances = logic.winner_distance(found.rows)
        save_csv(
            out,
            [("unit", units), ("map_row", row), ("map_column", column), ("distance", distances)],
        )
    if plot:
        save_plot(plot, lambda plots: _draw(plots, found))
    result = {
        "rows": len(table),
        "shape": logic.grid.shape,
        "topology": topology,
        "epochs": epochs,
        "label": found.label,
        "inputs": found.input_names,
        "left_out": found.left_out,
        "quantization_error": logic.quantization_error(found.rows),
        "topographic_error": logic.topographic_error(found.rows),
        "purity": found.purity,
        "hits": logic.hit_counts(found.rows),
        "u_matrix": logic.u_matrix(),
        "units": units,
        "notes": found.notes,
    }
    if json:
        show_json({**result, **backend_info(), "seed": seed})
    else:
        show_fields(_fields(found, result) + written(units=out, plot=plot))
        _show_hits(result["hits"], stagger=topology == "hexagonal")


def _sides(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d+)\s*[xX,]\s*(\d+)\s*", text)
    if not match:
        raise ValueError(f"--shape takes rows and columns, such as 10x15, not {text!r}")
    return int(match[1]), int(match[2])


def _draw(plots: Any, found: TableMap) -> Any:
    labels, names = found.labels, input_names(found.features)
    name = found.label and column_title(found.label)
    if labels is not None and labels.dtype == object:
        labels = np.where(labels == "", "(missing)", labels)
    axes = plots.map_overview(
        found.network, found.rows, labels, name=name, names=names, scaler=found
    )
    if (planes := len(axes) - 2) < len(names):
        found.notes.append(
            f"the plot has the planes of the first {planes} of {len(names):,} inputs"
        )
    return axes


def _fields(found: TableMap, result: dict[str, Any]) -> list[tuple[str, str]]:
    rows, columns = result["shape"]
    busy = f"{np.count_nonzero(result['hits']):,} of them with rows"
    fields = [
        (
            "Table",
            f"{counted(result['rows'], 'row')} of {counted(len(found.input_names), 'input')}",
        ),
        ("Columns", in_a_line([feature.name for feature in found.features])),
        ("Left out", in_a_line([f"{name} ({why})" for name, why in found.left_out.items()])),
        ("Map", f"{rows} by {columns} {result['topology']} units, {busy}"),
        (
            "Fit",
            f"a row is {result['quantization_error']:.3g} from its unit on average, once scaled",
        ),
        ("Order", f"the two nearest units touch for {1 - result['topographic_error']:.1%} of rows"),
    ]
    if found.purity is not None:
        fields.append(("Labels", f"{found.purity:.1%} of rows have their unit's commonest label"))
    return [field for field in fields if field[1]] + [("Note", note) for note in found.notes]


def _show_hits(hits: Any, *, stagger: bool) -> None:
    """The rows in each unit, laid out as the grid is."""
    width = 2 * math.ceil((len(str(hits.max())) + 1) / 2)
    if hits.shape[1] <= _WIDEST_SHOWN:
        print("\nRows in each unit")
        for number, row in enumerate(hits.tolist()):
            indent = " " * (width // 2 * (stagger and number % 2))
            print(indent + "".join(f"{count or '.':>{width}}" for count in row))
