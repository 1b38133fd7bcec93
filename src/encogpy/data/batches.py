"""A file of any length as a series of tables, each read as `read_table` would read the whole."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from encogpy.data import reading
from encogpy.data.cells import DecimalMark
from encogpy.data.layout import find_gap, separated, split_by
from encogpy.data.table import Table, row_number

_BYTES = 2**23  # of text in a batch
_CELLS = 2**21  # of Parquet in a batch


def read_batches(
    path: Path,
    *,
    header: bool | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
    known_names: Sequence[str] = (),
) -> Iterator[Table]:
    """The rows in order. A workbook, or Parquet that is gzipped or piped, is one batch."""
    with path.open("rb") as raw:
        file: Any = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
        try:
            start = file.read(_BYTES)
            if start.startswith(b"PAR1") and file is raw and raw.seekable() and raw.peek(1):
                yield from _parquet(path)
            elif start.startswith((b"PAR1", *reading.WORKBOOKS)) or not file.peek(1):
                content = start + reading.read_to_limit(file)
                yield reading.table_of(content, header, decimal, sheet, known_names)
            else:
                yield from _text(_pieces(start, file), header, decimal, known_names)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ValueError(f"the gzip file is damaged: {error}") from None


def _parquet(path: Path) -> Iterator[Table]:
    with reading.database(path.resolve()) as (query, name):
        query("PRAGMA enable_optimizer")  # which skips to the rows that are asked for
        source = f"read_parquet({name}, hive_partitioning = false)"
        count = int(query(f"SELECT count(*) AS n FROM {source}")["n"][0])
        step = max(1, _CELLS // len(query(f"DESCRIBE FROM {source}")["column_name"]))
        for first in range(0, max(1, count), step):
            where = f"WHERE file_row_number >= {first} AND file_row_number < {first + step}"
            table = reading.parquet_table(query, name, where)
            locate = partial(lambda first, row: row_number(first + row), first)
            yield replace(table, columns=[replace(each, locate=locate) for each in table.columns])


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
    pieces: Iterator[str], header: bool | None, decimal: DecimalMark | None, known: Sequence[str]
) -> Iterator[Table]:
    """The first piece settles the layout. Each later one is read below the same header."""
    gap = find_gap(text := next(pieces))
    text, separator = separated(text)
    notes: list[str] = []
    layout, decimal = reading.survey(text, separator, header, decimal, known, notes)
    top = [*layout.titles, *filter(None, [layout.header])]
    above = text[: top[-1].end] if top else ""
    text, skipped = text[len(above) :], 0
    held: Table | None = None  # until it is known whether its last row is the file's
    while text:
        piece = next(pieces, "")
        end = _end_of_rows(text, separator) if piece else len(text)
        try:
            columns = reading.split(above + text[:end], separator, layout, decimal, notes)
        except ValueError as error:
            raise ValueError(_later(skipped, str(error))) from None
        if len(columns[0].values):
            if held is not None:
                yield held
            locate = partial(lambda by, old, row: _later(by, old(row)), skipped, columns[0].locate)
            held = Table([replace(c, locate=locate) for c in columns], layout.header is not None)
        if held is not None:
            held = replace(held, notes=(*held.notes, *(_later(skipped, note) for note in notes)))
            notes = []
        skipped += text.count("\n", 0, end)
        text = text[end:] + (piece and split_by(piece, gap)[0])
    if held is None:
        raise ValueError("the file has column names but no rows")
    columns = reading.without_totals(held.columns, notes := list(held.notes))
    yield Table(columns, held.has_header, tuple(notes))


def _end_of_rows(text: str, separator: str) -> int:
    """Where the last whole row ends, since a quoted cell may go on in the next piece."""
    if '"' not in text:
        return len(text)
    mark = re.escape(separator)
    cell = rf'(?: *+"(?:[^"]++|"")*+"|(?! *"))[^{mark}\n]*+'
    rows = re.match(rf"(?:{cell}(?:{mark}{cell})*+\n)*+", text)
    # A quote that a whole piece does not close is unmatched, and the reader will say so.
    return (rows and rows.end()) or len(text)


def _later(lines: int, message: str) -> str:
    """The message about a piece, with its line number counted from the top of the file."""
    return re.sub(r"(?<=\bline )\d+", lambda line: str(int(line[0]) + lines), message, count=1)


def merge_note(notes: dict[str, str], note: str) -> None:
    """Keep one batch's note, or add its count to the same note from an earlier batch."""
    counted = r"[\d,]+ (row|time)s?(?=: [a-z ]+$| from line \d+$)"
    key = re.sub(r", (such as|but is in) .*|,( [\d,]+ times?)? from line \d+.*", "", note)
    if key not in notes:
        notes[key] = note
    elif (old := re.search(counted, notes[key])) and (new := re.search(counted, note)):
        total = sum(int(each[0].split()[0].replace(",", "")) for each in (old, new))
        notes[key] = re.sub(counted, rf"{total:,} \1s", notes[key])
