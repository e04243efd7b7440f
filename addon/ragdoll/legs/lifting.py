"""Which feet step, and when."""

from dataclasses import replace

import numpy as np

from ..maths import rotation as rot
from ..maths.rotation import Array
from .build import beyond
from .placing import ABREAST, CROSSING, PASSING, landing
from .stance import Stance, Step
from .stepper import LOOSE, ONWARD, Stepper

# Lengths are in legs, and times in `Build.beat`.
_STEP_TIME, _LONGER = 0.79, 0.35  # the time of a catching step; more for each leg of its length
_QUICKEST, _STROLL_TIME = 0.7, 1.12  # the least time of a catching step; the time of any other step
_UNDER_WAY = 0.25  # the share of a step that counts as done, for a foot that is already in the air
_LIFT, _HIGHER = 0.06, 0.08  # the height of a step; more for each leg of its length
_HIGHEST = 0.2  # the most height: a short leg that folds further points its toes into the ground
_SHUFFLE = 0.8  # share of the lift for a calm step back: a high knee would push off from a wall
_TRAIL = 0.5  # plus a foot's width: how far a foot may be left behind when the other lands
_LATE = 0.85  # the share of a step from which the other foot may leave the ground too
_STUCK = 4.0  # how long the body tries to get over one foot before the other steps anyway
_THIGH = 0.2  # `Build.unit`: the room that one leg needs to pass the other, which stubby ones lack
_NARROW = 0.18  # with less room between the feet, a step to the side is taken with the near foot
_LANDING = 0.5  # `Build.brisk`: a body that comes down faster needs both feet


def lifted(stepper: Stepper, is_alert: bool) -> Stance:
    """The stance, with the steps that begin on this frame."""
    stance, build = stepper.stance, stepper.build
    if not stepper.guide.is_standing:
        is_own = any(foot.step and foot.step.frames for foot in stance.feet)
        legs = np.flatnonzero(stepper.planted & ~stepper.guide.stands & (not is_own))
        return _begun(stepper, legs, Step(0))
    swinging = [g for g, legs in enumerate(build.groups) if not stepper.planted[legs].all()]
    for group in swinging:  # a step that the clip began becomes a catching step
        if any(not step.frames for leg in build.groups[group] if (step := stance.feet[leg].step)):
            return _catch(stepper, group, _UNDER_WAY)
    if swinging:
        group = swinging[0] ^ 1
        is_due = len(swinging) == 1 and _is_left_behind(stepper, group)
        return _catch(stepper, group) if is_due else stance
    if (stepper.real.ride - stepper.real.velocity)[2] > _LANDING * build.brisk:
        return stance
    if stepper.outside.any():
        return _catch(stepper, _first(stepper)) if is_alert else stance
    stays = stepper.staying()
    is_loose = stepper.loose[stays ^ 1]
    is_over = not beyond(
        stepper.capture, stepper.support(build.groups[stays]), stepper.margin
    ).any()
    is_over |= stance.shifted > _STUCK * build.beat
    if is_loose or (is_over and not stepper.is_tidy and not stepper.is_coming_up):
        way = stepper.usual_home(stays) - stepper.homes[stays ^ 1]
        frames = _STROLL_TIME * build.beat * stepper.fps
        is_backward = rot.cross(way, stepper.guide.left)[2] < 0
        lift = _lift(stepper, way) * (_SHUFFLE if is_backward else 1)
        step = Step(frames, lift, crossing=_crosses(stepper, stays ^ 1))
        stance = _begun(stepper, build.groups[stays ^ 1], step)
        steps = stance.steps + bool(rot.length(stepper.onward(stays)) < ONWARD * build.unit)
        return replace(stance, last=stays ^ 1, steps=steps)
    if stepper.is_tidy:
        return stance if stance.bearer < 0 else replace(stance, bearer=-1, shifted=0.0)
    return replace(stance, bearer=stays, shifted=stance.shifted + 1 / stepper.fps)


