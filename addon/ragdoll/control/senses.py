"""What a character knows on reaching a frame. It is the same on every solver."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from ..geometry.ground import Ground
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.command import Command
from ..model.course import Course
from ..model.joint_space import to_joints
from ..model.shot import Character, Hit, Shot
from ..model.take import Contact

if TYPE_CHECKING:
    from .behaviour import Behaviour

State = TypeVar("State")


class Surroundings:
    """What the characters of one simulation share."""

    def __init__(self, shot: Shot) -> None:
        self.shot, self.ground = shot, Ground(shot.colliders)
        self.fixed = {collider.name for collider in shot.colliders if not collider.moves}
        # By name, (frames, bodies): what each has done so far, and from there on its animation.
        self.motions = {character.name: character.motion.copy() for character in shot.characters}


class Upset(NamedTuple):
    """A loss of balance."""

    other: str
    is_certain: bool


@dataclass(frozen=True)
class Memory:
    """All that a character carries from one frame to the next, besides its bodies' motion."""

    course: Course
    states: Mapping[type, Any]  # of the behaviours that are not at rest
    contacts: tuple[Contact, ...] = ()  # since the last frame
    last_course: Course | None = None
    last_command: Command | None = None  # None if the last frame was skipped
    upset: Upset | None = None  # on the last frame


class Senses:
    """Read-only, in the world, and worked out when first asked for."""

    def __init__(
        self, character: Character, surroundings: Surroundings, frame: int, memory: Memory
    ) -> None:
        self.character, self.surroundings, self.frame = character, surroundings, frame
        self.course, self.contacts = memory.course, memory.contacts
        if cloth := character.cloth:  # a hem that brushes a wall is not felt
            self.contacts = tuple(c for c in self.contacts if not cloth.bodies[c.body])
        self.last_command, self.upset, self._memory = memory.last_command, memory.upset, memory
        self.last_course = memory.last_course
        self._motion, self._fps = surroundings.motions[character.name], surroundings.shot.fps

    @cached_property
    def ground(self) -> Ground:
        return self.surroundings.ground.of(self.character)

    def state_of(self, behaviour: "type[Behaviour[State]]") -> State | None:
        """Another behaviour's, as the last frame left it."""
        return self._memory.states.get(behaviour)

    @cached_property
    def pose(self) -> Pose:
        """(bodies,)."""
        return self._motion[self.frame]

    @cached_property
    def last_pose(self) -> Pose:
        return self._motion[max(self.frame - 1, 0)]

    @cached_property
    def joints(self) -> Pose:
        """`pose` in joint space."""
        return to_joints(self.character.bodies, self.pose)

    @cached_property
    def centres(self) -> Array:
        """(bodies, 3): of mass."""
        return self.pose.apply(self.character.bodies.centres)

    @cached_property
    def velocities(self) -> Array:
        """(bodies, 3): of the `centres`, since the last frame."""
        before = self.last_pose.apply(self.character.bodies.centres)
        return np.asarray((self.centres - before) * self._fps)

    @cached_property
    def centre(self) -> Array:
        """Of the whole body's mass."""
        return np.asarray(self.character.bodies.masses @ self.centres / self.character.mass)

    @cached_property
    def velocity(self) -> Array:
        return np.asarray(self.character.bodies.masses @ self.velocities / self.character.mass)

    @cached_property
    def clip_velocity(self) -> Array:
        """The `velocity` that it would have had by keeping to its course."""
        if not (course := self.last_course):
            return np.zeros(3)
        before, now = map(self.character.centre, (course.pose, course.next().pose))
        return np.asarray((now - before) * self._fps)

    @cached_property
    def hits(self) -> list[Hit]:
        """Those that land on this frame."""
        return [hit for hit in self.character.hits if hit.frame == self.frame]

    @cached_property
    def blows(self) -> list[Contact]:
        """The contacts that push the whole body aside. A limb that meets fixed scenery does not."""
        limbs, fixed = self.character.bodies.limbs(), self.surroundings.fixed
        return [
            c for c in self.contacts if c.is_wall and (limbs[c.body] < 0 or c.other not in fixed)
        ]

    @cached_property
    def support(self) -> dict[int, Contact]:
        """What stands on the ground, by the first body of its limb; -1 for the trunk."""
        limbs = self.character.bodies.limbs() if self.contacts else np.empty(0)
        return {int(limbs[contact.body]): contact for contact in self.contacts if contact.is_ground}
