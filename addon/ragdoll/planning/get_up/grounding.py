"""Has the optimiser fit a script to the body and the place."""

from dataclasses import replace

import numpy as np

from ....progress import finish
from ...maths.easing import at_times, ease
from ...maths.pose import Pose
from ...maths.rotation import LEVEL, UP, Array
from ...model.joint_space import to_world
from ...model.shot import STANDABLE
from ..optimiser.contact import KeepOut
from ..optimiser.likeness import InPlace, Level, Small, WithinLimits
from ..optimiser.search import Search, Term, optimise
from ..optimiser.trial import Trial, changed
from ..smoothing import covering
from .postures import weapon_of
from .script import LEAD_IN, PEEL, RATE, STEP, Script
from .touching import Sketch, touching
from .way import Fallen

_MOST_ROWS = 400  # bounds what a very long action costs
_SETTLING = (Search(3), Search(3))  # what touches is looked at afresh for each
# The keys are all over one place, so the first search only shifts the whole body.
_SEARCHES = (Search(1, caution=0.002), *(Search(5, 0.15, kink=k) for k in (0.06, 0.05, 0.04, 0.03)))

# Errors that all cost 1. In radians:
_OFF_SKETCH, _KINK, _PAST_LIMIT = 0.3, 0.05, 0.005
_SLANT = 0.08  # of a long weapon, whose end would dig in and lever the body up
_FAITHFUL = 17.0  # times less off the sketch, where that is someone's animation
# In sizes:
_LURCH = 0.01  # a kink in the root's path
_STRAY = 0.004  # the root's shift in one row of someone's animation
_INSIDE, _OFF_MARK = 0.0015, 0.01

# In sizes:
_ELBOW_ROOM = 0.015  # that is kept from a wall
_BULGE = 0.008  # by which the skin of the seat leaves its shape, when the hips bend
_SEATED = (0.16, 0.1)  # of the hips over the ground, from which that of the thighs does too
_LEAST_LIFT = 0.02  # of a swing
_SHALLOW = 0.004  # that a plan may be in the ground
_LIFT = 0.085  # leg lengths by which a swing clears the ground


def grounded(fallen: Fallen, script: Script, fps: float) -> Pose:
    """(frames, bodies) in the world."""
    physique, way = fallen.physique, script.way
    if not way.is_action:  # rough angles leave a hand a long way up, so the keys are fitted first
        count = int((way.times < -STEP / 2).sum()) + 1
        keys = Sketch(fallen, script, way.times[:count], way.keys[:count], is_still=True)
        settled = changed(physique, keys.joints, _solved(keys, _SETTLING))
        script.way = replace(way, keys=Pose.join([settled[:-1], way.keys[count - 1 :]]))
    first, span = way.times[0], script.end - way.times[0]
    count = min(round(span * RATE), _MOST_ROWS)
    times = np.linspace(first, script.end, count + 1)
    change = _solved(Sketch(fallen, script, times, script.joints(times)), _SEARCHES)
    change = at_times(change, count * (script.times - first) / span)
    motion = to_world(physique.bodies, changed(physique, script.joints(script.times), change))

    # The motors would push on what is left in the ground, and throw the body.
    gaps, normals = fallen.site.gaps(physique.outline(motion)[:, physique.solid])
    depths = (-gaps * (normals[..., 2] > STANDABLE)).max((1, 2)) - _SHALLOW * physique.size
    lifts = covering(np.maximum(depths - max(depths[0], 0), 0), 0.08 * fps)
    lifts *= ease(np.arange(len(motion)) / fps, LEAD_IN, 2 * LEAD_IN)
    return Pose(motion.position + lifts[:, None, None] * UP, motion.rotation)


def _solved(sketch: Sketch, searches: tuple[Search, ...]) -> Array:
    physique, is_first = sketch.fallen.physique, np.arange(len(sketch.times)) == 0
    change = np.zeros((len(sketch.times), len(physique.freedoms)))
    lasting = [*_likeness(sketch), *_keeping_out(sketch)]
    for search in searches:
        terms = [*lasting, *touching(sketch, Trial(physique, sketch.joints, change))]
        change = finish(optimise(physique, sketch.joints, terms, search, change, is_first))
    return change


def _likeness(sketch: Sketch) -> list[Term]:
    physique, anatomy, way = sketch.fallen.physique, sketch.fallen.anatomy, sketch.script.way
    size, times, fidelity = physique.size, sketch.times, sketch.script.fidelity(sketch.times)
    turns = np.full((len(physique.bodies), 3), _OFF_SKETCH)
    turns[0] /= (physique.solid.sum() / 4) ** 0.5  # the root turns them all
    terms: list[Term] = [
        Small(0, physique.per_freedom(np.inf, turns) / _FAITHFUL ** fidelity[:, None]),
        WithinLimits(_PAST_LIMIT),
    ]
    is_low = ease(times, *way.times[:2]) * ease(times, 0.0, -STEP) * (not way.is_action)
    for arm in anatomy.arms:
        if (weapon := weapon_of(physique, anatomy, arm)) is not None:
            terms.append(Level(arm.foot, weapon, _SLANT / (is_low[:, None] + 1e-9)))
    if way.mark is not None:
        is_mark = np.arange(len(times)) == np.abs(times - way.mark).argmin()
        places = sketch.joints[:, :1].apply(physique.bodies.centres[:1])
        slack = np.where(is_mark[:, None, None] * LEVEL, _OFF_MARK * size, np.inf)
        terms.append(InPlace(np.zeros(1, int), places, slack))
    if not sketch.is_still:
        steady = physique.per_freedom(_STRAY * size, np.inf) / np.sqrt(fidelity[1:, None] + 1e-12)
        steady[0] = physique.per_freedom(_STRAY * size, _KINK) / 4  # it starts from rest
        smooth = np.tile(physique.per_freedom(_LURCH * size, _KINK), (len(times) - 2, 1))
        smooth[times[1:-1] < way.slides_until, :3] /= 3  # where no forces smooth it
        terms += [Small(1, steady), Small(2, smooth)]
    return terms


def _keeping_out(sketch: Sketch) -> list[Term]:
    physique, site, script = sketch.fallen.physique, sketch.fallen.site, sketch.script
    size, times = physique.size, sketch.times
    gathered = ease(times, *script.way.times[:2])[:, None]
    passing = np.where(physique.solid, 0, -np.inf) + 0 * gathered
    clearance = passing + physique.skin
    clearance[:, :1] += _BULGE * size * gathered
    thighs = [leg.hip for leg in sketch.fallen.anatomy.legs]
    hips = site.over(sketch.joints.position[:, :1])[..., 2] - site.rise(
        sketch.joints.position[:, :1]
    )
    clearance[:, thighs] += _BULGE * size * gathered * ease(hips / size, *_SEATED)
    for swing in (*script.way.route.swings, *script.steps):
        limb, margins = script.limbs[swing.limb], np.minimum(times - swing.start, swing.end - times)
        lift = max(_LIFT * limb.length, _LEAST_LIFT * size)
        clearance[:, limb.extremity] += lift * ease(margins, 0.0, 2 * PEEL)[:, None]
    bounds = [(site.gaps, clearance), (site.wall_gaps, passing + _ELBOW_ROOM * size)]
    terms: list[Term] = []
    for gaps, least in bounds[: 1 + site.is_walled]:
        # What starts too near has until the first posture to get clear.
        short = np.minimum(gaps(physique.outline(sketch.fallen.pose))[0].min(-1) - least[0], 0)
        terms.append(KeepOut(gaps, least + short * (1 - gathered), _INSIDE * size))
    return terms
