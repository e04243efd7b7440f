"""What a character does by itself, one file each, in the order in which they run on a frame."""

from functools import reduce
from operator import or_
from typing import Any

from ..control.behaviour import Behaviour, Needs, Reflex
from ..model.shot import Character
from .aim import Aim
from .balance import Balance
from .brace import Brace
from .carry_on import CarryOn
from .climb import Climb
from .drape import Drape
from .duck import Duck
from .ease_over import EaseOver
from .flail import Flail
from .flinch import Flinch
from .give_way import GiveWay
from .halt import Halt
from .hold import Holding
from .jiggle import Jiggle
from .knock_down import KnockDown
from .let_through import LetThrough
from .pin import HoldPins
from .plant import Plant
from .recoil import Recoil
from .rejoin import Rejoin
from .rise import Rise
from .settle import Settle
from .step_free import StepFree
from .stiffen import Stiffen
from .strength import Strength
from .thrown import Thrown
from .topple import Topple
from .tread import Tread
from .trip import Trip
from .veer import Veer
from .wind import Wind

BEHAVIOURS: list[type[Behaviour[Any]]] = [
    # What acts on it, and its strength
    Wind,
    Flinch,
    Thrown,
    KnockDown,
    Strength,
    # Its course: the clip, the playhead and the place. From here on the clip is sampled.
    Rise,
    CarryOn,
    Halt,
    Veer,
    Tread,
    # The whole pose, and the root
    EaseOver,
    Aim,
    Rejoin,
    Climb,
    Duck,
    Recoil,
    Trip,
    Topple,
    Balance,
    Flail,
    GiveWay,
    # The limbs
    Brace,
    StepFree,
    Plant,
    HoldPins,
    Holding,
    LetThrough,
    # What hangs on it
    Drape,
    Jiggle,
    # Last, since they ask whether anything else acts
    Settle,
    Stiffen,
]


def needs_of(character: Character) -> Needs:
    """What its behaviours need between them."""
    return reduce(or_, (b.needs(character) for b in BEHAVIOURS if b.suits(character)), Needs())


def unfit_reflexes(character: Character) -> list[str]:
    """The switches that are on, of reflexes that do not fit its body."""
    wanted = (b for b in BEHAVIOURS if issubclass(b, Reflex) and b.is_wanted(character))
    return list(dict.fromkeys(b.switch for b in wanted if not b.fits(character)))
