"""Reads Blender's data into a digest of its contents.

Animated values are left out, since they change with the frame, and their keys are counted instead.
So a digest is the same on any frame, after an undo, and in another process.
"""

import marshal
from collections.abc import Generator, Iterable, Iterator
from functools import cache, lru_cache
from hashlib import blake2b
from typing import cast as as_type

import bpy
import numpy as np
from bpy.types import (
    ID,
    Action,
    Armature,
    Collection,
    Curve,
    FCurve,
    FCurveKeyframePoints,
    Key,
    Lattice,
    Mesh,
    MetaBall,
    NodesModifier,
    NodeTree,
    Object,
    PoseBone,
    PropertyGroup,
    Scene,
    Texture,
    bpy_prop_collection,
    bpy_struct,
)
from mathutils import Euler, Quaternion, Vector

from ... import settings
from ...settings.paths import BOOKKEEPING, SETTING
from .. import cast
from ..curves import animated_paths, channels, playing_curves
from ..evaluate.private_scene import read_array, read_vertices
from ..timing import GRAVITY
from ..typed import Animated
from . import meshes, nodes

_CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
_OF_OBJECTS = (
    *("parent", "parent_type", "parent_bone", "matrix_parent_inverse", "instance_collection"),
    *("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale"),
    *("instance_type", "use_instance_vertices_rotation", "use_instance_faces_scale"),
    *("instance_faces_scale", "parent_vertices"),
)
_OF_CURVES = ("dimensions", "resolution_u", "bevel_depth", "extrude", "eval_time", "path_duration")
_OF_BONES = ("use_deform", "use_connect", "use_inherit_rotation", "use_local_location")
_OF_IK = [name for name in PoseBone.bl_rna.properties.keys() if "ik_" in name]  # noqa: SIM118
_OF_MIXING = ("action_influence", "action_blend_type", "action_extrapolation", "use_nla")
_NO_INPUT = {*BOOKKEEPING, "active", "is_active", "select", "show_expanded"}
_STRAIGHT = bytes([0, 1])  # the interpolations Constant and Linear, which use no handles
_PLAIN, _VECTORS = (float, int, str, type(None)), (Vector, Euler, Quaternion)

Holder = Object | PoseBone | Scene | Armature


def forget() -> None:
    _editable.cache_clear()
    meshes.forget()


