"""Where the table is in a text: its separator, its title lines and its header.

All of it is judged from the first rows.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from encogpy.base.wording import either
from encogpy.tables import cells
from encogpy.tables.dates import parse_dates
from encogpy.tables.table import check_width, quote

_SAMPLE_ROWS = 300
_SAMPLE_CELLS = 20_000
_MIN_SAMPLE_ROWS = 30
_DECLARED = re.compile(r'"?sep=(.)"?\n')

# In order of preference. The last two are runs of blanks: wide gaps, which leave room for
# spaces inside a cell, and any gap at all.
_SEPARATORS = ("\t", ";", ",", "|", r"[ \t]{2,}|\t", r"[ \t]+")


@dataclass(frozen=True)
class Record:
    """The cells of one row, with the line it starts on and the offset at which it ends."""

    cells: list[str]
    line: int
    end: int


@dataclass(frozen=True)
class Layout:
    """The rows above the data, and a sample of the data."""

    titles: list[Record]
    header: Record | None
    header_is_unique: bool
    """Whether a later row of the same words could only be the header again."""
    width: int
    numeric: list[bool]
    sample: list[str]

    @property
    def above(self) -> list[Record]:
        """The titles and the header."""
        return self.titles + ([self.header] if self.header else [])


def records(
    text: str, separator: str, skipped: int = 0, *, strict: bool = False
) -> Iterator[Record]:
    """The rows that are not blank. For the first rows, and for finding the line of a fault."""
    end = 0

    def lines() -> Iterator[str]:
        nonlocal end
        for match in re.finditer(r".*\n", text):
            end = match.end()
            yield match[0]

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=strict)
    line = skipped + 1
    try:
        for row in reader:
            if "".join(row).strip():
                yield Record(row, line, end)
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line}: a quote is unmatched or a cell is huge ({error})") from None


def separated(text: str) -> tuple[str, str]:
    """The text and the character between its cells. Aligned columns come back with tabs."""
    declared = _DECLARED.match(text)
    return split_by(text[declared.end() - 1 :] if declared else text, find_gap(text))


def find_gap(text: str) -> str:
    """What is between the cells: a character, or the pattern of a run of blanks."""
    if declared := _DECLARED.match(text):
        return declared[1]
    head = "".join(line[0] for line in islice(re.finditer(r".*\n", text), _SAMPLE_ROWS))
    head = head[: head.find("\n", 500_000) + 1 or None]
    # Titles get no vote, since one may happen to have as many words as a row has cells.
    head = head[head.rfind("\n", 0, len(re.split(r"[\t;,|]", head[: len(head) // 2])[0])) + 1 :]
    return max(_SEPARATORS, key=lambda gap: _fitness(*split_by(head, gap)))


def split_by(text: str, gap: str) -> tuple[str, str]:
    if len(gap) == 1:
        return text, gap
    parts = "\n".join(map(str.strip, text.split("\n"))).split('"')
    parts[::2] = re.sub(gap, "\t", '"'.join(parts[::2])).split('"')  # outside quotes only
    return '"'.join(parts), "\t"


def _fitness(head: str, separator: str) -> float:
    """The share of rows that agree on a width, less the share of cells that look unsplit."""
    if separator not in head:
        return -1
    rows: list[list[str]] = []
    with suppress(ValueError):  # a broken quote is reported later, under the right separator
        rows.extend(record.cells for record in records(head, separator))
    width = _usual_width(rows)
    if width < 2:
        return -1
    last = cells.tidy([cell.strip().replace("\t", "|") for row in rows[-10:] for cell in row[:50]])
    unsplit = cells.captures(r"(.*[,;|].*|[-+.e\d]+(?: [-+.?e\d]+)+(?: .*)?)", last)[:, 0] != ""
    return float(
        np.mean([len(row) == width for row in rows]) - np.mean(unsplit & ~cells.is_number(last))
    )


def _usual_width(rows: Sequence[Sequence[str]]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def find_layout(text: str, separator: str, header: bool | None, known: Sequence[str]) -> Layout:
    """Tell titles and the header from data. ``known`` names, if found, mark the header."""
    stream = records(text, separator)
    head = list(islice(stream, _MIN_SAMPLE_ROWS))
    if not head:
        raise ValueError("the file holds no rows")
    width = _usual_width([record.cells for record in head])
    check_width(width)
    head += islice(stream, max(0, min(_SAMPLE_ROWS, _SAMPLE_CELLS // width) - len(head)))
    width = _usual_width([record.cells for record in head])
    check_width(width)
    if head[0].cells[0] == "#" and len(head[0].cells) == width + 1:
        del head[0].cells[0]  # numpy writes its header as a comment
    sample = _Sample(head, width)

    start = sample.title_rows()
    if start and (header is False or not sample.is_header(start, known)):
        # Above a header, a sparse row is a title. Above data it may be the header, or data itself.
        start = sample.title_rows(most_cells=1)
    if header is None:
        header = sample.is_header(start, known)
    if header is None:
        shown = quote(separator.join(head[start].cells))
        raise ValueError(
            f"line {head[start].line} ({shown}) could be column names or data: "
            f"pass {either('header')}"
        )
    if len(head) <= start + header:
        raise ValueError("the file has column names but no rows")
    data = np.arange(start + header, len(head))
    if unique := header and sample.has_own_word(start):
        data = data[(sample.keys[data] != sample.keys[start]).any(axis=1)]
    return Layout(
        titles=head[:start],
        header=head[start] if header else None,
        header_is_unique=unique,
        width=width,
        numeric=[bool(c.all()) for c in (sample.plain_number | ~sample.filled)[data].T],
        sample=sample.texts[data].ravel().tolist(),
    )


class _Sample:
    """The first rows as a grid, with what each cell looks like."""

    def __init__(self, head: list[Record], width: int) -> None:
        padded = (record.cells[:width] + [""] * (width - len(record.cells)) for record in head)
        places, texts = cells.factorize(cells.tidy(list(chain.from_iterable(padded))))
        places = places.reshape(len(head), width)
        self.misfit = [len(record.cells) != width for record in head]
        self.texts = np.array(texts, dtype=object)[places]
        self.keys = cells.factorize(cells.label_keys(texts))[0][places]
        self.filled = ~cells.among(texts, cells.NO_QUANTITY)[places]
        self.number = cells.is_number(texts)[places]
        self.plain_number = self.number & ~cells.zero_padded(texts)[places]
        self.quantity = self.number | np.isfinite(np.fmax(*parse_dates(texts)))[places]

    def title_rows(self, most_cells: int | None = None) -> int:
        """How many rows at the top are sparse, and start with words found nowhere below."""
        written = self.texts != ""
        used = int(written[len(written) // 2 :].any(axis=0).sum())
        sparse = written.sum(axis=1) <= min(most_cells or max(2, used // 2), used - 1)
        if most_cells is None:
            sparse |= self.misfit  # a sentence with commas in it
        for row in range(len(written) - 1):
            first = int(written[row].argmax())
            is_label = np.any(self.keys[row + 1 :, first] == self.keys[row, first])
            is_words = self.filled[row, first] and not self.quantity[row, first]
            if not sparse[row] or is_label or not is_words:
                return row
        return 0

    def is_header(self, row: int, known: Sequence[str]) -> bool | None:
        """Whether the row is unlike those below it; None if the evidence is mixed."""
        names = set(cells.label_keys(self.texts[row].tolist()))
        if 2 * sum(key in names for key in cells.label_keys(known)) > len(known):
            return True
        below, filled = slice(row + 1, None), self.filled[row]
        if row + 1 == len(self.texts):
            return not known and not self.quantity[row].any()
        quantities = 2 * self.quantity[below].sum(axis=0) > self.filled[below].sum(axis=0)
        word = filled & ~self.quantity[row]
        same = self.keys[below] == self.keys[row]
        repeats = same.all(axis=1)  # files joined end to end repeat their header
        if (word & quantities).any():
            same = same[~repeats]
        elif repeats.any() and word.all() and same[~repeats].any(axis=0).mean() <= 0.5:
            return self._is_repeated_header(row, repeats)
        recurs = same.any(axis=0)
        distinct = 1 + np.count_nonzero(np.diff(np.sort(self.keys[below], axis=0), axis=0), axis=0)
        labels = ~quantities & (2 * distinct <= len(self.keys[below]))

        words_over_numbers = int((word & quantities & ~recurs).sum())
        numbers = int((self.quantity[row] & quantities).sum())
        new_labels = int((word & labels & ~recurs).sum())
        old_labels = int((word & recurs).sum())
        if numbers:
            if old_labels:
                return False
            if words_over_numbers:
                return True if words_over_numbers > numbers else None
            return None if self._counts_up(row, suspect=new_labels > 0) else False
        lead = words_over_numbers + new_labels - old_labels
        if lead:
            return lead > 0
        return False if known else None

    def has_own_word(self, row: int) -> bool:
        """Whether the row has a word that is in its column only where the whole row recurs."""
        same = self.keys[row + 1 :] == self.keys[row]
        shared = same[~same.all(axis=1)].any(axis=0)
        return bool(np.any(self.filled[row] & ~self.quantity[row] & ~shared))

    def _is_repeated_header(self, row: int, repeats: NDArray[np.bool_]) -> bool | None:
        """Judge a row of labels that recurs whole, and whose labels are mostly in no other row."""
        if repeats[0] or np.any(repeats[1:] & repeats[:-1]):
            return False
        others = self.keys[row + 1 :][~repeats]
        counts = np.unique(others, axis=0, return_counts=True)[1]
        if len(counts) > min(len(np.unique(column)) for column in others.T):
            # The other rows mix their labels.
            return None if np.any(others == self.keys[row]) else True
        return None if repeats.sum() + 1 < counts.min() else False

    def _counts_up(self, row: int, *, suspect: bool) -> bool:
        """Whether this row's numbers rise evenly, as years or wavelengths in a header do."""
        these, following = (
            cells.parse_numbers(self.texts[r, self.number[row]].tolist(), ".")
            for r in (row, row + 1)
        )
        steps = np.diff(these)
        suspect = suspect or bool(np.all((these > 1500) & (these < 2200)))
        if len(steps) < (1 if suspect else 2) or np.array_equal(steps, np.diff(following)):
            return False
        return bool(steps[0] >= 1 and np.all(steps == steps[0]))
