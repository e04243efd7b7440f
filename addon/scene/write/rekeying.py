"""Keys a character again only if its result has changed. In a crowd, most have not."""

from collections.abc import Generator

from bpy.types import Object

from ... import settings
from ...ragdoll.maths import memory
from .. import cast
from ..curves import assign
from ..timing import frame_rate, key_times
from ..typed import action_of, skeleton_of
from .armature_copy import copy_armature, copy_bendy_settings
from .motion import fingerprint, mark_unedited
from .physics_rig import PROPERTIES, ROOT, RigInputs, build_rig


def keyed_rig(inputs: RigInputs) -> Generator[float, None, Object]:
    """As `build_rig`. If the last bake keyed the same, the new rig takes over those keys."""
    scene, source, played = inputs.scene, inputs.source, inputs.played.of(inputs.source)
    times, old = key_times(scene, played.frames), cast.physics_rig(source)
    # Without Blender's objects, which must not be kept.
    values = [inputs.ragdoll, inputs.outcome, inputs.recording.matrices[source], inputs.scale]
    values += [*played.values.values(), *played.matrices.values(), *played.poses.values()]
    values += [times, frame_rate(scene)]
    last: list[object] = memory.recall(_nothing, source.session_uid)
    if old and old.pose and memory.same(last[1:], values) and last[0] == fingerprint(old):
        rig = yield from copy_armature(scene, source, old.name, inputs.ragdoll.bodies.names)
        settings.of(rig).source = source
        _take_keys(old, rig)
        copy_bendy_settings(source, rig, played, times)
        mark_unedited(rig, str(last[0]))
        return rig
    rig = yield from build_rig(inputs)
    yield 1.0
    last[:] = mark_unedited(rig), *values
    return rig


def _nothing(_uid: int) -> list[object]:
    return []


def _take_keys(old: Object, rig: Object) -> None:
    rig.rotation_mode, rig.matrix_basis = old.rotation_mode, old.matrix_basis
    for name in (name for name in PROPERTIES if old.get(name) is not None):
        rig[name] = old[name]
    if (root := skeleton_of(old).get(ROOT)) is not None:
        skeleton_of(rig)[ROOT] = root
    for bone in skeleton_of(old).bones:
        if bone.inherit_scale != "FULL":
            skeleton_of(rig).bones[bone.name].inherit_scale = bone.inherit_scale
    assign(rig, action_of(old))
