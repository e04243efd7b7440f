"""IK chains, and where their poles belong."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from mathutils import Matrix, Vector

from ..ragdoll.maths.rotation import Array


@dataclass(frozen=True)
class Limb:
    """The ends of the IK chain that a pole steers, and the marked pose bones that go with them."""

    top: Any
    tip: Any
    top_anchor: int
    tip_anchor: int

    def carry_pole(self, pole: Matrix, moves: Array) -> Matrix:
        """`pole` after each bone has made its move, (bones, 4, 4), from the present pose.

        It keeps its side of the line from hip to ankle, which it would cross if it rode on the
        thigh or the shin while the knee folds.
        """
        upper, lower = (Matrix(moves[row].tolist()) for row in (self.top_anchor, self.tip_anchor))
        hip = upper @ self.top.head
        swing = (upper @ self.tip.tail - hip).rotation_difference(lower @ self.tip.tail - hip)
        about_hip = Matrix.LocRotScale(hip, swing, None) @ Matrix.Translation(-hip)
        return about_hip @ upper @ pole


def chains(armature: Any) -> Iterator[tuple[Any, list[Any]]]:
    """Each IK constraint that is on, with its bones from the tip up."""
    for tip in armature.pose.bones:
        for rule in tip.constraints:
            if rule.type == "IK" and rule.influence > 0.01 and not rule.mute:
                bones = [tip, *tip.parent_recursive][not rule.use_tail :]
                yield rule, bones[: rule.chain_count or None]


def overshoots(armature: Any) -> dict[str, Vector]:
    """For the bones that carry an IK target, how far that is beyond what the limb can reach."""
    found = {}
    for rule, bones in chains(armature):
        target = rule.target == armature and armature.pose.bones.get(rule.subtarget)
        if target and bones and rule.influence > 0.99:
            for handle in {target, *target.parent_recursive} - {*bones[0].parent_recursive}:
                found[handle.name] = target.head - bones[0].tail
    return found


def limb_steered_by(pole: Any, moved: Array, pose: Array) -> Limb | None:
    """`moved` are the marked pose bones that `pole` moves."""

    def nearest(point: Vector) -> int:
        return int(moved[np.linalg.norm(pose[moved, :3, 3] - point[:], axis=1).argmin()])

    for rule, bones in chains(pole.id_data):
        if bones and rule.pole_target == pole.id_data and rule.pole_subtarget == pole.name:
            return Limb(bones[-1], bones[0], nearest(bones[-1].head), nearest(bones[0].head))
    return None
