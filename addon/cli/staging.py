"""Set a scene up as the options ask.

A command may be run again on its own output, so nothing is added twice.
"""

import math
from itertools import product
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from .. import api, presets, settings
from ..commands.directing import remove_cue
from ..commands.holding import remove_hold
from ..errors import SinewError
from ..files import SCENERY
from ..files.reading import add_scenery, blocked_drivers
from ..progress import finish
from ..ragdoll.report.report import Finding
from ..scene import cast
from ..scene.read.blasts import blasts_in
from ..scene.read.bodies import pose_bones
from ..scene.read.reading import read_shot
from ..scene.timing import frame_range, frame_rate
from ..settings.act import WITH_BONE, WITH_TARGET
from .options import Options
from .travel import set_travel

_FLOOR_REACH = 200  # in sizes of the character
_HIT_AFTER = 0.2  # seconds into the clip, so that a game has something to blend into
_KNOCK_DOWN_SPEED = 1.0  # m/s
_ADDED_BY = "_sinew_option"  # on scenery: the option that made it


def set_up(scene: Scene, armature: Object | None, options: Options) -> list[Finding]:
    """Returns the warnings."""
    warnings = set_up_cast(scene, armature, options)
    if armature:
        set_travel(scene, armature, options)
    if options["time_scale"] is not None:
        settings.of(scene).time_scale = options["time_scale"]
    for *place, frame in options["blast"]:
        _add_blast(scene, place, frame)
    if armature and options["physics"]:
        api.physics_between(armature, *options["physics"])
    for name in options["collider"]:
        _add_collider(scene, name)
    for words in options["act"]:
        _add_act(scene, armature, words)
    for words in options["hold"]:  # after the colliders, which may bring what is held
        _add_hold(scene, armature, words)
    if options["floor"] is not None:
        _add_floor(scene, options["floor"], armature)
    if armature and options["hit"] is not None:
        _add_hit(scene, armature, options["hit"], options["hit_bone"])
    return warnings


def set_up_cast(scene: Scene, armature: Object | None, options: Options) -> list[Finding]:
    """The solver and the character, without a shot round them. Returns the warnings."""
    scene.frame_set(scene.frame_current)
    warnings = [] if options["run_scripts"] else _blocked_scripts()
    if options["solver"]:
        settings.of(scene).solver = options["solver"]
    return warnings + (_set_up_character(armature, options) if armature else [])


def _blocked_scripts() -> list[Finding]:
    if not (blocked := blocked_drivers()):
        return []
    owner, path = blocked[0]
    text = f'The driver of {path} on "{owner}" needs Python, which was not run'
    more = f" ({len(blocked) - 1} more like it)" if len(blocked) > 1 else ""
    return [Finding(f"{text}{more}. If you trust the file, pass --run-scripts", owner)]


def _set_up_character(armature: Object, options: Options) -> list[Finding]:
    own, warnings = settings.of(armature), []
    reflexes, knock_down = options.get("reflexes"), options.get("knock_down")
    if not own.is_character:
        api.setup(armature, reflexes)
        if knock_down:
            own.knock_down_speed, own.down_time, own.brace = _KNOCK_DOWN_SPEED, 0, bool(reflexes)
    if options["preset"] and (unmatched := presets.load_preset(armature, options["preset"])):
        text = f'"{armature.name}" lacks these bones of the preset: {", ".join(unmatched)}'
        warnings.append(Finding(text, armature.name))
    if options["real_height"] is not None:
        own.real_height = options["real_height"]
    if (realism := options.get("realism")) is not None:
        own.realism = realism
    if options.get("keep_height"):
        own.keep_height = True
    if reflexes is not None:
        own.reflexes = reflexes
    if knock_down:
        own.knock_down, own.knock_down_speed = True, own.knock_down_speed or _KNOCK_DOWN_SPEED
    return warnings


def _add_hit(scene: Scene, armature: Object, speed: float, bone: str | None) -> None:
    """From the front, on `bone` or the chest."""
    reading, frames = finish(read_shot(scene, math.inf)), frame_range(scene)
    character = reading.shot.characters[reading.sources.index(armature)]
    anatomy = character.bodies.anatomy
    row = min(round(_HIT_AFTER * frame_rate(scene)), len(frames) - 2)
    backward = -anatomy.facing(character.motion[row])
    bone = bone or character.bodies.names[anatomy.chest]
    for empty in cast.hits(scene):
        hit = settings.of(empty).hit
        if (hit.character, hit.bone, hit.frame) == (armature, bone, frames[row]):
            remove_cue(empty, "hit")
    api.add_hit(armature, bone, frames[row], backward.tolist(), speed)


