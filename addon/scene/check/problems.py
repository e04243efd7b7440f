"""What is likely to spoil a bake, each with a fix where there is a clear one.

The sidebar lists them before a bake, and every report repeats them. Their texts are in English.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object, PoseBone, Scene

from ... import settings
from ...errors import SinewError
from ...ragdoll.maths.rotation import Array
from ...ragdoll.report.report import Finding
from ...settings.renames import follow_renamed_bones
from ...settings.versions import require_current
from ...solvers import abilities
from ...translations import say
from .. import acts, cast
from ..clips import clip_span, freezes_at, may_travel
from ..curves import curves_of, is_animated
from ..evaluate.private_scene import read_box
from ..figures import poses
from ..read.blasts import blasts_in
from ..read.bodies import LIMITS, preview_skeleton
from ..read.holds import fault_of
from ..read.joint_limits import edited_limits, fit_limits
from ..read.outside import played_frames
from ..timing import GRAVITY, frame_range
from ..typed import owner_of, skeleton_of
from ..write.carrying import Carriage
from ..write.result import leftovers, remove_leftover
from .limits import require_within_limits

_LIFE_SIZES = (0.05, 6.0)  # metres
_HUMAN_HEIGHT = 1.8
_DEFORMERS = ("ARMATURE", "CLOTH", "SOFT_BODY", "WAVE", "MESH_CACHE", "MESH_SEQUENCE_CACHE")


@dataclass(frozen=True)
class Problem:
    text: str
    object: Any = None  # the survey keeps its `session_uid` instead
    bone: str = ""
    remedy: str = ""  # the label of the button
    fix: Callable[[], object] | None = None
    frame: int | None = None
    value: float = 0.0  # metres

    def finding(self) -> Finding:
        name = self.object.name if self.object else ""
        return Finding(self.text, name, self.bone, self.frame, self.value)


@dataclass(frozen=True)
class Measures:
    """The measurements that are known only once a character has been fitted."""

    size: float  # metres
    used: dict[str, Array]  # as from `used_limits`
    path: Array  # (frames, 3): where its root is animated, in scene units


def find_problems(scene: Scene, measure: Callable[[Object], Measures]) -> list[Problem]:
    follow_renamed_bones()
    characters = cast.characters(scene)
    problems = [
        *_of_scene(scene, characters),
        *_of_hits(scene),
        *_of_holds(scene),
        *_of_acts(scene),
        *_of_poses(scene),
        *_of_colliders(scene),
    ]
    problems += [*_beyond_solver(scene), *_of_results(scene), *_of_carriers(scene)]
    problems += [*_of_blasts(scene), *_of_timing(scene)]
    for armature in characters:
        problems += [*_of_character(scene, armature, measure), *_of_clip(scene, armature)]
    return problems


def add_floor(scene: Scene) -> Object:
    """Add a wide slab to collide with, whose top is at the world's zero."""
    size = max((preview_skeleton(scene, each).size for each in cast.characters(scene)), default=2.0)
    half = 25 * size
    corners = [(x, y, z) for x in (-half, half) for y in (-half, half) for z in (-size / 4, 0)]
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    mesh = bpy.data.meshes.new("Floor")
    mesh.from_pydata(corners, [], sides)
    floor = bpy.data.objects.new("Floor", mesh)
    settings.of(floor).is_collider = True
    scene.collection.objects.link(floor)
    return floor


def _setting(owner: object, **values: object) -> Callable[[], None]:
    def fix() -> None:
        for name, value in values.items():
            setattr(owner, name, value)

    return fix


def _of_scene(scene: Scene, characters: list[Object]) -> Iterator[Problem]:
    if reason := abilities.unavailable(settings.of(scene).solver):
        yield Problem(
            reason,
            remedy=say("Use Blender's Solver"),
            fix=_setting(settings.of(scene), solver="BLENDER"),
        )
    if any(is_animated(scene, path) for path in GRAVITY):
        for obj in cast.originals(scene):
            if settings.of(obj).aircraft.is_aircraft:
                text = f'Gravity is keyed, but bullets of "{obj.name}" keep that of the first frame'
                yield Problem(text, obj)
    try:
        require_within_limits(frame_range(scene), characters, list(cast.colliders(scene)))
    except SinewError as error:
        yield Problem(str(error))


def _of_hits(scene: Scene) -> Iterator[Problem]:
    frames = frame_range(scene, allow_empty=True)
    for empty in cast.hits(scene):
        hit = settings.of(empty).hit
        if hit.bone and hit.bone not in hit.character.data.bones:
            text = f'"{empty.name}" is aimed at a bone that is gone'
            yield Problem(text, empty, "", say("Hit the Nearest Body"), _setting(hit, bone=""))
        if hit.frame not in frames[:-1]:
            text = f'The hit "{empty.name}" lands at frame {hit.frame}, outside the baked frames'
            yield Problem(text, empty, frame=hit.frame)


