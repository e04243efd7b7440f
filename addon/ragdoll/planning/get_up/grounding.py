"""Has the optimiser fit a script to the body and the place."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ....progress import finish
from ...maths.easing import at_times, ease
from ...maths.pose import Pose
from ...maths.rotation import LEVEL, UP, Array
from ...model.joint_space import to_world
from ...model.shot import STANDABLE
from ..optimiser.balance import Heavy
from ..optimiser.contact import KeepOut
from ..optimiser.likeness import InPlace, Level, Small, WithinLimits
from ..optimiser.search import Search, Term, optimise
from ..optimiser.trial import Trial, changed
from ..smoothing import covering
from ..tracks import sampled
from .postures import weapon_of
from .script import LEAD_IN, PEEL, RATE, STEP, Script
from .touching import Sketch, touching
from .way import Fallen, Way

_MOST_ROWS = 400  # bounds what a very long action costs
# What touches is looked at afresh for each search.
_SETTLING = (Search(2), Search(2))
# On every second row. The keys are all over one place, so the first only shifts the whole body.
_COARSE = (Search(1, caution=0.002), Search(5, 0.3, kink=0.24), Search(5, 0.25, kink=0.2))
# For each draft: the span of its rows, and its search. The second finds what hides between rows.
_DRAFTS = ((1.0, Search(5, 0.25, kink=0.04)), (0.5, Search(4, 0.2, kink=0.012)))

# Errors that all cost 1. In radians:
_OFF_SKETCH, _KINK, _PAST_LIMIT = 0.3, 0.05, 0.005
_SLANT = 0.08  # of a long weapon, whose end would dig in and lever the body up
_FAITHFUL = 17.0  # times less off the sketch, where that is someone's animation
# In sizes:
_LURCH = 0.01  # a kink in the root's path
_HEAVE, _FLICK = 0.004, 0.02  # likewise of the centre of mass; and of a hand or a foot
_STRAY = 0.004  # the root's shift in one row of someone's animation
_INSIDE, _OFF_MARK = 0.0015, 0.01

# In sizes:
_ELBOW_ROOM = 0.015  # that is kept from a wall
_BULGE = 0.008  # by which the skin of the seat leaves its shape, when the hips bend
_SEATED = (0.16, 0.1)  # of the hips over the ground, from which that of the thighs does too
_LEAST_LIFT = 0.02  # of a swing
_SHALLOW = 0.001  # that a plan may be in the ground
_LIFT = 0.085  # leg lengths by which a swing clears the ground


def grounded(fallen: Fallen, script: Script, fps: float) -> Iterator[Pose]:
    """Yields drafts of the motion (frames, bodies) in the world, each finer than the last."""
    if not script.way.is_action:
        script.way = _settled(fallen, script)
    physique, first, end = fallen.physique, script.way.times[0], script.end
    count = 2 * round(min((end - first) * RATE, _MOST_ROWS) / 2)

    def sketch(span: float) -> Sketch:
        times = np.linspace(first, end, round(count / span) + 1)
        return Sketch(fallen, script, times, script.joints(times), span)

    def places(track: Array, times: Array) -> Array:
        return np.asarray((len(track) - 1) * (times - first) / (end - first))

    change, exact = _solved(sketch(2), _COARSE).change, script.joints(script.times)
    for span, search in _DRAFTS:
        own = sketch(span)
        change = _solved(own, (search,), at_times(change, places(change, own.times))).change
        # What the sketch does between its rows was not solved for, and would make feet slip.
        frames = places(change, script.times)
        joints = sampled(own.joints, frames).mix(exact, script.fidelity(script.times)[:, None])
        moved = changed(physique, joints, at_times(change, frames))
        yield _lifted(fallen, to_world(physique.bodies, moved), fps)


def _settled(fallen: Fallen, script: Script) -> Way:
    """The script's way, with each key fitted by itself: rough angles leave a hand in the air."""
    way = script.way
    count = int((way.times < -STEP / 2).sum()) + 1
    keys = _solved(Sketch(fallen, script, way.times[:count], way.keys[:count]), _SETTLING).joints
    return replace(way, keys=Pose.join([keys[:-1], way.keys[count - 1 :]]))