def _add_blast(scene: Scene, place: list[float], frame: float) -> None:
    at_that_frame = (each for each in blasts_in(scene) if settings.of(each).blast.frame == frame)
    if not any(np.allclose(each.location[:], place) for each in at_that_frame):
        api.add_blast(place, frame, scene=scene)  # type: ignore[arg-type]


def _add_collider(scene: Scene, name: str) -> None:
    """Make a collider of the object or collection `name`, or of the meshes in that file."""
    named: list[Object | Collection] = [*scene.objects, *scene.collection.children_recursive]
    found = [item for item in named if item.name == name][:1]
    if not found and Path(name).suffix.lower() not in SCENERY:
        meshes = ", ".join([f'"{item.name}"' for item in scene.objects if item.type == "MESH"][:20])
        raise SinewError(f'it has no object or collection "{name}". Its meshes: {meshes or "none"}')
    if not found and not _added_by(scene, option := f"--collider {Path(name)}"):
        found += add_scenery(Path(name))
        for item in found:
            item[_ADDED_BY] = option
    for item in found:
        settings.of(item).is_collider = True


def _add_act(scene: Scene, armature: Object | None, words: list[str]) -> None:
    """`words` are those after --act."""
    try:
        kind, first, *more = words
        start, last, name = int(first), int(more[0]) if more else None, " ".join(more[1:])
    except ValueError:
        usage = "Write --act KIND FIRST [LAST [OBJECT or BONE]]"
        raise SinewError(f'"{" ".join(words)}" is no act. {usage}') from None
    if not armature:
        raise SinewError("it has no one character to act. Name one with --armature")
    for empty in cast.acts(scene):
        act = settings.of(empty).act
        if (act.character, act.kind, act.first) == (armature, kind.upper(), start):
            remove_cue(empty, "act")
    target = scene.objects.get(name) if kind.upper() in WITH_TARGET else None
    if name and not target and kind.upper() not in WITH_BONE:
        raise SinewError(f'it has no object "{name}" that {kind} could be aimed at')
    api.add_act(armature, kind, start, last, target, "" if target else name)


def _add_hold(scene: Scene, armature: Object | None, words: list[str]) -> None:
    """`words` are those after --hold."""
    try:
        bone, name, first, *more = words
        last, length = int(more[0]) if more else None, float(" ".join(more[1:]) or 0)
        start = int(first)
    except ValueError:
        usage = "Write --hold BONE OBJECT FIRST [LAST [ROPE]]"
        raise SinewError(f'"{" ".join(words)}" is no hold. {usage}') from None
    if name not in scene.objects:
        raise SinewError(f'it has no object "{name}" to hold')
    if not armature:
        raise SinewError(f'it has no one character to hold "{name}". Name one with --armature')
    for empty in cast.holds(scene):
        hold = settings.of(empty).hold
        is_same = (hold.character, hold.bone, hold.first) == (armature, bone, start)
        if is_same and hold.target.object == scene.objects[name]:
            remove_hold(empty)
    api.add_hold(armature, bone, scene.objects[name], start, last, length=length)


def _add_floor(scene: Scene, height: float, armature: Object | None) -> None:
    """A slab with its top at `height`, reaching far beyond the character on every side."""
    for floor in _added_by(scene, "--floor"):
        floor.location.z = height
        return
    joints = [armature.matrix_world @ b.head for b in pose_bones(armature)] if armature else []
    points = np.array(joints) if joints else np.zeros((1, 3))
    size = float(np.ptp(points, axis=0).max()) or 1.0
    across = (-_FLOOR_REACH * size, _FLOOR_REACH * size)
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    mesh = bpy.data.meshes.new("Floor")
    mesh.from_pydata(list(product(across, across, (-size, 0))), [], faces)
    floor = bpy.data.objects.new("Floor", mesh)
    floor.location, floor[_ADDED_BY] = (*points.mean(0)[:2], height), "--floor"
    scene.collection.objects.link(floor)
    settings.of(floor).is_collider = True


def _added_by(scene: Scene, option: str) -> list[Object]:
    return [obj for obj in scene.objects if obj.get(_ADDED_BY) == option]
