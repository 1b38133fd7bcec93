"""A file of any length as a series of tables, each read as `read_table` would read the whole."""

import codecs
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from encogpy.tables.cells import DecimalMark
from encogpy.tables.notes import Notes
from encogpy.tables.readers import delimited, parquet, reading, workbook
from encogpy.tables.readers.layout import find_gap, separated, split_by
from encogpy.tables.table import Column, Table

_BYTES = 2**23  # of text in a batch
_CELLS = 2**21  # of Parquet in a batch


def read_batches(
    path: Path,
    notes: Notes,
    *,
    header: bool | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
    known_names: Sequence[str] = (),
) -> Iterator[Table]:
    """The rows in order. A workbook, or Parquet that is gzipped or piped, is one batch."""
    with reading.unzipped(path) as file:
        start = file.read(_BYTES)
        is_plain = (
            isinstance(file, io.BufferedReader) and file.seekable() and parquet.can_open(path)
        )
        if start.startswith(parquet.SIGNATURE) and is_plain and file.peek(1):
            yield from parquet.parquet_batches(path, _CELLS)
        elif start.startswith((parquet.SIGNATURE, *workbook.SIGNATURES)) or not file.peek(1):
            content = start + reading.read_to_limit(file)
            table = reading.table_of(content, header, decimal, sheet, known_names)
            notes.add(*table.notes)
            yield table
        else:
            yield from _text(_pieces(start, file), header, decimal, known_names, notes)


def _pieces(start: bytes, file: IO[bytes]) -> Iterator[str]:
    """The text in whole lines. The last piece is never a short one."""
    is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # Other encodings pass through Latin-1 unchanged, to be told apart once they are whole lines.
    outer, inner = ("utf_16", "utf_8") if is_wide else ("latin_1", "latin_1")
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(outer)(), translate=True)
    text, block = "", start
    while block:
        following = file.read(_BYTES)
        text += decoder.decode(block, final=not following)
        if not following:
            yield reading.as_text(text.encode(inner))
        elif len(following) == _BYTES:
            if not (end := text.rfind("\n") + 1):
                raise ValueError(f"a line is longer than the limit of {_BYTES:,} bytes")
            yield reading.as_text(text[: end - 1].encode(inner))
            text = text[end:]
        block = following


def _text(
    pieces: Iterator[str],
    header: bool | None,
    decimal: DecimalMark | None,
    known: Sequence[str],
    notes: Notes,
) -> Iterator[Table]:
    """The first piece settles the layout. Each later one is read below the same header."""
    gap = find_gap(text := next(pieces))
    text, separator = separated(text)
    layout, decimal = delimited.survey(text, separator, header, decimal, known, notes)
    above = text[: layout.above[-1].end] if layout.above else ""
    text, skipped = text[len(above) :], 0
    held: list[Column] = []  # until it is known whether their last row is the file's
    while text:
        piece = next(pieces, "")
        end = _end_of_rows(text, separator) if piece else len(text)
        columns = delimited.split(above + text[:end], separator, layout, decimal, notes, skipped)
        if len(columns[0].values):
            if held:
                yield Table(held, layout.header is not None)
            held = columns
        skipped += text.count("\n", 0, end)
        text = text[end:] + (piece and split_by(piece, gap)[0])
    if not held:
        raise ValueError("the file has column names but no rows")
    yield Table(delimited.without_totals(held, notes), layout.header is not None)


def _end_of_rows(text: str, separator: str) -> int:
    """Where the last whole row ends, since a quoted cell may go on in the next piece."""
    if '"' not in text:
        return len(text)
    mark = re.escape(separator)
    cell = rf'(?: *+"(?:[^"]++|"")*+"|(?! *"))[^{mark}\n]*+'
    rows = re.match(rf"(?:{cell}(?:{mark}{cell})*+\n)*+", text)
    # A quote that a whole piece does not close is unmatched, and the reader will say so.
    return (rows and rows.end()) or len(text)
