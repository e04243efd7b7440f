"""IK chains, and where their poles belong."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast as as_type

import numpy as np
from bpy.types import KinematicConstraint, Object, PoseBone
from mathutils import Matrix, Quaternion, Vector

from ..ragdoll.maths.rotation import Array
from ..scene.read.wiring import chain_of
from ..scene.typed import bones_of


@dataclass(frozen=True)
class Limb:
    """The IK chain that a pole steers, and the marked pose bones that go with its ends."""

    links: tuple[int, ...]  # pose bones, from the tip up
    pole_angle: float
    top_anchor: int
    tip_anchor: int

    def carry_pole(
        self, pole: Matrix, bones: dict[int, PoseBone], moves: Array, exact: bool
    ) -> Matrix:
        """`pole` after each bone has made its move, (bones, 4, 4), from the present pose.

        It keeps its side of the line from hip to ankle, which it would cross if it rode on the
        thigh or the shin while the knee folds. With `exact` it is where the solver would leave a
        chain alone that is already posed: in the plane of that line and the thigh's pole axis.
        """
        top, tip = bones[self.links[-1]], bones[self.links[0]]
        upper, lower = (Matrix(moves[row].tolist()) for row in (self.top_anchor, self.tip_anchor))
        hip = upper @ top.head
        line = lower @ tip.tail - hip
        swing = (upper @ tip.tail - hip).rotation_difference(line)
        if exact:
            axis = Vector((math.cos(self.pole_angle), 0, math.sin(self.pole_angle)))
            sides = swing @ (upper @ pole.translation - hip), (upper @ top.matrix).to_3x3() @ axis
            now, wanted = (side - side.project(line) for side in sides)
            across = as_type(Vector, now.cross(wanted))
            roll = math.atan2(across.dot(line.normalized()), now.dot(wanted))
            swing = Quaternion(line, roll) @ swing
        about_hip = Matrix.LocRotScale(hip[:], swing, None) @ Matrix.Translation((-hip)[:])
        return about_hip @ upper @ pole


def chains(armature: Object) -> Iterator[tuple[KinematicConstraint, list[PoseBone]]]:
    """Each IK constraint that is on, with its bones. Without a target it only helps in dragging."""
    for tip in bones_of(armature):
        for rule in tip.constraints:
            if (
                isinstance(rule, KinematicConstraint)
                and rule.target
                and rule.influence > 0.01
                and not rule.mute
            ):
                yield rule, chain_of(tip, rule)


def overshoots(armature: Object) -> dict[str, Vector]:
    """For the bones that carry an IK target, how far that is beyond what the limb can reach."""
    found: dict[str, Vector] = {}
    for rule, bones in chains(armature):
        target = bones_of(armature).get(rule.subtarget) if rule.target == armature else None
        if target and bones and rule.influence > 0.99:
            for handle in {target, *target.parent_recursive} - {*bones[0].parent_recursive}:
                found[handle.name] = target.head - bones[0].tail
    return found


def limb_of(
    rule: KinematicConstraint,
    bones: list[PoseBone],
    numbers: dict[str, int],
    moved: Array,
    pose: Array,
) -> Limb:
    """`moved` are the marked pose bones that the pole of `rule` moves."""

    def nearest(point: Vector) -> int:
        return int(moved[np.linalg.norm(pose[moved, :3, 3] - point[:], axis=1).argmin()])

    links = tuple(numbers[bone.name] for bone in bones)
    return Limb(links, rule.pole_angle, nearest(bones[-1].head), nearest(bones[0].head))
