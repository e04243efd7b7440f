"""What a way up asks of the parts that touch the ground, as terms for the optimiser."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.pose import Pose
from ...maths.rotation import LEVEL, UP, Array
from ...model.anatomy import Limb
from ...model.shot import STANDABLE
from ..optimiser.balance import Balanced
from ..optimiser.contact import Touches
from ..optimiser.physique import Physique
from ..optimiser.search import Term
from ..optimiser.trial import Trial
from .postures import Contact, weapon_of
from .script import PEEL, RATE, Script
from .way import Fallen

# Errors that all cost 1. In sizes, and for sliding in sizes a row:
_HOVER, _SLIDE, _DRAG = 0.005, 0.0009, 0.004
_LEAN = 0.02  # of its weight beyond what bears it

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
    span: float = 0  # from row to row, in rows at `RATE`. At 0, each row is a pose by itself

    def holding(self, firmness: Array) -> Array:
        """The weights against sliding to each next row, of parts that hold so firmly on each."""
        return np.asarray(np.minimum(firmness[1:], firmness[:-1]) / (self.span or np.inf))

    @cached_property
    def contacts(self) -> list[Contact]:
        return self.script.contacts()

    @cached_property
    def bearers(self) -> tuple[Array, ...]:
        """What `_touch` gives, for all its contacts."""
        return tuple(map(np.array, zip(*(_touch(self, c) for c in self.contacts), strict=True)))

    @cached_property
    def fidelity(self) -> Array:
        return self.script.fidelity(self.times)


def touching(sketch: Sketch, trial: Trial) -> list[Term]:
    """The terms for what touches and for balance, with the ground as it is under `trial`."""
    physique, script, times = sketch.fallen.physique, sketch.script, sketch.times
    lying, lows, under = _lying(sketch, trial)
    if not sketch.contacts:
        return [lying]
    bodies, parts, presses, holds, loads = sketch.bearers
    normals = np.tile(sketch.fallen.site.up, (len(times), len(bodies), 1))
    holds = sketch.holding(holds.T)
    scales = presses.T / (_HOVER * physique.size), holds / (_SLIDE * physique.size)
    touches = Touches(bodies, parts, normals, np.zeros(normals.shape[:2]), *scales)
    lowest = touches.gaps(trial.points).argmin(-1)
    spots = trial.points[np.arange(len(lowest))[:, None], bodies, lowest]
    touches = replace(touches, levels=_levels(sketch, spots))

    # Until its contacts take over, whatever lies on the ground bears it too.
    poised = max(script.way.route.poised, script.way.times[1])
    lies = ease(lows / physique.size, _DOWN, _NEAR) * ease(times, poised + 0.3, poised)[:, None]
    loads, is_steady = np.hstack([loads.T, lies]), times >= script.way.slides_until
    poise = (1 - sketch.fidelity).clip(0) * loads.sum(1).clip(0, 1) * is_steady
    gaps = np.hstack([spots @ sketch.fallen.site.up - touches.levels, lows])
    bodies, spots = np.append(bodies, lying.bodies), np.hstack([spots, under])
    weights = np.sqrt(poise)[:, None] / (_LEAN * physique.size)
    return [lying, touches, Balanced.on(trial, bodies, spots, gaps, loads, weights)]


def _levels(sketch: Sketch, spots: Array) -> Array:
    """The height along the floor's normal of the ground or furniture under each contact."""
    fallen, contacts = sketch.fallen, sketch.contacts
    site, size = fallen.site, fallen.physique.size
    rises = site.rise(spots)
    highest = [_REACH_UP if contact.part == "hand" else _STEP for contact in contacts]
    rises *= (rises / size < highest) & (rises / size > -_STEP)
    if any(is_high := [contact.is_high for contact in contacts]):
        rises = np.where(is_high, site.perch, rises * (rises < site.perch / 2))
    grounds = spots * LEVEL + (site.floor(spots) + rises)[..., None] * UP
    return np.asarray(grounds @ site.up + fallen.physique.skin)


