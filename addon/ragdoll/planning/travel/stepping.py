"""Puts a gait on another route, at another stride, with feet that do not slide."""

from dataclasses import dataclass

import numpy as np

from ...fitting.stances import runs
from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.limb_ik import full_reach, reach
from ...maths.pose import Pose
from ...maths.rotation import LEVEL, UP, Array
from ...model.joint_space import to_world
from ..posing import about, hip_height
from ..smoothing import covering
from ..tracks import sampled
from .gait import Gait, slips, soles_in
from .timing import Steps, steps_of

_LEFT = np.array([0.0, 1.0, 0.0])  # on a route
_LEAST_ROLL = 0.35  # share of the clip's lift and roll that the shortest step keeps
_LIFT = 0.07  # leg lengths by which a foot is lifted at least, in the shortest step
_CLEAR = 0.035  # and in any step
_STRAIGHT = 0.975  # share of full reach to which a leg straightens
_FOLDED = 0.5  # leg lengths from its hip that a foot stays, unless the clip has it nearer
_DROP_TIME = 0.1  # seconds in which the hips sink for a leg that would not reach
_FLICK = 0.5  # share of the body's speed: the fastest slide that is undone in one round
_ROUNDS = 2  # of measuring the slide: a leg without a foot turns its sole as it reaches


@dataclass(frozen=True)
class Going:
    """How a gait is to go. Tracks have a row a frame."""

    route: Pose
    stride: Array  # share of the clip's own; at 0 it stands
    vigour: Array  # share of the clip's swing of arms, trunk and feet
    grip: Array  # from 0, where the feet may slide as they do in the clip, to 1
    rest: Pose  # (frames, bodies) in joint space: the pose that is left at no vigour
    feet: Pose  # (frames, legs): and its feet. Both are as seen from the route
    lean: Array  # (frames, 3): level, and as long as the angle by which the body leans that way
    pointing: Array | float = 0.0  # radians by which a foot comes down toes first


def stepped(gait: Gait, going: Going) -> tuple[Pose, Array]:
    """The motion (frames, bodies) in the world, and when each foot stands in it (frames, legs)."""
    character, legs = gait.character, gait.anatomy.legs
    joints = going.rest.mix(gait.joints, going.vigour[:, None])
    joints[:, 0] = going.route @ joints[:, 0]
    # It leans about its hips, so that they stay on the route and the feet step outward.
    hips = to_world(character.bodies, joints).position[:, [leg.hip for leg in legs]].mean(1)
    turn, arm = rot.from_vector(rot.cross(UP, going.lean)), hips - going.route.position
    swing = rot.rotate(turn, arm * UP) - arm * UP
    joints[:, 0] = about(hips, turn, swing * UP) @ joints[:, 0]

    timings = [steps_of(gait, leg, going.route, going.stride) for leg in range(len(legs))]
    placed = (_foot(gait, going, leg, steps, joints) for leg, steps in enumerate(timings))
    feet, lows = zip(*placed, strict=True)
    for foot, steps in zip(feet, timings, strict=True):
        foot.position[:] -= swing * LEVEL
        spins = rot.to_vector(rot.multiply(foot.rotation[1:], rot.inverse(foot.rotation[:-1])))
        untwist = rot.from_vector(_undoing(spins * UP, steps, going))
        foot.rotation[:] = rot.multiply(untwist, foot.rotation)
    # A foot that the clip flicks along the floor would jerk its leg if all of that were undone.
    most = _FLICK * max(np.diff(gait.gone).max(), gait.length / gait.fps)
    for _ in range(_ROUNDS):
        motion = to_world(character.bodies, _reaching(gait, joints, feet))
        soles = soles_in(character, gait.anatomy, motion)
        for leg, foot, low, sole, steps in zip(legs, feet, lows, soles, timings, strict=True):
            sole = sole + (foot.position - leg.end_in(motion).position)[:, None]
            slides = slips(sole, gait.length)
            slides *= most / np.maximum(rot.length(slides), most)[:, None]
            foot.position[:] += _undoing(slides, steps, going)
            foot.position[:, 2] += low - sole[..., 2].min(1)
    joints.position[:, 0, 2] -= _sinking(gait, going, joints, feet, timings)
    motion = to_world(character.bodies, joints)
    for leg, foot, low in zip(legs, feet, lows, strict=True):
        # A short, high step would take the foot through the hip, and the knee would flip.
        hip = motion.position[:, leg.hip]
        least = np.minimum(_FOLDED * leg.length, rot.length(leg.end_in(motion).position - hip))
        over = foot.position[:, 2] - hip[:, 2] + hip_height(least, foot.position - hip)
        spare = np.maximum(low - going.route.position[:, 2] - _CLEAR * gait.length, 0)
        foot.position[:, 2] -= np.clip(over, 0, spare) * ease(going.stride, 1, 0.9)
    stands = np.stack([steps.stands for steps in timings], 1)
    return to_world(character.bodies, _reaching(gait, joints, feet)), stands


