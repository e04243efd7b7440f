"""What Realism asks of the optimiser, for one stretch of a clip."""

from collections.abc import Generator

import numpy as np

from ....progress import portion
from ...fitting.stances import runs
from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.rotation import LEVEL, Array
from ..optimiser.contact import KeepOut
from ..optimiser.likeness import InPlace, Linked, Small, Unturned, WithinLimits
from ..optimiser.search import Search, Term, optimise
from ..optimiser.support import Bearing, Supported
from ..optimiser.trial import Trial
from ..smoothing import blurred, covering
from .footing import Footing

RATE = 30.0  # rows a second, for which these numbers are

# Errors that all cost 1 on one row. In radians:
_BEND, _FOLD = 0.15, 0.6  # of a joint, from the clip; and of a leg, whose folding shows least
_TURN, _TURN_IN_FLIGHT = 0.1, 0.4  # of the root. In flight the shape is kept instead
_BOW, _UNBOWED = 0.25, 0.12  # of the root next to a flight; and there, off `_BOWING`
_KINK, _LEG_KINK = 0.03, 0.06  # the second difference of those changes
_TILT, _PAST_LIMIT = 0.1, 0.01  # of what touches; of any joint
_KEY_POSE = 3.0  # times less, of the joints in a key pose
# In sizes:
_LURCH = 0.02  # the second difference of the root's shift
_STRAY, _TIP_STRAY, _OFF_MARK = 0.04, 0.03, 0.015  # of a body; a hand or a head; what touches
_FAR = 0.01  # beyond which straying further costs little more
_INSIDE, _HOVER = 0.0015, 0.002
_SLIDE = (0.001, 0.0005)  # on the move, and at rest
_EXACT = 0.0002  # of what is to be exact; radians count a tenth as much
_APEX = 0.003  # of the top of a flight that keeps its height
# Of the change's speed at the ends, on the move and at rest, or it would topple as the clip ends.
_ENDS = (0.001, 0.0001)
_NEAR_EDGE = 0.008  # of a slow body's weight, within `_DEPTH` of the edge of its support
# In weights, and the torque in weights times sizes:
_FORCE, _TORQUE = 0.02, 0.003  # unseen
_IN_FLIGHT = (0.25, 0.5), (1.0, 0.15)  # by its seconds, times that force: a long arc shows errors
_MOST, _STRAIN = 3.0, 0.08  # that legs give, and beyond that. This makes it crouch for a jump

_DEPTH, _HEAVY = (0.04, 0.08), 0.4  # sizes, with empty hands and with a load of so many weights
_SWINGING = (0.25, 0.8)  # sizes a second, from which a body keeps clear of the ground
_CLEAR = 0.4  # by so much of how deep it may stand in that
_PEEL = 0.04  # seconds in which it gets that high
_CLEAR_AT_ONCE = 0.012  # sizes
_CROUCH = 0.25  # seconds before and after a flight
_BOWING = 0.45  # radians that a biped bows for each that its knees bend
_SETTLING = 0.2  # seconds
_STANCE = 0.3  # seconds
_CALM = (0.4, 0.1)  # sizes a second of its centre, from which it is slow
_FIRST_BEND = 0.5  # radians: a straight knee cannot tell that bending would lower the hips
# Unseen forces are so many times as cheap in each search.
_SEARCHES = ((3.0, Search(8, 0.04, kink=0.02)), (1.0, Search(9, kink=0.02)))


def solved(footing: Footing, is_on: Array, start: Array) -> Generator[float, None, Array]:
    """The change (rows, freedoms), which begins with `start` and is 0 where Realism is off."""
    stretch, physique = footing.stretch, footing.stretch.physique
    change = np.zeros((len(stretch), len(physique.freedoms)))
    given, is_fixed = Trial(physique, stretch.joints, change), ~is_on | stretch.wishes.keeps_pose
    change = _knees_bent(footing) * ~is_fixed[:, None]
    change[: len(start)], is_fixed[: len(start)] = start, True
    terms = [*_likeness(footing, len(start)), *_places(footing), *_contact(footing, is_on)]
    trial = Trial(physique, stretch.joints, change)
    for done, (softness, search) in enumerate(_SEARCHES):
        every: list[Term] = [*terms, _supported(footing, given, is_on, softness)]
        work = optimise(trial, every, search, is_fixed)
        trial = yield from portion(work, done / len(_SEARCHES), (done + 1) / len(_SEARCHES))
    return trial.change


