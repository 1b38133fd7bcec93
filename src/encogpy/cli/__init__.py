"""The ``encogpy`` command."""

import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from encogpy import __version__
from encogpy.cli.benchmark import benchmark
from encogpy.cli.train import train
from encogpy.data.wording import command_line_options
from encogpy.model.report import printable

app = App(
    name="encogpy",
    help="The classic neural networks, right and very fast.",
    version=__version__,
    default_parameter=Parameter(negative_iterable=()),
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)
app.command(train)
app.command(benchmark)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. An error is one line on standard error."""
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")  # a label may not fit the terminal's encoding
    try:
        with command_line_options():
            app(arguments, print_error=False, exit_on_error=False)
    except CycloptsError as error:
        return _fail(str(error), 2)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except (ValueError, TypeError) as error:
        return _fail(str(error), 1)
    except MemoryError:
        return _fail("there is not enough memory", 1)
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    return 0


def _fail(message: str, status: int) -> int:
    print(f"encogpy: {printable(message.strip())}", file=sys.stderr)
    return status