def _lifted(fallen: Fallen, motion: Pose, fps: float) -> Pose:
    """`motion`, raised out of the ground. The motors would push on that, and throw the body."""
    physique = fallen.physique
    gaps, normals = fallen.site.gaps(physique.outline(motion)[:, physique.solid])
    depths = (-gaps * (normals[..., 2] > STANDABLE)).max((1, 2)) - _SHALLOW * physique.size
    lifts = covering(np.maximum(depths - max(depths[0], 0), 0), 0.08 * fps)
    lifts *= ease(np.arange(len(motion)) / fps, LEAD_IN, 2 * LEAD_IN)
    return Pose(motion.position + lifts[:, None, None] * UP, motion.rotation)


def _solved(sketch: Sketch, searches: tuple[Search, ...], change: Array | float = 0.0) -> Trial:
    physique, is_first = sketch.fallen.physique, np.arange(len(sketch.times)) == 0
    change = change + np.zeros((len(sketch.times), len(physique.freedoms)))
    trial = Trial(physique, sketch.joints, change)
    lasting = [*_likeness(sketch), *_keeping_out(sketch)]
    for search in searches:
        trial = finish(optimise(trial, [*lasting, *touching(sketch, trial)], search, is_first))
    return trial


def _likeness(sketch: Sketch) -> list[Term]:
    physique, anatomy, way = sketch.fallen.physique, sketch.fallen.anatomy, sketch.script.way
    size, times, fidelity = physique.size, sketch.times, sketch.fidelity
    turns = np.full((len(physique.bodies), 3), _OFF_SKETCH)
    turns[0] /= (physique.solid.sum() / 4) ** 0.5  # the root turns them all
    # It must end on the clip's very pose, or its feet would slide there afterwards.
    strictness = fidelity + ease(times, sketch.script.stood, sketch.script.end)
    terms: list[Term] = [
        Small(0, physique.per_freedom(np.inf, turns) / _FAITHFUL ** strictness[:, None]),
        WithinLimits(_PAST_LIMIT),
    ]
    is_low = ease(times, *way.times[:2]) * ease(times, 0.0, -STEP) * (not way.is_action)
    for arm in anatomy.arms:
        if (weapon := weapon_of(physique, arm)) is not None:
            terms.append(Level(arm.foot, weapon, _SLANT / (is_low[:, None] + 1e-9)))
    if way.mark is not None:
        is_mark = np.arange(len(times)) == np.abs(times - way.mark).argmin()
        places = sketch.joints[:, :1].apply(physique.bodies.centres[:1])
        slack = np.where(is_mark[:, None, None] * LEVEL, _OFF_MARK * size, np.inf)
        terms.append(InPlace(np.zeros(1, int), places, slack))
    if sketch.span:
        steady = physique.per_freedom(_STRAY * size, np.inf) / np.sqrt(fidelity[1:, None] + 1e-12)
        steady[0] = physique.per_freedom(_STRAY * size, _KINK) / 4  # it starts from rest
        smooth = np.tile(physique.per_freedom(_LURCH * size, _KINK), (len(times) - 2, 1))
        smooth[times[1:-1] < way.slides_until, :3] /= 3  # a slide starts and stops gently
        ends, span = np.array([limb.foot for limb in anatomy.limbs], int), sketch.span
        slack = np.append(_HEAVE, np.full(len(ends), _FLICK)) * size * span**2
        heavy = Heavy(ends, np.sqrt((1 - fidelity[1:-1, None]).clip(0)) / slack)
        terms += [Small(1, steady * span), Small(2, smooth * span**2), heavy]
    return terms


def _keeping_out(sketch: Sketch) -> list[Term]:
    physique, site, script = sketch.fallen.physique, sketch.fallen.site, sketch.script
    size, times = physique.size, sketch.times
    gathered = ease(times, *script.way.times[:2])[:, None]
    passing = np.where(physique.solid, 0, -np.inf) + 0 * gathered
    clearance = passing + physique.skin
    clearance[:, :1] += _BULGE * size * gathered
    thighs = [leg.hip for leg in sketch.fallen.anatomy.legs]
    root = sketch.joints.position[:, :1]
    hips = site.over(root)[..., 2] - site.rise(root)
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
