"""What a physics rig plays: whether the user has edited it, and how to turn it into plain keys."""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np
from bpy.types import Constraint, FCurve, Object, PoseBone, Scene

from ...progress import finish
from ..curves import channels_of, curves_of
from ..evaluate.private_scene import read_array
from ..evaluate.recording import Recording
from ..read.skeleton import is_usable
from ..timing import key_times
from ..typed import action_of, animation_of, bones_of, drivers_of, strips_of
from .keys import AT_REST, key_bones, key_object

STEERING = "Ragdoll"  # starts the names of the constraints that Create Rigid Bodies adds
_FINGERPRINT = "_sinew_motion"
_DELTAS = {
    "delta_location": (0, 0, 0),
    "delta_rotation_euler": (0, 0, 0),
    "delta_rotation_quaternion": (1, 0, 0, 0),
    "delta_scale": (1, 1, 1),
}
_STRIP = ("frame_start", "frame_end", "action_frame_start", "scale", "blend_type", "mute")


def mark_unedited(rig: Object, known: str = "") -> str:
    """Note that what `rig` plays now may be replaced without loss. Returns its fingerprint."""
    rig[_FINGERPRINT] = known = known or fingerprint(rig)
    return known


def is_marked(rig: Object) -> bool:
    """Whether `rig` has a fingerprint, which a result from before release 2.0 lacks."""
    return rig.get(_FINGERPRINT) is not None


def is_edited(rig: Object) -> bool:
    return bool(rig[_FINGERPRINT] != fingerprint(rig)) if is_marked(rig) else has_layers(rig)


def has_layers(rig: Object) -> bool:
    """Whether more than its action moves `rig`."""
    return next(_layers(rig), None) is not None


def remove_layers(rig: Object) -> None:
    """Leave `rig` to its action alone. The actions of its NLA strips stay in the file."""
    animation = animation_of(rig)
    if animation.use_tweak_mode:
        animation.use_tweak_mode = False
    for strip in strips_of(rig):
        if strip.action:
            strip.action.use_fake_user = True
    for track in list(animation.nla_tracks):
        animation.nla_tracks.remove(track)
    for driver in drivers_of(rig):
        animation.drivers.remove(driver)
    animation.action_influence, animation.action_blend_type = 1.0, "REPLACE"
    for holder in _holders(rig):
        for constraint in _own_constraints(holder):
            holder.constraints.remove(constraint)
        if holder.rotation_mode != "QUATERNION":
            holder.rotation_mode = "QUATERNION"
    rig.parent = None
    for name, value in _DELTAS.items():
        setattr(rig, name, value)


def key_like(scene: Scene, rig: Object, model: Object, frames: Sequence[int]) -> None:
    """Key `rig` to move as Blender shows `model`, whose bones have the same names."""
    recording, times = Recording(frames, [model]), key_times(scene, frames)
    finish(recording.record(scene))
    remove_layers(rig)
    for curves in channels_of(rig):
        for curve in [curve for curve in curves if not curve.data_path.startswith("[")]:
            curves.remove(curve)
    placement = key_object(rig, times, recording.matrices[model])
    if not rig.pose:
        return
    for bone in rig.pose.bones:
        bone.matrix_basis.identity()
        bone.bone.inherit_scale = "FULL"
    rests = np.array([bone.bone.matrix_local for bone in bones_of(model)])
    poses = recording.poses[model]
    poses = np.where(is_usable(poses)[..., None, None], poses, rests)
    poses = (np.linalg.inv(placement) @ recording.matrices[model])[:, None] @ poses
    size = float(np.ptp(rests[:, :3, 3], axis=0).max())
    finish(key_bones(rig, bones_of(model).keys(), times, poses, size))


def _holders(rig: Object) -> list[Object | PoseBone]:
    return [rig, *(rig.pose.bones if rig.pose else ())]


def _own_constraints(holder: Object | PoseBone) -> list[Constraint]:
    return [each for each in holder.constraints if not each.name.startswith(STEERING)]


def _layers(rig: Object) -> Iterator[object]:
    """A plain value for each thing besides its action that moves `rig`."""
    yield from ([getattr(strip, name) for name in _STRIP] for strip in strips_of(rig))
    yield from (driver.data_path for driver in drivers_of(rig))
    if (animation := rig.animation_data) and animation.action_influence < 1:
        yield animation.action_influence
    for holder in _holders(rig):
        if holder.constraints:
            yield from (constraint.name for constraint in _own_constraints(holder))
        if holder.rotation_mode != "QUATERNION":
            yield holder.rotation_mode
    yield from [rig.parent.type] if rig.parent else ()
    yield from (now for name, rest in _DELTAS.items() if (now := getattr(rig, name)[:]) != rest)


def fingerprint(rig: Object) -> str:
    """A checksum of all that moves `rig`.

    The order of curves varies by Blender, and does not count.
    """
    curves = {curve: curve.data_path for curve in curves_of(rig, nla=True)}
    total = sum(_checksum(curve) for curve, path in curves.items() if STEERING not in path)
    total += zlib.crc32(repr([*_layers(rig), action_of(rig) is None]).encode())
    if rig.pose:  # a bake leaves out the bones at rest, so a pose on those lasts without a key
        keyed = set(curves.values())
        for name, rest in AT_REST.items():
            values = read_array(rig.pose.bones, name, len(rest))
            for row in np.flatnonzero((values != rest).any(1)).tolist():
                if rig.pose.bones[row].path_from_id(name) not in keyed:
                    total += zlib.crc32(values[row].tobytes())
    return f"{total:x}"


def _checksum(curve: FCurve) -> int:
    points = read_array(curve.keyframe_points, "co", 2)
    return zlib.crc32(points.tobytes(), curve.mute + 2 * len(curve.modifiers))
