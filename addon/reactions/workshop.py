"""A private scene with a copy of the character, which stands still in the first pose of its idle.

Whatever it does after a hit, it then starts and ends in that pose. The user's scene is not touched.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import ID, Object, Scene

from .. import settings
from ..apply import original_animation
from ..commands.setup import setup
from ..files.footage import Footage, film
from ..scene import cast
from ..scene.curves import channels_of, value_at, write_keys
from ..scene.evaluate.private_scene import evaluate, scene_for
from ..scene.interrupts import uninterrupted
from ..scene.read.hanging import blocks_of, targets_of
from ..scene.typed import Animated, action_of, animation_of, bones_of
from ..scene.write import view
from ..scene.write.armature_copy import local_copy
from ..scene.write.copies import Made, retarget, unlinked_copy
from ..scene.write.result import remove_result

_SCENE_SETTINGS = {
    "render": ("fps", "fps_base"),
    "unit_settings": ("system", "scale_length"),
    "sinew": ("solver", "quality", "rate", "iterations"),
}
# What belongs to the user's shot, and not to the character.
_OF_THE_SHOT = (
    *("physics_rig", "view", "hidden_as", "strength", "blend", "loop", "ignore", "repeat"),
    *("travel", "path", "return_to_mark", "get_up_now", "balance", "get_up", "idle_action"),
)


@dataclass(frozen=True)
class Workshop:
    scene: Scene
    armature: Object
    copies: Made  # by the user's objects
    idle: Footage  # as the user has animated it


@contextmanager
def workshop_for(scene: Scene, armature: Object, frames: Sequence[int]) -> Iterator[Workshop]:
    """`frames` are those of the idle. What is put into the workshop is deleted with it."""
    with ExitStack() as undo:
        made: list[ID] = [own := bpy.data.scenes.new(".Sinew Reactions")]
        undo.callback(_delete, own, made)
        for group, fields in _SCENE_SETTINGS.items():
            ours, theirs = getattr(own, group), getattr(scene, group)
            for field in filter(theirs.is_property_set, fields):
                setattr(ours, field, getattr(theirs, field))
        own.gravity = scene.gravity
        with original_animation(armature):
            copies = _copy(scene, armature, own, made)
            parts = {copy.name: obj for obj, copy in copies.items() if obj != armature}
            idle = film(scene, armature, parts, frames)
            _freeze(scene, copies, frames[0], made)
        character = settings.of(copies[armature])
        for name in _OF_THE_SHOT:
            character.property_unset(name)
        own.frame_start = own.frame_end = 1
        if not character.is_character:
            setup(copies[armature])
        character.reflexes = character.rejoin_in_place = True
        character.turn_back = character.terrain = False
        yield Workshop(own, copies[armature], copies, idle)


def _copy(scene: Scene, armature: Object, workshop: Scene, made: list[ID]) -> Made:
    """With its skin and all that it carries, and with what carries or steers it."""
    originals = [armature, *cast.followers(scene, armature), *_leaders(armature)]
    copies = {obj: unlinked_copy(obj) for obj in dict.fromkeys(originals) if obj != armature}
    copies[armature] = local_copy(armature)
    twins: dict[ID, ID] = dict(copies.items())
    for obj, copy in copies.items():
        workshop.collection.objects.link(copy)
        if copy.data and any(block.animation_data for block in blocks_of(obj)[1:]):
            copy.data = data = local_copy(copy.data)
            made.append(data)
            twins |= zip(blocks_of(obj), blocks_of(copy), strict=True)
    workshop.view_layers[0].update()
    shown = cast.included_objects(scene, enabled=True)
    for obj, copy in copies.items():
        retarget(copy, copies)
        for block in set(blocks_of(copy)) - set(blocks_of(obj)):
            for _, target in targets_of(block):
                if target.id in twins:
                    target.id = twins[target.id]
        is_hidden, is_unrendered = view.as_left_by_user(obj)
        view.set_flags(copy, is_hidden or obj not in shown, is_unrendered)
    return copies


def _leaders(armature: Object) -> Iterator[Object]:
    ties = (each for holder in (armature, *bones_of(armature)) for each in holder.constraints)
    targets = (getattr(holder, name) for each in ties for holder, name in cast.links_of(each))
    for obj in dict.fromkeys((armature.parent, *targets)):
        while obj:
            yield obj
            obj = obj.parent


def _freeze(scene: Scene, copies: Made, frame: int, made: list[ID]) -> None:
    """Key each copy to stay as its original is on that frame."""
    held: dict[Animated, dict[str, object]] = {}
    with scene_for(scene, copies) as stage:
        graph = evaluate(stage, frame)
        for obj, copy in copies.items():
            for block, twin in zip(blocks_of(obj), blocks_of(copy), strict=True):
                paths = {c.data_path for curves in channels_of(block, True, False) for c in curves}
                for path in sorted(path for path in paths if not path.startswith("sinew.")):
                    with suppress(ValueError):  # a curve of a bone that this rig lacks
                        value = value_at(block.evaluated_get(graph), path)
                        held.setdefault(twin, {})[path] = value
    for twin in held.keys() | {copy for copy in copies.values() if copy.animation_data}:
        animation = animation_of(twin)
        if animation.use_tweak_mode:
            animation.use_tweak_mode = False
        animation.action, animation.use_nla = None, False
        animation.action_influence, animation.action_blend_type = 1, "REPLACE"
        for track in list(animation.nla_tracks):
            animation.nla_tracks.remove(track)
        for path, value in held.get(twin, {}).items():
            if not isinstance(value, str):
                write_keys(twin, path, [1], np.array([value]))
        made += filter(None, [action_of(twin)])


def _delete(workshop: Scene, made: list[ID]) -> None:
    with uninterrupted():
        for armature in cast.characters(workshop):
            remove_result(armature)
        meshes = [obj.data for obj in cast.colliders(workshop) if obj.data]
        bpy.data.batch_remove([*workshop.objects, *meshes, *made])
