"""Find the shove that lands a character on a mark.

A shove is a complex number that multiplies the character's hits: its angle turns them, and its
length scales their speed. Where the character ends is a complex number too, from the mark.
"""

import cmath
import math
import random
from collections.abc import Callable, Generator
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from .. import settings
from ..bake import bake_steps, require_no_render
from ..errors import SinewError
from ..progress import finish, portion
from ..scene.edit_mode import out_of_edit_mode
from . import shelf
from .changes import change_hit, hits_in
from .varying import Target, all_or_none, changed, shot_of

MOST_BAKES = 60
NEAR = 0.1  # metres
_SIDES = 6  # tried first, all round
_HARDEST = 4.0  # times the hits' own speed
_STRIDE = 0.5  # of the best shove's length: how far from it the next may be
_NEIGHBOURHOOD = 0.25  # of that length: within this, tries count alike toward the slope
_SCATTER = 0.08  # of that length. Falls are chaotic, so it pays to try near a good shove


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
    target, name = Target(scene, source, mark), shelf.unused_name(scene, "On Mark")
    chance, nearest = random.Random(seed), math.inf
    tries: dict[complex, complex] = {}
    with all_or_none(scene, source):
        for done in range(most_bakes):
            shove = next_shove(tries, chance)
            with changed(scene):
                for hit in hits:
                    change_hit(scene, hit, cmath.phase(shove), abs(shove))
                shares = done / most_bakes, (done + 1) / most_bakes
                yield from portion(bake_steps(scene, patience), *shares)
            offset = target.offset()
            tries[shove] = complex(*offset[:2])
            if (miss := float(np.linalg.norm(offset))) < nearest:
                nearest = shelf.find(scene, shelf.keep_take(source, name)).miss = miss
            if nearest <= within:
                break
        shelf.show_take(source, name)
    return Landing(name, nearest, done + 1)


def next_shove(tries: dict[complex, complex], chance: random.Random) -> complex:
    """A step of Newton's method from the best try, on a slope fitted to the tries around it."""
    if len(tries) < _SIDES:
        return cmath.rect(1, math.tau * len(tries) / _SIDES)
    shoves, ends = np.array(list(tries)), np.array(list(tries.values()))
    row = int(np.abs(ends).argmin())
    best, failures = shoves[row], len(tries) - 1 - max(row, _SIDES - 1)
    steps, size = shoves - best, max(abs(best), 0.1)
    weights = 1 / (np.abs(steps / size) ** 2 + _NEIGHBOURHOOD**2)
    inputs = np.stack([steps.real, steps.imag, np.ones(len(steps))], 1) * weights[:, None]
    outputs = np.stack([ends.real, ends.imag], 1) * weights[:, None]
    fit = np.linalg.lstsq(inputs, outputs, rcond=None)[0]
    # After a failure, the fit knows better than the best try, which may have been luck.
    miss = fit[2] if failures % 2 else np.array([ends[row].real, ends[row].imag])
    step = complex(*np.linalg.lstsq(fit[:2].T, -miss, rcond=None)[0])
    if not fit[:2].any() or np.ptp(np.abs(ends - ends[row])) < NEAR:  # none has moved it
        return complex(cmath.rect(min(1.5 * np.abs(shoves).max(), _HARDEST), 7 * chance.random()))
    step *= min(1, _STRIDE * size / max(abs(step), 1e-9))
    scatter = _SCATTER * size * math.sqrt(failures) / 2
    shove = best + step + complex(chance.gauss(0, scatter), chance.gauss(0, scatter))
    return complex(shove * min(1, _HARDEST / abs(shove)))
