"""A copy of one simulated character, which an export takes apart in the place of the user's."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import bpy
from bpy.types import ID, Key, Object, Scene

from .. import settings
from ..scene.curves import curves_of
from ..scene.interrupts import uninterrupted
from ..scene.write.armature_copy import made_local
from ..scene.write.copies import duplicate_result, has_own_data
from .skeleton import Parents, engine_parents

_SCENE_SETTINGS = {"render": ("fps", "fps_base"), "unit_settings": ("system", "scale_length")}


@dataclass(frozen=True)
class StandIn:
    rig: Object
    parents: Parents  # of the bones that are exported
    originals: dict[Object, Object]  # of the rig, and of each part that follows it
    hidden: set[Object]
    loose: list[Object]  # the parts that more than their parent moves
    shaped: dict[Key, Object]  # the shape keys that are animated, and whose they are


@contextmanager
def standing_in(scene: Scene, armature: Object) -> Iterator[StandIn]:
    """It is in no scene. Whatever the block adds to the file is deleted with it."""
    before = set(bpy.data.user_map())
    names = {block: block.name for block in before if not block.library}
    try:
        yield _stand_in(scene, armature)
    finally:
        with uninterrupted():
            added = set(bpy.data.user_map()) - before
            bpy.data.batch_remove([block for block in added if not isinstance(block, Key)])
            for block, name in names.items():
                if block.name != name:
                    block.name = name


@contextmanager
def on_stage(scene: Scene, stand_in: StandIn, name: str) -> Iterator[Scene]:
    """The current scene is one of that `name`, with only `stand_in`, named as the originals."""
    stage = bpy.data.scenes.new(name)
    _take_name(stage, name)
    for group, fields in _SCENE_SETTINGS.items():
        for field in fields:
            setattr(getattr(stage, group), field, getattr(getattr(scene, group), field))
    layer = stage.view_layers[0]
    for copy, original in stand_in.originals.items():
        stage.collection.objects.link(copy)
        _take_name(copy, original.name)
        if copy.data and original.data:
            _take_name(copy.data, original.data.name)
    layer.update()
    for part in stand_in.hidden:
        part.hide_set(True, view_layer=layer)
    with ExitStack() as undo:
        if window := bpy.context.window:  # the glTF exporter changes its scene anyway
            undo.callback(setattr, window, "view_layer", window.view_layer)
            undo.callback(setattr, window, "scene", window.scene)
            window.scene = stage
        undo.enter_context(bpy.context.temp_override(scene=stage, view_layer=layer))
        yield stage


def _take_name(block: ID, name: str) -> None:
    block.rename(name, mode="ALWAYS")


def _stand_in(scene: Scene, armature: Object) -> StandIn:
    own = settings.of(armature)
    made = duplicate_result(own.physics_rig)
    rig, view = made[own.physics_rig], own.view
    own.view = "SIMULATED"
    hidden = {copy for result, copy in made.items() if copy != rig and not result.visible_get()}
    own.view = view
    rig.hide_viewport = False
    for copy in made.values():
        if copy.data and not has_own_data(copy):
            copy.data = made_local(copy.data.copy())
    parts = [copy for copy in made.values() if copy != rig]
    keys = {getattr(part.data, "shape_keys", None): part for part in parts}
    shaped = {key: part for key, part in keys.items() if key and key.animation_data}
    for key in shaped:
        _answer_the_simulation(key, armature, rig)
    return StandIn(
        rig,
        engine_parents(scene, armature),
        {copy: settings.of(result).source or result for result, copy in made.items()},
        hidden,
        [part for part in parts if part.parent not in made.values() or _moves_itself(part)],
        shaped,
    )


def _moves_itself(part: Object) -> bool:
    drivers = part.animation_data.drivers if part.animation_data else ()
    return bool(part.constraints or curves_of(part, nla=True) or drivers)


def _answer_the_simulation(key: Key, armature: Object, rig: Object) -> None:
    """A face is driven by the rig's controls, but a corrective by the pose that is shown."""
    assert key.animation_data and rig.pose
    deforming = {bone.name for bone in rig.pose.bones if bone.bone.use_deform}
    for curve in key.animation_data.drivers:
        for target in (t for variable in curve.driver.variables for t in variable.targets):  # type: ignore[union-attr]
            if target.id == armature and target.bone_target in deforming:
                target.id = rig
