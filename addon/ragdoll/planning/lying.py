"""Chooses the way up whose first pose is most like the way that a body lies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..fitting.limbs import Anatomy
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import LEVEL, UP, Array
from ..model.joint_space import to_joints, to_world
from .physique import Physique
from .postures import BIPED, ON_FOUR_LEGS, QUADRUPED, STANDING, Support, beat, posed
from .site import Site

_AXIS = 0.12  # sizes: how much the way that the hips and the chest face counts beside their places
_LIMBS = 0.5  # how much the limbs count beside the trunk
_UNLIKE = 0.13  # sizes: a first pose further off than this lies on another side of the body
_ROLLING_ROOM = 0.55  # sizes
_GATHER, _GATHER_PACE = 0.3, 1.1  # beats to the first pose, and for each size that a body has to go


@dataclass(frozen=True)
class Way:
    """Key poses from lying to standing, timed so that it is on its feet at 0."""

    times: Array  # (keys,): in beats
    keys: Pose  # (keys, bodies) in joint space, over z = 0
    side: int = 1  # see `postures.paired`
    contacts: tuple[Support, ...] = ()
    swings: tuple[Support, ...] = ()
    is_action: bool = False
    unlike: float = 0.0  # sizes between the body and the first pose


def choose_way(
    physique: Physique,
    anatomy: Anatomy,
    site: Site,
    pose: Pose,
    actions: tuple[Pose, ...],
    fps: float,
) -> Way | None:
    """It starts at `pose`, and is in the world. None if the body has no way of its own."""
    level = Pose(site.centre, site.tilt).inverse() @ pose
    own = [_laid(physique, anatomy, level, _acted(physique, action, fps)) for action in actions]
    fitting = [way for way in own if way.unlike < _UNLIKE]
    ways = fitting or [_laid(physique, anatomy, level, way) for way in _built_in(physique, anatomy)]
    if not (ways := ways or own):
        return None
    way = min(ways, key=lambda way: way.unlike + _cramp(physique, anatomy, site, way))
    keys = way.keys.copy()
    heights = keys.position[:, 0, 2] / keys.position[-1, 0, 2]
    upright = np.clip(2 * heights - 1, 0, 1) * (len(anatomy.legs) < 4)
    keys[:, 0] = Pose(site.centre, rot.mix(site.tilt, rot.IDENTITY, upright)) @ keys[:, 0]
    furthest = rot.length(to_world(physique.bodies, keys[:1]).position - pose.position).max()
    start = way.times[0] - _GATHER - _GATHER_PACE * furthest / physique.size
    keys = Pose.join([to_joints(physique.bodies, pose)[None], keys])
    hands = range(len(anatomy.legs), len(anatomy.legs) + len(anatomy.arms))
    # A hand that the first pose leans on slides there: with it in the air, nothing bears the chest.
    leaned_on = {c.limb for c in way.contacts if c.start <= way.times[0] < c.end}
    lifts = (Support("hand", hand, start, way.times[0]) for hand in hands if hand not in leaned_on)
    swings = (*way.swings, *lifts)
    return replace(way, times=np.append(start, way.times), keys=keys, swings=swings)


def has_own_way(anatomy: Anatomy) -> bool:
    """Whether it can get up without an action."""
    return (len(anatomy.legs), len(anatomy.arms)) in ((2, 2), (4, 0))


def _built_in(physique: Physique, anatomy: Anatomy) -> Iterator[Way]:
    routes, last = (BIPED, STANDING) if anatomy.arms else (QUADRUPED, ON_FOUR_LEGS)
    for route in routes if has_own_way(anatomy) else ():
        postures = (*route.postures, last)
        times = np.array([posture.time for posture in postures])
        for side in (1, -1):
            keys = posed(physique, anatomy, postures, side)
            for entry in route.entries:
                yield Way(times[entry:], keys[entry:], side, route.contacts, route.swings)


def _acted(physique: Physique, action: Pose, fps: float) -> Way:
    keys = to_joints(physique.bodies, action)
    keys.position[:, 0, 2] -= physique.outline(action[-1])[..., 2].min() - physique.skin
    return Way(np.arange(1 - len(keys), 1) / fps / beat(physique), keys, is_action=True)


def _laid(physique: Physique, anatomy: Anatomy, pose: Pose, way: Way) -> Way:
    """`way`, turned and shifted over the ground so that it starts as near `pose` as can be."""
    first = to_world(physique.bodies, way.keys[:1])[0]
    ours, theirs = (_landmarks(physique, anatomy, each) for each in (first, pose))
    masses = physique.bodies.masses / physique.bodies.masses.sum()
    shares = np.append(masses * np.where(physique.bodies.limbs() < 0, 1, _LIMBS), [0.05] * 8)
    shares /= shares.sum()
    # Each about its own middle, in height too: legs that cannot fold flat hold a key pose up.
    ours, theirs = (marks - shares @ marks for marks in (ours, theirs))
    angle = np.arctan2(
        shares @ rot.cross(ours, theirs)[:, 2], shares @ rot.dot(ours, theirs * LEVEL)
    )
    turn, keys = rot.from_vector(angle * UP), way.keys.copy()
    shift = (pose.position[0] - rot.rotate(turn, first.position[0])) * LEVEL
    keys[:, 0] = Pose(shift, turn) @ keys[:, 0]
    apart = rot.rotate(turn, ours) - theirs
    return replace(
        way, keys=keys, unlike=float(shares @ rot.dot(apart, apart)) ** 0.5 / physique.size
    )


def _landmarks(physique: Physique, anatomy: Anatomy, pose: Pose) -> Array:
    """Each body's centre; and points before, behind and beside the hips and the chest."""
    centres, ways = pose.apply(physique.bodies.centres), np.vstack([np.eye(2, 3), -np.eye(2, 3)])
    around = (
        centres[body] + rot.rotate(anatomy.turn(pose, body), ways) * _AXIS * physique.size
        for body in (0, anatomy.chest)
    )
    return np.vstack([centres, *around])


def _cramp(physique: Physique, anatomy: Anatomy, site: Site, way: Way) -> float:
    """Sizes by which a wall or a ledge is too near, on the side to which it rolls."""
    first, last = (to_world(physique.bodies, way.keys[[key]])[0] for key in (0, -1))
    left = rot.cross(UP, anatomy.facing(last))
    roll = 1 - rot.rotate(anatomy.turn(first), np.eye(3)[1]) @ left
    room = site.room(left * way.side) / physique.size
    return float(max(_ROLLING_ROOM * roll / 2 - room, 0))
