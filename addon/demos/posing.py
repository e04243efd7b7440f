"""Posing a generated rig in the armature's own axes, and keying the poses."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from mathutils import Euler, Matrix, Quaternion, Vector

from ..scene.curves import write_keys


def turn(pitch: float = 0.0, roll: float = 0.0, yaw: float = 0.0) -> Quaternion:
    """Degrees about X, Y and Z. A figure that faces -Y bows, leans left and turns left."""
    return Euler([math.radians(angle) for angle in (pitch, roll, yaw)], "YXZ").to_quaternion()


class Posture:
    """How far each bone has turned from rest. Pose parents before their children."""

    def __init__(self, armature: Any) -> None:
        self.bones = armature.data.bones
        self.shift = Vector()  # of the root bone
        self._turns: dict[str, Quaternion] = {}

    def rotation(self, name: str) -> Quaternion:
        return self._turns[name] if name in self._turns else self._carried(name)

    def head(self, name: str) -> Vector:
        bone = self.bones[name]
        if not bone.parent:
            return Vector(bone.head_local + self.shift)
        offset = Vector(bone.head_local - bone.parent.head_local)
        return self.head(bone.parent.name) + self._carried(name) @ offset

    def orient(self, name: str, rotation: Quaternion) -> None:
        """Turn a bone from rest, whatever its parent does."""
        self._turns[name] = rotation

    def bend(self, name: str, rotation: Quaternion) -> None:
        """Turn a bone on its parent."""
        self._turns[name] = self._carried(name) @ rotation

    def reach(self, end: str, target: Vector, pole: Any) -> None:
        """Bring the head of `end` to `target` with the two bones above it, bent toward `pole`."""
        lower = self.bones[end].parent
        upper = lower.parent
        first = lower.head_local - upper.head_local
        second = self.bones[end].head_local - lower.head_local
        line = target - self.head(upper.name)
        distance = min(line.length, 0.9999 * (first.length + second.length))
        along = (first.length_squared - second.length_squared + distance**2) / (2 * distance)
        forward: Any = line.normalized()
        hinge = pole.cross(forward).normalized()
        height = math.sqrt(first.length_squared - along**2)
        middle = along * forward + height * forward.cross(hinge)
        rest_hinge = first.cross(second).normalized()
        for bone, rest, posed in (
            (upper, first, middle),
            (lower, second, distance * forward - middle),
        ):
            self.orient(bone.name, _axes(posed, hinge) @ _axes(rest, rest_hinge).inverted())

    def local(self, name: str) -> Quaternion:
        """The value of the pose bone's `rotation_quaternion`."""
        rest = self.bones[name].matrix_local.to_quaternion()
        local: Quaternion = rest.inverted() @ self._carried(name).inverted()
        return local @ self.rotation(name) @ Quaternion(rest)

    def _carried(self, name: str) -> Quaternion:
        parent = self.bones[name].parent
        return self.rotation(parent.name) if parent else Quaternion()


def animate(armature: Any, frames: int, strike: Callable[[Posture, float], None]) -> None:
    """Key frames 1 to `frames`. `strike(pose, seconds)` poses each, starting from rest."""
    render = armature.users_scene[0].render
    numbers = np.arange(1, frames + 1)
    poses = [Posture(armature) for _ in numbers]
    for index, pose in enumerate(poses):
        strike(pose, index * render.fps_base / render.fps)
    for bone in armature.pose.bones:
        keys = np.array([pose.local(bone.name)[:] for pose in poses])
        flips = np.where((keys[1:] * keys[:-1]).sum(1) < 0, -1, 1)
        keys *= np.cumprod([math.copysign(1, keys[0, 0]), *flips])[:, None]
        path = bone.path_from_id("rotation_quaternion")
        write_keys(armature, path, numbers, keys.round(6), group=bone.name)
        if not bone.parent:
            shifts = np.array([pose.shift[:] for pose in poses])
            places = shifts @ np.array(bone.bone.matrix_local)[:3, :3]
            write_keys(armature, bone.path_from_id("location"), numbers, places, group=bone.name)


def _axes(along: Vector, hinge: Any) -> Quaternion:
    y = along.normalized()
    return Matrix([hinge, y[:], hinge.cross(y)]).transposed().to_quaternion()
