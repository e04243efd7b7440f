"""What a character does when it is told to, one file each."""

from ...control.behaviour import Kind
from ...model.shot import Bodies
from .acting import Acting
from .clutch import Clutch
from .collapse import Collapse
from .dazed import Dazed
from .fall import Fall
from .favour import Favour
from .guard import Guard
from .limp import Limp
from .look import Look
from .reach import Reach
from .stay_down import StayDown
from .writhe import Writhe

ACTS: list[Kind] = [
    Clutch,
    Collapse,
    Dazed,
    Fall,
    Favour,
    Guard,
    Limp,
    Look,
    Reach,
    StayDown,
    Writhe,
]


def lack_for(kind: str, bodies: Bodies, body: int | None) -> str:
    """Why an act of that `kind`, on that `body`, does not suit `bodies`; empty if it does."""
    lacks = (b.lack(bodies, body) for b in ACTS if issubclass(b, Acting) and b.kind == kind)
    return next(lacks, "")
