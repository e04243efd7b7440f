"""What is likely to spoil a bake, found before it, each with a fix where there is a clear one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import bpy
import numpy as np

from .. import settings
from ..errors import SinewError
from ..presets.values import edits
from ..scene import cast
from ..scene.curves import curves_of
from ..scene.limits import require_within_limits
from ..scene.timing import frame_range, metres_per_unit
from ..settings.renames import follow_renamed_bones
from ..settings.versions import require_current
from ..solvers import abilities
from ..translations import retell, say
from . import figures
from .editing import LIMITS, fit_limits
from .figures import Figure

_LIFE_SIZES = (0.05, 6.0)  # metres
_HUMAN_HEIGHT = 1.8
_DEFORMERS = ("ARMATURE", "CLOTH", "SOFT_BODY", "WAVE", "MESH_CACHE", "MESH_SEQUENCE_CACHE")


@dataclass(frozen=True)
class Problem:
    text: str
    object: Any = None
    bone: str = ""
    remedy: str = ""  # the label of the button
    fix: Callable[[], object] | None = None


def find(scene: Any) -> list[Problem]:
    follow_renamed_bones()
    characters = cast.characters(scene)
    problems = [*_of_scene(scene, characters), *_of_hits(scene), *_of_colliders(scene)]
    problems += _beyond_solver(scene)
    for armature in characters:
        problems += _of_character(scene, armature)
    return problems


def add_floor(scene: Any) -> Any:
    """A wide slab to collide with, whose top is at the world's zero."""
    size = max((figures.fitted(scene, each).size for each in cast.characters(scene)), default=2.0)
    half = 25 * size
    corners = [(x, y, z) for x in (-half, half) for y in (-half, half) for z in (-size / 4, 0)]
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    mesh = bpy.data.meshes.new("Floor")
    mesh.from_pydata(corners, [], sides)
    floor: Any = bpy.data.objects.new("Floor", mesh)
    floor.sinew.is_collider = True
    scene.collection.objects.link(floor)
    return floor


def _setting(owner: Any, **values: object) -> Callable[[], None]:
    def fix() -> None:
        for name, value in values.items():
            setattr(owner, name, value)

    return fix


def _is_keyed(owner: Any, path: str) -> bool:
    return any(curve.data_path == path for curve in curves_of(owner, nla=True))


def _of_scene(scene: Any, characters: list[Any]) -> Iterator[Problem]:
    if not abilities.is_available(scene.sinew.solver):
        yield Problem(
            say("MuJoCo is chosen, but is not installed"),
            remedy=say("Use Blender's Solver"),
            fix=_setting(scene.sinew, solver="BLENDER"),
        )
    try:
        require_within_limits(frame_range(scene), characters, list(cast.colliders(scene)))
    except SinewError as error:
        yield Problem(retell(str(error)))


def _of_hits(scene: Any) -> Iterator[Problem]:
    frames = frame_range(scene, allow_empty=True)
    for empty in cast.hits(scene):
        hit = settings.of(empty).hit
        if hit.bone and hit.bone not in hit.character.data.bones:
            text = say('"{hit}" is aimed at a bone that is gone', hit=empty.name)
            yield Problem(text, empty, "", say("Hit the Nearest Body"), _setting(hit, bone=""))
        if hit.frame not in frames[:-1]:
            yield Problem(say('"{hit}" lands outside the baked frames', hit=empty.name), empty)


def _of_colliders(scene: Any) -> Iterator[Problem]:
    obj: Any
    for obj in cast.originals(scene):
        own = obj.sinew
        is_bare = obj.type == "MESH" and not (obj.data.polygons or obj.modifiers)
        if (own.is_collider or own.is_prop) and is_bare:
            text = say('"{name}" has no faces to collide with', name=obj.name)
            fix = _setting(own, is_collider=False, is_prop=False)
            yield Problem(text, obj, "", say("Leave It Out"), fix)


