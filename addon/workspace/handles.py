"""The points that can be dragged on a body, and the settings that they stand for."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from mathutils import Euler, Matrix, Vector

from .. import settings
from ..ragdoll.maths import rotation as rot
from ..ragdoll.maths.rotation import Array
from ..scene.read.bodies import LIMITS
from ..settings.bone import BoneSettings
from . import figures, joints, selection, state
from .joints import PosedJoint
from .typed import Context, owner_of

AXIS_COLORS = ((1.0, 0.25, 0.3), (0.55, 0.9, 0.1), (0.2, 0.55, 1.0))
_WHITE = (1.0, 1.0, 1.0)
MOST = 6  # handles at a time


@dataclass(frozen=True)
class Handle:
    setting: str
    color: tuple[float, float, float]
    position: Array

    # A handle either slides on a rail, which gives the points for an array of amounts, or is free.
    rail: Callable[[Array], Array] | None = None
    span: tuple[float, float] = (0.0, 0.0)
    amount: float = 0.0
    # The setting's value at an amount on the rail, or at a point in the world.
    value: Callable[..., object] = float

    def slide(self, start: float, project: Callable[[Array], Array], pointer: Array) -> float:
        """The amount nearest to `pointer` on the screen that the rail leads to from `start`.

        Going downhill, and not to the nearest of all, keeps a ring seen edge-on from flipping over.
        """
        assert self.rail
        amounts = np.linspace(*self.span, 1441)
        gaps = rot.length(project(self.rail(amounts)) - pointer)
        at = int(np.abs(amounts - start).argmin())
        for step in (1, -1):
            while 0 <= at + step < len(gaps) and gaps[at + step] < gaps[at]:
                at += step
        return float(amounts[at])


def of_active_bone(context: Context) -> list[Handle]:
    bone, own = selection.active_bone(selection.character(context)), state.current()
    if not (bone and own.show_overlay and context.mode == "POSE" and selection.is_selected(bone)):
        return []
    armature = owner_of(bone)
    figure, rig = figures.peek(armature), joints.shown_rig(armature)
    body = figure and figure.bodies.get(bone.name)
    if not (figure and body) or not all(
        joints.has_bones(each, (body.bone, body.parent)) for each in (armature, rig)
    ):
        return []
    matrix = joints.world_matrix(rig, bone.name)
    if own.handles == "SHAPE":
        return [_size(settings.of(bone), body, matrix)]
    if own.handles == "NONE" or not body.parent:
        return []
    joint = joints.posed(armature, rig, figure, body)
    return (
        _limits(settings.of(bone), joint)
        if own.handles == "LIMITS"
        else _frame(settings.of(bone), joint, matrix)
    )


def _sliding(
    setting: str,
    color: tuple[float, float, float],
    rail: Callable[[Array], Array],
    span: tuple[float, float],
    amount: float,
    value: Callable[[float], object] = float,
) -> Handle:
    return Handle(setting, color, rail(np.array([amount]))[0], rail, span, amount, value)


def _limits(own: BoneSettings, joint: PosedJoint) -> list[Handle]:
    middle = joint.middle()
    rails: tuple[Callable[[Array], Array], ...] = (
        lambda bend: joint.swung(bend, middle[2]),
        joint.twisted,
        lambda side: joint.swung(middle[0], side),
    )
    handles = []
    for axis in range({"BALL": 3, "HINGE": 1, "FREE": 0}[own.joint]):
        (least, most), color, rail = LIMITS[axis], AXIS_COLORS[axis], rails[axis]
        low, high = getattr(own, least), getattr(own, most)
        handles.append(_sliding(least, color, rail, (-math.pi, high), low))
        handles.append(_sliding(most, color, rail, (low, math.pi), high))
    return handles


def _frame(own: BoneSettings, joint: PosedJoint, matrix: Matrix) -> list[Handle]:
    to_bone, frame = matrix.inverted_safe(), Euler(own.joint_rotation).to_matrix()

    def turning(axis: int) -> Handle:
        """The tip of the next axis, which turns the frame about this one."""
        about, tip = np.eye(3)[axis], np.eye(3)[(axis + 1) % 3]

        def rail(angles: Array) -> Array:
            tips = rot.rotate(rot.from_vector(np.outer(angles, about)), tip)
            return np.asarray(joint.pivot + joint.radius * tips @ joint.axes.T)

        def value(angle: float) -> Euler:
            return (frame @ Matrix.Rotation(angle, 3, about.tolist())).to_euler()

        color = AXIS_COLORS[(axis + 1) % 3]
        return _sliding("joint_rotation", color, rail, (-math.pi, math.pi), 0.0, value)

    pivot = Handle("joint_offset", _WHITE, joint.pivot, value=lambda point: to_bone @ Vector(point))
    return [pivot, *map(turning, range(3))]


def _size(own: BoneSettings, body: figures.Body, matrix: Matrix) -> Handle:
    corners = body.triangles.reshape(-1, 3)
    farthest = corners[rot.length(corners).argmax()] if len(corners) else np.ones(3)

    def rail(sizes: Array) -> Array:
        points = body.centre + np.outer(sizes, farthest)
        return np.asarray(points @ np.array(matrix.to_3x3()).T + np.array(matrix.translation))

    return _sliding("shape_scale", _WHITE, rail, (0.05, 7.25), own.shape_scale)
