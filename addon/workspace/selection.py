"""Which character and bones the user means.

Settings are on the user's own rig, but its physics rig can be what is shown and selected. Bones are
always returned as those of the user's rig.
"""

from collections.abc import Sequence

from bpy.types import Object, PoseBone

from .. import settings
from ..aircraft.rig import lineage
from ..scene import cast
from ..scene.write import handover
from . import typed
from .typed import Context, bones_of, owner_of


def subject(context: Context) -> Object | None:
    """The active object, or the original of a baked copy."""
    return cast.source_of(context.object) if context.object else None


def armature(context: Context) -> Object | None:
    """The active armature, or the one that moves the active mesh or is struck by the active hit."""
    obj = subject(context)
    if obj and cast.is_figure(obj):
        obj = settings.of(obj).pose.character
    if obj is None or obj.type == "ARMATURE":
        return obj
    own = settings.of(obj)
    if own.is_collider or own.is_prop:
        return None
    holder = obj.parent if obj.parent_type == "BONE" else None
    found = own.hit.character or own.hold.character or own.act.character
    found = found or obj.find_armature() or holder
    return cast.source_of(found) if found else None


def prop(context: Context) -> Object | None:
    obj = subject(context)
    return obj if obj and settings.of(obj).is_prop else None


def character(context: Context) -> Object | None:
    """The `armature`, if it is set up. While scenery is selected, the scene's only character."""
    if found := armature(context):
        return found if found.pose and settings.of(found).version else None
    everyone = cast.characters(context.scene)
    return everyone[0] if len(everyone) == 1 else None


def the_character(context: Context) -> Object:
    """The `character`, for a button or a panel that has made sure that there is one."""
    found = character(context)
    assert found
    return found


def performer(context: Context) -> Object | None:
    """The prop or the character whose result is meant."""
    return prop(context) or character(context)


def aircraft(context: Context) -> Object | None:
    """The aircraft that the active object is, is a part of, or was made for."""
    if not (obj := context.object):
        return None
    whole = lineage(settings.of(obj).aircraft.owner or obj)
    return next((each for each in whole if settings.of(each).aircraft.is_aircraft), None)


def handled(owner: Object) -> Object:
    """The one of a character's two rigs on which its bones are selected."""
    rig, active = cast.physics_rig(owner), typed.context().view_layer.objects.active
    is_in_use = rig == active or (settings.of(owner).hidden_as and owner != active)
    return rig if rig and rig.pose and is_in_use else owner


def active_bone(owner: Object | None) -> PoseBone | None:
    return bones_of(owner).get(handover.active_name(handled(owner))) if owner else None


def posed_bone(obj: Object) -> str:
    """The name of the bone that is active and selected in Pose Mode, if one is."""
    bone = active_bone(obj) if handled(obj).mode == "POSE" else None
    return bone.name if bone and is_selected(bone) else ""


def is_selected(bone: PoseBone) -> bool:
    twin = bones_of(handled(owner_of(bone))).get(bone.name)
    return bool(twin and handover.is_selected(twin))


def selected_bones(owner: Object) -> list[PoseBone]:
    names = set(handover.selected_names(handled(owner)))
    return [bone for bone in bones_of(owner) if bone.name in names]


def select_bones(owner: Object, names: Sequence[str]) -> None:
    """Select just the bones `names`, and make the first active."""
    handover.select_bones(handled(owner), names, names[0])


def activate(context: Context, obj: Object) -> None:
    """Make `obj` the one selected object, or its baked copy if that is shown in its place."""
    layer = context.view_layer
    if settings.of(obj).hidden_as:
        obj = cast.physics_rig(obj) or obj
    if obj not in layer.objects.values() or context.mode not in ("OBJECT", "POSE"):
        return
    for other in context.selected_objects:
        other.select_set(False)
    obj.select_set(True)
    layer.objects.active = obj
