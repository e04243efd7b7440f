"""The hits and settings of a shot as plain data, which can be put back.

The fields come from the groups' RNA, so a new setting needs no code here.
"""

import json
from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import ID, Collection, FCurve, Object, PropertyGroup, Scene
from mathutils import Matrix

from .. import settings
from ..settings.links import reference, set_blocks
from ..settings.paths import BOOKKEEPING, SETTING
from . import cast
from .curves import channels_of, curves_of, play_a_copy, writable_channels
from .figures.making import add_skin, new_figure
from .read.blasts import blasts_in
from .timing import frame_range, frame_rate, key_times
from .typed import Struct, action_of, animation_of, bones_of, present

Json = Any
Recipe = dict[str, Json]
Values = dict[str, Json]
Blocks = Mapping[str, ID]  # by `reference`

_UNUSED = "Unused Hits"  # the collection in which cues wait that a recipe does not have
_PLACE = (
    *("parent", "parent_type", "parent_bone", "rotation_mode", "location", "rotation_euler"),
    *("rotation_quaternion", "rotation_axis_angle", "scale", "delta_location"),
    *("delta_rotation_euler", "delta_rotation_quaternion", "empty_display_type"),
    *("empty_display_size", "matrix_parent_inverse"),
)
_POSE = (
    *("rotation_mode", "location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle"),
    *("scale", "lock_location", "lock_scale"),
)
_KEY = (
    *("handle_left_type", "handle_right_type", "interpolation", "easing"),
    *("co", "handle_left", "handle_right"),
)
_UNKEPT = {*BOOKKEEPING, "source", "aircraft"}


def present_blocks() -> dict[str, ID]:
    return {reference(block): block for block in bpy.data.user_map()}


def cues(scene: Scene) -> list[Object]:
    """The empties and figures that direct the shot."""
    return [
        *cast.hits(scene),
        *blasts_in(scene),
        *cast.holds(scene),
        *cast.acts(scene),
        *cast.figures(scene),
    ]


def capture(scene: Scene) -> Recipe:
    """The recipe of `scene`. Its entry `blocks` lists every `reference` in it."""
    return _capture(scene, [])


def _capture(scene: Scene, blocks: list[ID]) -> Recipe:
    objects, empties = {}, cues(scene)
    for obj in (*cast.characters(scene), *cast.props(scene), *empties):
        bones = cast.bodies_of(obj)
        blocks.append(obj)
        objects[reference(obj)] = {
            "settings": _read(settings.of(obj), blocks),
            "bones": {bone.name: _read(settings.of(bone), blocks) for bone in bones},
            "place": _read(obj, blocks, _PLACE) if obj in empties else {},
            "keys": _read_keys(obj),
        }
        if cast.is_figure(obj):
            pose = {bone.name: _read(bone, blocks, _POSE) for bone in bones_of(obj)}
            objects[reference(obj)]["pose"] = pose
    frames = frame_range(scene)
    return {
        "frames": [frames[0], frames[-1]],
        "fps": frame_rate(scene),
        "spacing": float(key_times(scene, 1)),
        "scene": {"settings": _read(settings.of(scene), blocks), "keys": _read_keys(scene)},
        "objects": objects,
        "blocks": sorted(set(map(reference, blocks))),
    }


def note_bake(scene: Scene) -> None:
    """Store this bake's recipe, as the settings may change before the result becomes a take."""
    own, blocks = settings.of(scene), list[ID]()
    own.recipe = json.dumps(_capture(scene, blocks))
    set_blocks(own, {reference(block): block for block in blocks})
    for take in own.takes:
        take.is_shown = False


def forget_bake(scene: Scene) -> None:
    own = settings.of(scene)
    own.report = own.recipe = ""
    own.links.clear()


def unshare_keys(scene: Scene, recipe: Recipe, blocks: Blocks) -> None:
    """Before `put_back`, copy each action that it will change if another scene plays that too."""
    owners = {blocks.get(name): stored for name, stored in recipe["objects"].items()}
    for owner, stored in (owners | {scene: recipe["scene"]}).items():
        if not (isinstance(owner, Object | Scene) and (action := action_of(owner))):
            continue
        if _read_keys(owner) != stored["keys"]:
            users = bpy.data.user_map(subset=[action], value_types={"OBJECT", "SCENE"})[action]
            if users - {scene, *scene.objects}:
                play_a_copy(animation_of(owner))