def _lying(sketch: Sketch, trial: Trial) -> tuple[Touches, Array, Array]:
    """Touches that keep the lowest body on the ground, and make all that is down drag on it.

    Also gives how high the lowest point of each body is over the ground, and where that is.
    """
    physique, times, size = sketch.fallen.physique, sketch.times, sketch.fallen.physique.size
    site, way, bodies = sketch.fallen.site, sketch.script.way, np.flatnonzero(physique.solid)
    points, rough = trial.points[:, bodies], np.sqrt((1 - sketch.fidelity).clip(0))
    gaps, normals = site.gaps(points)
    heights = np.where(normals[..., 2] > STANDABLE, gaps - physique.skin, size)
    normals = np.broadcast_to(normals, points.shape)
    at = *np.indices(gaps.shape[:2]), heights.argmin(-1)
    lows, ups, masses = heights[at], normals[at], physique.shares[bodies] / physique.shares.max()
    # What is down both as it lies and in the first posture stays down, or nothing would bear it.
    first = int(np.searchsorted(times, way.times[1]))
    stays = (lows[[0, first]] < _DOWN * size).all(0) & (np.arange(len(times)) < first)[:, None]
    stays &= way.mark is None
    press = np.maximum(lows == lows.min(1, keepdims=True), _STAYING * stays)
    if way.mark is not None:  # as it slides, its trunk lies on whatever is under it
        trunk = np.isin(bodies, (0, sketch.fallen.anatomy.chest)) & (lows < _STEP * size)
        slides = ease(times, times[first], times[first] - 0.4)[:, None]
        press = np.maximum(press, _LYING["seat"] * trunk * slides)
    press = press * rough[:, None] / (_HOVER * size)
    is_steady = times[:, None] >= way.slides_until
    is_below = site.over(points[at])[..., 2] < site.perch - _STEP * size  # as it slides off a table
    holds = np.where(is_steady, masses, is_below)
    feet = [body for leg in sketch.fallen.anatomy.legs for body in leg.extremity]
    is_foot = np.isin(bodies, feet)
    is_up = sketch.fallen.is_half_up(trial.centre)[:, None]
    is_down = ease(lows, _NEAR * size, 0.0)
    # One part bears most and stays put, or they would all slide a little.
    bears = ease(lows, _NEAR / 2 * size, 0.0) * (masses + stays)
    firmest = bears.argmax(1, keepdims=True) == np.arange(len(bodies))
    holds = np.where(is_steady & (firmest | is_foot & is_up), _FIRMEST, holds)
    drags = np.sqrt(is_down * holds) * rough[:, None] / (_DRAG * size)
    # Past an edge, the rest of a body may hang below the plane on which it lies.
    over = (points @ ups[..., None])[..., 0] - rot.dot(points[at], ups)[..., None]
    parts = np.abs(over - gaps + gaps[at][..., None]) < _NEAR * size
    levels = rot.dot(points[at], ups) - lows
    touches = Touches(bodies, parts, ups, levels, press, sketch.holding(drags))
    return touches, lows, points[at]


def _touch(sketch: Sketch, contact: Contact) -> tuple[int, Array, Array, Array, Array]:
    """A contact's body and points, and how firmly it presses, holds and bears on each row."""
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
    return *_part(physique, script.limbs[contact.limb], contact.part), press, hold, load


def _part(physique: Physique, limb: Limb, name: str) -> tuple[int, Array]:
    """A body, and which of its points make up the knee, toes, heel or hand."""
    body = {"knee": limb.segments[1], "toes": limb.extremity[-1]}.get(name, limb.foot)
    if name == "hand" and weapon_of(physique, limb) is not None:  # it leans on that
        body = max(limb.extremity, key=lambda each: np.ptp(physique.points[each], axis=0).max())
    points = physique.anatomy.rest[body].apply(physique.points[body])
    if name == "knee":
        nearness = -rot.length(physique.points[body])
    elif name == "hand":
        nearness = np.zeros(len(points)) if limb.end is not None else physique.points[body, :, 1]
    else:
        nearness = points[:, 0] * (1 if name == "toes" else -1) - points[:, 2]
    return body, nearness >= nearness.max() - 0.4 * np.ptp(nearness)
