"""Which bodies are a character's legs, arms, trunk and head."""

from dataclasses import dataclass

from ..maths import rotation as rot
from ..maths.limb_ik import Chain
from ..maths.pose import Pose
from ..maths.rotation import UP, Array


@dataclass(frozen=True)
class Limb(Chain):
    """A leg or an arm. `maths.limb_ik.reach` takes it as it is."""

    bodies: tuple[int, ...]  # from collarbone to toes, without side branches such as a pouch
    extremity: tuple[int, ...]  # `foot` and all that it carries
    length: float  # of the segments together
    sole: Array  # (points, 3) on `foot`: a leg's underside; all of a hand, but not what it holds
    side: int  # 1 on the left, -1 on the right


@dataclass(frozen=True)
class Anatomy:
    legs: tuple[Limb, ...]  # in pairs, left then right, from the hind pair forward
    arms: tuple[Limb, ...]  # left and right, or none
    more_arms: tuple[Limb, ...]  # further pairs, which no reflex uses
    trunk: tuple[int, ...]  # from the root to the chest
    neck: tuple[int, ...]  # from after the chest to the head; may be empty
    rest: Pose  # (bodies,): the rest pose, with flat soles on z = 0 under the root, facing +X

    @property
    def fists(self) -> set[int]:
        """The bodies that a character punches with: forearms and hands."""
        return {body for arm in self.arms for body in (arm.segments[-1], *arm.extremity)}

    @property
    def limbs(self) -> tuple[Limb, ...]:
        return self.legs + self.arms + self.more_arms

    @property
    def chest(self) -> int:
        return self.trunk[-1]

    @property
    def head(self) -> int:
        return (*self.trunk, *self.neck)[-1]

    def turn(self, world: Pose, body: int = 0) -> Array:
        """(..., 4): takes X, Y and Z to the front, left and top of `body` in a pose."""
        return rot.multiply(world.rotation[..., body, :], rot.inverse(self.rest.rotation[body]))

    def facing(self, world: Pose) -> Array:
        """(..., 3): the level direction that the hips face, however far they pitch."""
        return rot.unit(rot.cross(rot.to_matrix(self.turn(world))[..., 1], UP))
