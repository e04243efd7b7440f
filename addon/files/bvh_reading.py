"""Check a BVH file, and lay it out in the one way that Blender's importer reads."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .faults import Unreadable

# A few names are too little text to tell more code pages than these apart.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp932"]
_LONGEST_HIERARCHY = 2**20  # bytes
_TIMING = re.compile(r"(?:MOTION\s+)?Frames\s*:\s*(\d+)\s+Frame\s+Time\s*:\s*(\S+)", re.IGNORECASE)
_PART = re.compile(
    r"""(?: (?P<joint>(?:ROOT|JOINT)[ \t]+\S.*?) | End\s+Site.*? ) \s* \{ \s*
    OFFSET (?P<offset>(?:\s+[^\s}]+){3})
    (?: \s+ CHANNELS \s+ (?P<count>\d+) (?P<channels>(?:\s+[XYZ]\w+)*) )? \s*
    | \} \s*""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Capture:
    text: str
    rate: float
    guessed_encoding: str  # empty for Unicode, which needs no guess


def frame_count(path: Path) -> int:
    """How many frames the file says that it has, or 0."""
    with path.open("rb") as file:
        timing = _TIMING.search(_decoded(file.read(_LONGEST_HIERARCHY))[0])
    return int(timing[1]) if timing else 0


def read(path: Path) -> Capture:
    text, encoding = _decoded(path.read_bytes())
    timing = _TIMING.search(text)
    if not timing:
        raise ValueError('it has no "Frames" and "Frame Time" lines')
    line = _line_at(text, timing.end())
    _require_numbers([timing[2]], line)
    if (step := float(timing[2])) <= 0:
        raise Unreadable(f"line {line} has a Frame Time of {timing[2]}. Give the seconds a frame")
    hierarchy = list(_hierarchy(text[: timing.start()]))
    width = sum(int(part.split()[1]) for part in hierarchy if part.startswith("CHANNELS"))
    rows = list(_rows(text[timing.end() :], line, width))
    if len(rows) < int(timing[1]):
        raise ValueError(f"only {len(rows)} of its {timing[1]} frames are there")
    motion = ["MOTION", f"Frames: {len(rows)}", f"Frame Time: {step}", *rows, ""]
    guess = encoding if encoding.startswith("cp") and not text.isascii() else ""
    return Capture("\n".join([*hierarchy, *motion]), 1 / step, guess)


def _decoded(raw: bytes) -> tuple[str, str]:
    """The text, with plain line ends, and the encoding that it had."""
    try:
        from charset_normalizer import from_bytes
    except ImportError as error:  # a Linux distribution's Blender uses the system's Python
        raise Unreadable("Python lacks charset_normalizer. Install python3-requests") from error
    # Columns of numbers look like noise to it, so no amount of noise rules an encoding out.
    matches = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=math.inf)
    # Best first, but valid UTF-8 is no accident, however odd its names look.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        raise Unreadable("it is not text in a known encoding. Save it as UTF-8")
    return re.sub(r"\r\n?", "\n", str(match)), match.encoding


def _hierarchy(text: str) -> Iterator[str]:
    """Its lines, with each keyword and brace on one of its own."""
    start = re.match(r"\s*HIERARCHY\s+", text, re.IGNORECASE)
    if not start:
        raise Unreadable('line 1 is not "HIERARCHY", as in a BVH file. Remove what comes before')
    yield "HIERARCHY"
    place, depth = start.end(), 0
    while place < len(text):
        part = _PART.match(text, place)
        if not part or not (depth or part["joint"]):
            raise Unreadable(
                f'line {_line_at(text, place)} has "{text[place:].splitlines()[0][:40]}", where a'
                ' joint with "{", OFFSET and CHANNELS, or its "}", belongs. Mend it'
            )
        place, depth = part.end(), depth + (1 if part["offset"] else -1)
        yield from _node(part) if part["offset"] else ["}"]
    if depth:
        raise Unreadable(f'line {_line_at(text, place)} lacks a "}}" before it. Close each joint')


def _node(part: re.Match[str]) -> Iterator[str]:
    offset, channels = part["offset"].split(), (part["channels"] or "").split()
    _require_numbers(offset, _line_at(part.string, part.end("offset")))
    if len(channels) != int(part["count"] or 0):
        raise Unreadable(
            f"line {_line_at(part.string, part.start('count'))} announces {part['count']}"
            f" channels and names {len(channels)}. Mend it"
        )
    yield from (part["joint"] or "End Site", "{", " ".join(["OFFSET", *offset]))
    if part["joint"]:
        yield " ".join(["CHANNELS", str(len(channels)), *channels])


def _rows(text: str, first_line: int, width: int) -> Iterator[str]:
    for line, row in enumerate(text.split("\n"), first_line):
        if words := row.split():
            _require_numbers(words, line)
            if len(words) != width:
                raise ValueError(f"line {line} has {len(words)} numbers for {width} channels")
            yield row


def _require_numbers(words: list[str], line: int) -> None:
    for word in words:
        try:
            if math.isfinite(float(word)):
                continue
        except ValueError:
            pass
        if re.fullmatch(r"[-+]?\d*,\d+(e[-+]?\d+)?", word, re.IGNORECASE):
            raise Unreadable(f'line {line} has "{word}", with a decimal comma. Use points')
        raise Unreadable(
            f'line {line} has "{word[:40]}", which is not a number. Mend it, or export it again'
        )


def _line_at(text: str, place: int) -> int:
    return text.count("\n", 0, place) + 1
