"""What the command line asks of a worker process, and what it hears back."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any

from ..errors import SinewError
from .options import Options

Progress = Callable[[str, float], None]  # the stage, and the share of it that is done

# Blender and its importers print as they please, so a worker marks the lines that are its own.
MARK = "\x1esinew "


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    USAGE = 2
    TOO_DEEP = 3
    NO_BLENDER = 4
    INTERRUPTED = 130
    TERMINATED = 143


@dataclass(frozen=True)
class BakeJob:
    """One file to bake, or one demo to build. `options` are the parsed arguments."""

    source: str
    output: str
    options: Options
    variation: int | None = None  # which of them it bakes
    store: str = ""  # a folder in which it leaves each take, as a .blend
    # Instead of baking, it makes one file of these. Each has a "file", a "take" and an "action".
    gathers: list[dict[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class ClipResult:
    """How one clip went. `report` is a Report as a dict."""

    source: str
    action: str = ""
    output: str = ""
    error: str = ""
    report: dict[str, Any] = field(default_factory=dict)
    status: int = Exit.DONE
    take: str = ""
    stored: str = ""  # the .blend that has it, until it is gathered


Runner = Callable[[list[BakeJob]], list[ClipResult]]


def for_action(output: str, action: str, taken: set[Path]) -> Path:
    """`output` with the action's name in it, made fit for a file name and unlike those `taken`."""
    path, word = Path(output), re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", action).strip(". ") or "_"
    pattern = output if "{action}" in output else str(path.with_stem(path.stem + ".{action}"))
    used = {str(other).casefold() for other in taken}
    while pattern.replace("{action}", word).casefold() in used:
        word += "_"
    return Path(pattern.replace("{action}", word))


def require_not_input(output: Path, inputs: list[str]) -> None:
    if any(same_file(output, Path(source)) for source in inputs):
        raise SinewError(
            f'"{output}" is an input. Choose another output, or pass --overwrite-input'
        )


def same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return first.resolve() == second.resolve()
