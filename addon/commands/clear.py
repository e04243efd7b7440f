"""Clear: remove all that Sinew added to an object."""

import bpy
from bpy.types import Action, FCurve, Object

from .. import settings
from ..aircraft import clear_aircraft
from ..apply.original import result_action, result_layers
from ..errors import SinewError
from ..native import remove_rigid_bodies
from ..ragdoll.maths import memory
from ..scene import cast, recipe
from ..scene.curves import channels, channels_of, curves_of, play_a_copy, remove_action
from ..scene.figures.making import remove_figure
from ..scene.typed import action_of, drivers_of
from ..scene.write.result import remove_result
from ..settings.paths import SETTING
from ..settings.versions import require_current
from ..takes.stored import forget_source
from .directing import remove_cue
from .holding import remove_hold


def clear(armature: Object) -> None:
    """Remove the result, takes, settings and their keys, the hits and the holds of an object.

    Colliders stay. So does what Apply keyed, which from now on is the object's own animation.
    """
    if armature is None:
        raise SinewError("There is nothing to clear. Select the character's armature")
    source = cast.source_of(armature)
    require_current(source)
    was_baked = cast.physics_rig(source) is not None or settings.of(source).aircraft.is_aircraft
    clear_aircraft(source)
    remove_rigid_bodies(source)
    forget_source(source)
    remove_result(source)
    memory.forget()
    for empty in [obj for obj in bpy.data.objects if settings.of(obj).hit.character == source]:
        remove_cue(empty, "hit")
    for empty in [obj for obj in bpy.data.objects if settings.of(obj).hold.character == source]:
        remove_hold(empty)
    for empty in [obj for obj in bpy.data.objects if settings.of(obj).act.character == source]:
        remove_cue(empty, "act")
    for figure in [obj for obj in bpy.data.objects if settings.of(obj).pose.character == source]:
        remove_figure(figure)
    _adopt_applied(source)
    _remove_keys(source)
    for owner in (source, *(source.pose.bones if source.pose else ())):
        owner.property_unset("sinew")
    for scene in source.users_scene if was_baked else ():
        recipe.forget_bake(scene)


def applied_actions(source: Object) -> list[Action]:
    """The actions that Apply made, and that play on `source`."""
    tracks = (track for track in result_layers(source) if not track.mute)
    actions = (result_action(source), *(s.action for track in tracks for s in track.strips))
    return list(filter(None, actions))


def _adopt_applied(source: Object) -> None:
    """Make the applied result the rig's own animation, which a later bake then simulates."""
    strips = [strip for track in result_layers(source) for strip in track.strips]
    theirs = {action for other in _others(source) for action in applied_actions(other)}
    for user in (source.animation_data, *strips):
        if user and user.action and settings.of(user.action).is_result:
            if user.action in theirs or user.action.library:
                play_a_copy(user)
            settings.of(user.action).is_result = False


def _remove_keys(source: Object) -> None:
    """Remove the keys on settings, unless another character, prop or collider plays them too."""
    if source.animation_data is None:
        return
    shared = {curve for other in _others(source) for curve in curves_of(other, nla=True)}

    def is_ours(curve: FCurve) -> bool:
        is_linked = curve.id_data and curve.id_data.library
        return bool(SETTING.search(curve.data_path)) and not (is_linked or curve in shared)

    removed = False
    for curve in filter(is_ours, drivers_of(source)):
        source.animation_data.drivers.remove(curve)
    for curves in channels_of(source, nla=True):
        for curve in list(filter(is_ours, curves)):
            curves.remove(curve)
            removed = True
    if removed and (action := action_of(source)) and not any(map(len, channels(action))):
        remove_action(source)  # Blender made it to hold those keys


def _others(source: Object) -> list[Object]:
    """The other objects that have settings."""
    owns = ((obj, settings.of(obj)) for obj in bpy.data.objects if obj != source)
    return [obj for obj, own in owns if own.version or own.is_prop or own.is_collider]
