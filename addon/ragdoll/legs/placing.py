"""Where a foot that steps is to land."""

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.rotation import LEVEL, Array
from .build import beyond
from .stance import Step
from .stepper import ROCKING, Stepper

# Lengths are in legs.
_REACH, _STRIDE = 0.54, 1.3  # at most: from the centre to a foot that lands, and between the feet
_SHORT = 0.6  # the share of that reach which legs lose when they cannot keep up
CROSSING, _ACROSS = 0.25, 0.5  # capture point this far past a foot: legs cross; the widest crossing
PASSING = 0.3  # how far ahead of the other foot, or behind it, a crossing foot passes
ABREAST = 1.4  # widths of a foot between two that pass
_ASIDE = 0.1  # by which a foot lands to its own side of the capture point
_CATCHING = (0.9, 0.3)  # share of the way to the capture point that a step goes: walking; running
_FURTHEST = 0.38  # the furthest that this moves a step of the clip


def landing(stepper: Stepper, group: int, seconds: float, step: Step) -> Array:
    """The offset from the guide for a group that lands in `seconds`."""
    build, omega, stays = stepper.build, stepper.build.omega, group ^ 1
    legs, own = build.groups[stays], stepper.own[group]
    away = beyond(stepper.capture, stepper.support(legs), stepper.margin)
    pivot, turn = stepper.capture - away, omega * seconds
    later = pivot + away * np.exp(turn)
    there = pivot + (stepper.centre - pivot) * np.cosh(turn) + stepper.speed / omega * np.sinh(turn)
    if not stepper.planted[legs].any():
        later = stepper.capture + stepper.speed * seconds
        there = stepper.centre + stepper.speed * seconds
    if step.is_first:  # a step is worth taking only if it gets somewhere
        way = later - stepper.homes[stays]
        later = later + rot.unit(way) * max(ROCKING * build.unit - rot.length(way), 0)
    usual = own + (later if step.is_catch else stepper.usual_home(stays))
    out = beyond(later, np.array([stepper.middles[stays], usual]), stepper.margin)
    catch = later + rot.at_most(own, max(_ASIDE * build.leg, build.width))
    goal = usual + (catch - usual) * ease(float(rot.length(out)), 0, _ASIDE * build.leg)
    reach = max(_REACH * build.leg, float(rot.length(own)))
    reach *= 1 - _SHORT * ease(stepper.stance.spent, 0, 0.3)
    wide = build.wide * build.sides[group] * stepper.guide.left
    there = there - stepper.lean + wide  # a leg reaches from where the body really is
    goal = there + rot.at_most(goal - there, reach)
    stride = _STRIDE * build.leg + float(rot.length(stepper.speed)) * build.beat / 4
    beside = stepper.middles[stays] + wide
    goal = beside + rot.at_most(goal - beside, stride)
    offset, leg = goal - own - stepper.guide.centre * LEVEL, int(build.groups[group][0])
    place = stepper.guide.ankles.position[0, leg] + offset
    aside = avoiding(stepper, leg, place[None], step.crossing)[0]
    return np.asarray(offset + aside * (len(build.legs) == 2))


def avoiding(stepper: Stepper, leg: int, places: Array, crossing: int) -> Array:
    """(places, 3): shifts that keep a foot clear of the other, on its own side or `crossing`."""
    build, ankles, left = stepper.build, stepper.guide.ankles.position[0], stepper.guide.left
    side, twin, width = build.sides[leg] * left, leg ^ 1, ABREAST * build.width
    apart, front = places - stepper.stance.feet[twin].pose.position, rot.cross(left, rot.UP)
    aside, along = apart @ side, apart @ front
    width = min(width, (ankles[leg] - ankles[twin]) @ side)
    if crossing:
        room = PASSING * build.leg * ease(aside, 2 * abs(width) + 1e-6, 0.0)
        ahead = crossing * np.maximum(room - crossing * along, 0) * (room > 0)
        back = np.maximum(-_ACROSS * build.leg - aside, 0)
        return np.asarray(np.outer(ahead, front) + np.outer(back, side))
    least = width - abs(width) * ease(np.abs(along) / build.leg, PASSING, 2 * PASSING)
    return np.outer(np.maximum(least - aside, 0), side)


def clip_landing(stepper: Stepper, seconds: float) -> Array:
    """The offset from the guide for a step of the clip that lands in `seconds`."""
    build = stepper.build
    share = np.interp(rot.length(stepper.guide.walk) / build.brisk, (0.5, 1), _CATCHING)
    ahead = share * (stepper.speed - stepper.drift / 3) / build.omega + stepper.lean
    return np.asarray(stepper.speed * seconds + rot.at_most(ahead, _FURTHEST * build.leg))
