"""What a solver is told to do with a character."""

from dataclasses import dataclass, replace

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from .course import Course
from .holds import Link, Pass
from .shot import Hit


@dataclass(frozen=True)
class Gains:
    """Rows are the root's position, the root's rotation, then each joint; columns are X, Y, Z."""

    inertia: Array  # (rows, 1): what each row moves, in kg or kg m²
    stiffness: Array  # the same array for as long as only `limit` changes
    damping: Array  # toward the target's velocity
    drag: Array  # toward rest
    limit: Array  # (rows + 1,): each row's most force; the first row has two, level and upward
    anticipation: Array  # (rows, 1): share of the target's acceleration that is supplied
    support: Array  # (rows, 1): share of gravity that is cancelled


@dataclass(frozen=True)
class Pin:
    """Holds a body in the world."""

    body: int
    target: Pose  # (steps + 1,)
    force: float  # limits
    torque: float
    grip: float = 1.0  # rises from 0 as it takes hold


@dataclass(frozen=True)
class Support:
    """Replaces the root's motor: the limbs press on what they touch, and that carries the body.

    Wrenches are a force and a torque, in the world.
    """

    bodies: Array  # (touching,)
    wrenches: Array  # (steps, touching, 6): the reaction wanted on each body, about its joint
    unseen: Array  # (6,): the help that no contact supplies, about the centre of mass
    is_pressed: bool  # False for a runner, and where the scene has no floor: the root takes it all
    righting: float  # the most torque with which the root's motor still rights the body

    def total(self, row: int, joints: Array, centre: Array) -> Array:
        """(6,) about the `centre` of mass, with the touching bodies at `joints`."""
        wrenches = self.wrenches[row]
        total = wrenches.sum(0) + self.unseen
        total[3:] += rot.cross(joints - centre, wrenches[:, :3]).sum(0)
        return np.asarray(total)


@dataclass(frozen=True)
class Command:
    """Orders for the steps from one frame to the next."""

    course: Course  # what the character plays; overlaps that this clip has are left alone
    target: Pose  # (steps + 1, bodies then riders), in joint space
    velocity: Array  # (steps + 1, rows of Gains, 3): the velocity on reaching each row of `target`
    gains: Gains
    pins: list[Pin]  # in the order of their bodies
    hits: list[Hit]
    forces: Array | None  # (bodies, 3) in the world, on their centres
    keyframed: Array  # (bodies,): those that give way to nothing
    adherence: float  # 1 while following the clip, whose overlaps are then left alone; 0 when limp
    sliding: Array  # (bodies,): whether each is of a leg that moves but bears no weight
    links: tuple[Link, ...] = ()
    passes: tuple[Pass, ...] = ()
    support: Support | None = None
    bounce: float = 0.0  # the share of its speed that the character keeps after an impact

    @property
    def is_slack(self) -> bool:
        """Whether it leaves the character to gravity alone."""
        acts = self.pins or self.links or self.hits or self.forces is not None
        return not (acts or self.gains.stiffness.any() or self.gains.support.any())

    def held(self) -> "Command":
        """The same orders with time stopped at the first step."""
        rows = np.zeros(len(self.target), int)
        pins = [replace(pin, target=pin.target[rows]) for pin in self.pins]
        target, velocity = self.target[rows], 0 * self.velocity
        still = replace(self, target=target, velocity=velocity, pins=pins, hits=[], forces=None)
        links = (replace(k, grip=k.grip[rows], place=k.place[rows], lift=None) for k in self.links)
        return replace(still, links=tuple(links))
