"""What a character does by itself, one file each, in the order in which they run on a frame."""

from functools import reduce
from operator import or_
from typing import Any

from ..control.behaviour import Behaviour, Needs
from ..model.shot import Character
from .aim import Aim
from .carry_on import CarryOn
from .climb import Climb
from .duck import Duck
from .flinch import Flinch
from .give_way import GiveWay
from .knock_down import KnockDown
from .pin import HoldPins
from .plant import Plant
from .rejoin import Rejoin
from .settle import Settle
from .step_free import StepFree
from .strength import Strength
from .tread import Tread
from .wind import Wind

BEHAVIOURS: list[type[Behaviour[Any]]] = [
    # What acts on it, and its strength
    Wind,
    Flinch,
    KnockDown,
    Strength,
    # Its course: the clip, the playhead and the place. From here on the clip is sampled.
    CarryOn,
    Tread,
    # The whole pose, and the root
    Aim,
    Rejoin,
    Climb,
    Duck,
    GiveWay,
    # The limbs
    StepFree,
    Plant,
    HoldPins,
    # Last, since it asks whether anything else acts
    Settle,
]


def needs_of(character: Character) -> Needs:
    """What its behaviours need between them."""
    return reduce(or_, (b.needs(character) for b in BEHAVIOURS if b.suits(character)), Needs())
