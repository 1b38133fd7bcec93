import math

import pytest

from encogpy.base import chunks

CASES = [(count, size) for count in (0, 1, 6, 7, 8, 100) for size in (1, 7, 1000)]


def rows_of(parts):
    return [list(range(part.start, part.stop)) for part in parts]


@pytest.mark.parametrize("cut", [chunks.slices, chunks.even_slices])
@pytest.mark.parametrize(("count", "size"), CASES)
def test_the_fewest_chunks_hold_each_row_once_and_in_order(cut, count, size):
    parts = rows_of(cut(count, size))
    assert [row for part in parts for row in part] == list(range(count))
    assert len(parts) == math.ceil(count / size)
    assert all(0 < len(part) <= size for part in parts)


def test_slices_are_full_but_for_the_last_and_even_ones_differ_by_one():
    assert list(map(len, rows_of(chunks.slices(10, 4)))) == [4, 4, 2]
    assert list(map(len, rows_of(chunks.even_slices(10, 4)))) == [3, 3, 4]


@pytest.mark.parametrize(
    ("cost", "least", "rows"), [(30, 1, 3), (30, 8, 8), (101, 1, 1), (0, 1, 100)]
)
def test_rows_fit_the_budget_unless_that_leaves_too_few(cost, least, rows):
    assert chunks.rows_within(100, cost, least) == rows
