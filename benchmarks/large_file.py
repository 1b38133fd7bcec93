"""Train on a large memmap, and report the private memory and the rate against rows in memory.

    python -m benchmarks.large_file FOLDER [--gigabytes 4] [--job rprop]

The file is made in FOLDER and removed afterwards. Linux only: it reads /proc/self/status. The
comparison needs three times the file's size in memory: the page cache, the rows, their copy.
"""

import argparse
import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np

import encogpy as eg

INPUTS, CHUNK = 20, 2**18


def network() -> eg.BasicNetwork:
    pattern = eg.FeedForwardPattern(input_count=INPUTS, hidden=[32, 16], output_count=1)
    return pattern.generate(seed=0)


def som() -> eg.BasicNetwork:
    return eg.SOMPattern(input_count=INPUTS, shape=(10, 10)).generate(seed=0)


def elman() -> eg.BasicNetwork:
    return eg.ElmanPattern(input_count=INPUTS, hidden=16, output_count=1).generate(seed=0)


def sequences(rows: Any) -> Any:
    """A view of the rows as sequences of 100 steps."""
    return rows[: len(rows) // 100 * 100].reshape(len(rows) // 100, 100, -1)


JOBS: dict[str, Callable[[Any, Any], Any]] = {
    "rprop": lambda x, y: eg.ResilientPropagation(network(), x, y, initial_step=0.01),
    "adam": lambda x, y: eg.Adam(network(), x, y, batch_size=256),
    "sequence": lambda x, y: eg.ResilientPropagation(elman(), x, y),
    "sequences": lambda x, y: eg.ResilientPropagation(elman(), sequences(x), sequences(y)),
    "map": lambda x, _: eg.CompetitiveTraining(som(), x),
}


def write(path: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    with path.open("wb") as file:
        for start in range(0, rows, CHUNK):
            table = rng.random((min(CHUNK, rows - start), INPUTS + 1)) * 2 - 1
            table[:, -1] = 0.5 + 0.4 * np.tanh(table[:, 0] * table[:, 1] + table[:, 2])
            table.tofile(file)


@contextmanager
def private_memory() -> Iterator[list[int]]:
    """The process's resident bytes that no file holds, sampled every few milliseconds."""
    samples, done = [], threading.Event()

    def watch() -> None:
        while not done.wait(0.005):
            status = Path("/proc/self/status").read_text()
            samples.append(1024 * int(re.findall(r"RssAnon:\s*(\d+)", status)[0]))

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield samples
    finally:
        done.set()
        watcher.join()


def report(where: str, make: Callable[[], Any], epochs: int) -> float:
    with private_memory() as samples:
        ends = [perf_counter()]
        trainer = make()
        ends.append(perf_counter())
        history = trainer.run(epochs, callback=lambda _: ends.append(perf_counter()))
    start, *seconds = np.diff(ends)
    print(
        f"{where:9}  start {start:5.2f} s  epoch {median(seconds):5.2f} s  "
        f"private {max(samples) / 1e6:5,.0f} MB  last error {history.errors[-1]:.9g}"
    )
    return median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--gigabytes", type=float, default=4)
    parser.add_argument("--job", choices=JOBS, default="rprop")
    parser.add_argument("--epochs", type=int, default=3)
    given = parser.parse_args()
    rows, make = round(given.gigabytes * 1e9 / 8 / (INPUTS + 1)), JOBS[given.job]
    if shutil.disk_usage(given.folder).free < 1.5e9 * given.gigabytes:
        parser.error(f"{given.folder} has too little room")
    with tempfile.TemporaryDirectory(dir=given.folder) as folder:
        write(path := Path(folder, "rows"), rows)
        print(f"{given.job}: {rows:,} rows, {path.stat().st_size / 1e9:.2f} GB")
        table = np.memmap(path, np.float64, "r", shape=(rows, INPUTS + 1))
        mapped = report("memmap", lambda: make(table[:, :-1], table[:, -1]), given.epochs)
        loaded = np.array(table)
        held = report("in memory", lambda: make(loaded[:, :-1], loaded[:, -1]), given.epochs)
    print(f"the memmap trains at {held / mapped:.0%} of the rate in memory")


if __name__ == "__main__":
    main()
