"""Parquet files, through duckdb."""

import glob
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from encogpy.backends import backend_info
from encogpy.tables import cells
from encogpy.tables.frames import as_table
from encogpy.tables.table import Table, check_width, row_number

SIGNATURE = b"PAR1"

_Query = Callable[[str], dict[str, NDArray[Any]]]


def read_parquet(content: bytes) -> Table:
    """The table in a file's content."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table")).write_bytes(content)
        with _opened(path) as (query, source):
            query("PRAGMA disable_optimizer")  # which is slow on many columns
            return _table(query, source, _columns(query, source))


def can_open(path: Path) -> bool:
    """Whether duckdb can be told this path. In a pattern, it takes any backslash for a slash."""
    return "\\" not in "".join(path.resolve().parts[1:])


def parquet_batches(path: Path, most_cells: int) -> Iterator[Table]:
    """The rows in order, so many cells at a time."""
    with _opened(path) as (query, source):
        columns = _columns(query, source)
        count = int(query(f"SELECT count(*) AS n FROM {source}")["n"][0])
        step = max(1, most_cells // len(columns))
        # A column of this name would hide duckdb's own, which lets it skip to the rows.
        is_hidden = "file_row_number" in map(str.lower, columns)
        for first in range(0, max(1, count), step):
            rows = f"WHERE file_row_number >= {first} AND file_row_number < {first + step}"
            if is_hidden:
                rows = f"LIMIT {step} OFFSET {first}"
            table = _table(query, f"{source} {rows}", columns)
            locate = partial(lambda first, row: row_number(first + row), first)
            yield replace(table, columns=[replace(each, locate=locate) for each in table.columns])


@contextmanager
def _opened(path: Path) -> Iterator[tuple[_Query, str]]:
    """A function that runs a query, and the SQL that stands for the file's rows."""
    import duckdb

    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "temp_directory": "",  # by default, a folder in the working directory
        "threads": backend_info()["threads"],
    }
    # duckdb would take a relative path for an address, and an unescaped one for a pattern.
    name = str(path.resolve())
    literal = glob.escape(name).replace("'", "''")
    with duckdb.connect(config=settings) as connection:
        connection.execute("SET enable_progress_bar = false")
        try:
            yield (
                lambda sql: connection.execute(sql).fetchnumpy(),
                f"read_parquet('{literal}', hive_partitioning = false)",
            )
        except duckdb.Error as error:
            reason = str(error).partition("\n")[0].replace(name, "")
            raise ValueError(f"the file cannot be read: {reason}") from None


def _columns(query: _Query, source: str) -> dict[str, str]:
    """Each column's name and type."""
    described = query(f"DESCRIBE FROM {source}")
    check_width(len(described["column_name"]))
    return dict(zip(described["column_name"], described["column_type"], strict=True))


def _table(query: _Query, source: str, columns: dict[str, str]) -> Table:
    kinds = dict(enumerate(columns.values(), 1))
    selected = (f"{_cast(kind).format(f'#{place}')} AS c{place}" for place, kind in kinds.items())
    values = query(f"SELECT {', '.join(selected)} FROM {source}")
    if long := [
        f"#{place} AS c{place}"
        for place, kind in kinds.items()
        if kind in ("BIGINT", "UBIGINT") and cells.inexact(values[f"c{place}"])
    ]:
        values |= query(f"SELECT {', '.join(long)} FROM {source}")
    return as_table(dict(zip(columns, values.values(), strict=True)))


def _cast(kind: str) -> str:
    if re.fullmatch(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\([\d,]+\)", kind):
        return "coalesce({}::DOUBLE, 'nan')"
    if re.fullmatch(r"DATE|TIMESTAMP[\w ]*", kind):
        return "make_timestamp(epoch_us({}))"
    return "coalesce({}::VARCHAR, '')"
