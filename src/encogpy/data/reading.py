"""Tables from files: delimited text, spreadsheets and Parquet, gzipped or not."""

import csv
import glob
import gzip
import io
import os
import re
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from encogpy.data import cells
from encogpy.data.cells import DecimalMark
from encogpy.data.frames import as_table
from encogpy.data.layout import Layout, Record, find_layout, records, separated
from encogpy.data.table import Column, Table, check_width, column_names, quote
from encogpy.data.wording import counted, option
from encogpy.files import decode

MAX_BYTES = 2**31
WORKBOOKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")  # how they start

_Query = Callable[[str], dict[str, NDArray[Any]]]
_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean):?", re.IGNORECASE)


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
        The decimal mark, for a text file in which ``1,234`` could be read either way.
    sheet
        The name of the sheet to read from a workbook; by default, the largest.
    known_names
        Names that mark a row as the header.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"the decimal mark must be '.' or ',', not {decimal!r}")
    return table_of(_content(Path(path)), header, decimal, sheet, known_names)


def table_of(
    content: bytes,
    header: bool | None,
    decimal: DecimalMark | None,
    sheet: str | None,
    known_names: Sequence[str],
) -> Table:
    """The table in a file's content, which is not gzipped."""
    if len(content) > MAX_BYTES:
        raise ValueError(f"the file holds more than the limit of {MAX_BYTES:,} bytes")
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        with database(content) as (query, path):
            return parquet_table(query, path)
    notes: list[str] = []
    if content.startswith(WORKBOOKS):
        text, separator = _sheet_as_text(content, sheet, notes), ","
        decimal = "."  # as the sheet's numbers were just written
    else:
        text, separator = separated(as_text(content))
    del content
    layout, decimal = survey(text, separator, header, decimal, known_names, notes)
    columns = without_totals(split(text, separator, layout, decimal, notes), notes)
    return Table(columns, layout.header is not None, tuple(notes))


def survey(
    text: str,
    separator: str,
    header: bool | None,
    decimal: DecimalMark | None,
    known_names: Sequence[str],
    notes: list[str],
) -> tuple[Layout, DecimalMark | None]:
    """The layout and the decimal mark, from the first rows."""
    layout = find_layout(text, separator, header, known_names)
    notes += (
        f"line {title.line} is above the table and was passed over: "
        + quote(" ".join(title.cells).strip())
        for title in layout.titles
    )
    # Semicolons are the custom where the comma is the decimal mark, so there a point proves less.
    decimal = decimal or cells.decimal_mark(layout.sample, usual=None if separator == ";" else ".")
    return layout, decimal


def _content(path: Path) -> bytes:
    size = path.stat().st_size
    if size <= MAX_BYTES:
        with path.open("rb") as file:
            content = read_to_limit(file)
        if content.startswith(b"\x1f\x8b"):
            try:
                content = read_to_limit(gzip.GzipFile(fileobj=io.BytesIO(content)))
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise ValueError(f"the gzip file is damaged: {error}") from None
        size = len(content)
    if size > MAX_BYTES:
        raise ValueError(f"the file holds more than the limit of {MAX_BYTES:,} bytes")
    return content


