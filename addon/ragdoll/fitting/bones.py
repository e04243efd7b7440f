"""From what the bodies did to where the bones go."""

import numpy as np

from ..maths.pose import Pose, compose, decompose
from ..maths.rotation import Array
from ..model.joint_space import to_joints, to_world
from ..model.shot import Character
from ..model.take import Performance
from .ragdoll import Ragdoll


def shown_motion(character: Character, performance: Performance) -> Pose:
    """(frames, bodies): the simulation, mixed with the animation by each body's blend."""
    blend, bodies = character.controls.blend, character.bodies
    if (blend == 1).all():
        return performance.motion
    animated, simulated = to_joints(bodies, character.motion), to_joints(bodies, performance.motion)
    return to_world(bodies, animated.mix(simulated, blend))


def bone_matrices(
    ragdoll: Ragdoll, motion: Pose, performance: Performance, blend: Array, bones: slice
) -> Array:
    """(frames, bones, 4, 4) in the world, for bodies at `motion`."""
    follow, lag = performance.follow, performance.lag
    matrices = ragdoll.skeleton.matrices[:, bones].copy()
    riding = np.flatnonzero(ragdoll.tree.owners[bones] >= 0)
    bodies, owners = np.unique(ragdoll.tree.owners[bones][riding], return_inverse=True)
    is_moved = (motion.position != ragdoll.motion.position).any((1, 2))
    is_moved |= (motion.rotation != ragdoll.motion.rotation).any((1, 2)) | (follow < 1) | (lag != 0)
    frames = np.flatnonzero(is_moved | np.append(is_moved[1:], False))
    # Bones without a body play the frame that the character has got to.
    played = np.clip(np.round(frames - lag[frames] * blend[frames, 0]), 0, len(lag) - 1).astype(int)
    to_bodies = ragdoll.motion[np.ix_(played, bodies)].inverse().matrix()[:, owners]
    on_bodies, rows = to_bodies @ matrices[np.ix_(played, riding)], np.ix_(frames, bodies)
    if (follow < 1).any():
        on_bodies = _held_while_limp(on_bodies, follow[frames], blend[rows][:, owners])
    matrices[np.ix_(frames, riding)] = motion[rows].matrix()[:, owners] @ on_bodies
    return matrices


def _held_while_limp(on_bodies: Array, follow: Array, blend: Array) -> Array:
    held = on_bodies.copy()
    for row in np.flatnonzero(follow < 1).tolist():
        previous = held[max(row - 1, 0)]
        held[row] = _mix(previous, held[row], follow[row]) if follow[row] else previous
    return held if (blend == 1).all() else _mix(on_bodies, held, blend)


def _mix(a: Array, b: Array, share: Array) -> Array:
    (pose_a, scale_a), (pose_b, scale_b) = decompose(a), decompose(b)
    share = np.asarray(share)
    return compose(pose_a.mix(pose_b, share), scale_a + (scale_b - scale_a) * share[..., None])