class Digest:
    """Collects values, and the objects that they point at, whose motion matters too."""

    def __init__(
        self, *values: object, follows: bool = True, settings: bool = True, skips: Iterable[ID] = ()
    ) -> None:
        """Start with `values`. Unless `follows` is on, a pointer counts only as set or not set.

        Without `settings`, the keys on Sinew's do not count, unless a driver reads one.
        """
        self._follows, self._seen = follows, set(skips)
        self._counts_settings, self._setting_curves = settings, list[FCurve]()
        self.values, self.objects = list[object](map(str, values)), list[Object]()
        self._digest = blake2b(digest_size=8)

    def finish(self, objects: Iterable[Object]) -> Generator[float, None, str]:
        self.objects += objects
        while self.objects:
            obj = self.objects.pop()
            if obj not in self._seen and not cast.is_copy(obj):
                self._seen.add(obj)
                yield 0.0
                self._read_motion(obj)
        if any(isinstance(value, str) and SETTING.search(value) for value in self.values):
            self._read_curves(self._setting_curves)
        self._digest.update(marshal.dumps(self.values, 2))  # later versions mark shared strings
        return self._digest.hexdigest()

    def read_scene(self, scene: Scene) -> None:
        animated = animated_on(scene)
        self.read(scene, "", animated, GRAVITY)
        self.read(settings.of(scene), "sinew.", animated)
        self.values += _custom_values(scene, "", animated)
        self._read_animation(scene)

    def read_settings(self, obj: Object) -> None:
        animated = animated_on(obj)
        self.read(settings.of(obj), "sinew.", animated)
        for bone in cast.bodies_of(obj):
            self.values.append(bone.name)
            self.read(settings.of(bone), f"{bone.path_from_id()}.sinew.", animated)

    def read(
        self, struct: object, prefix: str, animated: set[str], names: Iterable[str] = ()
    ) -> None:
        kind: type = type(struct)
        for name in names or _editable(kind):
            if (path := prefix + name) not in animated:
                value = getattr(struct, name)
                if isinstance(value, _PLAIN):
                    self.values.append(value)
                elif isinstance(value, _VECTORS):
                    self.values += value[:]
                else:
                    self._add(value, path, animated)

    def _add(self, value: object, path: str, animated: set[str]) -> None:
        if isinstance(value, ID) and not self._follows:
            self.values.append(True)
        elif isinstance(value, Object):
            self.objects.append(cast.source_of(value))  # each bake replaces the copies
            self.values.append(self.objects[-1].name)
        elif isinstance(value, Action) and path.startswith("sinew."):
            self.values.append(value.frame_range[:])
            self._read_curves(curve for curves in channels(value) for curve in curves)
        elif isinstance(value, Collection) and path.endswith("sinew.ignore"):
            self.values += [obj.name for obj in value.all_objects if not cast.is_copy(obj)]
        elif isinstance(value, ID):
            self.values.append(value.name)
            if value not in self._seen:
                self._seen.add(value)
                self._read_block(value)
        elif isinstance(value, PropertyGroup):
            self.read(value, f"{path}.", animated)
        elif isinstance(value, bpy_prop_collection):
            for index, item in enumerate(value):
                self._add(item, f"{path}[{index}]", animated)
        elif isinstance(value, set):
            self.values.append(sorted(value))
        elif not isinstance(value, bpy_struct):
            self._digest.update(np.array(value).tobytes())

    def read_part(
        self, part: object, prefix: str, animated: set[str], names: Iterable[str] = ()
    ) -> None:
        """Read a modifier or a constraint, with its targets and its inputs."""
        self.read(part, prefix, animated, names)
        for row, target in enumerate(getattr(part, "targets", ())):
            self.read(target, f"{prefix}targets[{row}].", animated)
        if isinstance(part, NodesModifier):
            for path, value in nodes.inputs_of(part):
                if prefix.removesuffix(".") + path not in animated:
                    self.read_value(value, path)

    def read_value(self, value: object, path: str = "") -> None:
        if isinstance(value, _PLAIN):
            self.values.append(value)
        else:
            self._add(value, path, set())

    def _read_block(self, block: ID) -> None:
        """Read a collection, a texture or a node tree that a modifier or an instance uses."""
        if isinstance(block, Collection):
            self.values += block.instance_offset[:]
            for obj in sorted(block.all_objects, key=lambda obj: obj.name_full):
                self.read_value(None if cast.is_copy(obj) else obj)
        elif isinstance(block, Texture):
            self.read(block, "", animated_on(block) | {*ID.bl_rna.properties.keys()})
        elif isinstance(block, NodeTree):
            animated = animated_on(block)
            self._read_animation(block)
            for path, value in nodes.contents_of(block):
                if path not in animated:
                    self.read_value(value, path)

    def _read_motion(self, obj: Object) -> None:
        animated = animated_on(obj)
        self.read(obj, "", animated, _OF_OBJECTS)
        for prefix, part in (("field.", obj.field), ("rigid_body.", obj.rigid_body)):
            if part:
                self.read(part, prefix, animated)
        for modifier in obj.modifiers:
            self.read_part(modifier, f"{modifier.path_from_id()}.", animated)
        for holder in (obj, *(obj.pose.bones if obj.pose else ())):
            path = "" if holder == obj else holder.path_from_id()
            prefix = path and f"{path}."
            self.read(holder, prefix, animated, (*_CHANNELS, "rotation_mode"))
            self.values += _custom_values(holder, path, animated)
            if isinstance(holder, PoseBone) and holder.is_in_ik_chain:
                self.read(holder, prefix, animated, _OF_IK)
            for constraint in holder.constraints:  # its own `path_from_id` searches every bone
                name = bpy.utils.escape_identifier(constraint.name)
                self.read_part(constraint, f'{prefix}constraints["{name}"].', animated)
        self.read_data(obj.data)
        if obj.instance_type in ("VERTS", "FACES"):
            self.objects += obj.children
        for system in obj.particle_systems:
            self.read(system.settings, "", {*ID.bl_rna.properties.keys()})
        if isinstance(obj.data, Mesh) and obj.vertex_groups:
            self.values += [obj.vertex_groups.keys(), meshes.of_weights(obj.data)]
        if isinstance(obj.data, Mesh) and any(each.type == "NODES" for each in obj.modifiers):
            self.values.append(meshes.of_attributes(obj.data))
        self._read_animation(obj)

    def read_data(self, data: ID | None) -> None:
        if isinstance(data, Armature):
            self._read_arrays(data.bones, matrix_local=16)
            self.values += [data.pose_position, data.bones.keys()]
            self.values += [read_array(data.bones, name, 1, bool).tobytes() for name in _OF_BONES]
            self.values += [(b.parent and b.parent.name, b.inherit_scale) for b in data.bones]
            self.values += _custom_values(data, "", animated_on(data))
            self._read_animation(data)
        elif isinstance(data, Mesh):
            self._digest.update(read_vertices(data).tobytes())
            self.values.append(len(data.loops))
        elif isinstance(data, Curve):
            self.read(data, "", animated_on(data), _OF_CURVES)
            self._read_animation(data)
            self.values.append(getattr(data, "body", ""))
            for spline in data.splines:
                self.read(spline, "", set(), ("use_cyclic_u", "use_endpoint_u", "order_u"))
                self._read_arrays(spline.points, co=4, tilt=1)
                self._read_arrays(spline.bezier_points, co=3, handle_left=3, handle_right=3, tilt=1)
        elif isinstance(data, Lattice):
            self._read_arrays(data.points, co_deform=3)
        elif isinstance(data, MetaBall):
            self._read_arrays(data.elements, co=3, radius=1)
        if isinstance(keys := getattr(data, "shape_keys", None), Key):
            animated = animated_on(keys)
            self._read_animation(keys)
            for block in keys.key_blocks:
                self.read(block, f"{block.path_from_id()}.", animated, ("value", "mute"))
                if isinstance(data, Mesh) and (block.value or animated):
                    self._read_arrays(block.points, co=3)

    def _read_arrays(self, items: object, **widths: int) -> None:
        for name, width in widths.items():
            self._digest.update(read_array(items, name, width).tobytes())

    def _read_animation(self, owner: Animated) -> None:
        if not (animation := owner.animation_data):
            return
        curves = [curve for curve in playing_curves(owner) if not _is_applied(curve)]
        if not self._counts_settings:
            self._setting_curves += [c for c in curves if SETTING.search(c.data_path)]
            curves = [c for c in curves if not SETTING.search(c.data_path)]
        self._read_curves(
            (*curves, *animation.drivers), any(not t.mute for t in animation.nla_tracks)
        )
        self.read(animation, "", set(), _OF_MIXING)
        for track in animation.nla_tracks:
            self.values += [track.mute, track.is_solo]
            for strip in track.strips if track.is_solo or not track.mute else ():
                self.read(strip, "", {"influence", "strip_time"})
                self._read_curves(strip.fcurves)

    def _read_curves(self, curves: Iterable[FCurve], is_retimed: bool = False) -> None:
        for curve in curves:
            self.values += [curve.data_path, curve.array_index, curve.mute, curve.extrapolation]
            keys, group = curve.keyframe_points, curve.group
            points = read_array(keys, "co", 2)
            self._digest.update(points.tobytes())
            self.values.append(bool(group and group.mute))
            is_extrapolated = curve.extrapolation != "CONSTANT"
            if is_retimed or is_extrapolated or not _is_on_every_frame(points[:, 0].tobytes()):
                self._read_in_betweens(keys)
            for part in filter(None, (*curve.modifiers, curve.driver)):
                self.read(part, "", {"is_valid"})
            for variable in curve.driver.variables if curve.driver else ():
                self.values += [variable.name, variable.type]
                for target in variable.targets:
                    self.read(target, "", set())

    def _read_in_betweens(self, keys: FCurveKeyframePoints) -> None:
        modes = read_array(keys, "interpolation", 1, np.int32).tobytes()
        self._digest.update(modes)
        if modes.strip(_STRAIGHT):
            self._read_arrays(keys, handle_left=2, handle_right=2)
            self._digest.update(read_array(keys, "easing", 1, np.int32).tobytes())


