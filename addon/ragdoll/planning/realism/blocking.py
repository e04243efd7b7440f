"""Takes stepped keys as key poses: fills in between them, and has loose parts arrive on time."""

from dataclasses import replace

import numpy as np

from ...fitting.skeleton import Skeleton, top_down
from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.keys import through_keys
from ...maths.pose import Pose, compose, decompose
from ...maths.rotation import Array
from ...model.joint_space import to_joints
from ...model.shot import Character
from ..travel.repeat import reposed

_SAME = 2e-4  # radians or sizes: Blender works in single precision
_LONGEST_MOVE = 0.7  # seconds: a pose that lasts longer is held first
_CATCHING_UP, _LETTING_GO = 0.3, 0.1  # seconds before and after a key pose


def filled_in(skeleton: Skeleton, fps: float) -> tuple[Skeleton, Array]:
    """The skeleton with a curve through the poses of bones that only jump; and those frames.

    If only a root jumps, that is a cut, and stays one.
    """
    parents, count = skeleton.parents, len(skeleton.matrices)
    above = np.where(parents[:, None, None] < 0, np.eye(4), skeleton.matrices[:, parents])
    local = np.linalg.solve(above, skeleton.matrices)
    steps = np.abs(above[1:, :, :3, :3] @ np.diff(local[..., :3, :], axis=0))
    scales = np.abs(skeleton.matrices[1:, :, :3, :3]).max((-2, -1))
    turns = steps[..., :3].max((-2, -1)) > _SAME * scales
    jumps = turns | (steps[..., 3].max(-1) > _SAME * skeleton.size)
    is_stepped = jumps.any(0) & ~(jumps[1:] & jumps[:-1]).any(0)
    is_key = np.append(False, (turns & is_stepped & (skeleton.shares > 0)).sum(1) > 0)
    if not (turns & is_stepped & (parents >= 0)).any():
        return skeleton, np.zeros(count, bool)

    frames = np.arange(count)
    for bone in np.flatnonzero(is_stepped).tolist():
        keys = np.union1d(0, np.flatnonzero(is_key & np.append(False, jumps[:, bone])))
        if len(keys) - 1 == jumps[:, bone].sum():
            keys = np.union1d(0, np.flatnonzero(is_key))
            local[:, bone] = _through(local[:, bone], keys, frames, _LONGEST_MOVE * fps)
    for bone in top_down(parents):
        if parents[bone] >= 0:
            local[:, bone] = local[:, parents[bone]] @ local[:, bone]
    return reposed(skeleton, local), is_key


def arriving(character: Character, is_key: Array, fps: float) -> Character:
    """The character, with loose joints that trail between key poses and tighten to meet each."""
    keys = np.flatnonzero(is_key)
    if not len(keys):
        return character
    after = (np.arange(len(is_key))[:, None] - keys) / fps
    nearness = (ease(after, -_CATCHING_UP, -0.08) * ease(after, _LETTING_GO, 0.0)).max(1)
    turns = to_joints(character.bodies, character.motion).rotation
    is_keyed = np.abs(rot.to_vector(rot.between(turns[0], turns))).max((0, 2)) > 10 * _SAME
    # A hand that is not keyed itself still has to arrive with its arm.
    limbs = character.bodies.limbs()
    is_keyed |= np.isin(limbs, limbs[is_keyed & (limbs >= 0)])
    loose = character.controls.looseness * (1 - nearness[:, None] * is_keyed)
    return replace(character, controls=replace(character.controls, looseness=loose))


def _through(matrices: Array, keys: Array, frames: Array, longest: float) -> Array:
    is_long = np.diff(keys) > longest + 1
    times = np.sort(np.append(keys, keys[1:][is_long] - longest))
    poses, scales = decompose(matrices)
    shown = times.astype(int)
    turns = through_keys(times, rot.without_flips(poses.rotation[shown]), frames)
    between = Pose(through_keys(times, poses.position[shown], frames), rot.unit(turns))
    shears = np.linalg.solve(compose(poses, scales), matrices)
    return np.asarray(compose(between, through_keys(times, scales[shown], frames)) @ shears)
