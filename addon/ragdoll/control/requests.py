"""What one behaviour asks for on one frame. `resolver.py` combines these.

Tracks have `steps + 1` rows, from this frame to the next.
"""

from dataclasses import dataclass
from typing import NamedTuple

from ..legs.stance import Destination
from ..maths.limb_ik import Chain
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.command import Support
from ..model.course import Course
from ..model.holds import Link, Pass
from ..model.shot import Hit
from .motors import Springs
from .phase import Phase


class Play(NamedTuple):
    course: Course
    lead_in: float = 0.0  # seconds in which the body's pose blends into the course


@dataclass(frozen=True)
class Goal:
    """Where the end joint of a limb is to be, in the world."""

    limb: Chain
    position: Array  # a track
    rotation: Array | None = None  # a track, of the foot or hand; None goes with the limb
    base: Pose | None = None  # the real track of the limb's parent, if not the target's
    pole: Array | None = None  # the way that the knee or elbow points; only without a `rotation`


class Anchor(NamedTuple):
    """Holds a body on a track in the world."""

    body: int
    track: Pose
    limits: tuple[float, float]  # most force, in weights: near the track; when far out of reach
    grip: float = 1.0  # rises from 0 as it takes hold
    is_posed: bool = False  # whether the limb is posed to match, and so may keep its force
    lever: float = 0.03  # sizes: the most torque is the most force times this arm


class Joints(NamedTuple):
    bodies: list[int]
    values: Array  # a track: (steps + 1, bodies, width)


class Told(NamedTuple):
    """An event for the report."""

    kind: str
    body: int = 0
    other: str = ""
    value: float = 0.0


class Requests:
    """A behaviour sets what it wants, and leaves the rest."""

    # Added up
    hits: tuple[Hit, ...] = ()
    forces: Array | None = None  # (bodies, 3) in the world, on their centres
    turns: tuple[Joints, ...] = ()  # of joints, as vectors in the world
    crouch: Array | None = None  # metres by which the hips sink, now and on the next frame
    foot_shifts: tuple[tuple[int, Array], ...] = ()  # a leg's index, and a track for its foot
    springs: Springs | None = None
    vigour: Array | None = None  # see `Condition`
    anchors: tuple[Anchor, ...] = ()
    links: tuple[Link, ...] = ()
    passes: tuple[Pass, ...] = ()
    events: tuple[Told, ...] = ()

    # Multiplied
    strength: float = 1.0  # of the whole body
    stun: Array | None = None  # see `Condition`, as for the next three
    slack: Array | None = None
    lift: float = 1.0
    foresight: float = 1.0
    stride: float = 1.0  # the share of the clip's speed at which the character walks or runs

    # Any one is enough
    is_unsettled: bool = False  # the character has to balance for itself
    is_lost: bool = False  # the clip's steps cannot save the character, so the clip must wait
    is_lying_still: bool = False
    jolted: Array | None = None  # see `Intent`
    phase: Phase | None = None

    # The behaviour with the highest priority has its way
    fall: str | None = None  # the character loses its footing: the name of the cause, or ""
    is_fall_certain: bool = False  # even if Knock-Down is off
    play: Play | None = None  # from this frame on
    then_play: Play | None = None  # from the next
    rotations: Joints | None = None  # of joints, in place of the clip's
    positions: Joints | None = None
    goals: tuple[Goal, ...] = ()  # for each limb
    destination: Destination | None = None
    support: Support | None = None
    pull: float | None = None  # see `Condition`, as for the next two
    borne: float | None = None
    stillness: float | None = None

    def tell(self, kind: str, body: int = 0, other: str = "", value: float = 0.0) -> None:
        self.events += (Told(kind, body, other, value),)

    def turn(self, bodies: list[int], turns: Array) -> None:
        self.turns += (Joints(bodies, turns),)
