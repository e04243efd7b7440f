"""Turn whatever goes wrong with a file into one line for the user."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import SinewError
from ..ragdoll.report.report import Finding

Warn = Callable[[Finding], None]

# How Blender's importers say that a whole file is too old or too new for them.
_UNSUPPORTED = re.compile(r"unsupported|not supported|not available|version must be", re.IGNORECASE)


class Unreadable(Exception):
    """The cause is known. The message gives it and the fix, and `blaming` adds the file."""


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise SinewError(f'Cannot read "{path}": {error}') from error
    except OSError as error:
        raise SinewError(f'Cannot read "{path}": {error.strerror}') from error
    except Exception as error:  # importers raise anything at all on a damaged file
        cause = cause_of(error)
        advice = (
            "Export it again in a form that this Blender reads"
            if _UNSUPPORTED.search(cause)
            else "It may be damaged or cut short; export or copy it again"
        )
        raise SinewError(f'Cannot read "{path}": {cause}. {advice}') from error


def cause_of(error: Exception) -> str:
    """Blender puts a whole traceback into the message. The cause is its last line of prose."""
    lines = [line for line in str(error).splitlines() if not line.startswith("Location:")]
    return re.sub(r"^(\w*Error: )+", "", lines[-1] if lines else type(error).__name__).strip(" .")
