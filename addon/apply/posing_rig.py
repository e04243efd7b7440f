"""A scene in which a rig can be posed many times over, without its meshes."""

from collections.abc import Generator
from contextlib import ExitStack
from typing import TypeVar

import numpy as np
from bpy.types import Constraint, Object, Scene

from ..ragdoll.maths.rotation import Array
from ..scene.cast import shown_layer
from ..scene.evaluate.private_scene import evaluate, read_array, read_matrices
from ..scene.read.wiring import Wiring
from ..scene.typed import bones_of

Channels = dict[str, Array]  # by property of a pose bone: (bones, components)
_Result = TypeVar("_Result")
Work = Generator[float, None, _Result]  # yields after each evaluation, so that it can be paused

_WIDTHS = {
    "location": 3,
    "rotation_quaternion": 4,
    "rotation_euler": 3,
    "rotation_axis_angle": 4,
    "scale": 3,
}


class PosingRig:
    """Holds a rig, or a copy of a part of it. Bones are always numbered as in the whole rig."""

    def __init__(self, scene: Scene, armature: Object, wiring: Wiring) -> None:
        self.scene, self.armature, self.wiring = scene, armature, wiring
        self.numbers = wiring.numbers
        self.bones = {self.numbers[bone.name]: bone for bone in bones_of(armature)}
        self.rows = np.array(list(self.bones))
        self.row_of = {index: row for row, index in enumerate(self.bones)}
        self._layer, self._is_edited = shown_layer(scene), False
        self._pose: Array | None = None
        self.update()  # from now on Blender copies what it evaluates back to the objects

    def go(self, frame: int) -> None:
        evaluate(self.scene, frame)
        self._pose, self._is_edited = None, False

    def update(self) -> None:
        """Work out what the channels that were set by hand do to the rest of the rig."""
        self._layer.update()
        self._pose, self._is_edited = None, False

    def pose(self) -> Array:
        """Every bone's matrix in the armature's space, (bones, 4, 4). 0 if it is left out."""
        if self._pose is None:
            self._pose = np.zeros((len(self.numbers), 4, 4))
            self._pose[self.rows] = read_matrices(bones_of(self.armature), "matrix")
        return self._pose

    def channels(self) -> Channels:
        """Of the bones that it holds, which are `rows` of the whole rig's."""
        return channels_of(self.armature)

    def restore(self, channels: Channels) -> None:
        restore_channels(self.armature, channels)

    def set_influence(self, rule: Constraint, value: float) -> None:
        rule.influence, self._is_edited = value, True

    def show(self, channels: Channels) -> None:
        self.restore(channels)
        self.update()

    def part(self, kept: set[int], undo: ExitStack) -> Work["PosingRig"]:
        """A rig that holds at least the bones `kept`, and lasts as long as `undo`."""
        yield 0.0
        return self


def channels_of(armature: Object) -> Channels:
    return {name: read_array(bones_of(armature), name, width) for name, width in _WIDTHS.items()}


def copy_of(channels: Channels) -> Channels:
    return {name: values.copy() for name, values in channels.items()}


def write_channels(armature: Object, channels: Channels) -> None:
    bones = bones_of(armature)
    for name, values in channels.items():
        bones.foreach_set(name, values.ravel())


def restore_channels(armature: Object, channels: Channels) -> None:
    write_channels(armature, channels)
    armature.update_tag(refresh={"DATA"})
