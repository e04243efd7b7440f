"""The phases of a body, and which can follow which."""

from enum import Enum, auto


class Phase(Enum):
    """If several are asked for at once, the last in this list wins."""

    ANIMATED = auto()  # the body follows its clip, and the root's motor makes that exact
    WAITING = auto()  # likewise, with the clip paused
    STAGGERING = auto()  # it stands on what it touches, and takes steps of its own
    AIRBORNE = auto()  # it has no ground under its feet, and means to land on them
    BLENDING = auto()  # it is led back to its clip with no plan
    RISING = auto()  # it plays a plan for getting up
    FALLING = auto()  # it was knocked down, and can still brace itself
    DOWN = auto()  # it lies, or it is dead weight


CALM = frozenset({Phase.ANIMATED, Phase.WAITING})
FOLLOWING = CALM | {Phase.RISING}  # the body follows a clip exactly, unless something meets it
BALANCING = frozenset({Phase.STAGGERING, Phase.AIRBORNE})
UPRIGHT = CALM | BALANCING
STRONG = UPRIGHT | {Phase.BLENDING, Phase.RISING}
LIMP = frozenset({Phase.FALLING, Phase.DOWN})
ALWAYS = frozenset(Phase)

# The phases from which each can be entered.
_AFTER = {
    Phase.ANIMATED: STRONG,
    Phase.WAITING: {Phase.ANIMATED},
    Phase.STAGGERING: UPRIGHT,
    Phase.AIRBORNE: UPRIGHT,
    Phase.BLENDING: LIMP,
    Phase.RISING: LIMP,
    Phase.FALLING: STRONG,
    Phase.DOWN: ALWAYS,
}


def next_phase(now: Phase, asked: list[Phase]) -> Phase:
    possible = (phase for phase in asked if now in _AFTER[phase])
    return max(possible, key=lambda phase: phase.value, default=now)
