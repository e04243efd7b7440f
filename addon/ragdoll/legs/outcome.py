"""How a stagger ends: the character is calm again, or its clip cannot save it, or it falls."""

from dataclasses import replace

import numpy as np

from ..fitting.gait import standing
from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.pose import Pose
from ..maths.rotation import LEVEL, UP, Array
from ..model.course import Clip, Course
from ..model.shot import EARTH_GRAVITY
from .build import Build, beyond
from .guide import Guide, can_be_followed
from .stance import Footing, Stance
from .stepper import Stepper

# Lengths are in `Build.unit`, and speeds in `Build.brisk`.
_LEAST_TIME = 0.35  # seconds that a stagger lasts at least
_STILL, _HOME = 0.05, 0.04  # a standing body is calm below this speed, and this near to its place
_IN_STEP = (0.1, 0.08)  # the same speed and distance, for a body that walks or runs
_PACE, _RUNNING_PACE = (0.75, 1.35), 1.1  # the clip's least and most pace; the most for a run
_SHORTEST = (0.6, 0.35)  # the least share of the clip's stride: for a walk; for a run
_SIDEWAYS, _BACKWARD, _RUNNING = 0.3, 0.1, 0.9  # a walk is lost over the first two, below the third
CLUMSINESS = (0.0, 0.3, 1.0)
_CATCHES = (1.15, 0.9, 0.4)  # the fastest push that can be caught, at each of `CLUMSINESS`
_FIGHT = (1.0, 1.7), (3.6, 0.5)  # pushes, in times that speed; beats until each fells the body
_ALOFT = 0.3  # above the usual height, from which a body is in the air
_LOW, _FLAT = 0.56, 0.42  # shares of its height: a body has fallen; no help can lift it
_TILTED = 0.3  # the cosine of the hips' tilt at which a body has fallen
_OVER = 0.85  # it has also fallen with its centre this far beyond its feet, per unit of height
_STRANDED = 0.6  # or after these seconds of lying on something, with its feet off the ground


def level(real: Footing, guide: Guide, build: Build) -> float:
    """How much higher the real ground is than the clip's."""
    nearest = int(real.gaps.argmin())
    gap = real.gaps[nearest] if real.gaps[nearest] < build.leg else 0.0
    return float(real.soles[nearest, 0, 2] - gap - guide.floor)


def shaken(stance: Stance, speed: float, clumsiness: float, build: Build, fps: float) -> Stance:
    """`stance` after a frame in which pushes left the body at `speed`; 0 if there were none.

    A body that is too fast to catch fights for a few steps, and for fewer the harder the push.
    """
    most = np.interp(clumsiness, CLUMSINESS, _CATCHES) * (EARTH_GRAVITY * build.unit) ** 0.5
    shock = max(stance.shock, speed / most)
    spent = (shock > 1) / (np.interp(shock, *_FIGHT) * build.beat * fps)
    return replace(stance, shock=shock, spent=stance.spent + spent)


def is_too_high(stepper: Stepper, height: float) -> bool:
    """Whether the legs cannot reach the ground, with the centre of mass at `height` over it."""
    usual = stepper.guide.centre[2] - stepper.guide.floor
    return bool(height > usual + _ALOFT * stepper.build.leg)


def is_calm(stepper: Stepper) -> bool:
    build, guide, speed = stepper.build, stepper.guide, float(rot.length(stepper.speed))
    if stepper.stance.age < _LEAST_TIME or rot.length(stepper.stance.lean) > 0.15:
        return False
    bears = stepper.planted & (stepper.real.gaps < _HOME * build.unit)
    if not bears.any() or stepper.stance.sink > 2 * _HOME * build.unit:
        return False
    away = float(rot.length(stepper.offsets[bears]).max())
    if guide.is_standing:
        away = float(rot.length(stepper.offsets.mean(0)))
        return stepper.is_tidy and speed < _STILL * build.brisk and away < _HOME * build.unit
    if guide.stride < 1 or any(foot.step and foot.step.frames for foot in stepper.stance.feet):
        return False
    leeway = 1 + float(rot.length(guide.walk)) / build.brisk / 2
    wrong = float(rot.length(stepper.speed - stepper.drift))
    is_there = (
        stepper.destination is None
        or rot.length((stepper.destination.place - stepper.real.centre) * LEVEL)
        < 3 * _HOME * build.unit
    )
    is_straight = abs(stepper.stance.heading) < 0.05 or not guide.walk.any()
    return bool(
        is_there
        and is_straight
        and wrong < _IN_STEP[0] * build.brisk * leeway
        and away < _IN_STEP[1] * build.unit * leeway
    )


