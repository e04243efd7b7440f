"""Works out the force and torque that a body wants, and how much of them its contacts can give.

Some help comes from outside the scene: the soles count as larger than they are, the root's motor
still rights the body with a small torque, and the clip's own acceleration is supplied.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..legs.build import Build, beyond
from ..legs.outcome import CLUMSINESS
from ..legs.pressing import share_out, total
from ..legs.stepper import Stepper
from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.rotation import LEVEL, UP, Array
from ..model.command import Support
from ..model.shot import EARTH_GRAVITY
from .footing import load
from .senses import Senses

# Lengths are in heights of the centre of mass. Triples go from sure-footed to clumsy.
_MARGIN = 0.04  # the least by which the soles count as larger
# The margin of a fast body, and the speeds over which it grows, in sqrt(gravity * `Build.unit`).
_MOST_MARGIN, _FAST = (0.26, 0.13, 0.04), (0.4, 0.85)
_SPARE = 0.015  # more margin for pressing than for stepping, or a body could hang at the edge
_RIGHTING = (0.2, 0.12, 0.05)  # the root's most torque, as a lever for the body's weight
_SPARED = 3.0  # times that torque, for a character that must not fall
_NEAR = 0.018  # `Build.unit`: a sole this near to the ground bears weight
_OFF_COURSE = (0.35, 0.15)  # legs of height above the clip's: fully off course; fully on course
_PALM = 0.13  # sizes from the wrist: what touches further out is a weapon, and bears no weight
_SLIPPERY = 0.2  # the friction counted on for a hand, a knee or the seat
_LEAST_GRIP, _TRUST = 0.35, 0.9  # the least friction counted on; the share of the real one
_BRAKING, _HARDEST = 2.2, 0.8  # the level braking rate, in omegas; the most braking, in gravities
_LETTING_GO = 0.08  # the most braking during the first catching step, in gravities
_SPRING, _RISE = 2.5, 0.28  # the vertical spring's rate per beat; top speed up, in `Build.brisk`
_GIVE = (0.3, 0.18)  # legs of height in which a landing is stopped: usually; by a runner
_PRESS, _LANDING = 2.0, 6.5  # weights that the legs can push with: standing; landing fast
_TURN, _MOST_TORQUE = 1.8, 0.25  # the righting rate per beat; the most torque, as a weight's lever


@dataclass(frozen=True)
class Help:
    margin: float
    righting: float  # newton metres
    is_spared: bool  # whether the character gets extra help because it must not fall

    @classmethod
    def given(cls, build: Build, speed: float, clumsiness: float, may_fall: bool) -> "Help":
        """The help for a body. It grows with the `speed` to lose, and with short legs."""
        stubby = max(0.7 * build.tall - build.leg, 0) + build.tall * 0.4 * (len(build.legs) > 2)
        least = _MARGIN * build.tall + stubby / 8
        fast = ease(speed / (EARTH_GRAVITY * build.unit) ** 0.5, *_FAST)
        most = float(np.interp(clumsiness, CLUMSINESS, _MOST_MARGIN)) * (build.tall + 2 * stubby)
        margin = least + max(most - least, 0) * fast
        arm = float(np.interp(clumsiness, CLUMSINESS, _RIGHTING)) * (build.tall + 2 * stubby)
        more = 0.0 if may_fall else max(speed - _FAST[1] * build.brisk, 0) / build.omega
        arm *= 1 if may_fall else 1 + (_SPARED - 1) * fast
        return cls(margin + more, arm * build.character.weight, more > 0)


@dataclass(frozen=True)
class Aim:
    """What the character wants of its body on this frame."""

    height: float  # of the centre of mass
    tilt: Array  # the turn in the world that would set the body upright
    strength: float
    alertness: float
    is_aloft: bool
    rescue: float  # the share of the missing force that is given as help, to prevent a fall
    is_pressed: bool  # see `Support`


def bearing(stepper: Stepper, planted: Array) -> tuple[Array, Array]:
    """(legs,): which `planted` feet bear weight in this frame, and from what share of it on."""
    real = stepper.real
    gaps = real.gaps - _NEAR * stepper.build.unit
    drop = max(real.ride[2] - real.velocity[2], 1e-9) / stepper.fps
    delays = np.clip((gaps + _NEAR * stepper.build.unit / 2) / drop, 0, 1) * (gaps > 0)
    return planted & (gaps < drop), delays


def support(
    stepper: Stepper, senses: Senses, aim: Aim, given: Help, steps: int
) -> tuple[Support, Array]:
    """This frame's `Support`, and the acceleration that it should give the centre of mass."""
    build, real, character = stepper.build, stepper.real, senses.character
    gravity = senses.surroundings.shot.gravity_at(senses.frame)
    mass = character.mass + load(senses)[0]
    bears, delays = bearing(stepper, stepper.planted & (not aim.is_aloft))
    centre = real.centre + (real.velocity - real.ride) / (2 * stepper.fps)
    legs = np.flatnonzero(bears)
    # The clip's own bobbing is the animator's, and may be beyond any legs.
    allowance = np.append(character.mass * stepper.guide.acceleration, np.zeros(3))
    wanted = _wanted(stepper, legs, aim, mass, gravity)
    bodies, places, points, normals, grips = _touches(
        stepper, senses, legs, wanted, centre, given, aim
    )
    forces = share_out(wanted, points - centre, normals, grips, build.tall)
    short = wanted - total(forces, points - centre)
    on_course = _on_course(stepper) * (not aim.is_aloft)
    # A runner's feet are down for only a few frames, so the root is given what they cannot.
    shares = np.maximum(aim.rescue, on_course * np.where(stepper.guide.is_running, 1, np.eye(6)[2]))
    unseen = on_course * allowance + shares * short
    unseen[3:] += rot.cross(points - places, forces).sum(0)

    touching, rows = np.unique(bodies, return_inverse=True)
    wrenches = np.zeros((len(touching), 6))
    torques = rot.cross(places - senses.pose.position[bodies], forces)
    np.add.at(wrenches, rows, np.hstack([forces, torques]))
    starts = np.zeros(len(character.bodies))
    starts[build.feet] = delays
    shares = np.clip(np.arange(1, steps + 1)[:, None] - steps * starts[touching], 0, 1)
    result = Support(
        touching,
        shares[..., None] * wrenches,
        unseen,
        aim.is_pressed,
        given.righting * aim.strength * (1 + 3 * aim.is_aloft),
    )
    force = result.wrenches[..., :3].sum(1).mean(0) + unseen[:3]
    return result, force / mass + gravity


