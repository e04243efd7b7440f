"""Makes the bones of a physics rig follow rigid bodies, with plain bone constraints."""

from typing import cast as as_type

from bpy.types import ChildOfConstraint, CopyTransformsConstraint, Object, PoseBone
from mathutils import Matrix

from ..ragdoll.maths.rotation import Array
from ..scene.curves import channels_of, write_keys
from ..scene.typed import bones_of, owner_of
from ..scene.write.motion import STEERING

_RESET, _FOLLOW = f"{STEERING} Reset", STEERING


def steer_bone(bone: PoseBone, body: Object, offset: Array, frame: float) -> None:
    """From `frame` on, `bone` is at `offset` (4, 4) on `body`, whatever its keys say."""
    # A body in its own space is the identity, so Child Of then adds no pose to the offset.
    reset = as_type(CopyTransformsConstraint, bone.constraints.new("COPY_TRANSFORMS"))
    reset.name, reset.target, reset.space_object = _RESET, body, body
    reset.target_space, reset.owner_space = "CUSTOM", "POSE"
    follow = as_type(ChildOfConstraint, bone.constraints.new("CHILD_OF"))
    follow.name, follow.target, follow.set_inverse_pending = _FOLLOW, body, False
    follow.inverse_matrix = Matrix(offset.tolist())
    for constraint in (reset, follow):
        path = constraint.path_from_id("influence")
        write_keys(owner_of(bone), path, [frame - 1, frame], [0, 1], "CONSTANT", group=_FOLLOW)


def release_bones(rig: Object) -> None:
    paths = set()
    for bone in bones_of(rig) if rig.pose else ():
        for constraint in [each for each in bone.constraints if each.name in (_RESET, _FOLLOW)]:
            paths.add(constraint.path_from_id("influence"))
            bone.constraints.remove(constraint)
    for curves in channels_of(rig):
        for curve in [curve for curve in curves if curve.data_path in paths]:
            curves.remove(curve)
