"""A copy of one simulated character, which an export takes apart in the place of the user's."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import bpy
from bpy.types import Key, Object, Scene

from .. import settings
from ..scene import cast
from ..scene.curves import curves_of
from ..scene.interrupts import uninterrupted
from ..scene.write.armature_copy import local_copy
from ..scene.write.copies import duplicate_result, has_own_data
from .skeleton import Parents, engine_parents

_SCENE_SETTINGS = {"render": ("fps", "fps_base"), "unit_settings": ("system", "scale_length")}


@dataclass(frozen=True)
class StandIn:
    rig: Object
    parents: Parents  # of the bones that are exported
    originals: dict[Object, Object]  # of the rig, and of each part that follows it
    parts: dict[str, Object]  # by the names of their originals
    hidden: set[Object]
    loose: list[Object]  # the parts that more than their parent moves


@contextmanager
def standing_in(scene: Scene, armature: Object) -> Iterator[StandIn]:
    """It is in no scene. Whatever the block adds to the file is deleted with it."""
    before = set(bpy.data.user_map())
    with names_kept():
        try:
            yield _stand_in(scene, armature)
        finally:
            with uninterrupted():
                added = set(bpy.data.user_map()) - before
                bpy.data.batch_remove([block for block in added if not isinstance(block, Key)])


@contextmanager
def names_kept() -> Iterator[None]:
    """What is in the file now has its name back after the block, which must not delete it."""
    names = {block: block.name for block in bpy.data.user_map() if not block.library}
    try:
        yield
    finally:
        with uninterrupted():
            for block, name in names.items():
                if block.name != name:
                    block.rename(name, mode="ALWAYS")


def take_name(copy: Object, original: Object) -> None:
    """For its data too."""
    copy.rename(original.name, mode="ALWAYS")
    if copy.data and original.data:
        copy.data.rename(original.data.name, mode="ALWAYS")


@contextmanager
def on_stage(scene: Scene, stand_in: StandIn, name: str) -> Iterator[Scene]:
    """The current scene is one of that `name`, with only `stand_in`, named as the originals."""
    stage = bpy.data.scenes.new(name)
    stage.rename(name, mode="ALWAYS")
    for group, fields in _SCENE_SETTINGS.items():
        for field in fields:
            setattr(getattr(stage, group), field, getattr(getattr(scene, group), field))
    layer = stage.view_layers[0]
    for copy, original in stand_in.originals.items():
        stage.collection.objects.link(copy)
        take_name(copy, original)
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


def _stand_in(scene: Scene, armature: Object) -> StandIn:
    own = settings.of(armature)
    made = duplicate_result(own.physics_rig)
    rig, view = made[own.physics_rig], own.view
    own.view = "SIMULATED"
    layer = cast.shown_layer(scene)
    layer.update()
    hidden = {copy for result, copy in made.items() if not result.visible_get(view_layer=layer)}
    hidden.discard(rig)
    own.view = view
    rig.hide_viewport = False
    for copy in made.values():
        if copy.data and not has_own_data(copy):
            copy.data = local_copy(copy.data)
    originals = {copy: settings.of(result).source or result for result, copy in made.items()}
    parts = {original.name: copy for copy, original in originals.items() if copy != rig}
    loose = [p for p in parts.values() if p.parent not in made.values() or _moves_itself(p)]
    hidden |= {part for part in parts.values() if part.type == "LATTICE" and not part.children}
    return StandIn(rig, engine_parents(scene, armature), originals, parts, hidden, loose)


def _moves_itself(part: Object) -> bool:
    drivers = part.animation_data.drivers if part.animation_data else ()
    return bool(part.constraints or curves_of(part, nla=True) or drivers)