def _foot(gait: Gait, going: Going, index: int, steps: Steps, joints: Pose) -> tuple[Pose, Array]:
    """The foot in the world before it is pinned, and the height of its lowest point.

    The leg's `joints` are changed to a pose from which it can be reached.
    """
    leg, rest = gait.anatomy.legs[index], going.feet[:, index]
    share, bodies = np.maximum(going.vigour, _LEAST_ROLL) * steps.is_under_way, list(leg.bodies)
    own = sampled(gait.joints[:, bodies], steps.rows)
    joints[:, bodies] = going.rest[:, bodies].mix(own, share[:, None])
    clip = sampled(leg.end_in(gait.poses), steps.rows)
    foot = rest.mix(clip, share)
    ahead = (clip.position - rest.position) * (going.stride * steps.is_under_way)[:, None]
    foot.position[:, :2] = (rest.position + ahead)[:, :2]
    pitch = rot.from_vector((going.pointing * steps.lands)[:, None] * _LEFT)
    foot.rotation[:] = rot.multiply(pitch, foot.rotation)
    lows = gait.lows[:, index]
    low = np.interp(steps.rows, np.arange(len(lows)), lows) * share
    low += _LIFT * gait.length * steps.arch * (1 - share)
    # A foot that the clip drags is lifted clear.
    is_up = going.grip * ease(steps.arch, 0, 0.7)
    low += np.maximum(_CLEAR * gait.length - low, 0) * is_up
    return going.route @ foot, going.route.position[:, 2] + low


def _undoing(slides: Array, steps: Steps, going: Going) -> Array:
    """(frames, 3): what cancels `slides` (frames - 1, 3) in each stance, and is smooth between."""
    slides = slides * np.maximum(going.grip[1:], going.grip[:-1])[:, None]
    count = len(going.stride)
    gone = np.concatenate([np.zeros((1, 3)), np.cumsum(slides, axis=0)])
    track, slopes = np.zeros((count, 3)), np.zeros((count, 3))
    for rows in runs(steps.stands):
        still = [row for row in rows if not going.stride[row]]
        track[rows] = (gone[still[0]] if still else gone[rows].mean(0)) - gone[rows]
        if len(rows) > 1:
            slopes[[rows[0], rows[-1]]] = -slides[[rows[0], rows[-2]]]
    for rows in runs(~steps.stands):
        # A swing that the shot cuts off keeps the value of its other end.
        first, last = (np.clip(row, 0, count - 1) for row in (rows.start - 1, rows.stop))
        start = track[first if rows.start else last]
        end = track[last if rows.stop < count else first]
        t = np.linspace(0, 1, len(rows) + 2)[1:-1, None]
        bend = (len(rows) + 1) * t * (1 - t) * (slopes[first] * (1 - t) ** 2 - slopes[last] * t**2)
        track[rows] = start + (end - start) * ease(t) + bend
    return track


def _sinking(
    gait: Gait, going: Going, joints: Pose, feet: tuple[Pose, ...], timings: list[Steps]
) -> Array:
    """(frames,): how much lower the hips must be, for every standing foot to be reached."""
    motion, needs = to_world(gait.character.bodies, joints), [np.zeros(len(joints))]
    rest = to_world(gait.character.bodies, going.rest[:1])[0]
    for leg, foot, steps in zip(gait.anatomy.legs, feet, timings, strict=True):
        animated = rot.length(leg.end_in(gait.poses).position - gait.poses.position[:, leg.hip])
        resting = rot.length(leg.end_in(rest).position - rest.position[leg.hip])
        longest = np.maximum(_STRAIGHT * full_reach(leg, joints), animated.clip(resting))
        apart = motion.position[:, leg.hip] - foot.position
        needs.append((apart[:, 2] - hip_height(longest, apart, longest / 2**0.5)) * steps.stands)
    return covering(np.max(needs, axis=0), _DROP_TIME * gait.fps)


def _reaching(gait: Gait, joints: Pose, feet: tuple[Pose, ...]) -> Pose:
    joints = joints.copy()
    for leg, foot in zip(gait.anatomy.legs, feet, strict=True):
        reach(leg, joints, foot.position, foot.rotation)
    return joints