@lru_cache(16)
def _is_on_every_frame(times: bytes) -> bool:
    """Whether no frame lies between the keys. Most curves of an action have the same `times`."""
    frames = np.frombuffer(times, np.float32)
    return not ((np.diff(frames) != 1).any() or (frames[:1] % 1).any())


@cache
def _editable(kind: type) -> tuple[str, ...]:
    assert issubclass(kind, bpy_struct)
    is_group, fields = issubclass(kind, PropertyGroup), kind.bl_rna.properties
    names = (field.identifier for field in fields if is_group or not field.is_readonly)
    return tuple(name for name in names if name not in _NO_INPUT and not name.startswith("open_"))


def _is_applied(curve: FCurve) -> bool:
    """Whether Apply keyed `curve`. A bake reads the animation from before, so it does not count."""
    action = curve.id_data
    assert isinstance(action, Action)
    return bool(settings.of(action).is_result and not SETTING.search(curve.data_path))


def animated_on(block: ID | None) -> set[str]:
    is_animated = getattr(block, "animation_data", None)
    return animated_paths(as_type(Animated, block)) if is_animated else set()


def _custom_values(holder: Holder, path: str, animated: set[str]) -> Iterator[float]:
    """The custom numbers that are not animated, such as a rig's switch between IK and FK."""
    for key, value in holder.items():
        is_animated = f'{path}["{bpy.utils.escape_identifier(key)}"]' in animated
        if isinstance(value, int | float) and not is_animated:
            yield value
