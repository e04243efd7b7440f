"""Bone names with the spelling of one program or another taken out."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

_SIDES = {"l": "LEFT", "left": "LEFT", "左": "LEFT", "r": "RIGHT", "right": "RIGHT", "右": "RIGHT"}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W_]")


def parse(name: str) -> tuple[str, str]:
    """A name's stem, and its side or "": `mixamorig:LeftUpLeg` and `up_leg.L` give the same."""
    words = _WORD.findall(unicodedata.normalize("NFKC", name).rpartition(":")[2])
    words = [word.lower() for word in words]
    side = next((_SIDES[word] for word in words if word in _SIDES), "")
    return "".join(word for word in words if word not in _SIDES), side


def match(wanted: Iterable[str], present: Iterable[str]) -> dict[str, str]:
    """For each wanted name the same one, or else the only one that differs just in spelling."""
    wanted, present = set(wanted), set(present)
    found = {name: name for name in wanted & present}
    ours, theirs = _unambiguous(wanted - present), _unambiguous(present - wanted)
    return found | {name: theirs[key] for key, name in ours.items() if key in theirs}


def pairs(names: Iterable[str]) -> dict[str, str]:
    """The right name for each left one that has it."""
    known = _unambiguous(names)
    return {
        name: known[stem, "RIGHT"]
        for (stem, side), name in known.items()
        if side == "LEFT" and (stem, "RIGHT") in known
    }


def _unambiguous(names: Iterable[str]) -> dict[tuple[str, str], str]:
    groups = defaultdict(list)
    for name in names:
        groups[parse(name)].append(name)
    return {key: group[0] for key, group in groups.items() if len(group) == 1}
