"""Travel and Path: a cycle goes at the speed of its feet, straight on or along a curve."""

from dataclasses import dataclass, replace

import numpy as np

from ....errors import SinewError
from ...fitting.ragdoll import admitting
from ...fitting.stances import runs
from ...geometry.ground import Ground
from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.pose import Pose
from ...maths.rotation import LEVEL, UP, Array
from ...model.anatomy import Anatomy
from ...model.joint_space import to_joints
from ...model.shot import EARTH_GRAVITY, Character
from ..posing import turn_neck
from ..retiming import retimed
from ..smoothing import blurred
from ..standing import stand
from ..terrain.walk import SHORTEST, STEP_UP, walk_on
from .gait import Gait, heading, slips, soles_in
from .paths import Track, speed_shares
from .stepping import Going, stepped

_AHEAD = np.array([1.0, 0.0, 0.0])  # on a route
_STEPPING = 0.15  # leg lengths a second: feet that are slower than this take no steps
_SLIGHT = 0.12  # share of its own speed by which a clip's feet may slide
_LOW = 0.15  # share of its lift within which a foot tells the speed
_SKIMS = 0.01  # leg lengths above the other foot: it is swinging, however low
_WINDOW = 1.5  # seconds to each side, over which the speed of the feet is measured
_AT_EASE = 0.99  # share of its length that a standing leg spans
_LEAN_TIME = 0.2  # seconds over which it takes up a lean
_STEEPEST = np.radians(30)  # lean
_INTO_SPEED = 0.35  # share of the lean that speeding up would need, which a biped takes
_ON_FOUR = 0.6  # share of the lean into a bend that an animal takes: it stands wider
_LOOK_AHEAD, _FARTHEST_LOOK = 0.4, np.radians(30)  # seconds along a bend that the head is turned


@dataclass(frozen=True)
class Travel:
    """What the user asked of a character."""

    is_on: Array  # (frames,)
    path: Array | None = None  # (points, 3) in the world
    is_closed: bool = False


def travelled(character: Character, travel: Travel, ground: Ground, fps: float) -> Character:
    """`character` on its way, over a level floor at the height of the ground where it starts."""
    anatomy, count = character.bodies.anatomy, len(character.motion)
    if not anatomy.legs:
        raise SinewError(
            f'"{character.name}" has Travel on, but no legs to take its speed from.'
            " Untick Travel, and key the object's location"
        )
    if count < SHORTEST:
        return character
    shifts = _shifts(character, anatomy, fps)
    if not shifts.any() and travel.path is None and travel.is_on.all():
        return character
    motion = Pose(character.motion.position + shifts[:, None], character.motion.rotation)
    gait = Gait.of(walk_on(character, motion, fps, ground, np.arange(count)))
    going = _going(gait, travel, ground)
    motion = stepped(gait, going)[0]
    character = retimed(character, motion, _played_rows(going.stride))
    return replace(character, bodies=admitting(character.bodies, motion))


def _shifts(character: Character, anatomy: Anatomy, fps: float) -> Array:
    """(frames, 3): how far the character must be carried for its standing feet to keep still."""
    motion, length, reach = character.motion, anatomy.legs[0].length, round(_WINDOW * fps)
    soles = soles_in(character, anatomy, motion)
    slides = np.stack([slips(sole, length) for sole in soles], 1)
    strokes = rot.length(slides - np.diff(motion.position[:, :1] * LEVEL, axis=0)).max(1)
    is_stepping = blurred(1.0 * (strokes * fps > _STEPPING * length), 0.1 * fps) > 0.5
    lows = np.stack([sole[..., 2].min(1) for sole in soles], 1)
    lows = (lows[1:] + lows[:-1]) / 2
    bottom, top = np.percentile(lows, [5, 95], axis=0)
    pairs = (lows - bottom).reshape(len(lows), -1, 2)
    is_down = (pairs < pairs[..., ::-1] + _SKIMS * length).reshape(lows.shape)
    is_down &= (lows < bottom + _LOW * (top - bottom) + _SKIMS * length) & is_stepping[:, None]
    speeds = np.zeros((len(slides), 3))
    for rows in runs(is_stepping):
        for row in rows:
            first = max(min(row - reach, rows.stop - 2 * reach), rows.start)
            near = slice(first, min(first + 2 * reach, rows.stop))
            if is_down[near].any():
                speeds[row] = -_usual(slides[near][is_down[near]])
        speeds[rows] = blurred(speeds[rows], reach / 3)
    # A clip that travels by itself, and nearly at that speed, is left alone.
    own = rot.length(blurred(np.diff(motion.position[:, 0] * LEVEL, axis=0), reach / 3))
    slight = np.maximum(_STEPPING * length / fps, _SLIGHT * own)
    speeds = blurred(speeds * ease(rot.length(speeds) / slight, 1, 2)[:, None], 0.1 * fps)
    return np.concatenate([np.zeros((1, 3)), np.cumsum(speeds, axis=0)])


