"""What a way up asks of the parts that touch the ground, as terms for the optimiser."""

from dataclasses import dataclass, replace

import numpy as np

from ...fitting.limbs import Anatomy, Limb
from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.pose import Pose
from ...maths.rotation import LEVEL, UP, Array
from ...model.shot import EARTH_GRAVITY, STANDABLE
from ..optimiser.contact import Touches
from ..optimiser.physique import Physique
from ..optimiser.search import Term
from ..optimiser.support import Bearing, Masses, Support, Supported
from ..optimiser.trial import Trial
from .postures import Contact, beat, weapon_of
from .script import PEEL, RATE, Script
from .way import Fallen

# Errors that all cost 1. In sizes, and for sliding in sizes a row:
_HOVER, _SLIDE, _DRAG = 0.005, 0.0009, 0.004
# In weights, and the torque in weights times sizes. A cost on each push spreads the load.
_UNSEEN_FORCE, _UNSEEN_TORQUE, _PUSH = 0.06, 0.02, 0.15

_NEAR = 0.012  # sizes from the ground, within which a part drags on it
_DOWN, _STAYING = 0.03, 0.5  # sizes from it, within which a part is down; how firmly it stays
_FIRMEST = 8.0  # times as much as the heaviest part, that the one drags which bears most
_STEP, _REACH_UP = 0.15, 0.33  # sizes off the floor, beyond which no foot is put down; no hand
_HAND_OVER = 0.45  # beats in which a hand or a knee sheds its load, before it leaves
# How firmly each lies. A thigh may be lower than the seat; lifting a hand must not lift the chest.
_LYING = {"seat": 0.3, "sitting": 0.7, "chest": 0.6}


@dataclass(frozen=True)
class Sketch:
    """A script at some `times`. Its first row is how the body lies, and stays as it is."""

    fallen: Fallen
    script: Script
    times: Array
    joints: Pose
    is_still: bool = False  # whether each row is a pose by itself


def touching(sketch: Sketch, trial: Trial) -> list[Term]:
    """With the ground as it is under `trial`."""
    physique, script, times = sketch.fallen.physique, sketch.script, sketch.times
    if not (contacts := script.contacts()):
        return [_lying(sketch, trial)]
    each = (_touch(sketch, contact) for contact in contacts)
    bodies, parts, presses, holds, loads = map(np.array, zip(*each, strict=True))
    normals = np.tile(rot.unit(UP - sketch.fallen.site.slope), (len(times), len(bodies), 1))
    holds = np.minimum(holds.T[1:], holds.T[:-1]) * (not sketch.is_still)
    scales = presses.T / (_HOVER * physique.size), holds / (_SLIDE * physique.size)
    touches = Touches(bodies, parts, normals, np.zeros(normals.shape[:2]), *scales)
    touches = replace(touches, levels=_levels(sketch.fallen, trial, touches, contacts))

    # Until its contacts take over, whatever lies on the ground bears it too.
    lying, poised = _lying(sketch, trial), script.way.route.poised
    is_down = ease(lying.gaps(trial.points).min(-1), _DOWN * physique.size, _NEAR * physique.size)
    lies = (
        is_down
        * ease(times, max(poised, script.way.times[1]) + 0.3, max(poised, script.way.times[1]))[
            :, None
        ]
    )
    poise = (
        (1 - script.fidelity(times))
        * (loads.sum(0) + lies.sum(1)).clip(0, 1)
        * (times >= script.way.slides_until)
    )
    slack = np.repeat([_UNSEEN_FORCE, _UNSEEN_TORQUE * physique.size], 3)
    support = Support.of(trial, touches, _PUSH * loads.T, _NEAR * physique.size, 0.0)
    support = support.joined(Support.of(trial, lying, _PUSH * lies, _NEAR * physique.size, 0.0))
    bearing = Bearing(support, slack / np.sqrt(poise.clip(1e-12))[:, None])
    rate = 0.0 if sketch.is_still else 1 / (times[1] - times[0]) / beat(physique)
    supported = Supported(Masses.of(physique, len(times)), rate, -EARTH_GRAVITY * UP, (bearing,))
    return [lying, touches, supported]


def _levels(fallen: Fallen, trial: Trial, touches: Touches, contacts: list[Contact]) -> Array:
    """Along their normals: of the ground under each contact, or of the furniture's top."""
    site, size = fallen.site, fallen.physique.size
    lowest = touches.gaps(trial.points).argmin(-1)
    spots = trial.points[np.arange(len(lowest))[:, None], touches.bodies, lowest]
    rises = site.rise(spots)
    highest = [_REACH_UP if contact.part == "hand" else _STEP for contact in contacts]
    rises *= (rises / size < highest) & (rises / size > -_STEP)
    if any(is_high := [contact.is_high for contact in contacts]):
        rises = np.where(is_high, site.perch, rises * (rises < site.perch / 2))
    grounds = spots * LEVEL + (site.floor(spots) + rises)[..., None] * UP
    return np.asarray(rot.dot(grounds, touches.normals) + fallen.physique.skin)


