"""Spreadsheets."""

import csv
import io
import re

from encogpy.data.notes import Notes
from encogpy.data.table import check_width, quote
from encogpy.data.wording import option

SIGNATURES = (b"PK\3\4", b"\xd0\xcf\x11\xe0")


def sheet_as_text(content: bytes, sheet: str | None, notes: Notes) -> str:
    """A sheet as comma-separated text, so that it gets the same reading as any other table."""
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
        return ""
    check_width(page.width)
    if sheet is None and len(names) > 1:
        notes.add(f"read sheet {quote(page.name)} of {len(names)}; {option('sheet')} picks another")
    text = io.StringIO()
    text.write("\n" * page.start[0])  # so that lines are the sheet's row numbers
    csv.writer(text, lineterminator="\n").writerows(page.to_python(preserve_errors=True))
    # A sheet holds whole numbers as floats.
    return re.sub(r"(?<![^,\n])(-?\d+)\.0(?=[,\n])", r"\1", text.getvalue().replace("\r", " "))
