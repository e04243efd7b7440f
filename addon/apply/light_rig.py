"""A copy of a rig, or of a part of it, that is several times quicker to pose than the rig."""

from contextlib import ExitStack
from typing import cast as as_type

import bpy
from bpy.types import ID, Constraint, FCurve, Object, Scene

from ..scene.evaluate.dependence import Need
from ..scene.evaluate.private_scene import need_of, scene_for
from ..scene.read.hanging import targets_of
from ..scene.read.wiring import Wiring, bone_in
from ..scene.typed import Animated, animation_of, bones_of, drivers_of, present, skeleton_of
from ..scene.write.armature_copy import editing, local_copy
from .posing_rig import Channels, PosingRig, Work, channels_of, write_channels

_WORTH_A_PART = 150  # bones left out


def posing_rig_for(scene: Scene, armature: Object, undo: ExitStack) -> Work[PosingRig]:
    """It lasts as long as `undo`. It holds the rig itself only if a copy would move otherwise."""
    need = need_of(scene, [armature])
    yield 0.0
    wiring = Wiring(armature)
    yield 0.0
    if not (need or wiring.may_loop_outside()):
        return (yield from _light_copy(scene, armature, wiring, set(), undo))
    stage = undo.enter_context(scene_for(scene, [armature], need))
    yield 0.0
    return PosingRig(stage, armature, wiring)


class LightRig(PosingRig):
    """Two thirds of an evaluation are Blender copying the edited rig into its dependency graph.

    So the channels are written to the graph's own copy, and an empty that the pose reads is tagged.
    """

    def __init__(self, scene: Scene, armature: Object, wiring: Wiring, trigger: Object) -> None:
        super().__init__(scene, armature, wiring)
        self._trigger = trigger

    def channels(self) -> Channels:
        return channels_of(self.armature.evaluated_get(present(self._layer.depsgraph)))

    def restore(self, channels: Channels) -> None:
        write_channels(self.armature.evaluated_get(present(self._layer.depsgraph)), channels)
        if self._is_edited:
            write_channels(self.armature, channels)
        self._trigger.update_tag(refresh={"OBJECT"})

    def set_influence(self, rule: Constraint, value: float) -> None:
        """This does make Blender copy the rig, which must then have the channels too."""
        write_channels(self.armature, self.channels())
        super().set_influence(rule, value)

    def part(self, kept: set[int], undo: ExitStack) -> Work[PosingRig]:
        """An evaluation takes as long as the rig has bones, and most are in face and fingers."""
        dropped = {name for name, index in self.numbers.items() if index not in kept}
        if len(dropped) < _WORTH_A_PART:
            return self
        return (yield from _light_copy(self.scene, self.armature, self.wiring, dropped, undo))


def _light_copy(
    scene: Scene, armature: Object, wiring: Wiring, dropped: set[str], undo: ExitStack
) -> Work[PosingRig]:
    copy, data = local_copy(armature), local_copy(skeleton_of(armature))
    trigger = bpy.data.objects.new(".Sinew", None)
    undo.callback(bpy.data.batch_remove, [copy, data, trigger])
    copy.data, copy.use_fake_user, copy.hide_viewport = data, False, False
    # Blender would put in the graph whatever the copy points at.
    copy.property_unset("sinew")
    for bone in bones_of(copy):
        if bone.custom_shape:
            bone.custom_shape = None
    _keep_drivers(copy, armature, dropped, wiring.bent)
    for rest in data.bones:
        if rest.bbone_segments > 1 and rest.name not in wiring.bent:
            rest.bbone_segments = 1
    first = next(bone for bone in bones_of(copy) if bone.name not in dropped)
    driver = present(as_type(FCurve, first.driver_add("custom_shape_translation", 0)).driver)
    driver.type, variable = "SUM", driver.variables.new()
    variable.type, variable.targets[0].id = "TRANSFORMS", trigger
    private = undo.enter_context(scene_for(scene, [copy, trigger], Need.NOTHING))
    yield 0.0
    if dropped:
        with editing(copy, private) as bones:
            for unused in [each for each in bones if each.name in dropped]:
                bones.remove(unused)
        yield 0.0
    light = LightRig(private, copy, wiring, trigger)
    yield 0.0
    return light


def _keep_drivers(copy: Object, armature: Object, dropped: set[str], bent: set[str]) -> None:
    """Those that can move a bone that is left, and reading the copy."""
    twins: dict[ID, Animated] = {armature: copy, skeleton_of(armature): skeleton_of(copy)}
    for block in twins.values():
        for curve in drivers_of(block):
            bone, name = bone_in(curve.data_path), curve.data_path.rpartition(".")[2]
            is_idle = name.startswith("bbone_") and bone not in bent
            if bone in dropped or is_idle or name.startswith("custom_shape"):
                animation_of(block).drivers.remove(curve)
        for _, target in targets_of(block):
            if target.id in twins:
                target.id = twins[target.id]
