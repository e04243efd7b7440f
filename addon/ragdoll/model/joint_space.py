"""Between the world and joint space.

In joint space a body's position is on its parent, and its rotation is `inverse(Rp Fp) Rc`: from the
joint's rest axes `Fp` on the parent to the body's own. The root stays in the world.
"""

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import between_frames
from ..maths.pose import Pose
from ..maths.rotation import Array
from .shot import Bodies, Character


def to_joints(bodies: Bodies, world: Pose) -> Pose:
    """`world` has the bodies along its last axis."""
    parents = bodies.parents[1:]
    back = rot.inverse(world.rotation[..., parents, :])
    joints = world.copy()
    joints.position[..., 1:, :] = rot.rotate(
        back, world.position[..., 1:, :] - world.position[..., parents, :]
    )
    joints.rotation[..., 1:, :] = rot.between(
        bodies.rests[1:], rot.multiply(back, world.rotation[..., 1:, :])
    )
    return joints


def to_world(bodies: Bodies, joints: Pose) -> Pose:
    """`joints` is (frames, bodies)."""
    world = Pose(joints.position.copy(), rot.multiply(bodies.rests, joints.rotation))
    for body in range(1, len(bodies)):
        world[:, body] = world[:, bodies.parents[body]] @ world[:, body]
    return world


def difference(start: Pose, end: Pose) -> Array:
    """(..., rows of `Gains`, 3) between poses in joint space: the root's move, then each turn."""
    turns = rot.to_vector(rot.between(start.rotation, end.rotation))
    return np.concatenate([end.position[..., :1, :] - start.position[..., :1, :], turns], -2)


def joint_targets(character: Character) -> Pose:
    """(frames, bodies, then riders): what the motors strive for, and where the riders are."""
    bodies, motion = character.bodies, character.motion
    joints = to_joints(bodies, motion)
    for body, aim in sorted(character.aims.items()):
        world = to_world(bodies, joints)
        world.rotation[:, body] = aim
        joints.rotation[:, body] = to_joints(bodies, world).rotation[:, body]
    riders = [shape.pose[:, np.newaxis] for shape in character.shapes if shape.is_rider]
    targets = Pose.join([joints, *riders], axis=1)
    return Pose(targets.position, rot.without_flips(targets.rotation))


def steps_after(track: Pose, frame: int, steps: int) -> Pose:
    """`steps + 1` rows of a `track` without flips, from `frame` to the next."""
    return Pose(
        between_frames(track.position, frame, steps),
        rot.unit(between_frames(track.rotation, frame, steps)),
    )


def rigid_steps_after(track: Pose, frame: int, steps: int) -> Pose:
    """`steps_after` for scenery, which must not stir before it sets off and toss its riders."""
    way = steps_after(track, frame, steps)
    if np.array_equal(track.position[frame], track.position[min(frame + 1, len(track) - 1)]):
        way.position[:] = track.position[frame]
    return way
