"""How high the hips are, how they lean and which way they face, relative to the clip's."""

from dataclasses import replace

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.pose import Pose
from ..maths.rotation import LEVEL, UP, Array
from ..model.shot import EARTH_GRAVITY
from .stance import Foot, Stance
from .stepper import Stepper

# Lengths are in legs, angles in radians, and rates are for each `Build.beat`.
STRAIGHT = 0.975  # the share of its length that a leg spans at most: a straight knee would lock
_READY, _DEEPEST = 0.03, 0.2  # how far the hips sink in any stagger; the most, for legs to reach
_TRAILING = 0.05  # the most that they sink for a foot that is being left behind
_WEAK = 0.55  # how far they sink when all strength is gone
_RISING, _LEANING = 1.8, 3.0  # the rates at which the hips rise again, and lean
_STOOP = 1.2  # the forward lean, for each leg by which the hips have sunk
_TOPPLING = 0.8  # the lean in the direction of travel, once the legs are spent
_SWAY = 0.22  # of the hips about the vertical, for each leg by which one foot is ahead
_GIVE = 0.1  # how far the hips can be turned before the heading follows
_HELD, _TWIRL = 0.8, 0.9  # rad/s of spin that the hips resist; the share of more that they follow
_NUDGED = 0.05  # `Build.brisk`: the push from which the hips follow a spin fully
_WOUND = 0.55  # how far the heading may turn ahead of the feet
_BACKING = 2.0  # a body that staggers further than this from its front backs up instead of turning
_TURNING = 0.8  # the rate at which the heading turns


def moved(
    stepper: Stepper, feet: tuple[Foot, ...], tracks: Pose, strength: float, is_aloft: bool
) -> Stance:
    """The stance on the next frame, with those `feet`."""
    stance = stepper.stance
    level, sink = (stance.level, 0.0) if is_aloft else _height(stepper, feet, tracks, strength)
    lowered = stepper.guide.centre[2] + level - stepper.real.centre[2]
    if is_aloft:  # the body leans over its knees, ready to land
        lowered = _DEEPEST * stepper.build.leg * (not stepper.guide.is_running)
    lean, heading = _lean(stepper, lowered), _heading(stepper)
    return replace(stance, feet=feet, level=level, sink=sink, lean=lean, heading=heading)


def turns(stepper: Stepper, after: Stance, shares: Array, pushed: float) -> Array:
    """(steps + 1, 4): turns to add to the clip's hips, in the world. They follow a push's spin."""
    now, spin = stepper.stance, float(stepper.spin[2])
    twirl = _TWIRL * (spin - np.clip(spin, -_HELD, _HELD)) * stepper.guide.is_standing
    twirl *= ease(pushed, 0, _NUDGED * stepper.build.brisk)
    lean = rot.from_vector(now.lean + (after.lean - now.lean) * shares)
    return rot.multiply(lean, rot.about_up(now.heading + twirl * shares[:, 0] / stepper.fps))


def _height(
    stepper: Stepper, feet: tuple[Foot, ...], tracks: Pose, strength: float
) -> tuple[float, float]:
    """The `level` of the ground under the body, and how far the hips must `sink`."""
    build, stance, guide, real = stepper.build, stepper.stance, stepper.guide, stepper.real
    places = np.array([foot.pose.position for foot in feet])
    rises = places[:, 2] - guide.ankles.position[-1, :, 2]
    follow = min(_LEANING / (build.beat * stepper.fps), 1)
    rises = np.where(real.gaps < build.leg * 0.7, rises, stance.level)  # ignore a foot over a drop
    lowest = min(rises.mean(), rises.min() + _DEEPEST * build.leg)
    level = stance.level + (lowest - stance.level) * follow

    own = guide.world.position[build.hips]
    hips = real.hips * LEVEL + UP * (own[:, 2:] + level) + stepper.speed * build.beat / 4
    ends = tracks.position[-1].copy()
    for index, step in enumerate(foot.step for foot in feet):
        if step and step.goal is not None:  # the leg as it will be when the step lands
            left = (step.frames - step.age) / stepper.fps
            ends[index] = step.goal - stepper.speed * (left - build.beat / 4)
            ends[index, 2] += _DEEPEST * build.leg * ease(step.age / step.frames, 0.75, 0.1)
    longest = np.maximum(STRAIGHT * build.lengths, rot.length(own - guide.ankles.position[-1]))
    spans = hips - ends
    room = np.sqrt(np.maximum(longest**2 - rot.dot(spans, spans * LEVEL), longest**2 / 2))
    is_left = spans @ rot.unit(stepper.speed + guide.velocity) > 0
    is_left &= ~stepper.planted | (stepper.planted.sum() > len(feet) / 2)
    needed = np.minimum(
        spans[:, 2] - room, np.where(is_left, _TRAILING * build.leg, _DEEPEST * build.fold)
    )
    ready = _READY * ease(float(rot.length(stepper.speed)), 0.05 * build.brisk, 0.25 * build.brisk)
    sink = max(needed.max(), build.leg * ready) + build.leg * _WEAK * (1 - strength) ** 1.3
    return level, max(sink, stance.sink + (sink - stance.sink) * follow * _RISING / _LEANING)


def _lean(stepper: Stepper, lowered: float) -> Array:
    """A turn of the hips in the world, when they are `lowered` by so many metres."""
    build, guide, last = stepper.build, stepper.guide, stepper.stance.lean
    goal = rot.cross(stepper.real.felt, UP) / EARTH_GRAVITY
    goal += _TOPPLING * stepper.stance.spent * rot.cross(UP, rot.unit(stepper.speed))
    if len(build.legs) == 2:
        ahead = np.diff(stepper.offsets, axis=0)[0] @ rot.cross(guide.left, UP) / build.leg
        rest = build.anatomy.rest.position
        is_upright = rot.unit(rest[build.anatomy.head] - rest[0])[2] > 0.7
        sunk = max(lowered / build.leg - 2 * _READY, 0)
        stoop = _STOOP * sunk * is_upright * build.leg / build.unit
        goal = goal + stoop * guide.left + _SWAY * np.clip(ahead, -1, 1) * UP
    return np.asarray(last + (goal - last) * min(_LEANING / (build.beat * stepper.fps), 1))


def _heading(stepper: Stepper) -> float:
    """The next heading. It follows hips that were turned, and turns into a sideways stagger."""
    build, guide, now = stepper.build, stepper.guide, stepper.stance.heading
    front, speed = rot.cross(guide.left, UP), stepper.speed
    wish = 0.0
    if stepper.destination and stepper.destination.facing is not None:
        wish = _angle(front, stepper.destination.facing)
    elif guide.walk.any():
        wish = -now
    elif not stepper.planted.all() and len(build.legs) == 2:
        aside = _angle(front, speed)
        aside -= np.copysign(np.pi, aside) * (abs(aside) > _BACKING)
        fast = ease(float(rot.length(speed)), 0.25 * build.brisk, 0.45 * build.brisk)
        wish = aside * ease(abs(aside), 0.3, 0.8) * fast
    twists = stepper.twists[stepper.planted | ~stepper.planted.any()]
    room = max(_WOUND + (np.sign(wish) * twists).min(), 0)
    turn = np.clip(wish * 2, -1, 1) * _TURNING / (build.beat * stepper.fps)
    turned = stepper.turned - stepper.stance.lean[2]
    give = _WOUND if guide.walk.any() else _GIVE
    return float(now + np.clip(turn, -room, room) + turned - np.clip(turned, -give, give))


def _angle(start: Array, end: Array) -> float:
    return float(np.arctan2(rot.cross(start, end)[2], start @ end))
