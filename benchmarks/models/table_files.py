"""The frame libraries' readers, which take the separator and the header as given."""

from functools import partial
from importlib import import_module

from encogpy.benchmark.job import Entry
from encogpy.benchmark.jobs.models.table_files import Files


def with_library(name: str, files: Files, threads: int) -> Entry:
    read = import_module(name).read_csv
    return Entry(lambda: lambda: read(files.table)["x0"].to_numpy(), tolerance=1e-15)


PEERS = {"read_table": {name: partial(with_library, name) for name in ("pandas", "polars")}}