def _first(stepper: Stepper) -> int:
    """The group of legs to catch the body with: the one behind, unless it would have to cross."""
    if len(loose := np.flatnonzero(stepper.loose)) == 1:
        return int(loose[0])
    if stepper.stance.last >= 0 and not stepper.stance.steps:
        return stepper.stance.last ^ 1
    costs = stepper.middles @ rot.unit(stepper.outside)
    is_narrow = np.ptp(costs) < _NARROW * stepper.build.unit + ABREAST * stepper.build.width
    aside = rot.unit(stepper.outside) @ stepper.guide.left
    if (
        len(stepper.build.legs) == 2
        and is_narrow
        and abs(aside) > 0.7
        and not _crosses(stepper, int(costs.argmin()))
    ):
        return int(costs.argmax())
    return int(costs.argmin())


def _crosses(stepper: Stepper, group: int) -> int:
    """1 if `group` has to cross in front of the other leg, -1 if behind, and else 0."""
    build, left = stepper.build, stepper.guide.left
    side, front = build.sides[group] * left, rot.cross(left, rot.UP)
    if len(build.legs) > 2:  # a diagonal pair always has a leg on the far side
        return int(abs(stepper.speed @ left) > CROSSING * build.brisk / 2)
    apart = (stepper.middles[group] - stepper.middles[group ^ 1]) / build.leg
    if apart @ side < 0:  # the legs are crossed already, so the foot goes back the way it came
        return 1 if apart @ front > 0 else -1
    across = (stepper.middles[group ^ 1] - stepper.capture) @ side
    if (
        across < CROSSING * build.unit
        or max(build.width, _THIGH * build.unit) > PASSING * build.leg
        or -stepper.speed @ side < rot.length(stepper.speed) / 2
    ):
        return 0
    return 1 if (apart + rot.unit(stepper.speed)) @ front > -0.4 else -1


def _catch(stepper: Stepper, group: int, done: float = 0.0) -> Stance:
    build, legs, crossing = stepper.build, stepper.build.groups[group], _crosses(stepper, group)
    is_first = stepper.is_tidy
    way = landing(
        stepper, group, build.beat, Step(0, is_catch=True, crossing=crossing, is_first=is_first)
    ) - stepper.offsets[legs].mean(0)
    seconds = (_STEP_TIME + _LONGER * min(float(rot.length(way)) / build.leg, 1)) * build.beat
    behind = (stepper.centre - stepper.middles[group ^ 1]) @ rot.unit(stepper.speed)
    speed = float(rot.length(stepper.speed))
    hurried = (_TRAIL * build.leg + build.width - behind) / (speed + 1e-9)
    seconds = max(min(seconds, hurried), _QUICKEST * build.beat)
    frames = seconds * stepper.fps
    step = Step(
        frames,
        _lift(stepper, way) * (1 - 2 * done),
        done * frames,
        None,
        not done,
        crossing,
        is_first,
    )
    return replace(_begun(stepper, legs, step), last=group, steps=0)


def _lift(stepper: Stepper, way: Array) -> float:
    build = stepper.build
    lift = (_LIFT + _HIGHER * min(float(rot.length(way)) / build.leg, 1)) * build.unit
    return min(lift, _HIGHEST * build.leg)


def _is_left_behind(stepper: Stepper, group: int) -> bool:
    """Whether `group` trails so far that it must step before the other group lands."""
    legs = stepper.build.groups[group]
    step = stepper.stance.feet[stepper.build.groups[group ^ 1][0]].step
    real, is_late = stepper.real, step is not None and step.age > _LATE * step.frames
    is_fast = rot.length(stepper.speed) > stepper.build.brisk / 2
    is_off = (
        real.gaps[legs].min() > LOOSE * stepper.build.unit / 3
        or stepper.stretches[legs].min() > 0.99
    )
    return bool(is_late and is_fast and is_off)


def _begun(stepper: Stepper, legs: Array, step: Step) -> Stance:
    feet = (replace(f, step=step) if i in legs else f for i, f in enumerate(stepper.stance.feet))
    return replace(stepper.stance, feet=tuple(feet), bearer=-1, shifted=0.0)
