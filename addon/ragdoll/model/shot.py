"""A Shot is everything that a solver needs.

Tracks have one row a frame. A body's own axes are those of its joint: the origin is the pivot,
Y runs along the limb, and a hinge bends about X.
"""

import math
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from .acts import Act
from .anatomy import Anatomy
from .blast import Blast
from .cloth import Cloth
from .holds import Hold
from .poses import KeyPose
from .verdict import Verdict

EARTH_GRAVITY = 9.81
STANDABLE = 0.7  # a surface is ground if its normal points up by this much
DOWN = 0.2  # the strength under which a joint has let go of the animation
SLOWEST, FASTEST = 0.001, 10.0  # the Time Scale
SWITCH_TIME = 0.25  # seconds over which a body takes on a new mode or more strength
_AT_ONCE = 128  # frames for which every point of a character is worked out: bounds the memory

# How a field depends on time. Loops, cuts and resuming go by these marks, not by lists of fields.
TRACK = {"track": True}  # it has a row a frame, or holds only such tracks
SETTINGS = {"track": True, "direction": True}  # likewise, and each row acts only from its frame on
EVENTS = {"events": True, "direction": True}  # things that act from their `frame` on


class Mode(IntEnum):
    MOTOR = 0
    KEYFRAMED = 1
    PINNED = 2


@dataclass(frozen=True, eq=False)
class Bodies:
    """A tree of rigid bodies, one row each, depth first. The first is the root."""

    names: tuple[str, ...]
    parents: Array  # -1 for the root
    masses: Array
    centres: Array  # (bodies, 3): of mass
    inertias: Array  # (bodies, 3, 3): about the centre
    rests: Array  # (bodies, 4): the joint's axes on the parent, where its angles are zero
    limits: Array  # (bodies, 3, 2): least and greatest `axis_angles`; NaN for a free joint
    hinges: Array  # whether it is a knee or an elbow
    anatomy: Anatomy

    def __len__(self) -> int:
        return len(self.names)

    def carried(self) -> Array:
        """(bodies, bodies): at [a, b], whether body a is body b or carries it."""
        return self._carried.copy()

    @cached_property
    def _carried(self) -> Array:
        table = np.eye(len(self), dtype=bool)
        for body in range(len(self) - 1, 0, -1):
            table[self.parents[body]] |= table[body]
        return table

    def struck_masses(self) -> Array:
        """The mass that a blow on each body moves. A slice of the trunk does not move alone."""
        loads = np.minimum(self._carried @ self.masses, self.masses.sum() / 5)
        return np.asarray(np.maximum(self.masses, loads))

    def limbs(self) -> Array:
        """For each body, the first body of its arm or leg; -1 on the trunk, head and tail."""
        return self._limbs.copy()

    @cached_property
    def _limbs(self) -> Array:
        limbs = np.full(len(self), -1)
        for limb in self.anatomy.limbs:
            limbs[self._carried[limb.hip]] = limb.hip
        return limbs


@dataclass(frozen=True)
class Shape:
    body: int
    kind: str  # HULL, CAPSULE (along Z), BOX or SPHERE
    pose: Pose  # on the body; a rider has a track
    size: Array  # half extents
    points: Array  # (points, 3) in its own axes: the hull, or an outline of the other kinds

    @property
    def is_rider(self) -> bool:
        """Whether the animation moves it on its body, like a finger on a hand."""
        return self.pose.position.ndim > 1


@dataclass(frozen=True)
class Controls:
    """The animator's settings for each body: tracks of shape (frames, bodies)."""

    mode: Array
    strength: Array
    looseness: Array
    blend: Array
    frequency: Array  # hertz; NaN where it follows from looseness
    damping_ratio: Array
    max_force: Array  # a multiple of the usual
    twist: Array  # share of the strength about the limb
    swing: Array


@dataclass(frozen=True)
class Directions:
    """The animator's settings for a whole character: tracks of shape (frames,)."""

    strength: Array
    plant_feet: Array
    knock_down_speed: Array  # infinite where Knock-Down is off; 0 leaves the fall to balance
    down_time: Array  # 0 stays down
    rejoin_time: Array
    rejoin_in_place: Array
    bounciness: Array


