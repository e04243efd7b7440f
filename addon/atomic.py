"""Write a file whole or not at all."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import SinewError

# Each hears of a draft before it exists, so that it can `discard` it if this process is killed.
watchers: list[Callable[[Path], None]] = []


@contextmanager
def replacing(path: Path, keep_stem: bool = False) -> Iterator[Path]:
    """A scratch path beside `path`, which takes its place if the block ends well.

    Beside it, so that the move is one step and relative paths in the file stay right. It has the
    suffix of `path`, or with `keep_stem` the stem, for a writer that puts that into the file.
    """
    require_writable(path)
    with _draft(path, keep_stem) as draft:
        yield draft
        draft.replace(_target(path))


def require_writable(path: Path) -> None:
    """Make the folder of `path`, and check that a file can be put there."""
    with _draft(path) as draft:
        if path.exists() and not path.is_file():
            raise _refusal(path, "It is a folder" if path.is_dir() else "It is not a plain file")
        if not draft.parent.exists():
            draft.parent.mkdir(parents=True, exist_ok=True)
        # Not `tempfile`, which on Windows takes a refusal for a name in use, and tries another.
        draft.touch(exist_ok=False)


def discard(draft: Path) -> None:
    # Blender saves through a draft of its own.
    for path in (draft, draft.with_name(f"{draft.name}@")):
        with suppress(OSError):
            path.unlink()


@contextmanager
def _draft(path: Path, keep_stem: bool = False) -> Iterator[Path]:
    # Random, as the machines of a farm share folders and process ids.
    mark = f".sinew-{secrets.token_hex(6)}"
    draft = _target(path).parent / (path.stem + mark if keep_stem else mark + path.suffix)
    for watcher in watchers:
        watcher(draft)
    try:
        yield draft
    except OSError as error:
        raise _refusal(path, error.strerror) from error
    finally:
        discard(draft)


def _target(path: Path) -> Path:
    """A link stays a link: the file that it points to is replaced."""
    return Path(os.path.realpath(path)) if os.path.islink(path) else path


def _refusal(path: Path, reason: str | None) -> SinewError:
    return SinewError(f'Cannot write "{path}": {reason}. Choose another place')
