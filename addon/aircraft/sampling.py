"""Reading aircraft, their controls and their targets off the timeline."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ..aim.vectors import Array
from ..errors import SinewError
from ..scene.evaluate.private_scene import evaluate, scene_for
from ..scene.typed import bones_of
from ..settings.aircraft import aircraft_of
from .rig import check_target, require_editable
from .takeover import own_motion

_FRAMES_AT_A_TIME = 30


@dataclass
class Part:
    """Something to hit: an object or one of its bones."""

    obj: Object
    bone: str
    target: int  # the number of the entry that names it
    radius: float
    centres: list[Array] = field(default_factory=list)

    def read(self, depsgraph: Depsgraph) -> None:
        obj = self.obj.evaluated_get(depsgraph)
        scale = np.abs(obj.matrix_world.to_scale()[:])
        if self.bone:
            bone = bones_of(obj)[self.bone]
            centre, radius = np.array(bone.center), bone.length * scale.mean() / 2
        else:
            corners = np.array(obj.bound_box)
            centre, radius = corners.mean(0), np.median(np.ptp(corners, axis=0) * scale) / 2
        self.radius = self.radius or float(radius) or obj.empty_display_size
        self.centres.append((np.array(obj.matrix_world) @ np.append(centre, 1))[:3])


@dataclass
class Samples:
    """One aircraft as its user animated it, with an item for each frame."""

    obj: Object
    parts: list[Part]
    matrices: list[Array] = field(default_factory=list)
    triggers: list[bool] = field(default_factory=list)
    sticks: list[tuple[float, float]] = field(default_factory=list)
    targets: list[int] = field(default_factory=list)

    def read(self, depsgraph: Depsgraph, frame: int) -> None:
        obj = self.obj.evaluated_get(depsgraph)
        settings, matrix = aircraft_of(obj), np.array(obj.matrix_world)
        if not abs(np.linalg.det(matrix)) > 0:
            raise SinewError(f'"{obj.name}" has no size on frame {frame}. Give it a scale above 0.')
        target = int(settings.target or -1)  # Blender gives "" for one that has been removed
        if target and not any(part.target == target for part in self.parts):
            raise SinewError(
                f'On frame {frame}, "{obj.name}" is to attack a target that is gone. Choose another'
                " under Attack."
            )
        self.matrices.append(matrix)
        self.triggers.append(settings.trigger)
        self.sticks.append((settings.stick_pitch, settings.stick_turn))
        self.targets.append(target)
        for part in self.parts:
            part.read(depsgraph)


def sample(
    scene: Scene, aircraft: Sequence[Object], frames: range
) -> Generator[float, None, list[Samples]]:
    """Whenever this yields, the scene is as it was found."""
    for obj in aircraft:
        require_editable(obj)
    everything = [Samples(obj, list(_parts(obj))) for obj in aircraft]
    objects = [*aircraft, *(part.obj for samples in everything for part in samples.parts)]
    for first in range(0, len(frames), _FRAMES_AT_A_TIME):
        with scene_for(scene, objects) as private, ExitStack() as stack:
            for obj in aircraft:
                stack.enter_context(own_motion(obj))
            for frame in frames[first : first + _FRAMES_AT_A_TIME]:
                depsgraph = evaluate(private, frame)
                for samples in everything:
                    samples.read(depsgraph, frame)
        yield first / len(frames)
    return everything


def _parts(obj: Object) -> Iterator[Part]:
    for number, entry in enumerate(aircraft_of(obj).targets, start=1):
        target = entry.object
        if not target:
            continue
        child, bone = (None, "") if entry.any_part else (entry.part, entry.bone)
        check_target(obj, target, child, bone)
        choices = [(child or target, bone)]
        if entry.any_part:
            bones = bones_of(target) if target.pose else ()
            choices = [(target, bone.name) for bone in bones if bone.bone.use_deform] or choices
            choices += [
                (child, "")
                for child in target.children_recursive
                if child.type == "MESH" and child != obj and not child.hide_viewport
            ]
        yield from (Part(aimed, name, number, entry.radius) for aimed, name in choices)
