"""Write a file whole or not at all, and never over a file of another kind."""

import json
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import SinewError

# Each hears of a draft before it exists, so that it can `discard` it if this process is killed.
watchers: list[Callable[[Path], None]] = []
# How each kind of file starts. A .blend may be compressed.
_KINDS = {
    "a .blend": rb"BLENDER|\x28\xb5\x2f\xfd|\x1f\x8b",
    "a GLB": rb"glTF",
    "an FBX": rb"Kaydara FBX|; FBX",
    "a BVH": rb"[\s\xef\xbb\xbf]*HIERARCHY",
    "a PNG": rb"\x89PNG",
    "a video": rb"....ftyp",
    "JSON": rb"[\s\xef\xbb\xbf]*\{",
}


@contextmanager
def replacing(path: Path, keep_stem: bool = False) -> Iterator[Path]:
    """A scratch path beside `path`, which takes its place if the block ends well.

    Beside it, so that the move is one step and relative paths in the file stay right. It has the
    suffix of `path`, or with `keep_stem` the stem, for a writer that puts that into the file.
    """
    require_writable(path)
    with _draft(path, keep_stem) as draft:
        yield draft
        if path.exists():
            if (kind := _kind_of(path)) and kind != _kind_of(draft):
                raise _refusal(path, f"It would replace {kind} with another kind of file")
            _copy_access(path, draft)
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


def require_own_json(path: Path, key: str) -> None:
    """Check that a file at `path` is empty, or JSON with that `key`, as Sinew wrote it before."""
    if path.is_file() and path.stat().st_size:
        with suppress(ValueError, OSError):
            if _kind_of(path) == "JSON" and key in json.loads(path.read_bytes()):
                return
        raise _refusal(path, "It would replace another kind of file")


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


def _kind_of(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(64)
    return next((kind for kind, start in _KINDS.items() if re.match(start, head, re.DOTALL)), "")


def _copy_access(old: Path, new: Path) -> None:
    """Its mode, and its group and owner as far as this user may give a file away."""
    status = old.stat()
    for owner in ((-1, status.st_gid), (status.st_uid, -1)) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(new, *owner)
    with suppress(OSError):  # some drives have no modes
        shutil.copymode(old, new)


def _target(path: Path) -> Path:
    """A link stays a link: the file that it points to is replaced."""
    return Path(os.path.realpath(path)) if os.path.islink(path) else path


def _refusal(path: Path, reason: str | None) -> SinewError:
    return SinewError(f'Cannot write "{path}": {reason}. Choose another place')
