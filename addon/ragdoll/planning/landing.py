"""The way between the simulation and the animation, where a whole character's Blend mixes them."""

import numpy as np

from ..fitting.stances import outline, runs
from ..geometry.ground import Ground
from ..maths import rotation as rot
from ..maths.easing import ease, slewed, unstepped
from ..maths.limb_ik import reach
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.joint_space import to_joints, to_world
from ..model.shot import SWITCH_TIME, Character
from .smoothing import covering

_LANDING_TIME = 1.0  # seconds in which it gets back to its animation, if nobody says
_DEEPEST = 0.2  # sizes: a surface further above a point is over it, and not its ground
_LIFT_TIME = 0.12  # seconds over which a lift is smoothed
_LIFT_SPEED = 1.5  # sizes a second, at most: the edge of a box would make it jump
_ENDS = 0.1  # of Blend, next to 0 and to 1, over which all that is added to the mix fades


def landing_frames(frames: int, fps: float) -> int:
    """How many of so many `frames` of physics go to getting back to the animation."""
    return max(min(round(_LANDING_TIME * fps), frames // 3), 1)


def without_jumps(blend: Array, fps: float) -> Array:
    """`blend` (frames,) with each drop eased before its frame, and each rise after it."""
    rows, column = SWITCH_TIME * fps, blend[:, None]
    eased = np.minimum(unstepped(column, rows), unstepped(column[::-1], rows)[::-1])
    return np.asarray(np.minimum(eased, column)[:, 0])


def landed(character: Character, shown: Pose, blend: Array, ground: Ground, fps: float) -> Pose:
    """(frames, bodies): `shown` where `blend` is 1, and the user's own animation where it is 0."""
    animated = character.level.motion if character.level else character.motion
    motion, bodies = shown.copy(), range(len(character.bodies))
    motion[blend == 0] = animated[blend == 0]
    for run in runs((blend > 0) & (blend < 1)):
        rows = np.array(run)
        ends, share = (animated[rows], shown[rows]), blend[rows]
        joints = _mixed(character, *ends, share)
        fade = ease(np.minimum(share, 1 - share), 0, _ENDS)
        _keep_feet(character, joints, *ends, share, fade)
        way = to_world(character.bodies, joints)
        at_0, at_1, between = (
            np.stack([depth(character, each, body, ground, rows) for body in bodies], 1)
            for each in (*ends, way)
        )
        need = np.maximum((between - at_0 - (at_1 - at_0) * share[:, None]).max(1), 0)
        lift = need + fade * (covering(need, _LIFT_TIME * fps) - need)
        rise = _LIFT_SPEED * character.size / fps
        lift = slewed(slewed(np.pad(lift, 1), rise)[::-1], rise)[::-1][1:-1]
        motion[rows] = Pose(way.position + lift[:, None, None] * rot.UP, way.rotation)
    return motion


def depth(character: Character, motion: Pose, body: int, ground: Ground, frames: Array) -> Array:
    """(frames,): how far `body` is in the ground, with `motion` on those `frames`."""
    points = outline(character, motion, [body], frames)
    spots = ground.under(points + _DEEPEST * character.size * rot.UP, frames[:, None])
    return np.asarray(np.maximum((spots.height - points[..., 2]).max(1), 0))


def _mixed(character: Character, animated: Pose, shown: Pose, share: Array) -> Pose:
    """The mix in joint space. A joint turns one way throughout, and never across a limit."""
    bodies = character.bodies
    start, end = to_joints(bodies, animated), to_joints(bodies, shown)
    turns = rot.without_flips(rot.between(start.rotation, end.rotation))
    middle = np.abs(share - 0.5).argmin()
    first, last = start.rotation[middle], rot.multiply(start.rotation[middle], turns[middle])
    is_free = np.isnan(bodies.limits).all((1, 2))
    turns[:, np.where(is_free, turns[middle, :, 0], first[:, 0] * last[:, 0]) < 0] *= -1
    angles = 2 * np.arctan2(rot.length(turns[..., 1:]), turns[..., 0]) * share[:, None]
    part = rot.from_vector(rot.unit(turns[..., 1:]) * angles[..., None])
    position = start.position + (end.position - start.position) * share[:, None, None]
    return Pose(position, rot.multiply(start.rotation, part))


def _keep_feet(
    character: Character, joints: Pose, animated: Pose, shown: Pose, share: Array, fade: Array
) -> None:
    """Bends the legs of `joints` so that each foot goes straight, and a standing one stays."""
    bent = joints.copy()
    for leg in () if character.prop else character.bodies.anatomy.legs:
        foot = leg.end_in(animated).mix(leg.end_in(shown), share)
        reach(leg, bent, foot.position, leg.end_of(joints).rotation)
    joints.rotation[:] = rot.mix(joints.rotation, bent.rotation, fade[:, None])