def _legs(footing: Footing) -> list[int]:
    legs = footing.stretch.character.bodies.anatomy.legs
    return [body for leg in legs for body in (*leg.segments, leg.foot)]


def _calm(footing: Footing) -> Array:
    """(rows,) from 0 to 1: how slowly the character moves over the ground."""
    stretch = footing.stretch
    centres = stretch.physique.centre(stretch.world)
    moves = np.gradient(centres, axis=0) - footing.surfaces.drift[:, 0]
    speeds = rot.length(moves) * stretch.rate / stretch.character.size
    return np.asarray(ease(covering(speeds, 0.3 * stretch.rate), *_CALM) * ~footing.flies)


def _knees(footing: Footing) -> tuple[list[int], Array]:
    """The bodies that turn at knees, and the sign with which each bends."""
    bodies = footing.stretch.character.bodies
    knees = [body for body in _legs(footing) if bodies.hinges[body]]
    return knees, np.sign(np.nan_to_num(bodies.limits[knees, 0].sum(1)))


def _knees_bent(footing: Footing) -> Array:
    stretch, (knees, ways) = footing.stretch, _knees(footing)
    bent = rot.axis_angles(stretch.joints.rotation[:, knees])[..., 0] * ways
    turns = np.zeros((*footing.touches.shape, 3))
    shins = rot.rotate(stretch.world.rotation[:, knees], np.array([0.0, 1.0, 0.0]))
    turns[:, knees, 0] = ways * np.maximum(_FIRST_BEND - bent, 0) * ease(-shins[..., 2], 0.3, 0.7)
    return stretch.physique.per_freedom(0.0, turns)


def _likeness(footing: Footing, settled: int) -> list[Term]:
    stretch, physique, legs = footing.stretch, footing.stretch.physique, _legs(footing)
    size, flies, shape = physique.size, footing.flies, (len(stretch), len(physique.bodies), 3)
    bends, kinks = np.full(shape, _BEND), np.full(shape[1:], _KINK)
    bends[:, legs, 0], kinks[legs, 0] = _FOLD, _LEG_KINK
    bends[stretch.wishes.poses] /= _KEY_POSE
    jumps = np.zeros(len(flies))
    for flight in runs(flies):
        jumps[flight] = ease(len(flight) / stretch.rate, *_IN_FLIGHT[0])
    springs = ease(blurred(jumps, _CROUCH * stretch.rate), 0.0, 0.2) * ~flies
    bends[:, 0] = np.where(flies, _TURN_IN_FLIGHT, _TURN + (_BOW - _TURN) * springs)[:, None]
    # A clip that starts or ends in a jump, or next to one, keeps that pose.
    bends[[0, -1]] /= 1 + _KEY_POSE**2 * ((springs > 0) | (jumps > 0))[[0, -1], None, None]
    is_end = np.isin(range(len(stretch) - 1), (-1 if settled else 0, len(stretch) - 2)) & ~flies[1:]
    ends = physique.per_freedom(size, 3.0) * np.interp(_calm(footing)[1:, None], (0, 1), _ENDS)
    return [
        Small(0, physique.per_freedom(np.inf, bends)),
        Small(1, np.where(is_end[:, None], ends, np.inf)),
        Small(2, physique.per_freedom(_LURCH * size, kinks) * (RATE / stretch.rate) ** 2),
        WithinLimits(_PAST_LIMIT),
        Linked(_bowing(footing) * springs[:, None] / _UNBOWED),
    ]


def _bowing(footing: Footing) -> Array:
    """Factors that make a crouching biped bow, instead of only pushing its knees out."""
    stretch, anatomy = footing.stretch, footing.stretch.character.bodies.anatomy
    (knees, ways), turns = _knees(footing), np.zeros((*footing.touches.shape, 3))
    if len(knees) == len(anatomy.legs) == 2:
        turns[:, 0] = rot.cross(rot.UP, anatomy.facing(stretch.world))
        turns[:, knees, 0] = -_BOWING * ways / 2
    return stretch.physique.per_freedom(0.0, turns)


