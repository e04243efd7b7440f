"""Prepares the animations of a Shot before anything is simulated: Travel first, then Terrain.

Done this early, the joint limits admit the new motion, and all that looks ahead sees it.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..fitting.ragdoll import admitting
from ..geometry.ground import Ground
from ..maths.memory import recall
from ..maths.pose import Pose
from ..model.excerpts import undirected
from ..model.pops import far_leaps
from ..model.shot import Character, Level, Shot
from .terrain.fit import fit_to_ground, is_level, was_made_for_it
from .terrain.pacing import paced
from .terrain.platforms import ride
from .terrain.walk import SHORTEST, walk_on
from .travel.journey import Travel, travelled

_PLAY = np.radians(12)  # that the legs' joints get beyond this plan, for one that is made later


def on_its_way(shot: Shot, travels: Sequence[Travel | None]) -> Shot:
    """The shot, with each character that has Travel on going its way over a level floor."""
    ground, cast = _noticed(shot), list(shot.characters)
    for index, (character, travel) in enumerate(zip(cast, travels, strict=True)):
        if travel:
            plan = recall(travelled, undirected(character), travel, ground.of(character), shot.fps)
            cast[index] = _playing(character, plan)
    return replace(shot, characters=tuple(cast))


def on_its_ground(shot: Shot) -> Shot:
    """The shot, with each character that has Terrain on fitted to the ground."""
    ground = _noticed(shot)
    cast = (_fitted(character, ground.of(character), shot.fps) for character in shot.characters)
    return replace(shot, characters=tuple(cast))


def _noticed(shot: Shot) -> Ground:
    return Ground([collider for collider in shot.colliders if not collider.trips])


def _playing(character: Character, plan: Character) -> Character:
    """`character`, with the motion of a `plan` that was made without its directions."""
    names = "bodies", "shapes", "motion", "level", "lag"
    return replace(character, **{name: getattr(plan, name) for name in names})


def _fitted(character: Character, ground: Ground, fps: float) -> Character:
    switch = character.reflexes.terrain
    if not (switch.any() and ground.colliders):
        return character
    may_slow = bool(switch.all()) and not (character.keeps_timing or character.loop)
    if not (plan := recall(_fit, undirected(character), ground, fps, may_slow)):
        return character
    if not switch[0]:  # it is fitted when the switch comes on
        return replace(character, bodies=plan.bodies)
    return _playing(character, plan)


def _fit(character: Character, ground: Ground, fps: float, may_slow: bool) -> Character | None:
    anatomy, count = character.bodies.anatomy, len(character.motion)
    motion = character.motion.copy()
    level = Level(character.motion, Pose.identity(count), np.zeros(count, bool))
    for start, stop in pairwise([0, *(np.flatnonzero(far_leaps(character)) + 1).tolist(), count]):
        if not anatomy.legs or stop - start < SHORTEST:
            continue
        rows, frames = slice(start, stop), np.arange(start, stop)
        walk = walk_on(character, character.motion[rows], fps, ground, frames)
        if is_level(walk) or was_made_for_it(walk):
            continue
        # A cut and a ride on a platform both happen on a given frame, so it must not be late.
        if may_slow and len(frames) == count and ride(walk) is walk and (slow := paced(walk)):
            walk, character, level = slow, slow.character, replace(level, motion=slow.motion)
        motion[rows], part = fit_to_ground(walk)
        level.carry[rows], level.falls[rows] = part.carry, part.falls
    if not level.falls.any() and np.array_equal(motion.position, character.motion.position):
        return None
    play = np.zeros(len(character.bodies))
    play[[body for leg in anatomy.legs for body in (leg.hip, leg.foot)]] = _PLAY
    bodies = admitting(character.bodies, motion, play * ~character.bodies.hinges)
    return replace(character, bodies=bodies, motion=motion, level=level)