def read_to_limit(file: io.BufferedIOBase) -> bytes:
    block = 2**22
    return b"".join(islice(iter(lambda: file.read(block), b""), MAX_BYTES // block + 1))


def as_text(content: bytes) -> str:
    # Files joined end to end keep their marks.
    return decode(content).replace("\0", "").replace("\ufeff", "") + "\n"


def _sheet_as_text(content: bytes, sheet: str | None, notes: list[str]) -> str:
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
        notes.append(
            f"read sheet {quote(page.name)} of {len(names)}; {option('sheet')} picks another"
        )
    text = io.StringIO()
    text.write("\n" * page.start[0])  # so that lines are the sheet's row numbers
    csv.writer(text, lineterminator="\n").writerows(page.to_python(preserve_errors=True))
    # A sheet holds whole numbers as floats.
    return re.sub(r"(?<![^,\n])(-?\d+)\.0(?=[,\n])", r"\1", text.getvalue().replace("\r", " "))


@contextmanager
def database(content: bytes | Path) -> Iterator[tuple[_Query, str]]:
    """A function that runs a query, and the SQL for the path of a file holding the content.

    A path must be absolute, and is escaped, or duckdb would take it for an address or a pattern.
    """
    import duckdb

    settings: dict[str, Any] = {"autoinstall_known_extensions": False}
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config=settings) as connection:
        path = content if isinstance(content, Path) else Path(folder, "table")
        if isinstance(content, bytes):
            path.write_bytes(content)
        connection.execute("SET enable_progress_bar = false; PRAGMA disable_optimizer")

        def query(sql: str) -> dict[str, NDArray[Any]]:
            return connection.execute(sql).fetchnumpy()

        try:
            yield query, _literal(glob.escape(str(path)))
        except duckdb.Error as error:
            reason = str(error).partition("\n")[0].replace(str(path), "")
            raise ValueError(f"the file cannot be read: {reason}") from None


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def parquet_table(query: _Query, path: str, where: str = "") -> Table:
    source = f"read_parquet({path}, hive_partitioning = false) {where}"
    types = query(f"DESCRIBE FROM {source}")
    check_width(len(types["column_type"]))
    selected = (
        f"{_parquet_cast(kind).format(f'#{place}')} AS c{place}"
        for place, kind in enumerate(types["column_type"], 1)
    )
    values = list(query(f"SELECT {', '.join(selected)} FROM {source}").values())
    for place, kind in enumerate(types["column_type"]):
        if kind in ("BIGINT", "UBIGINT") and _inexact(values[place]):
            values[place] = query(f"SELECT #{place + 1} AS whole FROM {source}")["whole"]
    return as_table(dict(zip(types["column_name"], values, strict=True)))


def _parquet_cast(kind: str) -> str:
    if re.fullmatch(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\([\d,]+\)", kind):
        return "coalesce({}::DOUBLE, 'nan')"
    if re.fullmatch(r"DATE|TIMESTAMP[\w ]*", kind):
        return "make_timestamp(epoch_us({}))"
    return "coalesce({}::VARCHAR, '')"


def split(
    text: str, separator: str, layout: Layout, decimal: DecimalMark | None, notes: list[str]
) -> list[Column]:
    above = layout.titles + ([layout.header] if layout.header else [])
    names = [""] * layout.width
    if layout.header:
        names = layout.header.cells[: layout.width] + [""] * (
            layout.width - len(layout.header.cells)
        )

    body = "\n" + text[above[-1].end if above else 0 :]
    repeated: set[int] = set()
    if layout.header and layout.header_is_unique:
        body, repeated = _without_header(body, separator, layout.header, text, notes)

    def locate(row: int) -> str:
        rows = (record for record in records(text, separator) if record.line not in repeated)
        return f"line {next(islice(rows, len(above) + row, None)).line}"

    if layout.width == 1 and (gap := re.search(r'\n[ "]*\n(?=\s*\S)', body.lstrip())):
        line = text.count("\n") - body.lstrip().count("\n", gap.start() + 1) + 1
        notes.append(f"passed over blank lines, from line {line}; write ? for a missing value")
    body = re.sub(rf'\n(?:[^\S\n]|{re.escape(separator)}|"")*+(?=\n)', "", body)
    if '  "' in body:  # duckdb passes over one space before a quote, but no more
        body = re.sub(rf'([\n{re.escape(separator)}]) +"', r'\1"', body)
    try:
        arrays = _fetch(body[1:].encode(), separator, layout.numeric, decimal)
    except ValueError:
        _check_rows(text, separator, layout)
        raise
    columns = [
        Column(name, array) if array.dtype == np.float64 else Column.of_text(name, array.tolist())
        for name, array in zip(column_names(names), arrays, strict=True)
    ]
    columns = [replace(column, decimal=decimal, locate=locate) for column in columns]
    if layout.header:
        # A separator at the end of each line makes no column. Without names there is no telling.
        while len(columns) > 1 and not names[len(columns) - 1].strip() and columns[-1].is_empty:
            columns.pop()
        named = layout.header.cells
        if len(named) < len(columns) or "".join(named[layout.width :]).strip():
            raise ValueError(
                f"line {layout.header.line} has {len(named)} column names, "
                f"but the rows have {len(columns)} cells"
            )
    return columns


def _without_header(
    body: str, separator: str, header: Record, text: str, notes: list[str]
) -> tuple[str, set[int]]:
    """The text below the header without the header's repeats, and the lines that they were on."""
    names = (f'[ "]*{re.escape(name.strip())}[ "]*' for name in header.cells)
    parts = re.split(rf"\n(?i:{re.escape(separator).join(names)})(?=\n)", body)
    first = text.count("\n", 0, header.end)
    lines = [first + line for line in accumulate(part.count("\n") + 1 for part in parts[:-1])]
    if lines:
        times = counted(len(lines), "time")
        notes.append(f"passed over the header where it is repeated, {times} from line {lines[0]}")
    return "".join(parts), set(lines)


def _fetch(
    body: bytes, separator: str, numeric: list[bool], decimal: DecimalMark | None
) -> Iterator[NDArray[Any]]:
    """Each column: as numbers if all its cells are plain numbers or missing, or else as text."""
    # This is only a short cut. Any other cell shows as infinity, and sends its column back as text.
    # So does a number so long that a float may have lost its last digits.
    foreign = {".": "_", ",": "_.", None: "_.,"}[decimal]
    plain = "replace(cell, ',', '.')" if decimal == "," else "cell"
    has_foreign = " OR ".join(f"contains(cell, '{mark}')" for mark in foreign)
    as_number = (
        f"coalesce(CASE WHEN NOT ({has_foreign}) THEN try_cast({plain} AS DOUBLE) END, "
        f"CASE WHEN trim(cell) IN ({', '.join(map(_literal, cells.MISSING))}) "
        "THEN 'nan'::DOUBLE ELSE 'inf'::DOUBLE END)"
    )
    names = [f"c{place}" for place in range(len(numeric))]
    with database(body) as (query, path):
        source = (
            f"read_csv({path}, auto_detect = false, header = false, delim = {_literal(separator)}, "
            f"quote = '\"', escape = '\"', new_line = '\\n', force_not_null = {names}, "
            f"hive_partitioning = false, columns = {dict.fromkeys(names, 'VARCHAR')})"
        )
        selected = (
            f"{as_number.replace('cell', name)} AS {name}" if is_numeric else name
            for name, is_numeric in zip(names, numeric, strict=True)
        )
        arrays = query(f"SELECT {', '.join(selected)} FROM {source}")
        failed = [name for name, a in arrays.items() if a.dtype != object and _inexact(a)]
        if failed:
            arrays |= query(f"SELECT {', '.join(failed)} FROM {source}")
    return map(arrays.pop, names)


def _inexact(numbers: NDArray[Any]) -> bool:
    return bool((np.abs(numbers) >= cells.EXACT).any())


def _check_rows(text: str, separator: str, layout: Layout) -> None:
    """Name the line that made the table unreadable."""
    above = len(layout.titles) + (layout.header is not None)
    for strict in (False, True):
        for record in islice(records(text, separator, strict=strict), above, None):
            found = len(record.cells)
            if found < layout.width or "".join(record.cells[layout.width :]):
                unmatched = "\n" in "".join(record.cells)
                raise ValueError(
                    f"line {record.line} has {found} cell{'s' * (found != 1)} where the other rows "
                    f"have {layout.width}{', perhaps from an unmatched quote' * unmatched}: "
                    + quote(separator.join(record.cells))
                )


def without_totals(columns: list[Column], notes: list[str]) -> list[Column]:
    """Drop a last row whose only word is "Total", or the like, found nowhere above it."""
    last = len(columns[0].values) - 1
    words = [(c, c.texts[c.values[last]]) for c in columns if c.texts]
    words = [(c, word) for c, word in words if word and not cells.is_number([word])[0]]
    if len(words) != 1 or not _TOTAL.fullmatch(words[0][1]):
        return columns
    column, word = words[0]
    if last == 0 or column.values[last] in column.values[:last]:
        return columns
    notes.append(f"{column.locate(last)} sums up the table and was passed over: {quote(word)}")
    # Texts are in order of appearance, so those that only the last row uses come last.
    return [
        replace(c, values=c.values[:last], texts=c.texts and c.texts[: c.values[:last].max() + 1])
        for c in columns
    ]