def _of_blasts(scene: Scene) -> Iterator[Problem]:
    frames = frame_range(scene, allow_empty=True)
    for empty in blasts_in(scene):
        if (frame := settings.of(empty).blast.frame) not in frames[:-1]:
            text = f'The blast "{empty.name}" goes off at frame {frame}, outside the baked frames'
            yield Problem(text, empty, frame=frame)


def _of_timing(scene: Scene) -> Iterator[Problem]:
    if settings.of(scene).time_scale != 1 or is_animated(scene, "sinew.time_scale"):
        for obj in cast.originals(scene):
            if settings.of(obj).aircraft.is_aircraft:
                yield Problem(f'Time Scale does not slow the aircraft "{obj.name}"', obj)
    if settings.of(scene).frames == "CUSTOM" and (baked := frame_range(scene, allow_empty=True)):
        played = played_frames(scene, baked, cast.characters(scene))
        if not (scene.frame_start in played and scene.frame_end in played):
            yield Problem("The scene is too long to play the animation outside the baked frames")


def _of_holds(scene: Scene) -> Iterator[Problem]:
    frames = frame_range(scene, allow_empty=True)
    for empty in cast.holds(scene):
        hold = settings.of(empty).hold
        if fault := fault_of(scene, empty):
            yield Problem(fault, empty)
        elif hold.first >= frames.stop - 1 or (hold.lets_go and hold.last <= frames.start):
            text = f'The hold "{empty.name}" lies outside the baked frames'
            yield Problem(text, empty, frame=hold.first)


def _of_acts(scene: Scene) -> Iterator[Problem]:
    frames = frame_range(scene, allow_empty=True)
    for empty in cast.acts(scene):
        act = settings.of(empty).act
        if fault := acts.fault_of(scene, empty):
            yield Problem(fault, empty)
        elif act.first >= frames.stop - 1 or (act.ends and act.last <= frames.start):
            text = f'The act "{empty.name}" lies outside the baked frames'
            yield Problem(text, empty, frame=act.first)


def _of_poses(scene: Scene) -> Iterator[Problem]:
    for figure in cast.figures(scene):
        frame = settings.of(figure).pose.frame
        if fault := poses.fault_of(figure):
            yield Problem(fault, figure)
        elif frame not in frame_range(scene, allow_empty=True)[1:]:
            yield Problem(f'The pose "{figure.name}" lies outside the baked frames', figure)


def _of_colliders(scene: Scene) -> Iterator[Problem]:
    for obj in cast.originals(scene):
        own = settings.of(obj)
        is_bare = isinstance(obj.data, Mesh) and not (obj.data.polygons or obj.modifiers)
        if (own.is_collider or own.is_prop) and is_bare:
            text = f'"{obj.name}" has no faces to collide with'
            fix = _setting(own, is_collider=False, is_prop=False)
            yield Problem(text, obj, "", say("Leave It Out"), fix)
    colliders = cast.colliders(scene)
    included = cast.included_objects(scene) if colliders else set()
    for obj, marking in colliders.items():
        if obj not in included:
            text = f'"{obj.name}" is in an excluded collection, but is still collided with'
            yield Problem(text, obj, "", say("Leave It Out"), _setting(marking, is_collider=False))


def _of_carriers(scene: Scene) -> Iterator[Problem]:
    sources = [*cast.characters(scene), *cast.props(scene)]
    for source in filter(Carriage(sources, sources, {}).carries_itself, sources):
        text = f'"{source.name}" is carried by something that it carries, so they may come apart'
        yield Problem(text, source)


def _of_results(scene: Scene) -> Iterator[Problem]:
    for obj in leftovers(scene):
        text = f'"{obj.name}" is left over from the bake of something that has been deleted'
        yield Problem(text, obj, "", say("Delete It"), partial(remove_leftover, obj))


def _beyond_solver(scene: Scene) -> Iterator[Problem]:
    own, found = settings.of(scene), []
    if abilities.why_not(own.solver, "DEFORMING_COLLIDERS"):
        text = '"{name}" may deform, which this solver cannot follow'
        found += [(text, obj) for obj in cast.colliders(scene) if _deforms(obj)]
    if abilities.why_not(own.solver, "BOUNCE"):
        text = '"{name}" has Bounciness, which this solver lacks'
        found += [(text, o) for o in cast.props(scene) if o.rigid_body and o.rigid_body.restitution]
    switch = _setting(own, solver="MUJOCO") if abilities.is_available("MUJOCO") else None
    for text, obj in found:
        yield Problem(
            text.format(name=obj.name), obj, "", say("Use MuJoCo") if switch else "", switch
        )


def _deforms(obj: Object) -> bool:
    """Whether `obj` deforms, as far as can be told without playing the shot."""
    keys = getattr(obj.data, "shape_keys", None)
    is_moved = any(part.type in _DEFORMERS and part.show_viewport for part in obj.modifiers)
    scales = (curve.keyframe_points for curve in curves_of(obj) if curve.data_path == "scale")
    is_scaled = any(len({key.co.y for key in points}) > 1 for points in scales)
    return bool(is_moved or is_scaled or (keys and curves_of(keys, nla=True)))


