"""The kinds of reaction: how each is brought about, and what makes a take of it good."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

import numpy as np

from ..ragdoll.maths.pose import Pose
from ..ragdoll.report.report import Report
from .motion import Motion

# In heights of the character.
_RECOIL = 0.06  # a hit that throws it less does not show
_PLANTED = 0.02  # how far a foot may move in a hit
_STAGGER = 0.1, 0.65  # the least and the most that it moves in a stagger
_BACK = 0.03  # how near the idle it must end by itself

_AT_REST = 0.3  # seconds for which it must have been still
_FACING = 0.3  # the least share of `up_in_chest` along the way that it is to lie
_SIDES = {"Front": 0.0, "Back": np.pi, "Left": np.pi / 2, "Right": -np.pi / 2}
# For each get-up: where the hit comes from, and which way of the chest is then up.
_ON_TWO_LEGS = {"GetUp_Back": (0.0, (1, 0, 0)), "GetUp_Face": (np.pi, (-1, 0, 0))}
_ON_FOUR = {"GetUp_Left": (-np.pi / 2, (0, -1, 0)), "GetUp_Right": (np.pi / 2, (0, 1, 0))}


class Fault(Enum):
    TOO_SOFT = auto()
    TOO_HARD = auto()
    SLUMPED = auto()  # it sank down, where it should have toppled
    UNLUCKY = auto()  # the same hit may do with another seed


@dataclass(frozen=True)
class Clip:
    motion: Motion
    start: int = 0  # the row of the take on which it starts


@dataclass(frozen=True)
class Reaction:
    name: str
    side: float  # where the hit comes from: radians from the front, to the character's left
    speed: float  # of the first try, in m/s on a person
    seconds: float  # for which it is baked
    cut: Callable[[Motion, Report], Clip | Fault]
    settings: Mapping[str, float]  # of the character


def all_reactions(legs: int) -> list[Reaction]:
    """A hit takes no step. A body that is to stay down is floored, and does not break its fall."""
    floored = {"knock_down": True, "knock_down_speed": 0.01, "brace": False}
    standing = {"knock_down": True, "knock_down_speed": 0.0, "down_time": 0.0}
    kinds = (
        ("Hit", 5.5, 2.5, _cut_hit, {"knock_down": False, "balance": False}),
        ("Stagger", 4.5, 5.0, _cut_stagger, standing),
        ("Death", 7.0, 5.0, _cut_death, floored | {"down_time": 0.0}),
    )
    return [
        *(
            Reaction(f"{kind}_{side}", angle, speed, seconds, cut, settings)
            for kind, speed, seconds, cut, settings in kinds
            for side, angle in _SIDES.items()
        ),
        *(
            Reaction(name, angle, 7.0, 11.0, partial(_cut_get_up, up), floored | {"down_time": 3.0})
            for name, (angle, up) in (_ON_TWO_LEGS if legs == 2 else _ON_FOUR).items()
        ),
    ]


def _cut_hit(motion: Motion, report: Report) -> Clip | Fault:
    if _falls(report) or motion.travel() > _PLANTED:
        return Fault.TOO_HARD
    return Fault.TOO_SOFT if motion.recoil() < _RECOIL else _back_on(motion, Pose.identity())


def _cut_stagger(motion: Motion, report: Report) -> Clip | Fault:
    if _falls(report) or motion.travel() > _STAGGER[1]:
        return Fault.TOO_HARD
    return (
        Fault.TOO_SOFT if motion.travel() < _STAGGER[0] else _back_on(motion, motion.last_place())
    )


def _cut_death(motion: Motion, report: Report) -> Clip | Fault:
    if not _falls(report):
        return Fault.TOO_SOFT
    if _slumps(motion, len(motion) - 1):
        return Fault.SLUMPED
    end = int(np.flatnonzero(~motion.still_rows()).max(initial=0)) + 2
    if len(motion) - end < _AT_REST * motion.figure.fps:
        return Fault.UNLUCKY
    return Clip(motion[: end + 1])


def _cut_get_up(up: tuple[int, int, int], motion: Motion, report: Report) -> Clip | Fault:
    if not _falls(report):
        return Fault.TOO_SOFT
    kinds = {moment.kind for moment in report.story}
    lying = np.flatnonzero(motion.still_rows() & motion.down_rows())
    spells = np.split(lying, np.flatnonzero(np.diff(lying) > 1) + 1)
    spell = max(spells, key=len)
    if not spell.size or _slumps(motion, start := int(spell[-1])):
        return Fault.SLUMPED
    if "got_up" not in kinds or "unsuited" in kinds or motion.up_in_chest(start) @ up < _FACING:
        return Fault.UNLUCKY
    clip = _back_on(motion[start:], motion.last_place())
    return Clip(clip.motion, start) if isinstance(clip, Clip) else clip


def _slumps(motion: Motion, row: int) -> bool:
    return motion.is_propped(row) or motion.is_folded(row)


def _falls(report: Report) -> bool:
    return any(moment.kind == "knocked_down" for moment in report.story)


def _back_on(motion: Motion, place: Pose) -> Clip | Fault:
    last = round(_AT_REST * motion.figure.fps)
    is_back = motion.off_the_idle(place)[-last:].max() < _BACK
    return Clip(motion.ending_on_idle(place)) if is_back else Fault.UNLUCKY
