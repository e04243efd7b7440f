"""Write a file whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import SinewError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path beside `path`, which takes its place if the block ends well.

    Beside it, so that the move is one step and relative paths in the file stay right.
    """
    draft = path.with_name(f".sinew-{os.getpid()}{path.suffix}")
    require_writable(path)
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise _refusal(path, error.strerror) from error
    finally:
        draft.unlink(missing_ok=True)


def require_writable(path: Path) -> None:
    """Make the folder of `path`, and check that a file can be put there."""
    try:
        if path.is_dir():
            raise _refusal(path, "It is a folder")
        if not path.parent.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise _refusal(path, error.strerror) from error


def _refusal(path: Path, reason: str | None) -> SinewError:
    return SinewError(f'Cannot write "{path}": {reason}. Choose another place')
