"""What a character knows on reaching a frame. It is the same on every solver."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..geometry.ground import Ground
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.command import Command
from ..model.course import Course
from ..model.joint_space import to_joints
from ..model.shot import Character, Hit, Shot
from ..model.take import Contact
from .phase import CALM, Phase
from .strength import Strengths
from .transition import Transition


class Surroundings:
    """What the characters of one simulation share."""

    def __init__(self, shot: Shot) -> None:
        self.shot, self.ground = shot, Ground(shot.colliders)
        self.fixed = {collider.name for collider in shot.colliders if not collider.moves}
        self.trips = [collider.name for collider in shot.colliders if collider.trips]
        # By name, (frames, bodies): each character's result so far, then its animation.
        self.motions = {character.name: character.motion.copy() for character in shot.characters}


class Fall(NamedTuple):
    """A loss of footing."""

    other: str  # the name of what caused it
    is_certain: bool


@dataclass(frozen=True)
class Memory:
    """All that a character carries from one frame to the next, besides its bodies' motion."""

    course: Course
    strengths: Strengths
    phase: Phase = Phase.ANIMATED
    states: Mapping[type, object] = field(default_factory=dict)  # of behaviours not at rest
    transition: Transition | None = None
    lead_in: float = 0.0  # seconds for a transition into `course`, which starts now
    contacts: tuple[Contact, ...] = ()  # since the last frame
    last_course: Course | None = None
    last_command: Command | None = None  # None if the last frame was skipped
    fall: Fall | None = None  # on the last frame
    is_lost: bool = False  # likewise; see `Requests`
    stillness: float = 0.0  # likewise


class Senses:
    """Read-only, in the world, and worked out when first asked for."""

    def __init__(
        self, character: Character, surroundings: Surroundings, frame: int, memory: Memory
    ) -> None:
        self.character, self.surroundings, self.frame = character, surroundings, frame
        self.course, self.contacts = memory.course, memory.contacts
        if cloth := character.cloth:  # a hem that brushes a wall is not felt
            self.contacts = tuple(c for c in self.contacts if not cloth.bodies[c.body])
        self.last_command, self.last_course = memory.last_command, memory.last_course
        self.phase, self.lead_in = memory.phase, memory.lead_in
        self.fall, self.is_lost = memory.fall, memory.is_lost
        self.stillness = memory.stillness
        self._motion, self._fps = surroundings.motions[character.name], surroundings.shot.fps

    @cached_property
    def ground(self) -> Ground:
        """The scenery. A calm character overlooks the colliders that are there to trip it."""
        ground = self.surroundings.ground.of(self.character)
        return ground.without(*self.surroundings.trips) if self.phase in CALM else ground

    @cached_property
    def pose(self) -> Pose:
        """(bodies,): the real pose on this frame."""
        return self._motion[self.frame]

    @cached_property
    def last_pose(self) -> Pose:
        """The pose a frame ago. For the first frame, it is extrapolated back along the clip."""
        if self.frame:
            return self._motion[self.frame - 1]
        back = self.course.pose.mix(self.course.next().pose, np.array(-1.0))
        return back @ (self.course.pose.inverse() @ self.pose)

    @cached_property
    def axes(self) -> Array:
        """(bodies, 3, 3): the rotations of `pose`."""
        return rot.to_matrix(self.pose.rotation)

    @cached_property
    def spins(self) -> Array:
        """(bodies, 3): angular velocities since the last frame."""
        turns = rot.multiply(self.pose.rotation, rot.inverse(self.last_pose.rotation))
        return np.asarray(rot.to_vector(turns) * self._fps)

    @cached_property
    def joints(self) -> Pose:
        """`pose` in joint space."""
        return to_joints(self.character.bodies, self.pose)

    @cached_property
    def centres(self) -> Array:
        """(bodies, 3): each body's centre of mass."""
        return self.pose.apply(self.character.bodies.centres)

    @cached_property
    def velocities(self) -> Array:
        """(bodies, 3): of the `centres`, since the last frame."""
        before = self.last_pose.apply(self.character.bodies.centres)
        return np.asarray((self.centres - before) * self._fps)

    @cached_property
    def centre(self) -> Array:
        """The whole character's centre of mass."""
        return np.asarray(self.character.bodies.masses @ self.centres / self.character.mass)

    @cached_property
    def floor(self) -> float:
        """The height of the ground under the `centre`; -inf over nothing."""
        return float(self.ground.under(self.centre, self.frame).height)

    @cached_property
    def velocity(self) -> Array:
        return np.asarray(self.character.bodies.masses @ self.velocities / self.character.mass)

    @cached_property
    def speeding(self) -> Array:
        """By how much the `velocity` has changed since the frame before."""
        rows = np.maximum(self.frame - np.array([2, 1]), 0)
        before, last = self.character.centre(self._motion[rows])
        return np.asarray(self.velocity - (last - before) * self._fps) * (self.frame > 1)

    @cached_property
    def clip_velocity(self) -> Array:
        """The `velocity` that the character would have if it had kept to its course."""
        if not (course := self.last_course):
            return self.velocity
        before, now = map(self.character.centre, (course.pose, course.next().pose))
        return np.asarray((now - before) * self._fps)

    @cached_property
    def hits(self) -> list[Hit]:
        """The hits that land on this frame."""
        return [hit for hit in self.character.hits if hit.frame == self.frame]

    @cached_property
    def blows(self) -> list[Contact]:
        """The contacts that push the whole body aside. A limb that meets fixed scenery does not."""
        limbs, fixed = self.character.bodies.limbs(), self.surroundings.fixed
        return [
            c for c in self.contacts if c.is_wall and (limbs[c.body] < 0 or c.other not in fixed)
        ]

    @cached_property
    def is_borne(self) -> bool:
        """Whether any part of the character lies or stands on something."""
        return any(contact.is_ground for contact in self.contacts)