def _wanted(stepper: Stepper, legs: Array, aim: Aim, mass: float, gravity: Array) -> Array:
    build, real, guide = stepper.build, stepper.real, stepper.guide
    rate = _BRAKING * build.omega * aim.alertness
    level = rate * (stepper.wanted_speed() - stepper.speed) - real.felt * LEVEL
    level = rot.at_most(
        level,
        EARTH_GRAVITY * (min(real.frictions.min(), 1) * 0.6 if guide.is_running else _HARDEST),
    )
    if any(foot.step and foot.step.is_first for foot in stepper.stance.feet):
        level = rot.at_most(level, _LETTING_GO * EARTH_GRAVITY)
    rate, sinking = _SPRING / build.beat, (real.ride + guide.velocity - real.velocity)[2]
    climb = min(rate / 2 * (aim.height - real.centre[2]), _RISE * build.brisk)
    give = _GIVE[guide.is_running] * build.leg
    room = max(real.centre[2] - aim.height + give, give / 4)
    lift = max(2 * rate * (climb + sinking), sinking**2 / (2 * room) if sinking > 0 else -np.inf)
    force = level - gravity + UP * (lift - real.felt[2])
    most = _PRESS + (_LANDING - _PRESS) * ease(sinking / build.brisk, 0.3, 0.6)
    if len(legs) and guide.is_standing:  # a leg that is straight can push no further
        spans = (real.hips - real.ankles.position)[legs]
        is_leaving = rot.dot(spans, real.velocity - real.ride) > 0
        most += (1 - most) * ease(stepper.stretches[legs] * is_leaving, 0.95, 0.985).min()
    most = EARTH_GRAVITY * most * max(aim.strength, 0.7)
    force[2] = min(
        max(force[2], 0),
        most * build.character.mass / mass
        + EARTH_GRAVITY * 0.5 * (1 - build.character.mass / mass),
    )
    rate = _TURN / build.beat
    torque = build.inertia * rate * (rate * aim.tilt - 2 * stepper.spin) * [1, 1, 0.05]
    torque = rot.at_most(torque, _MOST_TORQUE * build.character.weight * build.tall)
    return np.concatenate([mass * force, torque])


