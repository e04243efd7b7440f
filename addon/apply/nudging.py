"""Small moves of a rig's controls, and what the rig makes of them."""

from typing import Any, NamedTuple

import numpy as np
from mathutils import Quaternion, Vector

from ..ragdoll.maths.rotation import Array
from .bench import Bench, Work

_TRIAL = 0.01  # a trial move, in radians, or as a share of the skeleton's size


class Move(NamedTuple):
    bone: int
    free: Array  # which of three shifts and three turns may be made
    amounts: Array  # of those six


def rotation_path(bone: Any) -> str:
    named = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    return named.get(bone.rotation_mode, "rotation_euler")


def rotation_of(bone: Any) -> Quaternion:
    if bone.rotation_mode == "QUATERNION":
        return Quaternion(bone.rotation_quaternion).normalized()
    if bone.rotation_mode == "AXIS_ANGLE":
        return Quaternion(bone.rotation_axis_angle[1:], bone.rotation_axis_angle[0])
    return Quaternion(bone.rotation_euler.to_quaternion())


def nudge(bone: Any, free: Array, shift: Vector, turn: Quaternion) -> tuple[Vector, Quaternion]:
    """Shift and turn `bone` about its own axes, as far as `free` allows. Returns what was done."""
    axes = free.tolist()  # quicker to ask than an array
    shift = shift * Vector(axes[:3])
    if any(shift[:]):
        bone.location += shift
    if not any(axes[3:]) or Vector(turn[1:]).length < 1e-7:
        return shift, Quaternion()
    before, mode = rotation_of(bone), bone.rotation_mode
    after = (before @ turn).normalized()
    is_euler = rotation_path(bone) == "rotation_euler"
    if is_euler or not all(axes[3:]):
        start = bone.rotation_euler if is_euler else before.to_euler()
        angles = after.to_euler(start.order, start)
        angles[:] = [(angles if axes[3 + axis] else start)[axis] for axis in range(3)]
        after = angles.to_quaternion()
        if is_euler:
            bone.rotation_euler = angles
    if mode == "QUATERNION":
        bone.rotation_quaternion = after
    elif mode == "AXIS_ANGLE":
        axis, angle = after.to_axis_angle()
        bone.rotation_axis_angle = (angle, *axis[:])
    return shift, before.inverted() @ after


def nudge_by(bone: Any, free: Array, amounts: Array) -> None:
    nudge(bone, free, Vector(amounts[:3].tolist()), Quaternion(amounts[3:].tolist()))


def trial_amounts(bone: Any, size: float) -> Array:
    """A trial move for each of the six channels."""
    unit = bone.matrix.median_scale / (bone.matrix_basis.median_scale or 1) or 1
    return np.repeat([_TRIAL * size / unit, _TRIAL], 3)


def single_moves(bench: Bench, index: int, free: Array, size: float) -> list[Move]:
    """One for each free channel."""
    amounts = np.diag(trial_amounts(bench.bones[index], size))
    return [Move(index, free, row) for row in amounts[free]]


def try_out(bench: Bench, moves: list[Move], pose: Array) -> Work[list[Array]]:
    """The rig's pose after each move alone, from `pose`. The channels are put back.

    Moves that cannot reach the same bone, such as those of two limbs, share an evaluation.
    """
    reaches = {move.bone: bench.wiring.downstream(move.bone) & bench.bones.keys() for move in moves}
    rounds: list[tuple[set[int], list[int]]] = []
    for number, move in enumerate(moves):
        reach = reaches[move.bone]
        shared = next((each for each in rounds if each[0].isdisjoint(reach)), None)
        if not shared:
            rounds.append(shared := (set(), []))
        shared[0].update(reach)
        shared[1].append(number)
    start, tried = bench.channels(), [pose] * len(moves)
    for _, numbers in rounds:
        for index, free, amounts in (moves[number] for number in numbers):
            nudge_by(bench.bones[index], free, amounts)
        bench.update()
        together = bench.pose()
        bench.restore(start)
        for number in numbers:
            rows = list(reaches[moves[number].bone])
            tried[number] = pose.copy()
            tried[number][rows] = together[rows]
        yield 0.0
    return tried
