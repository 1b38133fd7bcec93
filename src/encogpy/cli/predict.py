"""``encogpy predict``."""

import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from encogpy.cli import networks
from encogpy.cli.options import USUAL_READING, Flag, Reading
from encogpy.cli.outputs import Columns, check_outputs, save_csv, write_csv, written
from encogpy.cli.terminal import noting, show_fields, show_json, show_table
from encogpy.data.wording import counted
from encogpy.formats import load
from encogpy.logic.som import SOMLogic
from encogpy.model.model import Model
from encogpy.network import BasicNetwork

_MOST_ROWS_SHOWN = 200


def predict(
    model: Path,
    file: Path,
    /,
    *,
    out: Path | None = None,
    probabilities: Flag = False,
    json: Flag = False,
    reading: Reading = USUAL_READING,
) -> None:
    """Predict for each row of a table.

    The predictions are a table in a terminal, and CSV in a pipe or a file. Columns are matched by
    name, or without names by position; the target column may be there or not.

    Parameters
    ----------
    model
        A saved model, such as train --out writes.
    file
        The table: delimited text, a spreadsheet or Parquet, gzipped or not.
    out
        Write the predictions to this CSV file.
    probabilities
        Add the probability of each class.
    json
        Print one JSON object.
    """
    check_outputs([model, file], table=out)
    saved = load(model)
    if probabilities and getattr(saved, "task", None) != "classification":
        raise ValueError(f"--probabilities needs a model that classifies, and {model} does not")
    chances = None
    with noting() as notes:
        if isinstance(saved, Model):
            saved, rows = reading.for_model(saved, file)
            chances = saved.predict_proba(rows) if probabilities else None
            names = saved.target.names if saved.has_header else _unnamed(saved.target.names)
            predicted = saved.predict(rows) if chances is None else saved.target.decode(chances)
        else:
            names, predicted = _compute(saved, file, reading)
    for note in notes:
        warnings.warn(note, stacklevel=1)
    if predicted.dtype.kind == "f" and not np.isfinite(predicted).all():
        row = np.argwhere(~np.isfinite(predicted))[0, 0]
        raise ValueError(f"the prediction for data row {row + 1} is not a finite number")
    columns = list(zip(names, predicted.reshape(len(predicted), -1).T, strict=True))
    result: dict[str, Any] = {"rows": len(predicted), "target": names, "predictions": predicted}
    if chances is not None:
        columns += zip(map("p({})".format, saved.classes), chances.T, strict=True)
        result |= {"classes": saved.classes, "probabilities": chances}
    if out:
        save_csv(out, columns)
    if json:
        show_json(result | {"notes": notes})
    elif out:
        show_fields([("Predicted", counted(len(predicted), "row")), *written(predictions=out)])
    elif sys.stdout.isatty():
        _show(columns, first_chance=len(names))
    else:
        write_csv(sys.stdout, columns)


def _unnamed(targets: list[str]) -> list[str]:
    # A number would not be told from the rows below it.
    return ["prediction"] if len(targets) == 1 else [f"column {name}" for name in targets]


def _compute(network: BasicNetwork, file: Path, reading: Reading) -> tuple[list[str], NDArray[Any]]:
    rows = networks.read_rows(network, file, reading, with_ideals=False)
    if isinstance(network.logic, SOMLogic):
        return ["unit"], network.logic.winner(rows)
    outputs = network.compute(rows)
    return networks.output_names(network), outputs[:, 0] if outputs.shape[1] == 1 else outputs


def _show(columns: Columns, first_chance: int) -> None:
    count = len(columns[0][1])
    shown = [[str(row + 1) for row in range(min(count, _MOST_ROWS_SHOWN))]]
    for place, (_, values) in enumerate(columns):
        form = ".1%" if place >= first_chance else ".6g" if values.dtype.kind == "f" else ""
        shown.append([format(value, form) for value in values[:_MOST_ROWS_SHOWN].tolist()])
    is_text = columns[0][1].dtype.kind in "OUb"
    show_table(
        ["row", *(name for name, _ in columns)], zip(*shown, strict=True), text_columns=1 + is_text
    )
    if count > _MOST_ROWS_SHOWN:
        print(
            f"and {counted(count - _MOST_ROWS_SHOWN, 'more row')}: --out FILE.csv writes them all"
        )
