"""Tables from files: delimited text, spreadsheets and Parquet, gzipped or not."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from encogpy.base.files import decode
from encogpy.tables.cells import DecimalMark
from encogpy.tables.notes import Notes
from encogpy.tables.readers import delimited, parquet, workbook
from encogpy.tables.readers.layout import separated
from encogpy.tables.table import Table

MAX_BYTES = 2**31


def read_table(
    path: str | os.PathLike[str],
    *,
    header: bool | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
    known_names: Sequence[str] = (),
) -> Table:
    """Read a table from a file, whose format is told by its content.

    Parameters
    ----------
    path
        Delimited text, a spreadsheet or Parquet, gzipped or not.
    header
        Whether the first row holds column names. By default the cells decide.
    decimal
        The decimal mark, for text in which ``1,234`` could be read either way.
    sheet
        The name of the sheet to read from a workbook; by default, the largest.
    known_names
        Names that mark a row as the header.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"the decimal mark must be '.' or ',', not {decimal!r}")
    _check_size(os.stat(path).st_size)
    with unzipped(Path(path)) as file:
        return table_of(read_to_limit(file), header, decimal, sheet, known_names)


def table_of(
    content: bytes,
    header: bool | None,
    decimal: DecimalMark | None,
    sheet: str | None,
    known_names: Sequence[str],
) -> Table:
    """The table in a file's content, which is not gzipped."""
    _check_size(len(content))
    if content.startswith(parquet.SIGNATURE) and content.endswith(parquet.SIGNATURE):
        return parquet.read_parquet(content)
    notes, points = Notes(), dict[str, str]()
    if content.startswith(workbook.SIGNATURES):
        text, decimal, points = workbook.sheet_as_text(content, sheet, decimal, notes)
        separator = ","
    else:
        text, separator = separated(as_text(content))
    del content
    layout, decimal = delimited.survey(text, separator, header, decimal, known_names, notes)
    columns = delimited.split(text, separator, layout, decimal, notes)
    columns = [workbook.with_points(c, points) for c in delimited.without_totals(columns, notes)]
    return Table(columns, layout.header is not None, tuple(notes))


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"the file holds more than the limit of {MAX_BYTES:,} bytes")


@contextmanager
def unzipped(path: Path) -> Iterator[Any]:
    """The file, open for reading, through gzip if it needs that."""
    with path.open("rb") as raw:
        try:
            yield gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"the gzip file is damaged: {error}") from None


def read_to_limit(file: io.BufferedIOBase) -> bytes:
    block = 2**22
    return b"".join(islice(iter(lambda: file.read(block), b""), MAX_BYTES // block + 1))


def as_text(content: bytes) -> str:
    # Files that were concatenated have byte order marks in the middle.
    return decode(content).replace("\0", "").replace("\ufeff", "") + "\n"
