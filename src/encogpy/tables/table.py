"""A table as it was read, and its columns seen as numbers, dates or labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, Literal, NoReturn

import numpy as np
from numpy.typing import NDArray

from encogpy.base.arrays import Floats, Indices
from encogpy.base.wording import either, in_training, option
from encogpy.migrations import stored
from encogpy.tables import cells
from encogpy.tables.cells import DecimalMark
from encogpy.tables.dates import are_packed_dates, parse_dates, spell_dates

Kind = Literal["number", "date", "category"]

MAX_COLUMNS = 10_000
MAX_NUMBER = 1e100  # far enough from overflow to be squared and summed

_MISSING = frozenset(cells.MISSING)
_SAMPLE = 2_000
_MOST_STRAY_WORDS = 20  # the most distinct words that can be mistakes among few numbers
_TOO_MANY_TO_JOIN = 50_000  # labels: too many for categories, so their spellings are not merged


def quote(text: str) -> str:
    """A user's text for a message: short, in quotes, with control characters escaped."""
    return repr(text if len(text) <= 40 else text[:39] + "…")


@stored
def row_number(row: int) -> str:
    """Where a row is in a table that has no lines."""
    return f"row {row} (counting from 0)"


def check_width(width: int) -> None:
    """Refuse a table with more columns than the limit."""
    if width > MAX_COLUMNS:
        raise ValueError(f"the table has {width:,} columns; the limit is {MAX_COLUMNS:,}")


