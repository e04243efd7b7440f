"""A walk or a run, taken apart into its route over a level floor and its poses along that route."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...fitting.stances import outline, runs
from ...maths import rotation as rot
from ...maths.pose import Pose
from ...maths.rotation import LEVEL, UP, Array
from ...model.anatomy import Anatomy
from ...model.joint_space import to_joints, to_world
from ...model.shot import Character
from ..smoothing import blurred
from ..terrain.walk import Walk
from ..tracks import distances

_ROUTE_TIME = 0.45  # seconds over which the route averages the hips, which sway with each step
_BEARING = 0.006  # leg lengths above a foot's lowest point, within which its sole bears weight


@dataclass(frozen=True)
class Gait:
    """Tracks have a row a frame. The route is on the floor, and its X is where the hips face."""

    character: Character  # for its bodies and shapes
    fps: float
    route: Pose  # (rows,)
    joints: Pose  # (rows, bodies), with the root as seen from the route
    stands: Array  # (rows, legs)
    lows: Array  # (rows, legs): the height of each foot above the floor

    @classmethod
    def of(cls, walk: Walk) -> "Gait":
        character, anatomy = replace(walk.character, motion=walk.motion), walk.anatomy
        motion, width, floor = walk.motion, _ROUTE_TIME * walk.fps, walk.floor
        places = blurred(walk.hips.mean(1), width, keeps_slope=True) * LEVEL + floor * UP
        route = Pose(places, rot.about_up(heading(blurred(anatomy.facing(motion), width))))
        joints = to_joints(character.bodies, motion)
        joints[:, 0] = route.inverse() @ joints[:, 0]
        lows = np.stack([sole[..., 2].min(1) for sole in soles_in(character, anatomy, motion)], 1)
        return cls(character, walk.fps, route, joints, walk.stands, lows - floor)

    @property
    def anatomy(self) -> Anatomy:
        return self.character.bodies.anatomy

    @cached_property
    def length(self) -> float:
        """The mean length of a leg."""
        return float(np.mean([leg.length for leg in self.anatomy.legs]))

    @cached_property
    def body(self) -> float:
        """Metres from the hind legs to the fore legs; about 0 on two."""
        hips = self.poses.position[:, [leg.hip for leg in self.anatomy.legs]]
        return float(np.ptp(hips[..., 0].mean(0)))

    @cached_property
    def poses(self) -> Pose:
        """(rows, bodies) as seen from the route."""
        return to_world(self.character.bodies, self.joints)

    @cached_property
    def gone(self) -> Array:
        """(rows,): metres along the route."""
        return distances(self.route.position)

    @cached_property
    def soles(self) -> list[Array]:
        """For each leg, (rows, points, 3) as seen from the route."""
        return soles_in(self.character, self.anatomy, self.poses)

    @cached_property
    def period(self) -> float:
        """Rows from one footfall to the next of the same foot; infinite if there is none."""
        starts = ([swing.start for swing in runs(~own) if swing.start] for own in self.stands.T)
        gaps = np.concatenate([np.diff(each) for each in starts])
        return float(np.median(gaps)) if len(gaps) else np.inf


def soles_in(character: Character, anatomy: Anatomy, motion: Pose) -> list[Array]:
    """For each leg, (rows, points, 3): its foot in `motion`, with the toes of the same rows."""
    rows = np.arange(len(motion))
    return [outline(character, motion, leg.extremity, rows) for leg in anatomy.legs]


def slips(sole: Array, length: float) -> Array:
    """(rows - 1, 3): how far the part of `sole` that bears weight slides to each next row."""
    heights = (sole[1:, :, 2] + sole[:-1, :, 2]) / 2
    weights = np.exp((heights.min(1, keepdims=True) - heights) / (_BEARING * length))[..., None]
    return np.asarray((np.diff(sole, axis=0) * weights).sum(1) / weights.sum(1) * LEVEL)


def heading(ways: Array) -> Array:
    """(rows,): the angle of level directions about Z, without jumps."""
    return np.unwrap(np.arctan2(ways[:, 1], ways[:, 0]))