def _lying(sketch: Sketch, trial: Trial) -> Touches:
    """Whatever is lowest is on the ground, and whatever is on the ground drags on it."""
    physique, times, size = sketch.fallen.physique, sketch.times, sketch.fallen.physique.size
    bodies = np.flatnonzero(physique.solid)
    points, rough = trial.points[:, bodies], np.sqrt((1 - sketch.script.fidelity(times)).clip(0))
    gaps, normals = sketch.fallen.site.gaps(points)
    normals = np.broadcast_to(normals, points.shape)
    heights = np.where(normals[..., 2] > STANDABLE, gaps - physique.skin, size)
    at = *np.indices(gaps.shape[:2]), heights.argmin(-1)
    lows, ups, masses = heights[at], normals[at], physique.shares[bodies] / physique.shares.max()
    # What is down both as it lies and in the first posture stays down, or nothing would bear it.
    first = int(np.searchsorted(times, sketch.script.way.times[1]))
    stays = (lows[[0, first]] < _DOWN * size).all(0) & (np.arange(len(times)) < first)[:, None]
    stays &= sketch.script.way.mark is None
    press = np.maximum(lows == lows.min(1, keepdims=True), _STAYING * stays)
    if sketch.script.way.mark is not None:  # as it slides, its trunk lies on whatever is under it
        trunk = np.isin(bodies, (0, sketch.fallen.anatomy.chest)) & (lows < _STEP * size)
        slides = ease(times, times[first], times[first] - 0.4)[:, None]
        press = np.maximum(press, _LYING["seat"] * trunk * slides)
    press = press * rough[:, None] / (_HOVER * size)
    site, is_steady = sketch.fallen.site, times[:, None] >= sketch.script.way.slides_until
    is_below = site.over(points[at])[..., 2] < site.perch - _STEP * size  # as it slides off a table
    holds = np.where(is_steady, masses, is_below) * (not sketch.is_still)
    is_foot = np.isin(
        bodies, [body for leg in sketch.fallen.anatomy.legs for body in leg.extremity]
    )
    is_up = sketch.fallen.is_half_up(trial.world)[:, None] & is_steady & (not sketch.is_still)
    is_down = ease(lows, _NEAR * size, 0.0)
    # One part bears most and stays put, or they would all slide a little.
    firmest = (is_down * (masses + stays)).argmax(1, keepdims=True) == np.arange(len(bodies))
    holds = np.where(firmest & is_steady & (not sketch.is_still) | is_foot & is_up, _FIRMEST, holds)
    drags = np.sqrt(is_down * holds) * rough[:, None] / (_DRAG * size)
    # Past an edge, the rest of a body may hang below the plane on which it lies.
    over = rot.dot(points - points[at][:, :, None], ups[:, :, None])
    parts = np.abs(over - gaps + gaps[at][..., None]) < _NEAR * size
    levels = rot.dot(points[at], ups) - lows
    return Touches(bodies, parts, ups, levels, press, np.minimum(drags[1:], drags[:-1]))


def _touch(sketch: Sketch, contact: Contact) -> tuple[int, Array, Array, Array, Array]:
    """Its body and which of its points; and how firmly it presses, holds and bears."""
    physique, anatomy = sketch.fallen.physique, sketch.fallen.anatomy
    script, times, is_trunk = sketch.script, sketch.times, contact.part in _LYING
    start = contact.start if is_trunk else max(contact.start, script.way.times[1] + PEEL / 2)
    beyond = np.maximum(start - times, times - contact.end)
    hold = ease(beyond, PEEL + 1 / RATE, PEEL)
    press = np.sqrt(ease(beyond, 1 / RATE, 0.0)) * ease(times, script.stood + PEEL, script.stood)
    is_foot = contact.part in ("toes", "heel")
    load = hold * (is_foot or np.sqrt(ease(contact.end - times, 0.0, _HAND_OVER)))
    if is_trunk:  # it rolls, and it may slide
        body = anatomy.chest if contact.part == "chest" else 0
        press *= _LYING[contact.part]
        hold *= 0.3 * (times >= script.way.slides_until)
        return body, np.ones(physique.points.shape[1], bool), press, hold, load
    return *_part(physique, anatomy, script.limbs[contact.limb], contact.part), press, hold, load


def _part(physique: Physique, anatomy: Anatomy, limb: Limb, name: str) -> tuple[int, Array]:
    """A body, and which of its points make up the knee, toes, heel or hand."""
    body = {"knee": limb.segments[1], "toes": limb.extremity[-1]}.get(name, limb.foot)
    if name == "hand" and weapon_of(physique, anatomy, limb) is not None:  # it leans on that
        body = max(limb.extremity, key=lambda each: np.ptp(physique.points[each], axis=0).max())
    points = physique.outline(anatomy.rest)[body]
    if name == "knee":
        nearness = -rot.length(physique.points[body])
    elif name == "hand":
        nearness = np.zeros(len(points)) if limb.end is not None else physique.points[body, :, 1]
    else:
        nearness = points[:, 0] * (1 if name == "toes" else -1) - points[:, 2]
    return body, nearness >= nearness.max() - 0.4 * np.ptp(nearness)
