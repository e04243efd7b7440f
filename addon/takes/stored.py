"""Keep, show, rename and delete the takes of a scene."""

import json
import math
from itertools import count

import bpy
import numpy as np
from bpy.types import Object, Scene

from .. import settings
from ..commands.setup import scene_of
from ..errors import SinewError
from ..native import has_rigid_bodies, update_rigid_bodies
from ..progress import finish
from ..ragdoll.report.report import Finding
from ..scene import cast, recipe
from ..scene.evaluate.edit_mode import out_of_edit_mode
from ..scene.read.outside import played_frames
from ..scene.read.reading import read_shot
from ..scene.timing import frame_rate, key_times
from ..scene.typed import action_of, strips_of
from ..scene.write import motion
from ..scene.write.preview import end_previews
from ..settings.links import blocks_of, set_blocks
from ..settings.takes import Take, TakePart
from ..settings.versions import require_current
from . import ghosts, parts, ropes

_LONGEST_NAME = 63  # bytes: that of a clip in Blender's exporters


def list_takes(armature: Object) -> list[str]:
    """The names of the takes in the scene of `armature`, in the sidebar's order."""
    return list(settings.of(home_of(armature)).takes.keys())


def keep_take(armature: Object, name: str = "") -> str:
    """Keep the result of the whole shot, in the place of any take of that name. Returns it."""
    scene = home_of(armature)
    name = _checked(name or unused_name(scene, "Take"))
    if not is_baked(cast.source_of(armature)):
        raise SinewError(f'"{armature.name}" has no baked result. Bake first')
    return _keep(scene, name)


def _keep(scene: Scene, name: str) -> str:
    sources = [obj for obj in cast.originals(scene) if is_baked(obj)]
    own = settings.of(scene)
    if not own.recipe:
        recipe.note_bake(scene)
    take, blocks = blank_take(scene, name), blocks_of(own)
    take.recipe, take.report = own.recipe, own.report
    names = {block: reference for reference, block in blocks.items()}
    frames = played_frames(scene, frames_of(take), sources)
    for source in sources:
        part, rig = take.parts.add(), settings.of(source).physics_rig
        part.name = names.get(source) or f"PART:{source.name_full}"  # newer than the recipe
        blocks[part.name] = source
        parts.store(scene, part, rig, frames)
        motion.mark_unedited(rig)
    set_blocks(take, blocks)
    take.ropes = ropes.store(scene, frames_of(take), names)
    _name_actions(take)
    _mark_shown(scene, take)
    return name


def keep_edits(scene: Scene) -> Finding | None:
    """Before the result is replaced: keep it as a take if the user has edited its motion."""
    end_previews()
    baked = filter(is_baked, cast.originals(scene))
    source = next((s for s in baked if motion.is_edited(settings.of(s).physics_rig)), None)
    if source is None:
        return None
    name = _keep(scene, unused_name(scene, "Edited"))
    text = f'You edited the result of "{source.name}", so it is kept as the take "{name}"'
    return Finding(text, source.name)


def mark_older_results() -> None:
    """Results from before release 2.0 do not tell whether they were edited. From now on they do."""
    for source in filter(is_baked, bpy.data.objects):
        rig = settings.of(source).physics_rig
        if not (rig.library or motion.is_marked(rig) or motion.has_layers(rig)):
            motion.mark_unedited(rig)


@out_of_edit_mode()
def show_take(armature: Object, name: str) -> None:
    """Play a take on the physics rigs. Characters and props that it lacks play their animation."""
    scene = home_of(armature)
    playable(find(scene, name))
    keep_edits(scene)
    take, own = find(scene, name), settings.of(scene)
    cast_list = playable(take)
    for source, part in cast_list.items():
        parts.play(part, settings.of(source).physics_rig)
        if settings.of(source).view == "ANIMATED":
            settings.of(source).view = "SIMULATED"
    for source in filter(is_baked, set(cast.originals(scene)) - cast_list.keys()):
        parts.play_animation(scene, source, played_frames(scene, frames_of(take), [source]))
    ropes.play(scene, frames_of(take), take.ropes, blocks_of(take))
    own.report, own.recipe = take.report, take.recipe
    set_blocks(own, blocks_of(take))
    own.baked_from = ""  # chosen, so not out of date until the shot is changed
    _mark_shown(scene, take)
    if any(map(has_rigid_bodies, cast_list)):
        update_rigid_bodies(scene, finish(read_shot(scene, math.inf)))


def ghost_take(armature: Object, name: str | None) -> None:
    """Also show this take, see-through and not rendered. `None` removes the ghost."""
    scene = home_of(armature)
    cast_list = {} if name is None else playable(find(scene, name))
    ghosts.replace(scene, cast_list)
    for take in settings.of(scene).takes:
        take.is_ghost = take.name == name


def restore_take(armature: Object, name: str) -> list[str]:
    """Put back the hits and settings that made a take, so that Bake makes it again.

    Returns the names of whatever it used that is gone, and cannot be made again.
    """
    scene = home_of(armature)
    take = find(scene, name)
    for source, part in cast_of(take).items():
        _require_same_bones(take, source, part)
    made = json.loads(take.recipe)
    recipe.unshare_keys(scene, made, blocks_of(take))
    set_blocks(take, recipe.put_back(scene, made, blocks_of(take)))
    own = settings.of(scene)
    if own.frames == "SCENE":
        scene.frame_start, scene.frame_end = made["frames"]
    scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    there = (n for n, b in blocks_of(take).items() if not isinstance(b, Object) or b.users_scene)
    return [name.partition(":")[2] for name in sorted({*made["blocks"]} - {*there})]