@dataclass(frozen=True)
class Reflexes:
    """Tracks of shape (frames,), named as the settings are. All are 0 where Reflexes is off."""

    balance: Array
    clumsiness: Array
    return_to_mark: Array
    flinch: Array
    trip: Array
    halt: Array
    awareness: Array
    brace: Array
    steady: Array
    grab: Array
    land: Array
    hands: Array
    terrain: Array
    get_up: Array
    get_up_time: Array
    get_up_now: Array
    turn_back: Array


@dataclass(frozen=True)
class Level:
    """What a motion was before it was fitted to the ground. Tracks."""

    motion: Pose  # (frames, bodies)
    carry: Pose  # (frames,): moves `motion` along with platforms, and up to the ground's height
    falls: Array  # (frames,): whether a foot stands where there is no ground


@dataclass(frozen=True)
class Hit:
    frame: int  # row of the tracks
    body: int
    point: Array  # on the body
    impulse: Array  # in the world
    weaken: float
    recovery: float  # seconds
    wound: float = 0.0


@dataclass(frozen=True)
class Surface:
    """What a prop is made of."""

    friction: float
    bounce: float = 0.0
    linear_drag: float = 0.0  # per second
    angular_drag: float = 0.0


@dataclass(frozen=True)
class Character:
    """A rig or a prop. A prop is one body with no strength."""

    name: str
    size: float  # its greatest extent
    bodies: Bodies
    shapes: tuple[Shape, ...]
    motion: Pose = field(metadata=TRACK)  # (frames, bodies): as animated, in the world
    controls: Controls = field(metadata=SETTINGS)
    directions: Directions = field(metadata=SETTINGS)
    reflexes: Reflexes = field(metadata=SETTINGS)
    sink: float = 0.0  # how deep the animation may stand in the ground and be left alone
    hits: tuple[Hit, ...] = field(default=(), metadata=EVENTS)
    acts: tuple[Act, ...] = field(default=(), metadata=EVENTS)
    holds: tuple[Hold, ...] = field(default=(), metadata=EVENTS)
    poses: tuple[KeyPose, ...] = field(default=(), metadata=EVENTS)
    anchors: dict[str, Pose] = field(default_factory=dict, metadata=TRACK)  # of its holds
    wears: tuple[str, ...] = ()  # the props that hang on it for as long as they are animated
    blasts: tuple[Blast, ...] = field(default=(), metadata=EVENTS)  # all of the Shot's
    # By body: what it holds on to when it is pinned; and its rotation target. Both in the world.
    pins: dict[int, Pose] = field(default_factory=dict, metadata=TRACK)
    aims: dict[int, Array] = field(default_factory=dict, metadata=TRACK)
    # The user's own actions, (rows, bodies) in the world with one row a frame.
    idle: Pose | None = None  # a cycle
    get_ups: tuple[Pose, ...] = ()
    level: Level | None = field(default=None, metadata=TRACK)  # if `motion` is fitted to the ground
    # (frames,): how many frames `motion` is behind the user's animation, if it has been retimed.
    lag: Array | None = field(default=None, metadata=TRACK)
    verdict: Verdict | None = field(default=None, metadata=TRACK)  # if its weight was checked
    # (frames, bodies, 4): its joints' rotations before its hands were put on a load, if they were.
    unladen: Array | None = field(default=None, metadata=TRACK)
    keeps_timing: bool = True  # on stairs and slopes
    self_collision: bool = True
    cloth: Cloth | None = None
    jiggles: dict[int, float] = field(default_factory=dict)  # by body: how far its joint may move
    # By the name of a collider, a prop or a character: the bodies that pass through it.
    ignored: dict[str, tuple[int, ...]] = field(default_factory=dict)
    loop: bool = False
    seed: int = 0  # of every choice that is left to chance; never negative
    prop: Surface | None = None
    # (frames, 3, 3) in its own axes, if a prop's scale is animated: what that does to its shape.
    stretch: Array | None = field(default=None, metadata=TRACK)

    @cached_property
    def mass(self) -> float:
        return float(self.bodies.masses.sum())

    @cached_property
    def weight(self) -> float:
        """The weight on Earth, the unit of the character's forces: it is as strong on the moon."""
        return self.mass * EARTH_GRAVITY

    @property
    def skin(self) -> float:
        """The distance kept around its shapes, for skin that bulges as joints bend."""
        return 0.0 if self.prop else 0.002 * self.size

    def ignores(self, name: str, body: int) -> bool:
        return body in self.ignored.get(name, ())

    def walks_through(self, name: str) -> bool:
        """Whether the feet pass through the thing of that `name`; or the root, with no legs."""
        return all(
            self.ignores(name, body)
            for body in [leg.foot for leg in self.bodies.anatomy.legs] or [0]
        )

    def centre(self, pose: Pose) -> Array:
        """(..., 3): its centre of mass, with its bodies at `pose` (..., bodies)."""
        return np.asarray(self.bodies.masses @ pose.apply(self.bodies.centres) / self.mass)

    def heights(self, pose: Pose) -> Array:
        """(..., bodies, 2): the bottom and the top of each body's shape."""
        if pose.position.ndim > 2 and len(pose) > _AT_ONCE:
            starts = range(0, len(pose), _AT_ONCE)
            return np.concatenate([self.heights(pose[row : row + _AT_ONCE]) for row in starts])
        ups = rot.to_matrix(pose.rotation)[..., 2:, :]
        levels = (ups @ self._outlines)[..., 0, :]
        return np.asarray(pose.position[..., 2:] + np.stack([levels.min(-1), levels.max(-1)], -1))

    @cached_property
    def _outlines(self) -> Array:
        """(bodies, 3, points) on the bodies. Those with fewer points repeat them."""
        outlines = [shape.pose.apply(shape.points) for shape in self.shapes[: len(self.bodies)]]
        return np.array([np.resize(own, (max(map(len, outlines)), 3)).T for own in outlines])


