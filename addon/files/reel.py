"""Key clips on a stand-in, one after another, with nothing but plain keys left to move it."""

import numpy as np
from bpy.types import Object

from ..ragdoll.maths.rotation import Array
from ..scene.curves import write_keys
from ..scene.write.keys import key_object
from .character import StandIn
from .footage import Footage
from .root_motion import rest_of_new_root
from .skeleton import Parents, reshape


def key_reel(stand_in: StandIn, reel: Footage, parents: Parents, frames: range) -> None:
    rig = stand_in.rig
    for owner in (rig, *stand_in.loose, *stand_in.shaped):
        owner.animation_data_clear()
    stands = key_object(rig, frames, reel.rig)
    to_rig = np.linalg.inv(stands)
    poses = {name: to_rig @ reel.bones[name] for name in parents}
    reshape(rig, parents, frames, poses, rest_of_new_root(reel.rig[0]))
    for part, world in reel.parts.items():
        _key_part(stand_in, part, world, reel, frames)
    for key, values in reel.shapes.items():
        for block, track in zip(key.key_blocks[1:], values.T[1:], strict=True):
            block.value = track[0]
            if np.ptp(track):
                write_keys(key, block.path_from_id("value"), frames, track)


def _key_part(stand_in: StandIn, part: Object, world: Array, reel: Footage, frames: range) -> None:
    """It stays on its bone if it has one, and else hangs on the rig."""
    rig, carrier = stand_in.rig, reel.rig
    assert rig.pose
    if part.parent == rig and part.parent_type == "BONE":
        tail = np.eye(4)
        tail[1, 3] = rig.pose.bones[part.parent_bone].bone.length
        carrier = reel.bones[part.parent_bone] @ tail
    elif part.parent != rig or part.parent_type != "ARMATURE":
        part.parent, part.parent_type = rig, "OBJECT"
    part.constraints.clear()
    part.matrix_parent_inverse.identity()
    part.delta_location = part.delta_rotation_euler = (0, 0, 0)
    part.delta_rotation_quaternion, part.delta_scale = (1, 0, 0, 0), (1, 1, 1)
    local = np.linalg.pinv(carrier) @ world
    if part.find_armature() == rig:  # a skin goes by its bones
        part.matrix_basis = local[0].T.tolist()
    else:
        key_object(part, frames, local)