def rename_take(armature: Object, name: str, new_name: str) -> None:
    scene = home_of(armature)
    take = find(scene, name)
    if _checked(new_name) != name and new_name in settings.of(scene).takes:
        raise SinewError(f'There is a take "{new_name}" already. Choose another name')
    take.name = new_name
    _name_actions(take)


def delete_take(armature: Object, name: str) -> None:
    """What the physics rigs play stays."""
    scene = home_of(armature)
    _remove(scene, find(scene, name).name)


def forget_source(source: Object) -> None:
    """Take a character or prop out of every take, and delete those that are then empty."""
    for scene in source.users_scene:
        takes = settings.of(scene).takes
        for name in list(takes.keys()):
            take = takes[name]
            if part := cast_of(take).get(source):
                if take.is_ghost:
                    ghost_take(source, None)
                parts.discard(part)
                take.parts.remove(take.parts.find(part.name))
            if not take.parts:
                _remove(scene, name)


def home_of(armature: Object) -> Scene:
    if armature is None:
        raise SinewError("There is no character. Select its armature")
    scene = scene_of(armature)
    require_current(scene)
    end_previews()  # a take is of a whole result
    return scene


def is_baked(source: Object) -> bool:
    rig = cast.physics_rig(source)
    return bool(rig and rig.users_scene and (action_of(rig) or strips_of(rig)))


def find(scene: Scene, name: str) -> Take:
    takes = settings.of(scene).takes
    if not takes:
        raise SinewError(f'"{scene.name}" has no takes. Bake, and press Keep Take')
    if name not in takes:
        raise SinewError(f'There is no take "{name}". Use one of: {", ".join(takes.keys())}')
    take: Take = takes[name]
    return take


def blank_take(scene: Scene, name: str) -> Take:
    """At the end of the list, in the place of any of that name."""
    takes = settings.of(scene).takes
    if name in takes:
        _remove(scene, name)
    take: Take = takes.add()
    take.name = name
    return take


def rank(scene: Scene, names: list[str]) -> None:
    """Put these at the end of the list, in this order."""
    takes = settings.of(scene).takes
    for name in names:
        takes.move(takes.find(name), len(takes) - 1)


def frames_of(take: Take) -> range:
    first, last = json.loads(take.recipe)["frames"]
    return range(first, last + 1)


def times_of(take: Take) -> list[float]:
    """The frames at which to sample it, so that it keeps its length at the scene's frame rate."""
    made, frames, scene = json.loads(take.recipe), frames_of(take), take.id_data
    assert isinstance(scene, Scene)
    count = max(round((len(frames) - 1) * frame_rate(scene) / made["fps"]), 1) + 1
    stretch = made["spacing"] / key_times(scene, 1)
    return list(map(float, stretch * np.linspace(frames[0], frames[-1], count)))


def unused_name(scene: Scene, stem: str) -> str:
    names = (numbered(stem, number) for number in count(1))
    return next(name for name in names if name not in settings.of(scene).takes)


def numbered(stem: str, number: int | None) -> str:
    """Cut to fit, at the front: FBX files put the same words before every action's name."""
    name = stem if number is None else f"{stem} {number}"
    return name.encode()[-_LONGEST_NAME:].decode(errors="ignore")


def cast_of(take: Take) -> dict[Object, TakePart]:
    """Its characters and props that are still there, each with its part."""
    blocks = blocks_of(take)
    found = ((blocks.get(part.name), part) for part in take.parts)
    return {obj: part for obj, part in found if isinstance(obj, Object) and obj.users_scene}


def playable(take: Take, only: Object | None = None) -> dict[Object, TakePart]:
    """`cast_of(take)`, or `only` one of it, less the props that have been unticked since.

    Raises `SinewError` if any of those cannot be played.
    """
    cast_list = {
        source: part
        for source, part in cast_of(take).items()
        if only in (None, source)
        if source.pose or settings.of(source).is_prop or cast.physics_rig(source)
    }
    for source, part in cast_list.items():
        if not part.action:
            raise SinewError(
                f'The action of "{source.name}" in "{take.name}" has been deleted.'
                " Press Restore Settings, and bake it again"
            )
        rig = cast.physics_rig(source)
        if not (rig and rig.users_scene):
            raise SinewError(
                f'"{source.name}" has no physics rig to play "{take.name}" on.'
                " Press Restore Settings, and bake it again"
            )
        _require_same_bones(take, source, part)
    return cast_list


def _require_same_bones(take: Take, source: Object, part: TakePart) -> None:
    if source.pose and part.skeleton:
        changed = set(source.pose.bones.keys()) ^ set(part.skeleton.bones.keys())
        if changed:
            raise SinewError(
                f'The bone "{min(changed)}" of "{source.name}" has been added, renamed or removed'
                f' since "{take.name}" was kept. Change it back to use that take'
            )


def _checked(name: str) -> str:
    if not name.strip() or len(name.encode()) > _LONGEST_NAME:
        raise SinewError(f'A take cannot be named "{name}". Use 1 to {_LONGEST_NAME} letters')
    return name


def _name_actions(take: Take) -> None:
    for source, part in cast_of(take).items():
        for block in filter(None, (part.action, part.skeleton)):
            block.name = f"{take.name} ({source.name})"


def _mark_shown(scene: Scene, shown: Take) -> None:
    own = settings.of(scene)
    for take in own.takes:
        take.is_shown = take == shown
    own.take_row = own.takes.find(shown.name)


def _remove(scene: Scene, name: str) -> None:
    own = settings.of(scene)
    take = own.takes[name]
    if take.is_ghost:
        ghosts.replace(scene, {})
    for part in take.parts:
        parts.discard(part)
    own.takes.remove(own.takes.find(name))
    own.take_row = max(min(own.take_row, len(own.takes) - 1), 0)
