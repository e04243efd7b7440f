"""What a character does by itself, one file each. Their order here does not matter."""

from functools import reduce
from operator import or_

from ..control.behaviour import Kind, Needs, Reflex
from ..model.shot import Character
from .acts import ACTS
from .aim import Aim
from .balance import Balance
from .blasts import Blasts
from .brace import Brace
from .drape import Drape
from .duck import Duck
from .empty_handed import EmptyHanded
from .flail import Flail
from .flinch import Flinch
from .get_up import GetUp
from .give_way import GiveWay
from .glance import Glance
from .grab import Grab
from .halt import Halt
from .hits import Hits
from .holds import Holds
from .jiggle import Jiggle
from .knock_down import KnockDown
from .land import Land
from .led import Led
from .let_through import LetThrough
from .pins import Pins
from .plant_feet import PlantFeet
from .poses import Poses
from .rejoin import Rejoin
from .settle import Settle
from .shield import Shield
from .soft_limits import SoftLimits
from .steady import Steady
from .step_free import StepFree
from .step_over import StepOver
from .teeter import Teeter
from .terrain import Terrain
from .trip import Trip
from .veer import Veer
from .wind import Wind

BEHAVIOURS: list[Kind] = [
    *ACTS,
    Aim,
    Balance,
    Blasts,
    Brace,
    Drape,
    Duck,
    EmptyHanded,
    Flail,
    Flinch,
    GetUp,
    GiveWay,
    Glance,
    Grab,
    Halt,
    Hits,
    Holds,
    Jiggle,
    KnockDown,
    Land,
    Led,
    LetThrough,
    Pins,
    PlantFeet,
    Poses,
    Rejoin,
    Settle,
    Shield,
    SoftLimits,
    Steady,
    StepFree,
    StepOver,
    Teeter,
    Terrain,
    Trip,
    Veer,
    Wind,
]


def needs_of(character: Character) -> Needs:
    """What all the behaviours of `character` need together."""
    return reduce(or_, (b.needs(character) for b in BEHAVIOURS if b.suits(character)), Needs())


def unfit_reflexes(character: Character) -> list[str]:
    """The switches that are on, of reflexes that do not fit the character's body."""
    wanted = (b for b in BEHAVIOURS if issubclass(b, Reflex) and b.is_wanted(character))
    return list(dict.fromkeys(b.switch for b in wanted if not b.fits(character)))