def _of_character(
    scene: Scene, armature: Object, measure: Callable[[Object], Measures]
) -> Iterator[Problem]:
    own, name = settings.of(armature), armature.name
    try:
        require_current(armature)
        measures = measure(armature)
    except SinewError as error:
        yield Problem(str(error), armature)
        return
    if skeleton_of(armature).pose_position == "REST":
        text = f'"{name}" is in Rest Position, so its animation does not play'
        fix = _setting(armature.data, pose_position="POSE")
        yield Problem(text, armature, "", say("Use Pose Position"), fix)
    size = measures.size
    if not (_LIFE_SIZES[0] < size < _LIFE_SIZES[1] or own.real_height):
        pace = "in slow motion" if size > _LIFE_SIZES[0] else "in a blink"
        text = (
            f'"{name}" measures {size:.3g} m, so it will fall {pace}.'
            " If it is not meant to be that size, set its Real Height"
        )
        fix = _setting(own, real_height=_HUMAN_HEIGHT)
        yield Problem(text, armature, "", say("Treat as 1.8 m Tall"), fix, value=size)
    can_fall = own.strength < 1 or own.knock_down or is_animated(armature, "sinew.strength")
    has_gravity = scene.use_gravity or is_animated(scene, "use_gravity")
    holds = (settings.of(empty).hold for empty in cast.holds(scene))
    hangs = any(hold.character == armature and hold.length and not hold.lets_go for hold in holds)
    if can_fall and has_gravity and not (hangs or _has_ground(scene, measures.path)):
        text = f'"{name}" can fall, but has nothing to land on'
        yield Problem(text, armature, "", say("Add Floor"), partial(add_floor, scene))
    for bone in cast.bodies_of(armature):
        yield from _of_body(armature, bone)
        if bone.name in measures.used and settings.of(bone).joint != "FREE":
            yield from _of_joint(scene, bone, measures.used[bone.name])


def _of_clip(scene: Scene, armature: Object) -> Iterator[Problem]:
    own, name, frames = settings.of(armature), armature.name, frame_range(scene, allow_empty=True)
    if own.repeat and not clip_span(scene, armature):
        text = f'"{name}" has Repeat on, but no action or strip that moves its bones'
        yield Problem(text, armature)
    elif not own.repeat and (last := freezes_at(scene, armature, before=frames.stop - 3)):
        text = f'The clip of "{name}" ends at frame {round(last)}, before the shot does'
        yield Problem(text, armature, "", say("Repeat"), _setting(own, repeat=True), round(last))
    if own.path and not may_travel(armature):
        text = f'"{name}" has a Path, but Travel is off'
        yield Problem(text, armature, "", say("Turn On Travel"), _setting(own, travel=True))


def _has_ground(scene: Scene, path: Array) -> bool:
    """Whether the box of any collider is under the start of `path`, or lower than the hips get."""
    for obj in cast.colliders(scene):
        corners = read_box(obj)
        low, high = corners.min(0), corners.max(0)
        is_over = (path[0] >= low).all() and (path[0, :2] <= high[:2]).all()
        if is_over or high[2] < path[:, 2].max() or obj.type not in cast.GEOMETRY:
            return True
    return False


def _of_body(armature: Object, bone: PoseBone) -> Iterator[Problem]:
    own, name = settings.of(bone), bone.name
    is_mode_keyed = own.pin_target and is_animated(armature, f"{bone.path_from_id()}.sinew.mode")
    if own.pin_target and own.mode != "PINNED" and not is_mode_keyed:
        text = f'"{name}" has an object to hold on to, but is not pinned'
        yield Problem(text, armature, name, say("Pin It"), _setting(own, mode="PINNED"))


def _of_joint(scene: Scene, bone: PoseBone, angles: Array) -> Iterator[Problem]:
    own, armature = settings.of(bone), owner_of(bone)
    edited = edited_limits(own)
    for (least, most), used in zip(
        LIMITS[: 1 if own.joint == "HINGE" else 3], angles, strict=False
    ):
        low, high = getattr(own, least), getattr(own, most)
        if low > high:
            text = f'A minimum of "{bone.name}" is above its maximum'
            fix = _setting(own, **{least: high, most: low})
            yield Problem(text, armature, bone.name, say("Swap Them"), fix)
            return
        # Set Up's own limits are widened without a word; the user's are worth one.
        beyond = max((low - used[0]) * (least in edited), (used[1] - high) * (most in edited))
        if beyond > np.radians(1):
            text = (
                f'"{bone.name}" is animated {np.degrees(beyond):.0f}° past its limit,'
                " so the limit gives way"
            )
            refit = partial(fit_limits, scene, armature, [bone.name], only_widen=True)
            yield Problem(text, armature, bone.name, say("Widen Limits"), refit)
            return
