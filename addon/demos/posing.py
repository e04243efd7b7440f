"""Posing a generated rig in the armature's own axes, and keying the poses."""

import math
from collections.abc import Callable
from typing import cast

import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix, Quaternion, Vector

from ..scene.curves import write_keys
from ..scene.typed import bones_of, present, skeleton_of


def turn(pitch: float = 0.0, roll: float = 0.0, yaw: float = 0.0) -> Quaternion:
    """Degrees about X, Y and Z. A figure that faces -Y bows, leans left and turns left."""
    return Euler([math.radians(angle) for angle in (pitch, roll, yaw)], "YXZ").to_quaternion()


class Posture:
    """How far each bone has turned from rest. Pose parents before their children."""

    def __init__(self, armature: Object) -> None:
        self.bones = skeleton_of(armature).bones
        self.shift = Vector()  # of the root bone
        self._turns: dict[str, Quaternion] = {}

    def rotation(self, name: str) -> Quaternion:
        return self._turns[name] if name in self._turns else self._carried(name)

    def head(self, name: str) -> Vector:
        bone = self.bones[name]
        if not bone.parent:
            return bone.head_local + self.shift
        offset = bone.head_local - bone.parent.head_local
        return self.head(bone.parent.name) + self._carried(name) @ offset

    def orient(self, name: str, rotation: Quaternion) -> None:
        """Turn a bone from rest, whatever its parent does."""
        self._turns[name] = rotation

    def bend(self, name: str, rotation: Quaternion) -> None:
        """Turn a bone on its parent."""
        self._turns[name] = self._carried(name) @ rotation

    def reach(self, end: str, target: Vector, pole: Vector) -> None:
        """Bring the head of `end` to `target` with the two bones above it, bent toward `pole`."""
        lower = present(self.bones[end].parent)
        upper = present(lower.parent)
        first = lower.head_local - upper.head_local
        second = self.bones[end].head_local - lower.head_local
        line = target - self.head(upper.name)
        distance = min(line.length, 0.9999 * (first.length + second.length))
        along = (first.length_squared - second.length_squared + distance**2) / (2 * distance)
        forward = line.normalized()
        hinge = _cross(pole, forward).normalized()
        height = math.sqrt(first.length_squared - along**2)
        middle = along * forward + height * _cross(forward, hinge)
        rest_hinge = _cross(first, second).normalized()
        for bone, rest, posed in (
            (upper, first, middle),
            (lower, second, distance * forward - middle),
        ):
            self.orient(bone.name, _axes(posed, hinge) @ _axes(rest, rest_hinge).inverted())

    def local(self, name: str) -> Quaternion:
        """The value of the pose bone's `rotation_quaternion`."""
        rest = self.bones[name].matrix_local.to_quaternion()
        local: Quaternion = rest.inverted() @ self._carried(name).inverted()
        return local @ self.rotation(name) @ rest

    def _carried(self, name: str) -> Quaternion:
        parent = self.bones[name].parent
        return self.rotation(parent.name) if parent else Quaternion()


def animate(armature: Object, frames: int, strike: Callable[[Posture, float], None]) -> None:
    """Key frames 1 to `frames`. `strike(pose, seconds)` poses each, starting from rest."""
    render = armature.users_scene[0].render
    numbers = np.arange(1, frames + 1)
    poses = [Posture(armature) for _ in numbers]
    for index, pose in enumerate(poses):
        strike(pose, index * render.fps_base / render.fps)
    key_poses(armature, dict(zip(numbers.tolist(), poses, strict=True)))


def key_poses(
    armature: Object, by_frame: dict[int, Posture], interpolation: str = "LINEAR"
) -> None:
    numbers, poses = np.array([*by_frame]), by_frame.values()
    for bone in bones_of(armature):
        keys = np.array([pose.local(bone.name)[:] for pose in poses])
        flips = np.where((keys[1:] * keys[:-1]).sum(1) < 0, -1, 1)
        keys *= np.cumprod([math.copysign(1, keys[0, 0]), *flips])[:, None]
        path = bone.path_from_id("rotation_quaternion")
        write_keys(armature, path, numbers, keys.round(6), interpolation, group=bone.name)
        if not bone.parent:
            shifts = np.array([pose.shift[:] for pose in poses])
            places = shifts @ np.array(bone.bone.matrix_local)[:3, :3]
            path = bone.path_from_id("location")
            write_keys(armature, path, numbers, places, interpolation, group=bone.name)


def _cross(first: Vector, second: Vector) -> Vector:
    return cast(Vector, first.cross(second))


def _axes(along: Vector, hinge: Vector) -> Quaternion:
    y = along.normalized()
    return Matrix([hinge[:], y[:], _cross(hinge, y)[:]]).transposed().to_quaternion()