def _places(footing: Footing) -> list[Term]:
    stretch, physique, wishes = footing.stretch, footing.stretch.physique, footing.stretch.wishes
    size, places = physique.size, stretch.world.apply(physique.bodies.centres)
    touches, exact = footing.touches[..., None], wishes.exact[..., None]
    is_tip = physique.bodies.carried().sum(1, keepdims=True) == 1
    marks = np.full(footing.touches.shape, _OFF_MARK)
    for own, is_down in zip(marks.T, footing.touches.T, strict=True):
        for run in runs(is_down):  # a long stance pulls no harder, or its foot would creep along
            own[run] *= max(len(run) / (_STANCE * stretch.rate), 1) ** 0.5
    slack = np.where(touches * LEVEL, marks[..., None], np.where(is_tip, _TIP_STRAY, _STRAY))
    slack, far = np.where(exact, _EXACT, slack), np.where(touches | exact, 1e3, _FAR)
    heights = physique.centre(stretch.world)[:, 2]
    for flight in runs(footing.flies):
        if wishes.keeps_height[top := flight[heights[flight].argmax()]]:
            slack[top, 0, 2], far[top, 0] = _APEX, 1e3
    some = np.flatnonzero(physique.jointed | wishes.exact.any(0))
    held = np.flatnonzero((footing.touches | wishes.exact | (wishes.loads > 0)).any(0))
    is_borne = touches | (wishes.loads[..., None] > 0)
    tilts = np.where(exact, 10 * _EXACT, np.where(is_borne, _TILT, np.inf))
    return [
        InPlace(some, places[:, some], size * slack[:, some], size * far[:, some]),
        Unturned(held, stretch.world.rotation[:, held], tilts[:, held]),
    ]


def _contact(footing: Footing, is_on: Array) -> list[Term]:
    stretch, size, surfaces = footing.stretch, footing.stretch.character.size, footing.surfaces
    # What moves keeps clear of the ground, so that a skid becomes a step.
    is_off = ease(blurred(1.0 * ~footing.is_beside, _PEEL * stretch.rate), 0.4, 1.0)
    swings = ease(footing.slips / size, *_SWINGING) * ~footing.is_beside
    swings *= (surfaces.normals[..., 2] > 0.5) & (stretch.wishes.contact == 0)
    clear = np.maximum(_CLEAR_AT_ONCE * size, _CLEAR * stretch.character.sink * is_off)
    clearance = swings * (footing.play + clear) - footing.play
    counts = stretch.physique.solid & is_on[:, None] & ~stretch.wishes.exact
    slide = np.interp(_calm(footing)[1:], (0, 1), _SLIDE) * size * RATE / stretch.rate
    return [
        KeepOut(surfaces.gaps, np.where(counts, clearance, -np.inf), _INSIDE * size),
        footing.resting(
            np.where(is_on, _HOVER * size, np.inf)[:, None],
            np.where(is_on[1:] & is_on[:-1], slide, np.inf)[:, None],
        ),
    ]


def _supported(footing: Footing, given: Trial, is_on: Array, softness: float) -> Supported:
    stretch, size, support = footing.stretch, footing.stretch.character.size, footing.support(given)
    # Coming from frames that stay as they are, it needs an unseen force to get its balance.
    amount = stretch.wishes.amount
    settled = ease(blurred(1.0 * is_on, _SETTLING * stretch.rate), 0.6, 1.0)
    settled *= (amount / amount.max()) ** 4
    excused = np.where(is_on, 1 / np.maximum(settled, footing.flies).clip(0.01), np.inf)[:, None]
    slack = softness * footing.slack(_FORCE, _TORQUE)
    for flight in runs(footing.flies):
        slack[flight, :3] *= np.interp(len(flight) / stretch.rate, *_IN_FLIGHT)
    bearings = [Bearing(support, excused * slack)]
    calm = _calm(footing)
    loads = stretch.wishes.loads.sum(1)
    if calm.any():
        slack = excused * np.repeat([_FORCE, _NEAR_EDGE * size], 3) / (calm[:, None] + 1e-9)
        depths = size * np.interp(loads, (0, _HEAVY), _DEPTH)
        bearings.append(Bearing(support.narrowed(given, depths), slack))
    most = _MOST + loads[1:-1]
    strain = softness * _STRAIN * excused[1:-1]
    return Supported(stretch.masses, stretch.rate, stretch.gravity, tuple(bearings), most, strain)
