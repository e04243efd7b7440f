"""Clear: remove all that Sinew added to an object."""

import bpy
from bpy.types import Object

from .. import settings
from ..aircraft import clear_aircraft
from ..errors import SinewError
from ..native import remove_rigid_bodies
from ..ragdoll.maths import memory
from ..scene import cast
from ..scene.curves import channels, channels_of, remove_action
from ..scene.recipe import SETTING
from ..scene.write.physics_rig import remove_result
from ..settings.versions import require_current
from ..takes.stored import forget_source
from .directing import remove_cue
from .holding import remove_hold


def clear(armature: Object) -> None:
    """Remove the result, takes, settings and their keys, the hits and the holds of an object.

    Colliders stay, and so does an action made by Apply.
    """
    if armature is None:
        raise SinewError("There is nothing to clear. Select the character's armature")
    source = cast.source_of(armature)
    require_current(source)
    clear_aircraft(source)
    remove_rigid_bodies(source)
    forget_source(source)
    remove_result(source)
    memory.forget()
    for empty in [obj for obj in bpy.data.objects if settings.of(obj).hit.character == source]:
        remove_cue(empty, "hit")
    for empty in [obj for obj in bpy.data.objects if settings.of(obj).hold.character == source]:
        remove_hold(empty)
    _remove_keys(source)
    for owner in (source, *(source.pose.bones if source.pose else ())):
        owner.property_unset("sinew")
    for scene in source.users_scene:
        settings.of(scene).report = settings.of(scene).recipe = ""


def _remove_keys(source: Object) -> None:
    animation = source.animation_data
    if animation is None:
        return
    removed = False
    for curves in (*channels_of(source, nla=True), animation.drivers):
        for curve in [curve for curve in curves if SETTING.search(curve.data_path)]:
            curves.remove(curve)
            removed = True
    if removed and animation.action and not any(map(len, channels(animation.action))):
        remove_action(source)  # Blender made it to hold those keys