def _on_course(stepper: Stepper) -> float:
    """From 0 to 1: how well the real ground matches that of a clip that takes steps."""
    guide, leg = stepper.guide, stepper.build.leg
    if guide.is_standing:
        return 0.0
    excess = stepper.real.gaps - (guide.soles[:, 0, 2] - guide.floor)
    return float(ease(float(excess[guide.stands | ~guide.stands.any()].min()) / leg, *_OFF_COURSE))


def _touches(
    stepper: Stepper,
    senses: Senses,
    legs: Array,
    wanted: Array,
    centre: Array,
    given: Help,
    aim: Aim,
) -> list[Array]:
    """For each contact point: its body, real place, place with help, normal and friction."""
    build, real, found = stepper.build, stepper.real, list[tuple[ArrayLike, ...]]()
    margin = given.margin + _SPARE * build.tall * (
        1 + 3 * stepper.is_tidy * ease(stepper.stance.age)
    )
    lift = max(wanted[2], 0.1 * build.character.weight)
    for leg in legs.tolist():
        soles, pads = real.soles[leg], real.ankles[leg].apply(build.pads[leg])
        rise = (pads[0] - pads[1]) @ real.normals[leg]
        pads = pads if abs(rise) < _NEAR * build.unit else pads[[int(rise > 0)] * 2]
        middle = pads.mean(0)
        # The first point is the sole's lowest. It counts as being where it is needed most.
        needed = centre + (wanted[:3] * (middle - centre)[2] + rot.cross(UP, wanted[3:])) / lift
        points = (soles + stepper.excuses[leg]) * LEVEL + UP * middle
        hull = (
            stepper.support(legs)
            if stepper.guide.is_standing and len(legs) < len(build.legs)
            else points
        )
        points[0] = (needed - beyond(needed, hull, margin)) * LEVEL + UP * middle
        places = pads[rot.length(points[:, None] - stepper.excuses[leg] - pads).argmin(1)]
        grip = min(_TRUST * real.frictions[leg], 0.8)
        grip = grip if aim.rescue else max(grip, _LEAST_GRIP)
        normals = np.tile(real.normals[leg], (len(soles), 1))
        found.append(
            (
                np.full(len(soles), build.feet[leg]),
                places,
                points,
                normals,
                np.full(len(soles), grip),
            )
        )
    hands = {body for arm in build.anatomy.arms for body in arm.extremity}
    seats = {0, *(body for leg in build.legs for body in leg.segments)} - set(build.feet)
    for contact in senses.contacts:
        body, point, normal = contact.body, contact.point, contact.normal
        # A hand presses with its wrist, since a torque would spin it up if it slipped.
        place = senses.pose.position[body] if body in hands else point
        is_firm = contact.other in senses.surroundings.fixed and normal[2] > -0.1
        is_firm &= rot.length(point - place) < _PALM * build.character.size
        is_fit = body in hands or (contact.is_ground and body in seats)
        if is_firm and is_fit and (contact.is_ground or normal @ wanted[:3] > 0):
            found.append(([body], [place], [point], [normal], [_SLIPPERY]))
    none = np.zeros(0, int), *np.zeros((3, 0, 3)), np.zeros(0)
    return [np.concatenate(parts) for parts in zip(none, *found, strict=True)]
