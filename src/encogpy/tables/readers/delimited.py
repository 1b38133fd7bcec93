"""The columns of a delimited text, without the lines that are not data."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, islice

from encogpy.base.wording import counted
from encogpy.tables import cells
from encogpy.tables.cells import DecimalMark
from encogpy.tables.notes import Notes
from encogpy.tables.readers.body import Body
from encogpy.tables.readers.layout import Layout, Record, find_layout, records
from encogpy.tables.table import Column, column_names, quote

_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean):?", re.IGNORECASE)
_REST_OF_QUOTE = r'(?:[^"]++|"")*+"'


def survey(
    text: str,
    separator: str,
    header: bool | None,
    decimal: DecimalMark | None,
    known_names: Sequence[str],
    notes: Notes,
) -> tuple[Layout, DecimalMark | None]:
    """The layout and the decimal mark, from the first rows."""
    layout = find_layout(text, separator, header, known_names)
    for title in layout.titles:
        shown = quote(" ".join(title.cells).strip())
        notes.add(f"line {title.line} is above the table and was passed over: {shown}")
    # Semicolons usually go with a decimal comma, so with them a point is weaker evidence.
    decimal = decimal or cells.decimal_mark(layout.sample, usual=None if separator == ";" else ".")
    return layout, decimal


def split(
    text: str,
    separator: str,
    layout: Layout,
    decimal: DecimalMark | None,
    notes: Notes,
    skipped: int = 0,
) -> list[Column]:
    """The columns. ``skipped`` lines of the file lie between this text's header and its rows."""
    above, mark = layout.above, re.escape(separator)
    named = layout.header.cells if layout.header else []
    names = named[: layout.width] + [""] * (layout.width - len(named))

    if layout.width == 1:
        text = _single_column(text, above[-1].end if above else 0, skipped)
    body = "\n" + text[above[-1].end if above else 0 :]
    repeated: set[int] = set()
    if layout.header and layout.header_is_unique:
        first = skipped + text.count("\n", 0, layout.header.end)
        body, repeated = _without_header(body, separator, layout.header, first, notes)

    def locate(row: int) -> str:
        rows = (each for each in records(text, separator, skipped) if each.line not in repeated)
        return f"line {next(islice(rows, len(above) + row, None)).line}"

    body = re.sub(rf'\n(?:[^\S\n]|{mark}|"")*+(?=\n)', "", body)
    if '"' in body and re.search(rf'[\n{mark}] +"', body):  # a quote counts only at a cell's start
        body = re.sub(rf'([\n{mark}]) *+("{_REST_OF_QUOTE})', r"\1\2", body)
    if not _looks_even(body, separator, layout.width):
        _check_rows(text, separator, layout, skipped)
    rows = Body(body[1:].encode(), separator, column_names(names))
    del body
    try:
        columns = rows.columns(layout.numeric, decimal)
    except ValueError as error:
        _check_rows(text, separator, layout, skipped)
        raise ValueError(f"the file cannot be read: {error}") from None
    columns = [replace(column, decimal=decimal, locate=locate) for column in columns]
    if layout.header:
        # A separator at the end of each line makes no column. Only a header can show that.
        while len(columns) > 1 and not names[len(columns) - 1].strip() and columns[-1].is_empty:
            columns.pop()
        if len(named) < len(columns) or "".join(named[layout.width :]).strip():
            raise ValueError(
                f"line {layout.header.line} has {len(named)} column names, "
                f"but the rows have {len(columns)} cells"
            )
    return columns


def _single_column(text: str, start: int, skipped: int) -> str:
    """Here a blank line may be a missing value, and to drop that would shift the rows below."""
    rows = re.sub(r'(?m)^""$', "?", text[start:])
    gap = re.search(r"(?<=\S)[^\S\n]*\n[^\S\n]*\n(?=\s*\S)", rows)
    is_double_spaced = not re.search(r"\S[^\S\n]*\n[^\S\n]*\S", rows)
    if gap and not is_double_spaced:
        line = skipped + text.count("\n", 0, start) + rows.count("\n", 0, gap.end())
        raise ValueError(f"line {line} is blank: remove it, or write ? for a missing value")
    return text[:start] + rows


