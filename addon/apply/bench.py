"""A private scene in which a rig can be posed many times over, without its meshes."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import bpy
import numpy as np

from ..ragdoll.maths.rotation import Array
from ..scene.armature_copy import made_local
from ..scene.backstage import backstage, evaluate, read_array, read_matrices
from ..scene.cast import shown_layer
from ..scene.dependence import Need
from .wiring import Wiring, bone_in, drivers_of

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


class Bench:
    """Holds a rig, or a copy of a part of it. Bones are always numbered as in the whole rig."""

    def __init__(
        self, scene: Any, armature: Any, names: list[str], wiring: Wiring, is_private: bool
    ) -> None:
        self.is_private = (
            is_private  # or it is the user's scene, without which the rig is not right
        )
        self.scene, self.armature, self.wiring, self._names = scene, armature, wiring, names
        self.numbers = {name: index for index, name in enumerate(names)}
        self.bones = {self.numbers[bone.name]: bone for bone in armature.pose.bones}
        self.rows = np.array(list(self.bones))
        self.update()  # from now on Blender copies what it evaluates back to the objects

    def go(self, frame: int) -> None:
        evaluate(self.scene, frame)

    def update(self) -> None:
        """Work out what the channels that were set by hand do to the rest of the rig."""
        shown_layer(self.scene).update()

    def pose(self) -> Array:
        """Every bone's matrix in the armature's space, (bones, 4, 4). 0 if it is left out."""
        pose = np.zeros((len(self._names), 4, 4))
        pose[self.rows] = read_matrices(self.armature.pose.bones, "matrix")
        return pose

    def channels(self) -> Channels:
        """Of the bones that it holds, which are `rows` of the whole rig's."""
        return channels_of(self.armature)

    def restore(self, channels: Channels) -> None:
        restore_channels(self.armature, channels)

    def part(self, kept: set[int], undo: ExitStack) -> Work["Bench"]:
        """A bench for a copy with only the bones `kept`, which lasts as long as `undo`.

        An evaluation takes as long as the rig has bones, and most are in the face and the fingers.
        """
        copy, data = (made_local(block.copy()) for block in (self.armature, self.armature.data))
        undo.callback(bpy.data.batch_remove, [copy, data])
        copy.data, copy.use_fake_user = data, False
        # Blender would put in the graph whatever the copy points at.
        copy.property_unset("sinew")
        for bone in copy.pose.bones:
            bone.custom_shape = None
        yield 0.0
        dropped = {name for name, index in self.numbers.items() if index not in kept}
        for block in (copy, data):
            for curve in drivers_of(block):
                if bone_in(curve.data_path) in dropped:
                    block.animation_data.drivers.remove(curve)
                    continue
                for target in (t for variable in curve.driver.variables for t in variable.targets):
                    if target.id == self.armature:
                        target.id = copy
        yield 0.0
        private = undo.enter_context(backstage(self.scene, [copy], Need.NOTHING))
        _remove_bones(private, copy, dropped)
        yield 0.0
        return Bench(private, copy, self._names, self.wiring, True)


def channels_of(armature: Any) -> Channels:
    return {name: read_array(armature.pose.bones, name, width) for name, width in _WIDTHS.items()}


def restore_channels(armature: Any, channels: Channels) -> None:
    for name, values in channels.items():
        armature.pose.bones.foreach_set(name, values.ravel())
    armature.update_tag(refresh={"DATA"})


@contextmanager
def bench_for(scene: Any, armature: Any, rig: Any) -> Iterator[Bench]:
    with backstage(scene, [armature, rig]) as private:
        yield Bench(
            private, armature, armature.pose.bones.keys(), Wiring(armature), private != scene
        )


def _remove_bones(private: Any, armature: Any, names: set[str]) -> None:
    layer = private.view_layers[0]
    layer.objects.active = armature
    context = {"scene": private, "view_layer": layer, "active_object": armature, "object": armature}
    with bpy.context.temp_override(**context):
        bpy.ops.object.mode_set(mode="EDIT")
        try:
            bones = armature.data.edit_bones
            for bone in [bone for bone in bones if bone.name in names]:
                bones.remove(bone)
        finally:
            bpy.ops.object.mode_set(mode="OBJECT")
