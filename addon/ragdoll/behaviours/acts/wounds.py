"""The acts that follow from a hit's Wound. They have no name."""

from collections.abc import Iterator

import numpy as np

from ...model.acts import Act
from ...model.shot import Character, Hit

_DELAY = 0.12  # seconds until it knows
_HOLDS = (1.0, 5.0)  # seconds for which it clutches the slightest wound, and the worst
_HOLDS_A_LEG = 0.4  # the share of that, for one that it has to stoop to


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


def _is_on_a_leg(character: Character, hit: Hit) -> bool:
    return any(hit.body in leg.bodies for leg in character.bodies.anatomy.legs)


def _act(kind: str, hit: Hit, frames: int, amount: float, fps: float) -> Act:
    first, amounts = hit.frame + round(_DELAY * fps), np.full(frames, amount)
    return Act(first, frames, "", kind, amounts, np.zeros((0, 3)), body=hit.body, point=hit.point)
