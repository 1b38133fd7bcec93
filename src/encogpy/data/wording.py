"""Pieces of messages."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_ON_COMMAND_LINE = ContextVar("on_command_line", default=False)


def counted(count: int, noun: str) -> str:
    """A count with its noun: 1 row, 2 rows."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def option(name: str, value: bool | float | str | None = None) -> str:
    """An option as the user would type it: ``day_first=False``, or ``--no-day-first``."""
    if not _ON_COMMAND_LINE.get():
        return f"{name}=" if value is None else f"{name}={value!r}"
    flag = f"--{'no-' * (value is False)}{name.replace('_', '-')}"
    return flag if value is None or isinstance(value, bool) else f"{flag} {value}"


def either(name: str) -> str:
    """Both settings of a switch."""
    return f"{option(name, True)} or {option(name, False)}"


@contextmanager
def command_line_options() -> Iterator[None]:
    """Within this, messages spell options as flags."""
    token = _ON_COMMAND_LINE.set(True)
    try:
        yield
    finally:
        _ON_COMMAND_LINE.reset(token)
