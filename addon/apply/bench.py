"""A private scene in which a rig can be posed many times over, without its meshes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Channels = dict[str, Array]  # by property of a pose bone: (bones, components)

_WIDTHS = {
    "location": 3,
    "rotation_quaternion": 4,
    "rotation_euler": 3,
    "rotation_axis_angle": 4,
    "scale": 3,
}


class Bench:
    def __init__(self, scene: Any, armature: Any) -> None:
        self._scene = scene
        self.armature = armature
        self.bones = list(armature.pose.bones)

    def go(self, frame: int) -> None:
        self._scene.frame_set(frame)

    def update(self) -> None:
        """Work out what the channels that were set by hand do to the rest of the rig."""
        self._scene.view_layers[0].update()

    def pose(self) -> Array:
        return pose_of(self.armature)

    def channels(self) -> Channels:
        return {name: _read(self.armature, name, width) for name, width in _WIDTHS.items()}

    def restore(self, channels: Channels) -> None:
        for name, values in channels.items():
            self.armature.pose.bones.foreach_set(name, values.ravel())
        self.armature.update_tag(refresh={"DATA"})


def pose_of(armature: Any) -> Array:
    """Every bone's matrix in the armature's space, (bones, 4, 4)."""
    return _read(armature, "matrix", 16).reshape(-1, 4, 4).transpose(0, 2, 1).astype(float)


@contextmanager
def bench_for(scene: Any, armature: Any, *others: Any) -> Iterator[Bench]:
    private: Any = bpy.data.scenes.new("Sinew")
    for timing in ("fps", "fps_base", "frame_map_old", "frame_map_new"):
        setattr(private.render, timing, getattr(scene.render, timing))
    hidden = [item for item in (armature, *others) if item.hide_viewport]
    try:
        for item in (armature, *others):
            private.collection.objects.link(item)
        for item in hidden:
            item.hide_viewport = False
        bench = Bench(private, armature)
        bench.update()  # from now on Blender copies what it evaluates back to the objects
        yield bench
    finally:
        for item in hidden:
            item.hide_viewport = True
        bpy.data.scenes.remove(private)


def _read(armature: Any, name: str, width: int) -> Array:
    values = np.empty(len(armature.pose.bones) * width, np.float32)
    armature.pose.bones.foreach_get(name, values)
    return values.reshape(-1, width)
