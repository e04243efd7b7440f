"""Fits the animations of a Shot to its ground before anything is simulated.

Done this early, the joint limits admit the new motion, and all that looks ahead sees it.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..fitting.limbs import anatomy_of
from ..fitting.ragdoll import admitting
from ..geometry.ground import Ground
from ..maths.memory import recall
from ..maths.pose import Pose
from ..model.excerpts import undirected
from ..model.pops import far_leaps
from ..model.shot import Bodies, Character, Level, Shot
from .terrain.fit import fit_to_ground, is_level, was_made_for_it
from .terrain.walk import SHORTEST, walk_on

_PLAY = np.radians(12)  # that the legs' joints get beyond this plan, for one that is made later


def on_its_ground(shot: Shot) -> Shot:
    ground = Ground(shot.colliders)
    cast = (_fitted(character, ground.of(character), shot.fps) for character in shot.characters)
    return replace(shot, characters=tuple(cast))


def _fitted(character: Character, ground: Ground, fps: float) -> Character:
    switch = character.reflexes.terrain
    if not (switch.any() and ground.colliders):
        return character
    if not (found := recall(_fit, undirected(character), ground, fps)):
        return character
    bodies, motion, level = found
    if not switch[0]:  # it is fitted when the switch comes on
        return replace(character, bodies=bodies)
    return replace(character, bodies=bodies, motion=motion, level=level)


def _fit(character: Character, ground: Ground, fps: float) -> tuple[Bodies, Pose, Level] | None:
    anatomy, given, count = anatomy_of(character), character.motion, len(character.motion)
    motion, level = given.copy(), Level(given, Pose.identity(count), np.zeros(count, bool))
    for start, stop in pairwise([0, *(np.flatnonzero(far_leaps(character)) + 1).tolist(), count]):
        if anatomy.legs and stop - start >= SHORTEST:
            rows = slice(start, stop)
            walk = walk_on(character, anatomy, given[rows], fps, ground, np.arange(start, stop))
            if not (is_level(walk) or was_made_for_it(walk)):
                motion[rows], part = fit_to_ground(walk)
                level.carry[rows], level.falls[rows] = part.carry, part.falls
    if not level.falls.any() and np.array_equal(motion.position, given.position):
        return None
    play = np.zeros(len(character.bodies))
    play[[body for leg in anatomy.legs for body in (leg.hip, leg.foot)]] = _PLAY
    return admitting(character.bodies, motion, play * ~character.bodies.hinges), motion, level
