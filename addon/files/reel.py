"""Key clips on a stand-in, one after another, with nothing but plain keys left to move it."""

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..ragdoll.maths.pose import Pose
from ..ragdoll.maths.rotation import Array
from ..scene.typed import bones_of
from ..scene.write.keys import key_object
from .character import StandIn
from .faults import Warn
from .footage import Footage
from .root_motion import Root
from .shapes import key_shapes, shape_keys_of
from .skeleton import Parents, key_poses, rebuild, unstretch
from .skins import hang_on_rig, release, skin_plainly

_SHEAR = 0.01  # that may be lost: half a millimetre on a thigh
_BENDY_SHEAR = 0.06  # straightening bendy bones loses more, and their IK always stretches a little
UPRIGHT = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1.0]])  # its Y is up


@dataclass(frozen=True)
class Rooting:
    """For root motion, the object stands still at `place`, which the file holds as no transform."""

    root: Root
    place: Array  # (4, 4)
    keeps_axes: bool = False  # otherwise the root has the axes of the file, whose Y is up


def key_reel(
    stand_in: StandIn,
    reel: Footage,
    frames: range,
    warn: Warn,
    rooting: Rooting | None = None,
    additive: Sequence[slice] = (),
) -> None:
    """The `additive` rows are keyed as changes from the first of them, on the rest pose."""
    rig, names = stand_in.rig, {copy: name for name, copy in stand_in.parts.items()}
    shapes = {
        part: dict(zip(key.key_blocks.keys(), reel.shapes[name].T, strict=True))
        for part, name in names.items()
        if name in reel.shapes and (key := shape_keys_of(part))
    }
    is_bendy = any(bone.bone.bbone_segments > 1 for bone in bones_of(rig))
    _put_at_rest(rig)
    skins = skin_plainly(stand_in, warn)
    graph = bpy.context.evaluated_depsgraph_get()
    to_rig = np.linalg.inv(np.array(rig.evaluated_get(graph).matrix_world))
    places = {skin: to_rig @ np.array(skin.evaluated_get(graph).matrix_world) for skin in skins}

    move, stands = np.eye(4), reel.rig  # from the rig's old space to its new one
    if rooting:
        move[:3, :3] = np.linalg.inv(rooting.place[:3, :3]) @ reel.rig[0, :3, :3]
        stands = np.broadcast_to(rooting.place, reel.rig.shape)
    stands = key_object(rig, frames, stands)
    poses = _reshape(stand_in, reel, stands, move, rooting)
    poses = unstretch(rig, poses, _BENDY_SHEAR if is_bendy else _SHEAR)
    key_poses(rig, frames, poses, additive)
    for skin, place in places.items():
        hang_on_rig(skin, rig, move @ place)
    for part in stand_in.loose:
        if part not in skins and names[part] in reel.parts:
            _key_part(part, rig, frames, np.linalg.inv(stands) @ reel.parts[names[part]], poses)
    for part, tracks in shapes.items():
        for track, rows in ((track, rows) for track in tracks.values() for rows in additive):
            track[rows] -= track[rows][0]
        key_shapes(part, frames, tracks)


def _put_at_rest(rig: Object) -> None:
    stand = rig.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world.copy()
    release(rig)
    rig.parent, rig.matrix_basis = None, stand
    for bone in bones_of(rig):
        bone.matrix_basis, bone.bone.bbone_segments = Matrix.Identity(4), 1
        for constraint in list(bone.constraints):
            bone.constraints.remove(constraint)


def _reshape(
    stand_in: StandIn, reel: Footage, stands: Array, move: Array, rooting: Rooting | None
) -> dict[str, Array]:
    """Give the rig its skeleton for the file. Returns the poses, in its space, that play `reel`."""
    rig = stand_in.rig
    parents: Parents = rooting.root.parents if rooting else stand_in.parents
    old = {bone.name: move @ np.array(bone.bone.matrix_local) for bone in bones_of(rig)}
    tails = {bone.name: _tail(rig, bone.name) for bone in bones_of(rig)}
    rests = {name: Pose.of(old.get(name, move)).matrix() for name in parents}
    if rooting and not rooting.keeps_axes:
        rests[rooting.root.name][:3, :3] = Pose.of(np.linalg.inv(rooting.place) @ UPRIGHT).matrix()[
            :3, :3
        ]
    rebuild(rig, parents, rests if rooting else {}, abs(np.linalg.det(move)) ** (1 / 3))
    if rooting:  # the root's track is a move of the whole world
        old[rooting.root.name] = np.linalg.inv(rooting.place)
        old[rooting.root.name][:3, 3] = rests[rooting.root.name][:3, 3]
    # Each bone's new axes in its old ones. With them the skin deforms as it did.
    changes = {
        bone.name: np.linalg.inv(old[bone.name]) @ np.array(bone.bone.matrix_local)
        for bone in bones_of(rig)
    }
    for part in rig.children:
        name, change = part.parent_bone, move
        if part.parent_type == "BONE" and name in changes:
            change = np.linalg.inv(changes[name] @ _tail(rig, name)) @ tails[name]
        part.matrix_parent_inverse = Matrix(change.tolist()) @ part.matrix_parent_inverse
    to_rig = np.linalg.inv(stands)
    return {name: to_rig @ reel.bones[name] @ change for name, change in changes.items()}


def _key_part(
    part: Object, rig: Object, frames: range, track: Array, poses: dict[str, Array]
) -> None:
    """It stays on its bone, or else hangs on the rig. `track` is in the rig's space."""
    if part.parent == rig and part.parent_type == "BONE" and part.parent_bone in poses:
        track = np.linalg.pinv(poses[part.parent_bone] @ _tail(rig, part.parent_bone)) @ track
    else:
        part.parent, part.parent_type = rig, "OBJECT"
    release(part)
    key_object(part, frames, track)


def _tail(rig: Object, name: str) -> Array:
    """Blender hangs an object on the tail of its bone."""
    return np.array(Matrix.Translation((0, bones_of(rig)[name].bone.length, 0)))
