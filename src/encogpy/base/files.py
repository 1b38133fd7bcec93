"""Writing a file whole or not at all, and turning one into text."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any


@contextmanager
def atomic_write(path: str | os.PathLike[str], *, text: bool = False) -> Iterator[IO[Any]]:
    """A file that takes the place of `path` once the block has ended and the disk holds it all.

    An error, a full disk or a kill leaves the old file as it was. The file takes bytes or, with
    `text`, strings, which it writes as UTF-8 with their line ends unchanged.
    """
    name = os.fspath(path)
    mode = "w" if text else "wb"
    options: dict[str, Any] = {"encoding": "utf-8", "newline": ""} if text else {}
    old = os.stat(name) if os.path.exists(name) else None
    if not os.path.basename(name) or (old and not stat.S_ISREG(old.st_mode)):
        # A pipe or a device cannot be replaced, and a folder gets the system's own refusal.
        with open(name, mode, **options) as file:
            yield file
        return
    if old and not os.access(name, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), name)
    target = os.path.realpath(name)
    draft = os.path.join(os.path.dirname(target), f".encogpy-{os.urandom(8).hex()}.tmp")
    permissions = stat.S_IMODE(old.st_mode) if old else 0o666

    def create(path: str, flags: int) -> int:
        return os.open(path, flags | os.O_EXCL, permissions)

    try:
        with open(draft, mode, opener=create, **options) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if old:
            os.chmod(draft, permissions)  # whatever the umask took off
        os.replace(draft, target)
    except OSError as error:
        if error.errno and error.filename in (None, draft):
            raise OSError(error.errno, error.strerror, name) from None
        raise
    finally:
        with suppress(OSError):
            os.unlink(draft)


def decode(content: bytes) -> str:
    """A text file's content, with plain line ends."""
    from charset_normalizer import from_bytes

    # Data is not prose, so how tidy a reading looks says nothing: valid UTF-8 is UTF-8.
    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    match = max(matches, key=lambda m: m.bom or "utf_8" in m.could_be_from_charset, default=None)
    text = "" if match is None else str(match)
    if match is None or "\0" in text[:4]:
        raise ValueError("the file is not text in UTF-8, Windows-1252, or UTF-16 with its mark")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
