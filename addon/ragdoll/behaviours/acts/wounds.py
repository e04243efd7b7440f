"""The acts that follow from a hit's Wound. They have an empty name."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...model.acts import Act
from ...model.shot import Character, Hit

_DELAY = 0.12  # seconds until the character reacts
_HOLDS = (1.0, 5.0)  # seconds of clutching: the slightest wound; the worst
_RISES = (3.2, 5.2)  # seconds to get up, at a size of 1 m: the slightest wound; the worst
_HOLDS_A_LEG = 0.4  # the share of `_HOLDS` for a wound on a leg, which takes stooping


def clutches(character: Character, fps: float) -> Iterator[Act]:
    for hit in character.hits if character.bodies.anatomy.arms else ():
        if hit.wound:
            seconds = np.interp(hit.wound, (0, 1), _HOLDS)
            seconds *= _HOLDS_A_LEG if _is_on_a_leg(character, hit) else 1
            yield _act("CLUTCH", hit, round(seconds * fps), (1 + hit.wound) / 2, fps)


def limps(character: Character, fps: float) -> Iterator[Act]:
    for hit in character.hits if len(character.bodies.anatomy.legs) == 2 else ():
        if hit.wound and _is_on_a_leg(character, hit):
            yield _act("LIMP", hit, len(character.motion), hit.wound, fps)


def slowed(character: Character) -> Character:
    """`character`, slower to get up once it is wounded, unless a time for that is set."""
    wounds = np.zeros(len(character.motion))
    for hit in character.hits:
        wounds[hit.frame :] = np.maximum(wounds[hit.frame :], hit.wound)
    slow = np.interp(wounds, (0, 1), _RISES) * character.size**0.5 * (wounds > 0)
    times = character.reflexes.get_up_time
    return replace(
        character, reflexes=replace(character.reflexes, get_up_time=np.where(times, times, slow))
    )


def _is_on_a_leg(character: Character, hit: Hit) -> bool:
    return any(hit.body in leg.bodies for leg in character.bodies.anatomy.legs)


def _act(kind: str, hit: Hit, frames: int, amount: float, fps: float) -> Act:
    first, amounts = hit.frame + round(_DELAY * fps), np.full(frames, amount)
    return Act(first, frames, "", kind, amounts, np.zeros((0, 3)), body=hit.body, point=hit.point)
