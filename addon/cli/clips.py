"""Choose the character and the clip in a file that has just been opened."""

import math
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

import bpy
from bpy.types import ID, Action, FCurve, Key, Object, Scene

from .. import settings
from ..aircraft import aircraft_in
from ..apply.original import is_setting
from ..errors import SinewError
from ..scene import cast
from ..scene.curves import assign, channels, curves_of
from ..scene.read.bodies import pose_bones
from ..scene.read.hanging import targets_of
from ..scene.typed import action_of, animation_of, strips_of

if TYPE_CHECKING:
    from bpy.types import ActionSlot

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
    return [
        action
        for action in _own_actions()
        if any(curve.data_path.rpartition(".")[0] in paths for curve in _curves(action))
    ]


def imported_clips(armature: Object) -> dict[str, Action]:
    """Each clip of a GLB or an FBX by its name in that file, also those that move no bone."""
    clips: dict[str, Action] = {}
    for action in (*actions_for(armature), *_own_actions()):
        clips.setdefault(clip_name(action), action)
    return clips


def clip_name(action: Action) -> str:
    """The glTF importer names an NLA track after it. FBX's puts the owner and a bar before it."""
    tracks = (track for owner in _animated() for track in animation_of(owner).nla_tracks)
    holding = (t.name for t in tracks if len(t.strips) == 1 and t.strips[0].action == action)
    named = (name for name in holding if action.name.startswith(name[:40]))
    owner, _, rest = action.name.partition("|")
    is_owned = rest and (owner in bpy.data.objects or owner in bpy.data.shape_keys)
    return rest if is_owned else next(named, action.name)


def pick(name: str, among: list[Block], kind: str) -> Block:
    """The one of that name. FBX files put their owner's name and a bar before an action's."""
    found = [item for item in among if item.name == name]
    found = found or [item for item in among if name in item.name.split("|")[1:]]
    if not found:
        names = ", ".join(f'"{item.name}"' for item in among[:20]) + ", ..." * (len(among) > 20)
        raise SinewError(f'it has no {kind} "{name}". ' + (f"Choose from {names}" if among else ""))
    return found[0]


def play_alone(armature: Object, action: Action) -> None:
    """Play the clip of `action`, with no pose or shape left over from the other clips.

    Shape keys and other objects play their part in it: a slot of it, or an action of that clip.
    """
    own, name = actions_for(armature), clip_name(action)
    was_playing = action_of(armature) == action
    others = {clip_name(each) for each in own} - {name}
    parts = [each for each in _own_actions() if clip_name(each) == name]
    _reset_pose(armature, own)
    for track in animation_of(armature).nla_tracks:
        track.mute = True
    assign(armature, action if action in own else None)
    for key in bpy.data.shape_keys:
        if not (was_playing and action_of(key)):
            _reset_shapes(key)
    for owner in (each for each in (*_animated(), *bpy.data.shape_keys) if each != armature):
        playing, found = action_of(owner), _part_for(owner, parts)
        if found:
            assign(owner, found[0])
            if found[1]:
                animation_of(owner).action_slot = found[1]
        elif playing and (
            clip_name(playing) in others or (isinstance(owner, Key) and not was_playing)
        ):
            playing.use_fake_user, animation_of(owner).action = True, None


def clip_range(armature: Object) -> tuple[int, int] | None:
    """The whole frames that the playing action's motion spans."""
    action = armature.animation_data and armature.animation_data.action
    if action and action.use_frame_range:
        ends = list(action.frame_range[:])
    else:
        moving = (curve for curve in curves_of(armature) if not is_setting(curve))
        ends = [end for curve in moving for end in curve.range()[:]]
    return (math.ceil(min(ends) - 0.01), math.floor(max(ends) + 0.01)) if ends else None


def _own_actions() -> list[Action]:
    copies = (item for item in bpy.data.objects if settings.of(item).source)
    baked = {action_of(copy) for copy in copies if cast.is_physics_rig(copy)}
    takes = (take for scene in bpy.data.scenes for take in settings.of(scene).takes)
    baked |= {part.action for take in takes for part in take.parts}
    return [a for a in bpy.data.actions if a not in baked and not settings.of(a).is_result]


def _animated() -> list[Object | Key]:
    owners: list[Object | Key] = [*bpy.data.objects, *bpy.data.shape_keys]
    return [owner for owner in owners if owner.animation_data]


def _curves(action: Action) -> list[FCurve]:
    return [curve for curves in channels(action) for curve in curves]


def _part_for(
    owner: Object | Key, actions: list[Action]
) -> "tuple[Action, ActionSlot | None] | None":
    for strip in strips_of(owner):
        if strip.action and strip.action in actions:
            return strip.action, getattr(strip, "action_slot", None)
    for action in actions:
        for slot in getattr(action, "slots", ()):
            if slot.target_id_type == owner.id_type and slot.name_display == owner.name:
                return action, slot
        if action.name.startswith(f"{owner.name}|") or action == action_of(owner):
            return action, None
    return None


def _reset_pose(armature: Object, actions: list[Action]) -> None:
    """What any of `actions` moves, and the properties by which they drive shape keys."""
    targets = (target for key in bpy.data.shape_keys for _, target in targets_of(key))
    sliders = {target.data_path for target in targets if target.id == armature}
    for path in {curve.data_path for action in actions for curve in _curves(action)}:
        holder, _, name = path.rpartition(".")
        with suppress(ValueError, KeyError, AttributeError, TypeError):  # this rig lacks it
            if holder.endswith('"]') and name.startswith(("location", "rotation_", "scale")):
                bone: Any = armature.path_resolve(holder)
                setattr(bone, name, bone.bl_rna.properties[name].default_array)
            elif path in sliders and path.endswith('"]'):
                holder, _, name = path[:-2].rpartition('["')
                slider: Any = armature.path_resolve(holder) if holder else armature
                name = bpy.utils.unescape_identifier(name)
                slider[name] = slider.id_properties_ui(name).as_dict()["default"]


def _reset_shapes(key: Key) -> None:
    """Those that any action moves. One that only stands still beside them is the figure's own."""
    blocks = {block.path_from_id("value"): block for block in key.key_blocks}
    for action in _own_actions():
        curves = [curve for curve in _curves(action) if curve.data_path in blocks]
        moving = [c for c in curves if len({point.co.y for point in c.keyframe_points}) > 1]
        for curve in moving or curves:
            blocks[curve.data_path].value = 0
    for track in key.animation_data.nla_tracks if key.animation_data else ():
        track.mute = True