def _usual(slides: Array) -> Array:
    """The mean of `slides` (slides, 3), without those of a foot that lands or pushes off."""
    middle = np.median(slides, axis=0)
    off = rot.length(slides - middle)
    return np.asarray(slides[off <= max(np.percentile(off, 25), rot.length(middle) / 10)].mean(0))


def _going(gait: Gait, travel: Travel, ground: Ground) -> Going:
    own, count = gait.route, len(gait.route)
    moves = np.diff(own.position, axis=0, prepend=own.position[:1])
    if travel.path is None:
        stride = speed_shares(gait, travel.is_on, None)
        angles = heading(rot.rotate(own.rotation, _AHEAD))
        missed = np.cumsum(np.diff(angles, prepend=angles[0]) * (stride - 1))
        moves = rot.rotate(rot.about_up(missed), moves * stride[:, None])
        route = Pose(own.position[0] + np.cumsum(moves, 0), rot.about_up(angles + missed))
        turned = route.position - own.position
    else:
        if rot.length(moves).max() * gait.fps < _STEPPING * gait.length:
            raise SinewError(
                f'"{gait.character.name}" has a Path, but its clip takes no steps.'
                " Give it a walk or a run, or clear the Path"
            )
        track = Track.along(travel.path, travel.is_closed, gait)
        stride = speed_shares(gait, travel.is_on, track)
        turned, angles = track.at(np.cumsum(rot.length(moves) * stride))
        # A clip that goes sideways or backward does so along the path too.
        askew = heading(rot.rotate(rot.inverse(own.rotation), moves).sum(0)[None])
        height = _height(gait, travel.path[0], ground)
        route = Pose(turned + UP * height, rot.about_up(angles - askew))
        _look_ahead(gait, angles)
    rest = _rest(gait) if stride.min() < 1 - 1e-9 else gait.poses
    feet = Pose.join([leg.end_in(rest)[:, None] for leg in gait.anatomy.legs], 1)
    lean = _lean(gait, turned, route) * ease(stride, 0, 0.3)[:, None]
    joints = to_joints(gait.character.bodies, rest)
    return Going(route, stride, stride, np.ones(count), joints, feet, lean)


def _height(gait: Gait, start: Array, ground: Ground) -> float:
    """The height of the ground at the `start` of a path, which may be drawn over or under it."""
    tops = start + UP * gait.length * np.array([[STEP_UP], [1e4]])
    heights = ground.under(tops).height
    return float(next(iter(heights[np.isfinite(heights)]), start[2]))


def _look_ahead(gait: Gait, angles: Array) -> None:
    """Turns the neck of `gait`, in place, to where the route's `angles` will soon be."""
    frames = np.arange(len(angles))
    ahead = np.interp(frames + _LOOK_AHEAD * gait.fps, frames, angles) - angles
    turn = _FARTHEST_LOOK * np.tanh(ahead / _FARTHEST_LOOK)[:, None] * UP
    turn_neck(gait.anatomy.neck, gait.poses, gait.joints, turn)


def _rest(gait: Gait) -> Pose:
    """(frames, bodies): the character standing over the route, as its Idle does or at ease."""
    fastest, reach = int(np.argmax(np.gradient(gait.gone))), round(_WINDOW * gait.fps)
    rows = slice(max(fastest - reach, 0), fastest + reach)
    poses, stands = gait.poses[rows], gait.stands[rows]
    cycle = stand(gait.character, poses, stands, _AHEAD, gait.fps, _AT_EASE)
    hips = cycle.position[0, [leg.hip for leg in gait.anatomy.legs]].mean(0)
    cycle = Pose(cycle.position - hips * LEVEL, cycle.rotation)
    return cycle[np.arange(len(gait.joints)) % max(len(cycle) - 1, 1)]


def _lean(gait: Gait, places: Array, route: Pose) -> Array:
    """(frames, 3): the lean into the acceleration of `places`, which the clip does not have."""
    pulls = np.pad(np.diff(places, 2, axis=0), ((1, 1), (0, 0)), "edge") * gait.fps**2
    back = rot.inverse(route.rotation)
    pulls = blurred(rot.rotate(back, pulls), _LEAN_TIME * gait.fps) / EARTH_GRAVITY
    pulls *= (_INTO_SPEED, 1, 0) if len(gait.anatomy.legs) == 2 else (0, _ON_FOUR, 0)
    return rot.rotate(route.rotation, _STEEPEST * np.tanh(pulls / _STEEPEST))


def _played_rows(stride: Array) -> Array:
    """(frames,): the clip's row for toes and fingers, which wait while the character stands."""
    rows = np.arange(len(stride))
    for still in runs(stride == 0):
        rows[still] = still.start if still.start else still[-1]
    return rows
