"""Choose the character and the clip in a file that has just been opened."""

import math
from typing import TypeVar, cast

import bpy
from bpy.types import ID, Action, Key, Object, PoseBone, Scene

from .. import settings
from ..aircraft import aircraft_in
from ..apply.original import is_setting
from ..errors import SinewError
from ..scene.curves import assign, channels, curves_of
from ..scene.read.bodies import pose_bones

Block = TypeVar("Block", bound=ID)


def choose_armature(scene: Scene, name: str | None) -> Object | None:
    """The one named; or else the main one, unless only aircraft and props are to be baked."""
    own = [item for item in scene.objects if not settings.of(item).source]
    armatures = [item for item in own if item.type == "ARMATURE"]
    if name:
        return pick(name, armatures, "armature")
    characters = [item for item in armatures if settings.of(item).is_character]
    if not characters and aircraft_in(scene):
        return None
    if not armatures and not any(settings.of(item).is_prop for item in own):
        raise SinewError("it has no armature. Sinew needs a rigged character")

    def importance(armature: Object) -> tuple[bool, bool, int]:
        meshes = (item for item in own if item.type == "MESH")
        skinned = any(armature in (mesh.find_armature(), mesh.parent) for mesh in meshes)
        return skinned, bool(curves_of(armature, nla=True)), len(pose_bones(armature))

    return max(characters or armatures, key=importance, default=None)


def actions_for(armature: Object) -> list[Action]:
    """The file's actions that move bones of `armature`, less those that Sinew made."""
    paths = {bone.path_from_id() for bone in pose_bones(armature)}
    copies = (item for item in bpy.data.objects if settings.of(item).source)
    baked = {copy.animation_data.action for copy in copies if copy.animation_data}
    takes = (take for scene in bpy.data.scenes for take in settings.of(scene).takes)
    baked |= {part.action for take in takes for part in take.parts}
    return [
        action
        for action in bpy.data.actions
        if action not in baked
        and not settings.of(action).is_result
        and any(c.data_path.rpartition(".")[0] in paths for cs in channels(action) for c in cs)
    ]


def pick(name: str, among: list[Block], kind: str) -> Block:
    """The one of that name. FBX files put their owner's name and a bar before an action's."""
    found = [item for item in among if item.name == name]
    found = found or [item for item in among if name in item.name.split("|")[1:]]
    if not found:
        names = ", ".join(f'"{item.name}"' for item in among[:20]) + ", ..." * (len(among) > 20)
        raise SinewError(f'it has no {kind} "{name}". ' + (f"Choose from {names}" if among else ""))
    return found[0]


def play_alone(armature: Object, action: Action) -> None:
    """Play `action` with nothing left over from the clips that were playing."""
    animation = armature.animation_data_create()
    assert animation
    for curve in curves_of(armature, nla=True):
        path, _, name = curve.data_path.rpartition(".")
        if name.startswith(("location", "rotation_", "scale")) and path.endswith('"]'):
            _reset(armature, path, name)
    for track in animation.nla_tracks:
        track.mute = True
    assign(armature, action)
    # A glTF clip also moves other nodes and shape keys, each through a slot of the same action.
    owners: list[Object | Key] = [*bpy.data.objects, *bpy.data.shape_keys]
    for owner in owners:
        other = owner.animation_data
        strips = [strip for track in other.nla_tracks for strip in track.strips] if other else []
        for strip in strips:
            if other and strip.action == action and getattr(strip, "action_slot", None):
                other.action, other.action_slot = action, strip.action_slot


def clip_range(armature: Object) -> tuple[int, int] | None:
    """The whole frames that the playing action's motion spans."""
    action = armature.animation_data and armature.animation_data.action
    if action and action.use_frame_range:
        ends = list(action.frame_range[:])
    else:
        moving = (curve for curve in curves_of(armature) if not is_setting(curve))
        ends = [end for curve in moving for end in curve.range()[:]]
    return (math.ceil(min(ends) - 0.01), math.floor(max(ends) + 0.01)) if ends else None


def _reset(armature: Object, path: str, name: str) -> None:
    try:
        bone = cast(PoseBone, armature.path_resolve(path))
        setattr(bone, name, bone.bl_rna.properties[name].default_array)  # type: ignore[attr-defined]
    except (ValueError, KeyError, AttributeError):
        return  # a curve of a bone that this rig lacks