@stored
@dataclass(frozen=True, eq=False)
class Column:
    """One column, not yet committed to a meaning.

    With ``texts``, ``values`` holds each cell's place among those distinct texts. Without, it
    holds the numbers themselves, and NaN for a missing one. ``locate`` says where a row came from.
    ``holds_strings`` marks cells that came typed as text, whose labels stay text even if digits.
    ``given_kind`` is the kind that a frame's own type gave; such dates are days since 1970.
    ``spelled`` gives numbers that were read from a text as the labels that they were there.
    """

    name: str
    values: NDArray[Any]
    texts: list[str] | None = None
    decimal: DecimalMark | None = "."
    locate: Callable[[int], str] = row_number
    holds_strings: bool = False
    given_kind: Kind | None = None
    spelled: Callable[[], "Column"] | None = None

    @classmethod
    def of_text(cls, name: str, texts: Sequence[str]) -> "Column":
        """A column of text cells. All the spellings of a missing cell become the empty text."""
        return cls.of_distinct(name, *cells.factorize(texts))

    @classmethod
    def of_distinct(cls, name: str, places: Indices, distinct: list[str]) -> "Column":
        """The same, from each cell's place among some texts."""
        tidied = ["" if text in _MISSING else text for text in cells.tidy(distinct)]
        merged, texts = cells.factorize(tidied)
        return cls(name, places if len(texts) == len(distinct) else merged[places], texts)

    @cached_property
    def kind(self) -> Kind:
        """What the column holds. A few words among numbers or dates are an error, not labels."""
        if self.given_kind:
            return self.given_kind
        if self.texts is None:
            return "date" if are_packed_dates(self.values) else "number"
        if (errors := cells.among(self.texts, cells.SPREADSHEET_ERRORS)).any():
            self._refuse(errors, f"is a spreadsheet error: correct or empty it{_retyping_advice()}")
        counts = np.where(self._blank, 0, np.bincount(self.values, minlength=len(self.texts)))
        # Try each kind on a sample first, to avoid parsing a million texts that plainly are not it.
        filled = self.values[~self._blank[self.values]]
        sample = list(map(self.texts.__getitem__, filled[:: 1 + len(filled) // _SAMPLE].tolist()))

        def possible(parsed: NDArray[np.bool_]) -> bool:
            return (
                parsed.sum() >= len(sample) / 2
                or len(set(compress(sample, ~parsed))) <= _MOST_STRAY_WORDS
            )

        if possible(cells.is_number(sample)) and _decide_the_kind(_parsed(self._numbers), counts):
            return "date" if are_packed_dates(self._numbers[0]) else "number"
        if possible(_parsed(parse_dates(sample))) and _decide_the_kind(
            _parsed(self._dates), counts
        ):
            return "date"
        if possible(_have_units(sample)):
            measured = _have_units(self.texts)
            if np.count_nonzero(measured) > 12 and _decide_the_kind(measured, counts):
                self._refuse(
                    measured, f"has a unit beside its number: remove the units{_retyping_advice()}"
                )
        return "category"

    @property
    def is_empty(self) -> bool:
        """Whether every cell is missing."""
        return self.texts == [""] if self.texts else bool(np.isnan(self.values).all())

    def missing_count(self, kind: Kind) -> int:
        """How many cells are missing, if the column is read as that kind."""
        if self.texts is None:
            return int(np.count_nonzero(np.isnan(self.values)))
        missing = cells.among(self.texts, [""]) if kind == "category" else self._blank
        return int(np.count_nonzero(missing[self.values])) if missing.any() else 0

    def numbers(self) -> Floats:
        """The cells as numbers, with NaN for a missing one."""
        if self._holds_days:
            return self._as_text().numbers()
        numbers = self.values if self.texts is None else self._parse_numbers(self.texts)
        if cells.largest(numbers) > MAX_NUMBER:
            row = int((np.abs(numbers) > MAX_NUMBER).argmax())
            raise ValueError(
                f"{self.locate(row)}: column {quote(self.name)} holds {numbers[row]}, "
                f"and numbers must be within ±{MAX_NUMBER}"
            )
        return numbers

    def exact_numbers(self) -> tuple[NDArray[Any], Indices]:
        """The numbers, as integers if all are whole, and the rows in which there is one.

        Integers keep every digit. If 64 bits cannot hold them all, they are Python's.
        """
        numbers = self.numbers()
        rows = np.flatnonzero(~np.isnan(numbers))
        if np.any(numbers[rows] != np.round(numbers[rows])):
            return numbers, rows
        if not cells.inexact(numbers):
            return np.nan_to_num(numbers).astype(np.int64), rows
        digits = cells.captures(r"([+-]?\d+)", self.texts or [])[:, 0]
        if self.texts is None or ((digits == "") & ~self._blank).any():
            return numbers, rows
        whole = np.array([int(text or 0) for text in digits], object)
        fits = np.abs(whole).max() < 2**63
        return whole.astype(np.int64 if fits else object)[self.values], rows

    def _parse_numbers(self, texts: list[str]) -> Floats:
        point, comma = self._numbers
        lead = np.isnan(comma).sum() - np.isnan(point).sum()
        # 1,234 and 1.234 read both ways. The file's mark settles them; failing that, the column's.
        differ = (point < comma) | (point > comma)
        if self.decimal is None and not lead and differ.any():
            self._refuse(differ, f"reads two ways: give the decimal mark with {option('decimal')}")
        if self.decimal and (differ.any() or not lead):
            numbers = point if self.decimal == "." else comma
        else:
            numbers = point if lead >= 0 else comma
        self._refuse_strays(numbers, "a number")
        places, shapes = cells.shapes(texts)
        signs = cells.captures(r".*([$€£¥%]).*", shapes)[:, 0].astype(str)[places]
        signed = signs != ""
        if signed.any():
            other = signs != signs[signed][0]
            if signs[signed][0] != "%":  # a bare 5 among $4 is dollars; among 4% it is ambiguous
                other &= signed
            if (other := other & (np.nan_to_num(numbers) != 0)).any():
                self._refuse(other, f"is not in {signs[signed][0]}, as other cells there are")
        return np.asarray(numbers[self.values])

    def day_first(self, preferred: bool | None = None) -> bool | None:
        """Whether dates such as 01/02/2024 start with the day; None if there are none such."""
        month, day = self._dates
        if np.array_equal(day, month, equal_nan=True):
            return preferred
        lead = int(np.isnan(month).sum() - np.isnan(day).sum())
        if lead:
            return lead > 0
        if preferred is None:
            self._refuse(np.abs(day - month) > 0, f"reads two ways: pass {either('day_first')}")
        return preferred

    def dates(self, day_first: bool | None = None) -> Floats:
        """The cells as days since 1970, with NaN for a missing one."""
        if self._holds_days:
            return self.values
        if self.texts is None:
            return self._as_text().dates(day_first)
        days = self._dates[1 if self.day_first(day_first) else 0]
        self._refuse_strays(days, "a date")
        return np.asarray(days[self.values])

    def labels(self, match_case: bool | None = None) -> tuple[Indices, list[str]]:
        """Each cell's index, and the distinct labels it points into. A missing label is empty.

        Labels that differ only in case, spacing or a final full stop are one label, which takes
        its commonest spelling.
        """
        if self.texts is None:
            column = self.spelled() if self.spelled else self._as_text()
            return column.values, column.texts or []
        if self.spelled:
            return self.spelled().labels(match_case)
        if len(self.texts) > _TOO_MANY_TO_JOIN:
            return self.values, self.texts
        groups, keys = cells.factorize(cells.label_keys(self.texts, match_case=bool(match_case)))
        if len(keys) == len(self.texts):
            return self.values, self.texts
        counts = np.bincount(self.values, minlength=len(self.texts))
        order = np.lexsort((-counts, groups))
        commonest = order[np.searchsorted(groups[order], np.arange(len(keys)))]
        if match_case is None and max(map(len, keys)) <= 2:
            # Short codes, such as a and A or Aa and AA, may differ in case on purpose.
            cased = np.array(cells.label_keys(self.texts, match_case=True))
            usual = commonest[groups]
            rivals = (cased != cased[usual]) & (counts >= np.maximum(5, counts[usual] / 4))
            if rivals.any():
                self._refuse(
                    rivals,
                    "differs from another common label only in case: pass "
                    f"{option('match_case', True)} to keep them apart, or "
                    f"{option('match_case', False)} to join them",
                )
        return groups[self.values], list(map(self.texts.__getitem__, commonest.tolist()))

    def _as_text(self) -> "Column":
        distinct, places = np.unique(self.values, return_inverse=True)
        texts = spell_dates(distinct) if self._holds_days else cells.spell(distinct)
        if texts[-1:] == ["nan"]:
            texts[-1] = ""
        return replace(self, values=places, texts=texts, given_kind=None)

    @property
    def _holds_days(self) -> bool:
        return self.given_kind == "date"

    @cached_property
    def _blank(self) -> NDArray[np.bool_]:
        return cells.among(self.texts or [], cells.NO_QUANTITY)

    @cached_property
    def _dates(self) -> Floats:
        return parse_dates(self.texts or [])

    @cached_property
    def _numbers(self) -> tuple[Floats, Floats]:
        return cells.parse_both_ways(self.texts or [])

    def _refuse_strays(self, parsed: Floats, expected: str) -> None:
        if (strays := np.isnan(parsed) & ~self._blank).any():
            self._refuse(
                strays, f"is not {expected}: correct or empty the cell{_retyping_advice()}"
            )

    def _refuse(self, faulty: NDArray[np.bool_], problem: str) -> NoReturn:
        row = int(faulty[self.values].argmax())
        text = (self.texts or [])[self.values[row]]
        raise ValueError(
            f"{self.locate(row)}: {quote(text)} in column {quote(self.name)} {problem}"
        )


def _parsed(readings: Floats | tuple[Floats, Floats]) -> NDArray[np.bool_]:
    return ~np.isnan(np.fmax(*readings))


def _have_units(texts: Sequence[str]) -> NDArray[np.bool_]:
    return cells.captures(r"-?\d+[.,]?\d*( [^\d\s]{1,7}|[^\d\s]{1,3})", texts)[:, 0] != ""


def _retyping_advice() -> str:
    return in_training(f", or name the column in {option('categories')} or {option('ignore')}")


def _decide_the_kind(parsed: NDArray[np.bool_], counts: Indices) -> bool:
    """Whether the texts that parsed set a column's kind, so that the others are mistakes.

    The door counts 2, 3, 4 and "5more" are labels: few values, and the word is a common one. So
    are ticket codes, of which some happen to be all digits: there the words are many.
    """
    good, bad = counts[parsed].sum(), counts[~parsed].sum()
    values, words = parsed.sum(), np.count_nonzero(counts[~parsed])
    if good > bad and bad <= max(1, good / 20):
        return True
    varied = values > 20 or (good > bad and 2 * values > good)
    return bool(varied and words <= min(_MOST_STRAY_WORDS, values / 2))


@stored
@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length. ``notes`` lists whatever the reader passed over.

    Without a header, the columns are named by their numbers, from "0". With ``integer_names``, as
    a pandas frame may have, a number means the column of that name before the one in that place.
    ``pandas_index`` is that of such a frame.
    """

    columns: list[Column]
    has_header: bool
    notes: tuple[str, ...] = ()
    integer_names: bool = False
    pandas_index: Any = None

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @property
    def names(self) -> list[str]:
        """The names of the columns."""
        return [column.name for column in self.columns]

    def __getitem__(self, column: str | int) -> Column:
        return self.columns[self.index(column)]

    def take(self, rows: Indices | list[int]) -> "Table":
        """A table of those rows. Messages still say where each came from."""

        def part(column: Column) -> Column:
            values, texts = column.values[rows], None
            if column.texts is not None:
                used, values = np.unique(values, return_inverse=True)
                texts = list(map(column.texts.__getitem__, used.tolist()))
            spelled = column.spelled
            return replace(
                column,
                values=values,
                texts=texts,
                locate=lambda row: column.locate(int(rows[row])),
                spelled=spelled and (lambda: part(spelled())),
            )

        index = None if self.pandas_index is None else self.pandas_index[rows]
        return replace(self, columns=list(map(part, self.columns)), pandas_index=index)

    def find(self, name: str) -> int | None:
        """The place of the column of that name, in any case or spacing if none is exact."""
        exact, loose = self._places
        return exact[name] if name in exact else loose.get(cells.label_keys(cells.tidy([name]))[0])

    @cached_property
    def _places(self) -> tuple[dict[str, int], dict[str, int | None]]:
        loose: dict[str, int | None] = {}
        for place, key in enumerate(cells.label_keys(self.names)):
            loose[key] = None if key in loose else place
        return {name: place for place, name in enumerate(self.names)}, loose

    def index(self, column: str | int) -> int:
        """The place of a column given by name or by number (from 0, or from -1 for the last)."""
        width = len(self.columns)
        is_name = isinstance(column, str) or self.integer_names
        if is_name and (place := self.find(str(column))) is not None:
            return place
        if str(column).removeprefix("-").isdecimal() and -width <= int(column) < width:
            return int(column) % width
        known = f"numbered 0 to {width - 1}"
        if self.has_header:
            known = ", ".join(map(quote, self.names[:30])) + (", …" if width > 30 else "")
        raise ValueError(f"there is no column {quote(str(column))}; the columns are {known}")


def column_names(header: Sequence[str]) -> list[str]:
    """Tidy names. A column without one takes its number, and a repeated name is numbered too."""
    names: dict[str, None] = {}
    for place, name in enumerate(cells.tidy(header)):
        name = name or str(place)
        while name in names:
            name = f"{name} ({place})"
        names[name] = None
    return list(names)
