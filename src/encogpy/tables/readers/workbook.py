"""Spreadsheets."""

import csv
import io
import re
from dataclasses import replace
from functools import partial
from typing import Any

from encogpy.base.wording import option
from encogpy.tables import cells
from encogpy.tables.cells import DecimalMark
from encogpy.tables.notes import Notes
from encogpy.tables.table import Column, check_width, quote

SIGNATURES = (b"PK\3\4", b"\xd0\xcf\x11\xe0")


def sheet_as_text(
    content: bytes, sheet: str | None, decimal: DecimalMark | None, notes: Notes
) -> tuple[str, DecimalMark, dict[str, str]]:
    """A sheet as comma-separated text, to be read as any other table, and its decimal mark.

    Where that is the comma, the last item gives the sheet's true numbers their points back.
    """
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = book.sheet_names
        if sheet is not None and sheet not in names:
            listed = ", ".join(map(quote, names))
            raise ValueError(f"there is no sheet {quote(sheet)}; the sheets are {listed}")
        pages = (
            book.get_sheet_by_name(name, load_merged_cells=False)
            for name in names
            if sheet in (None, name)
        )
        page = max(pages, key=lambda page: page.height * page.width, default=None)
    except CalamineError as error:
        raise ValueError(
            f"the file is not a workbook that can be read ({error}); if it is a zipped table, "
            "unzip it first"
        ) from None
    if page is None or page.start is None:
        return "", ".", {}
    check_width(page.width)
    if sheet is None and len(names) > 1:
        notes.add(f"read sheet {quote(page.name)} of {len(names)}; {option('sheet')} picks another")
    rows: list[list[Any]] = page.to_python(preserve_errors=True)
    decimal = _decimal_mark(rows, decimal)
    points: dict[str, str] = {}
    if decimal == ",":
        every = {cell for row in rows for cell in row}
        written = (_with_comma(cell) for cell in every if type(cell) is float)
        points = {text: text.replace(",", ".") for text in written if text not in every}
        rows = [
            [_with_comma(cell) if type(cell) is float else cell for cell in row] for row in rows
        ]
    text = io.StringIO()
    text.write("\n" * page.start[0])  # so that lines are the sheet's row numbers
    csv.writer(text, lineterminator="\n").writerows(rows)
    # A sheet holds whole numbers as floats.
    whole = r"(?<![^,\n])(-?\d+)\.0(?=[,\n])"
    return re.sub(whole, r"\1", text.getvalue().replace("\r", " ")), decimal, points


def with_points(column: Column, points: dict[str, str]) -> Column:
    """As a label, a true number is the same whichever mark the sheet's texts have."""
    if column.texts is None or not points:
        return column
    labels = [points.get(text, text) for text in column.texts]
    return replace(column, spelled=partial(Column.of_distinct, column.name, column.values, labels))


def _decimal_mark(rows: list[list[Any]], given: DecimalMark | None) -> DecimalMark:
    """The mark in the cells typed as text, if it decides how one, such as 1.234, is read."""
    texts = dict.fromkeys(cell for row in rows for cell in row if type(cell) is str)
    typed = cells.tidy([text for text in texts if "." in text or "," in text])
    point, comma = cells.parse_both_ways(typed)
    if not (differ := (point < comma) | (point > comma)).any():
        return "."
    if decimal := given or cells.decimal_mark(typed):
        return decimal
    raise ValueError(
        f"the text {quote(typed[differ.argmax()])} in the sheet reads two ways: "
        f"give the decimal mark with {option('decimal')}"
    )


def _with_comma(number: float) -> str:
    return repr(number).removesuffix(".0").replace(".", ",")