def resting_place(stepper: Stepper, course: Course) -> Pose | None:
    """The move that takes `course` to the real feet, or None if none is needed."""
    build, guide, planted = stepper.build, stepper.guide, stepper.planted | ~stepper.planted.any()
    angle = 0.0 if guide.walk.any() else stepper.stance.heading + stepper.twists[planted].mean()
    turn, own = rot.about_up(angle), build.ankles(course.pose).position[planted].mean(0)
    place = (guide.ankles.position[0] + stepper.offsets)[planted].mean(0)
    rise = stepper.stance.level * (abs(stepper.stance.level) > build.character.sink)
    is_there = rot.length((place - own) * LEVEL) < _HOME * build.unit and abs(angle) < 0.1
    if (is_there and not rise) or build.character.loop:
        return None
    return Pose((place - rot.rotate(turn, own)) * LEVEL + UP * rise, turn)


def pace(stepper: Stepper, is_aloft: bool) -> float:
    """The clip's pace on the next frame. In the air it plays on to a footfall, and waits there."""
    guide, course = stepper.guide, stepper.guide.course
    if not guide.walk.any():
        return 1.0
    if is_aloft:
        rows = course.clip.derived(_footfalls)
        due = rows[rows >= course.playhead + course.pace - 0.5]
        return float(np.clip(due[0] - course.playhead - course.pace, 0, 1)) if len(due) else 1.0
    velocity, way = stepper.real.velocity - stepper.real.ride, rot.unit(guide.walk)
    aside = abs(rot.cross(velocity, way)[2]) / stepper.build.brisk
    goal = np.clip((1 + velocity @ way / rot.length(guide.walk) + aside) / 2, *_PACE)
    goal = min(goal, _RUNNING_PACE) if guide.is_running else goal
    last = course.pace if course.pace >= _PACE[0] else goal
    return float(last + (goal - last) * min(2 / (stepper.build.beat * stepper.fps), 1))


def stride(stepper: Stepper) -> float:
    """The share of their length that the clip's steps need, at the body's speed and pace."""
    guide, last = stepper.guide, stepper.stance.stride
    if not guide.walk.any() or guide.course.pace < _PACE[0]:
        return last
    along = (stepper.real.velocity - stepper.real.ride) @ guide.walk / (guide.walk @ guide.walk)
    goal = np.clip(1.1 * along / guide.course.pace, _SHORTEST[guide.is_running], 1)
    return float(
        last + np.clip(goal - last, *np.array([-1, 1]) / (2 * stepper.build.beat * stepper.fps))
    )


def is_lost(stepper: Stepper) -> bool:
    """Whether the clip's steps cannot catch the body, while balancing steps still could."""
    guide, brisk = stepper.guide, stepper.build.brisk
    if guide.is_standing:
        return False
    if not can_be_followed(guide.course):
        return True
    if not guide.walk.any():
        return bool(stepper.planted.any() and rot.length(stepper.speed) > _SIDEWAYS * brisk / 2)
    velocity, way = (stepper.real.velocity - stepper.real.ride) * LEVEL, rot.unit(guide.walk)
    is_off = (
        abs(rot.cross(velocity, way)[2]) > _SIDEWAYS * brisk or velocity @ way < -_BACKWARD * brisk
    )
    return bool(is_off and rot.length(velocity) < _RUNNING * brisk)


def fall(stepper: Stepper, crouch: float, stranded: float) -> int:
    """0 if the body is up, 1 if it has fallen, and 2 if no help could lift it again."""
    height, over = _posture(stepper, crouch)
    turn = rot.multiply(stepper.real.root.rotation, rot.inverse(stepper.guide.world.rotation[0]))
    upright = rot.rotate(turn, UP)[2]
    if height < _FLAT or stranded > _STRANDED:
        return 2
    return int(height < _LOW or upright < _TILTED or over > _OVER or stepper.stance.spent >= 1)


def peril(stepper: Stepper, crouch: float) -> float:
    """From 0 to 1: how near the body is to a fall."""
    height, over = _posture(stepper, crouch)
    return float(max(ease(height, 0.82, 0.72), ease(over, 0.35, 0.55)))


def _posture(stepper: Stepper, crouch: float) -> tuple[float, float]:
    """The body's height as a share of the clip's; and its overhang past its feet, per height."""
    real, guide = stepper.real, stepper.guide
    height = max(real.centre[2] - real.soles[..., 2].min(), 1e-3)
    own = guide.centre[2] - guide.soles[..., 2].min()
    over = rot.length(beyond(stepper.centre, real.soles)) - rot.length(
        beyond(guide.centre, guide.soles)
    )
    return float((height + crouch) / own), float(over / height)


def _footfalls(clip: Clip) -> Array:
    stands = clip.derived(standing)
    return np.flatnonzero((stands[1:] & ~stands[:-1]).any(1)) + 1
