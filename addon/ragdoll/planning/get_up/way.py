"""A body that has fallen, and a way up for it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...geometry.rays import fan
from ...maths import rotation as rot
from ...maths.pose import Pose
from ...maths.rotation import LEVEL, Array
from ...model.anatomy import Anatomy
from ..optimiser.physique import Physique
from .postures import Route
from .site import Site

_AXIS = 0.12  # sizes: how much the way that the hips and the chest face counts beside their places
_LIMBS = 0.5  # how much the limbs count beside the trunk
_HALF_UP = 0.6  # of the height of its centre when it stands
_AROUND = fan(4)


@dataclass(frozen=True)
class Way:
    """Key poses from lying to standing, timed so that it is on its feet at 0."""

    route: Route
    times: Array  # (keys,): in beats
    keys: Pose  # (keys, bodies) in joint space
    side: int = 1  # see `postures.paired`
    entry: int = 0  # the route's posture at which it starts
    cost: float = 0.0  # sizes between the body and the first pose, and what else is against it
    mark: float | None = None  # until then it slides, to where the keys have its hips

    @property
    def is_action(self) -> bool:
        return not self.route.postures

    @property
    def slides_until(self) -> float:
        return -np.inf if self.mark is None else self.mark


@dataclass(frozen=True)
class Fallen:
    physique: Physique
    anatomy: Anatomy
    site: Site
    pose: Pose  # (bodies,) in the world

    @cached_property
    def height(self) -> float:
        """The height of the centre of mass over what the body lies on."""
        return float(self.site.over(self.physique.centre(self.pose))[2] - max(self.site.perch, 0))

    def is_half_up(self, centres: Array) -> Array:
        """Whether a body with its mass at `centres` is so high that sliding feet would show."""
        heights = self.site.over(centres)[..., 2]
        return np.asarray(heights > _HALF_UP * self.physique.centre(self.anatomy.rest)[2])

    def matched(self, world: Pose) -> tuple[Pose, Array]:
        """The moves that take poses (..., bodies) nearest to the fallen one, and the sizes left.

        A move is in the floor's own axes, and leaves the hips over its hips.
        """
        ours, theirs, shares = self._landmarks(world), self._landmarks(self._level), self._shares
        sine, cosine = rot.cross(ours, theirs)[..., 2], rot.dot(ours, theirs * LEVEL)
        turn = rot.about_up(np.arctan2(sine @ shares, cosine @ shares))
        shift = (self._level.position[0] - rot.rotate(turn, world.position[..., 0, :])) * LEVEL
        return Pose(shift, turn), self._sizes(rot.rotate(turn[..., None, :], ours) - theirs)

    def unlike(self, world: Pose) -> float:
        """The sizes between the fallen pose and another (bodies,), moved to it but not turned."""
        return float(self._sizes(self._landmarks(world) - self._landmarks(self.pose)))

    def _sizes(self, apart: Array) -> Array:
        return np.asarray(np.sqrt(rot.dot(apart, apart) @ self._shares) / self.physique.size)

    @cached_property
    def _level(self) -> Pose:
        return Pose(self.site.centre, self.site.tilt).inverse() @ self.pose

    @cached_property
    def _shares(self) -> Array:
        physique = self.physique
        shares = physique.shares * physique.solid * np.where(physique.bodies.limbs() < 0, 1, _LIMBS)
        shares = np.append(shares, [0.05] * 2 * len(_AROUND))
        return np.asarray(shares / shares.sum())

    def _landmarks(self, pose: Pose) -> Array:
        """Each body's centre, and points around the hips and the chest: all about their middle.

        In height too, since legs that cannot fold flat hold a key pose up.
        """
        centres, bodies = pose.apply(self.physique.bodies.centres), [0, self.anatomy.chest]
        turns = np.stack([self.anatomy.turn(pose, body) for body in bodies], -2)
        ways = rot.rotate(turns[..., None, :], _AROUND * _AXIS * self.physique.size)
        around = (centres[..., bodies, None, :] + ways).reshape(*centres.shape[:-2], -1, 3)
        marks = np.concatenate([centres, around], -2)
        return np.asarray(marks - (self._shares @ marks)[..., None, :])