def _beyond_solver(scene: Any) -> Iterator[Problem]:
    own, found = scene.sinew, []
    if abilities.why_not(own.solver, "DEFORMING_COLLIDERS"):
        text = '"{name}" may deform, which this solver cannot follow'
        found += [(text, obj) for obj in cast.colliders(scene) if _deforms(obj)]
    if abilities.why_not(own.solver, "BOUNCE"):
        text = '"{name}" has Bounciness, which this solver lacks'
        found += [(text, o) for o in cast.props(scene) if o.rigid_body and o.rigid_body.restitution]
    switch = _setting(own, solver="MUJOCO") if abilities.is_available("MUJOCO") else None
    for text, obj in found:
        yield Problem(
            say(text, name=obj.name), obj, "", say("Use MuJoCo") if switch else "", switch
        )


def _deforms(obj: Any) -> bool:
    """As far as can be told without playing the shot."""
    keys = getattr(obj.data, "shape_keys", None)
    is_moved = any(part.type in _DEFORMERS and part.show_viewport for part in obj.modifiers)
    scales = (curve.keyframe_points for curve in curves_of(obj) if curve.data_path == "scale")
    is_scaled = any(len({key.co.y for key in points}) > 1 for points in scales)
    return bool(is_moved or is_scaled or (keys and curves_of(keys, nla=True)))


def _of_character(scene: Any, armature: Any) -> Iterator[Problem]:
    own, name = armature.sinew, armature.name
    try:
        require_current(armature)
        figure = figures.fitted(scene, armature)
    except SinewError as error:
        yield Problem(retell(str(error)), armature)
        return
    if armature.data.pose_position == "REST":
        text = say('"{name}" is in Rest Position, so its animation does not play', name=name)
        fix = _setting(armature.data, pose_position="POSE")
        yield Problem(text, armature, "", say("Use Pose Position"), fix)
    size = figure.size * metres_per_unit(scene)
    if not (_LIFE_SIZES[0] < size < _LIFE_SIZES[1] or own.real_height):
        text = say(
            '"{name}" measures {size:.3g} m, so it falls at an odd speed', name=name, size=size
        )
        fix = _setting(own, real_height=_HUMAN_HEIGHT)
        yield Problem(text, armature, "", say("Treat as 1.8 m Tall"), fix)
    can_fall = own.strength < 1 or own.knock_down or _is_keyed(armature, "sinew.strength")
    if can_fall and scene.use_gravity and not cast.colliders(scene):
        text = say('"{name}" can fall, but has nothing to land on', name=name)
        yield Problem(text, armature, "", say("Add Floor"), partial(add_floor, scene))
    for bone in map(armature.pose.bones.get, figure.bodies):
        yield from _of_body(armature, bone)
        yield from _of_joint(armature, bone, figure)


def _of_body(armature: Any, bone: Any) -> Iterator[Problem]:
    own, name = bone.sinew, bone.name
    is_mode_keyed = own.pin_target and _is_keyed(armature, f"{bone.path_from_id()}.sinew.mode")
    if own.pin_target and own.mode != "PINNED" and not is_mode_keyed:
        text = say('"{bone}" has an object to hold on to, but is not pinned', bone=name)
        yield Problem(text, armature, name, say("Pin It"), _setting(own, mode="PINNED"))


def _of_joint(armature: Any, bone: Any, figure: Figure) -> Iterator[Problem]:
    own, body = bone.sinew, figure.bodies[bone.name]
    if not body.parent or own.joint == "FREE":
        return
    edited = edits(own)
    for (least, most), used in zip(
        LIMITS[: 1 if own.joint == "HINGE" else 3], body.used, strict=False
    ):
        low, high = getattr(own, least), getattr(own, most)
        if low > high:
            text = say('A minimum of "{bone}" is above its maximum', bone=bone.name)
            fix = _setting(own, **{least: high, most: low})
            yield Problem(text, armature, bone.name, say("Swap Them"), fix)
            return
        # Set Up's own limits are widened without a word; the user's are worth one.
        beyond = max((low - used[0]) * (least in edited), (used[1] - high) * (most in edited))
        if beyond > np.radians(1):
            text = say(
                '"{bone}" is animated {degrees:.0f}° past its limit, so the limit gives way',
                bone=bone.name,
                degrees=np.degrees(beyond),
            )
            refit = partial(fit_limits, armature, [bone.name])
            yield Problem(text, armature, bone.name, say("Fit Limits to Clip"), refit)
            return
