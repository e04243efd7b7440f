"""A private scene in which a rig can be posed many times over, without its meshes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..ragdoll.maths.rotation import Array
from ..scene.backstage import backstage, evaluate, read_array, read_matrices
from ..scene.cast import shown_layer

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
        evaluate(self._scene, frame)

    def update(self) -> None:
        """Work out what the channels that were set by hand do to the rest of the rig."""
        shown_layer(self._scene).update()

    def pose(self) -> Array:
        """Every bone's matrix in the armature's space, (bones, 4, 4)."""
        return read_matrices(self.armature.pose.bones, "matrix")

    def channels(self) -> Channels:
        bones = self.armature.pose.bones
        return {name: read_array(bones, name, width) for name, width in _WIDTHS.items()}

    def restore(self, channels: Channels) -> None:
        for name, values in channels.items():
            self.armature.pose.bones.foreach_set(name, values.ravel())
        self.armature.update_tag(refresh={"DATA"})


@contextmanager
def bench_for(scene: Any, armature: Any, rig: Any) -> Iterator[Bench]:
    with backstage(scene, [armature, rig]) as private:
        bench = Bench(private, armature)
        bench.update()  # from now on Blender copies what it evaluates back to the objects
        yield bench