def put_back(scene: Scene, recipe: Recipe, blocks: Blocks) -> dict[str, ID]:
    """Restore `recipe`, changing only what differs.

    A lost cue is made again, and a newer one put aside.
    Returns `blocks`, with those that were made.
    """
    known, included = dict(blocks), cast.included_objects(scene)
    for name, stored in recipe["objects"].items():
        if stored["place"] and name not in known and (cue := _remade(name, stored, known)):
            known[name] = cue
    objects = {
        obj: stored
        for name, stored in recipe["objects"].items()
        if isinstance(obj := known.get(name), Object)
    }
    for cue in cues(scene):
        if cue not in objects:
            _put_aside(scene, cue)
    for obj, stored in objects.items():
        if stored["place"] and obj not in included:
            _move(obj, scene.collection, scene)
        _write(settings.of(obj), stored["settings"], known)
        _write(obj, stored["place"], known)
        for bone in obj.pose.bones if obj.pose else ():
            _write(settings.of(bone), stored["bones"].get(bone.name, {"is_body": False}), known)
        _write_keys(obj, stored["keys"])
        if "pose" in stored:
            cast.shown_layer(scene).update()  # which gives a new figure its bones
            for bone in bones_of(obj):
                _write(bone, stored["pose"].get(bone.name, {}), known)
            add_skin(obj, obj.users_collection[0])
    _write(settings.of(scene), recipe["scene"]["settings"], known)
    _write_keys(scene, recipe["scene"]["keys"])
    return known


def _remade(name: str, stored: Values, blocks: Blocks) -> Object | None:
    """A new empty or figure for a deleted cue.

    None for a figure whose character has no physics rig.
    """
    name = name.partition(":")[2]
    if "pose" not in stored:
        return bpy.data.objects.new(name, None)
    character = blocks.get(stored["settings"]["pose"]["character"]["block"])
    rig = cast.physics_rig(character) if isinstance(character, Object) else None
    return new_figure(rig, name) if rig else None


def _put_aside(scene: Scene, cue: Object) -> None:
    """Move `cue` to an excluded collection, where it does nothing and keeps its settings."""
    unused = next((each for each in scene.collection.children if each.get(_UNUSED)), None)
    if unused is None:
        unused = bpy.data.collections.new(_UNUSED)
        unused[_UNUSED] = True
        scene.collection.children.link(unused)
    _move(cue, unused, scene)
    for layer in scene.view_layers:
        layer.layer_collection.children[unused.name].exclude = True


def _move(obj: Object, home: Collection, scene: Scene) -> None:
    holders = {scene.collection, *scene.collection.children_recursive} & {*obj.users_collection}
    if home not in holders:
        home.objects.link(obj)
    for collection in holders - {home}:
        collection.objects.unlink(obj)
    for skin in cast.copies(obj) if cast.is_figure(obj) else ():
        _move(skin, home, scene)


def _read(struct: Struct, blocks: list[ID], names: tuple[str, ...] = ()) -> Values:
    fields = names or struct.bl_rna.properties.keys()
    return {n: _plain(getattr(struct, n), blocks) for n in fields if n not in _UNKEPT}


def _plain(value: Json, blocks: list[ID]) -> Json:
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, ID):
        blocks.append(value)
        return {"block": reference(value)}
    if isinstance(value, PropertyGroup):
        return _read(value, blocks)
    return [_plain(item, blocks) for item in value]


def _write(struct: Struct, values: Values, blocks: Blocks) -> None:
    for name, value in values.items():
        if not hasattr(struct, name):  # a newer Sinew's
            continue
        now = getattr(struct, name)
        if isinstance(now, PropertyGroup):
            _write(now, value, blocks)
        elif isinstance(value, dict):
            if now != blocks.get(value["block"]):
                setattr(struct, name, blocks.get(value["block"]))
        elif _plain(now, []) == value:
            continue
        elif hasattr(now, "add"):
            now.clear()
            for item in value:
                _write(now.add(), item, blocks)
        else:
            setattr(struct, name, Matrix(value) if isinstance(now, Matrix) else value)


def _read_keys(owner: Object | Scene) -> dict[str, Values]:
    return {c.data_path: _read_curve(c) for c in curves_of(owner) if SETTING.search(c.data_path)}


def _read_curve(curve: FCurve) -> Values:
    keys = [_read(key, [], _KEY) for key in curve.keyframe_points]
    return {"curve": _read(curve, [], ("mute", "extrapolation")), "keys": keys}


def _write_keys(owner: Object | Scene, stored: dict[str, Values]) -> None:
    existing = _read_keys(owner)
    for path in existing.keys() - stored.keys():
        for curves in channels_of(owner):
            curves.remove(present(curves.find(path)))
    for path, wanted in stored.items():
        if existing.get(path) != wanted:
            curves = writable_channels(owner)
            curve = curves.find(path) or curves.new(path)
            _write(curve, wanted["curve"], {})
            curve.keyframe_points.clear()
            curve.keyframe_points.add(len(wanted["keys"]))
            for key, values in zip(curve.keyframe_points, wanted["keys"], strict=True):
                _write(key, values, {})
            curve.update()
            present(curve.id_data).update_tag()
