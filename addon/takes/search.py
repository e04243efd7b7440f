"""Find the shove that lands a character on a mark.

A shove is a complex number that multiplies the character's hits: its angle turns them, and its
length scales their speed. Where the character ends is a complex number too, from the mark.
"""

import cmath
import math
import random
from collections.abc import Callable, Generator
from dataclasses import dataclass
from itertools import count

import numpy as np
from bpy.types import Object

from .. import settings
from ..commands.bake import bake_steps, require_no_render
from ..errors import SinewError
from ..progress import finish, portion
from ..ragdoll.maths.rotation import Array
from ..scene.evaluate.edit_mode import out_of_edit_mode
from . import stored
from .changes import change_hit, hits_in
from .varying import Target, all_or_none, changed, shot_of

MOST_BAKES = 60
NEAR = 0.1  # metres
_SIDES = 6  # tried first, all round
_HARDEST = 4.0  # times the hits' own speed
_STRIDE = 0.5  # of the best shove's length: how far from it the next may be
_NEIGHBOURHOOD = 0.25  # of that length: within this, tries count alike toward the slope
_SCATTER = 0.03  # of that length. Falls are chaotic, so it pays to try near a good shove
_PATIENCE, _GAIN = 5, 0.9  # it has stalled after so many tries that leave over this of the miss
_TILTS = math.radians(15), math.radians(40)  # up or down
_PROBES = (1, 0.85, cmath.rect(1, 0.2))  # of the best shove: enough to find a slope at a new tilt


@dataclass(frozen=True)
class Landing:
    take: str  # the name of the nearest
    miss: float  # metres
    bakes: int


@out_of_edit_mode()
def land_on(
    armature: Object,
    mark: Object,
    seed: int = 0,
    within: float = NEAR,
    most_bakes: int = MOST_BAKES,
    progress: Callable[[float], object] | None = None,
) -> Landing:
    """Turn and scale the hits on `armature` until it ends `within` so many metres of `mark`.

    The nearest result is kept as a take and shown. The scene's settings are left as they were.
    """
    require_no_render()
    return finish(land_steps(armature, mark, seed, within, most_bakes), progress)


def land_steps(
    armature: Object,
    mark: Object,
    seed: int,
    within: float = NEAR,
    most_bakes: int = MOST_BAKES,
    patience: float = math.inf,
) -> Generator[float, None, Landing]:
    """`land_on` in slices, as `bake_steps`. Closing it leaves the scene as it was."""
    scene, source = shot_of(armature)
    hits = [hit for hit in hits_in(scene) if settings.of(hit).hit.character == source]
    if not hits:
        raise SinewError(f'Nothing shoves "{source.name}". Add a hit within the frame range')
    if mark is None:
        raise SinewError("There is no mark. Add an empty where the character should end")
    if most_bakes < 1:
        raise SinewError(f"There cannot be {most_bakes} variations. Ask for 1 or more")
    target, name = Target(scene, source, mark), stored.unused_name(scene, "On Mark")
    shoves, nearest = _shoves(random.Random(seed)), math.inf
    shove, tilt = next(shoves)
    with all_or_none(scene, source):
        for done in range(most_bakes):
            with changed(scene):
                for hit in hits:
                    change_hit(scene, hit, cmath.phase(shove), abs(shove), tilt)
                shares = done / most_bakes, (done + 1) / most_bakes
                yield from portion(bake_steps(scene, patience), *shares)
            offset = target.offset()
            shove, tilt = shoves.send(complex(*offset[:2]))
            if (miss := float(np.linalg.norm(offset))) < nearest:
                nearest = stored.find(scene, stored.keep_take(source, name)).miss = miss
            if nearest <= within:
                break
        stored.show_take(source, name)
    return Landing(name, nearest, done + 1)


def _shoves(chance: random.Random) -> Generator[tuple[complex, float], complex, None]:
    """Yields each shove to try and its tilt, and is sent where the character ended.

    Where one way of falling turns into another, as a dive into a roll, there are places that no
    shove reaches. At another tilt they lie elsewhere, so a search that stalls goes on there.
    """
    openers, tilt = [cmath.rect(1, math.tau * side / _SIDES) for side in range(_SIDES)], 0.0
    for attempt in count(1):
        shoves, ends, failures = [], [], 0
        for shove in openers:
            shoves.append(shove)
            ends.append((yield shove, tilt))
        while failures < _PATIENCE:
            shove = _next_shove(np.array(shoves), np.array(ends), failures, chance)
            end = yield shove, tilt
            failures = 0 if abs(end) < _GAIN * min(map(abs, ends)) else failures + 1
            shoves.append(shove)
            ends.append(end)
        best = shoves[int(np.abs(ends).argmin())]
        openers = [_allowed(best * probe) for probe in _PROBES]
        tilt = (-1) ** (attempt + 1) * chance.uniform(*_TILTS)


def _next_shove(shoves: Array, ends: Array, failures: int, chance: random.Random) -> complex:
    if np.abs(ends - ends[0]).max() < NEAR:  # none has moved it
        return _allowed(cmath.rect(1.5 * np.abs(shoves).max(), math.tau * chance.random()))
    shove, scatter = _newton(shoves, ends, int(np.abs(ends).argmin())), _SCATTER * failures**0.5
    return _allowed(shove * complex(chance.gauss(1, scatter), chance.gauss(0, scatter)))


def _allowed(shove: complex) -> complex:
    return shove / max(abs(shove) / _HARDEST, 1)


def _newton(shoves: Array, ends: Array, row: int) -> complex:
    """A step from the try in `row`, on a slope that is fitted to the tries around it."""
    steps, size = shoves - shoves[row], max(abs(shoves[row]), 0.1)
    weights = 1 / (np.abs(steps[:, None] / size) ** 2 + _NEIGHBOURHOOD**2)
    inputs = np.stack([steps.real, steps.imag, np.ones(len(steps))], 1)
    outputs = np.stack([ends.real, ends.imag], 1)
    slope = np.linalg.lstsq(inputs * weights, outputs * weights, rcond=None)[0][:2].T
    step = complex(*np.linalg.lstsq(slope, -outputs[row], rcond=None)[0])
    return complex(shoves[row] + step * min(1, _STRIDE * size / max(abs(step), 1e-9)))