@dataclass(frozen=True)
class Collider:
    name: str
    vertices: Array  # (1 or frames, vertices, 3) in its own axes; a track if it deforms
    triangles: Array
    pose: Pose  # (1 or frames)
    friction: Array  # (frames,)
    is_convex: bool  # a solid without hollows, which is the hull of its vertices
    hull: tuple[Array, Array] | None = None  # the hull's corners and triangles, if not `triangles`
    trips: bool = False  # whether a walker overlooks it, and catches a foot on it

    @property
    def moves(self) -> bool:
        return len(self.pose) > 1 or len(self.vertices) > 1


@dataclass(frozen=True)
class Field:
    """One of Blender's force fields."""

    kind: str  # WIND, FORCE, VORTEX, TURBULENCE, HARMONIC or DRAG
    pose: Pose  # (frames,)
    strength: Array  # (frames,)
    falloff: float = 0.0  # power of the distance
    near: float = 0.0  # where the falloff starts
    far: float = np.inf  # where the field ends
    noise: float = 0.0
    size: float = 1.0  # of turbulence
    seed: int = 0


@dataclass(frozen=True)
class Shot:
    fps: float
    frame_count: int
    gravity: Array  # (3,), or (frames, 3) if it is keyed
    characters: tuple[Character, ...]
    colliders: tuple[Collider, ...] = ()
    fields: tuple[Field, ...] = ()
    rate: int = 240  # steps a second, at least
    iterations: int = 30
    shortcuts: bool = True  # leave out work that cannot change the motion
    pauses_after: float = math.inf  # seconds simulated past the last edit, to show them early

    @property
    def steps(self) -> int:
        """In each frame. At 29.97 frames a second there are as many as at 30."""
        return max(1, math.ceil(0.99 * self.rate / self.fps))

    def gravity_at(self, frame: int) -> Array:
        """From `frame` to the next."""
        return self.gravity[frame] if self.gravity.ndim > 1 else self.gravity
