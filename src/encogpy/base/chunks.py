"""How rows are cut into chunks.

A job says what one row costs, and takes as many rows as fit a budget here. There are three reasons
to cut: so that Ctrl-C is heard between calls of a kernel, so that copies take little memory, and so
that a chunk stays in the cache.

A cut depends on the job's size alone, never on the machine or the number of threads. Many jobs add
up their chunks' sums, so changing a budget changes the last bits of what a seed gives.
"""

from __future__ import annotations

from collections.abc import Iterator

# Work, in weights times rows, that takes each kernel a fraction of a second.
PROPAGATION_WORK = 2**30
EPOCHS_WORK = 2**27  # several epochs in one call; short, since Python then reports on them
DISTANCE_WORK = 2**28
KOHONEN_WORK = 2**29
RECALL_WORK = 2**33
SEARCH_WORK = 2**36  # longer, since this kernel also looks for Ctrl-C between its parts

# Memory, in values.
CALL_VALUES = 2**22  # converted, or made dense, for one call of a kernel
WINDOW_VALUES = 2**20  # held to work on; with more, benchmarks/large_file.py runs slower
WINDOW_ROWS = 2**18  # however narrow they are, since each also has an index and a weight
SCHEDULE_STEPS = 2**16  # of online training, whose rates and radii are worked out together

# Values that stay in the second-level cache, beside a few temporary arrays of their size.
CACHE_VALUES = 2**16


def rows_within(budget: int, row_cost: int, least: int = 1) -> int:
    """How many rows fit the budget; but `least`, if fewer would not repay a chunk's fixed cost."""
    return max(least, budget // max(row_cost, 1))


def window_rows(width: int) -> int:
    """How many rows of `width` values to hold at once, of an array that stays in its file."""
    return min(rows_within(WINDOW_VALUES, width), WINDOW_ROWS)


def slices(count: int, size: int) -> Iterator[slice]:
    """`count` rows in order, `size` at a time. The last slice stops at `count`."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def even_slices(count: int, most: int) -> list[slice]:
    """The fewest slices of at most `most` rows, as equal in length as can be."""
    parts = -(-count // most)
    return [slice(count * k // parts, count * (k + 1) // parts) for k in range(parts)]