def _without_header(
    body: str, separator: str, header: Record, first: int, notes: Notes
) -> tuple[str, set[int]]:
    """The text below line ``first`` without the header's repeats, and the lines they were on."""
    # A pattern of every name would take longer to compile than a wide table takes to read.
    names = [name.strip().lower() for name in header.cells]
    spelled = (re.escape(name.strip()).replace('"', '"+') for name in header.cells[:3])
    start = re.escape(separator).join(f'[ "]*{name}[ "]*' for name in spelled)
    breaks = "".join(header.cells).count("\n")  # a name may have its unit on a line of its own
    ends = [0]
    for line in re.finditer(rf"\n(?=(?i:{start}))(?=(.*(?:\n.*){{{breaks}}}))", body):
        row = next(records(line[1] + "\n", separator), None)
        if row and [cell.strip().lower() for cell in row.cells] == names:
            ends += line.start(), line.end(1)
    if len(ends) == 1:
        return body, set()
    parts = [body[a:b] for a, b in zip(ends[::2], [*ends[1::2], len(body)], strict=True)]
    steps = (part.count("\n") + 1 + breaks for part in parts[:-1])
    lines = [first + line - breaks for line in accumulate(steps)]
    notes.tally(
        "repeated header",
        len(lines),
        lambda times: (
            f"passed over the header where it is repeated, {counted(times, 'time')} "
            f"from line {lines[0]}"
        ),
    )
    return "".join(parts), set(lines)


def _looks_even(body: str, separator: str, width: int) -> bool:
    """Whether the quotes are matched and the rows have the right number of cells on average.

    numpy's reader refuses only a short row, and looking at each row in Python is slow.
    """
    if '"' in body:
        mark = re.escape(separator)
        body = re.sub(rf'"(?<=[\n{mark}]"){_REST_OF_QUOTE}(?= *[\n{mark}])', "", body)
        if '\n"' in body or f'{separator}"' in body:
            return False
    return body.count(separator) == (body.count("\n") - 1) * (width - 1)


def _check_rows(text: str, separator: str, layout: Layout, skipped: int) -> None:
    """Name the first line that does not fit the table, if there is one."""
    for strict in (False, True) if '"' in text else (False,):
        rows = records(text, separator, skipped, strict=strict)
        for record in islice(rows, len(layout.above), None):
            found = len(record.cells)
            if found < layout.width or "".join(record.cells[layout.width :]):
                unmatched = "\n" in "".join(record.cells)
                raise ValueError(
                    f"line {record.line} has {found} cell{'s' * (found != 1)} where the other rows "
                    f"have {layout.width}{', perhaps from an unmatched quote' * unmatched}: "
                    + quote(separator.join(record.cells))
                )


def without_totals(columns: list[Column], notes: Notes) -> list[Column]:
    """Drop a last row whose only word is "Total", or the like, found nowhere above it."""
    last = len(columns[0].values) - 1
    words = [(c, c.texts[c.values[last]]) for c in columns if c.texts]
    words = [(c, word) for c, word in words if word and not cells.is_number([word])[0]]
    if len(words) != 1 or not _TOTAL.fullmatch(words[0][1]):
        return columns
    column, word = words[0]
    if last == 0 or column.values[last] in column.values[:last]:
        return columns
    notes.add(f"{column.locate(last)} sums up the table and was passed over: {quote(word)}")
    return list(map(_without_last, columns))


def _without_last(column: Column) -> Column:
    values, spelled = column.values[:-1], column.spelled
    # Texts are in order of appearance, so those that only the last row uses come last.
    return replace(
        column,
        values=values,
        texts=column.texts and column.texts[: values.max() + 1],
        spelled=spelled and (lambda: _without_last(spelled())),
    )
