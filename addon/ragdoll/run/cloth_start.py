"""Starts cloth outside the body. In the middle of a stride, a leg is already through the skirt.

So the character first goes from its rest pose into its first one, alone, pushing the cloth.
"""

from collections.abc import Generator
from dataclasses import fields, replace

import numpy as np

from ...progress import portion
from ..maths import rotation as rot
from ..maths.easing import ease
from ..model.excerpts import character_at
from ..model.joint_space import to_joints, to_world
from ..model.shot import Character, Mode, Reflexes, Shot
from ..model.take import Diverged, Run, Solver

_POSING, _WAITING = 0.3, 0.1  # seconds
_LETTING_GO = 0.2  # seconds in which the cloth's target returns to the animation
_SHARE = 0.1  # of the progress


def with_cloth(shot: Shot, solver: Solver) -> Run:
    cast = list(shot.characters)
    wearers = [index for index, character in enumerate(cast) if _is_pushed(character)]
    for place, index in enumerate(wearers):
        shares = _SHARE * place / len(wearers), _SHARE * (place + 1) / len(wearers)
        cast[index] = yield from portion(_started(cast[index], shot, solver), *shares)
    run = solver(replace(shot, characters=tuple(cast)))
    return (yield from portion(run, _SHARE, 1) if wearers else run)


def _is_pushed(character: Character) -> bool:
    return bool(character.self_collision and character.cloth and character.cloth.pushed.any())


def _started(character: Character, shot: Shot, solver: Solver) -> Generator[float, None, Character]:
    """The character, with its animation starting from where its cloth has been pushed."""
    assert character.cloth
    bodies, is_cloth = character.bodies, character.cloth.bodies
    joints = to_joints(bodies, character.motion)
    times = np.arange(max(round((_POSING + _WAITING) * shot.fps), 2) + 1) / shot.fps
    posing = joints[np.zeros(len(times), int)]
    shares = ease(times, 0, _POSING)[:, None]
    posing.rotation[:, 1:] = rot.mix(rot.IDENTITY, posing.rotation[:, 1:], shares)
    posed = replace(_keyframed(character, len(times)), motion=to_world(bodies, posing))
    alone = Shot(shot.fps, len(times), shot.gravity_at(0), (posed,), shortcuts=shot.shortcuts)
    try:
        (done,) = yield from solver(replace(alone, rate=shot.rate, iterations=shot.iterations))
    except Diverged as error:
        raise Diverged(error.character, error.bone, 0) from None
    pushed = to_joints(bodies, done.motion[-1]).rotation
    left = ease(np.arange(len(joints)) / shot.fps, _LETTING_GO, 0)[:, None] * is_cloth
    joints.rotation[:] = rot.mix(joints.rotation, pushed, left)
    motion = character.motion.copy()
    motion[left > 0] = to_world(bodies, joints)[left > 0]
    return replace(character, motion=motion)


def _keyframed(character: Character, frames: int) -> Character:
    """`character` with its first frame's settings, and all but its cloth keyframed."""
    assert character.cloth
    held, ones = character_at(character, np.zeros(frames, int)), np.ones(frames)
    is_cloth = character.cloth.bodies
    controls = replace(
        held.controls,
        mode=np.where(is_cloth, Mode.MOTOR, Mode.KEYFRAMED) * ones[:, None],
        strength=np.where(is_cloth, held.controls.strength, 1.0),
    )
    directions = replace(held.directions, strength=ones, knock_down_speed=np.inf * ones)
    reflexes = Reflexes(*(0 * ones for _ in fields(Reflexes)))
    own = held.name, held.size, held.bodies, held.shapes, held.motion
    return Character(*own, controls, directions, reflexes, cloth=held.cloth)
