"""Small moves of a rig's controls, and what the rig makes of them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from bpy.types import Object, PoseBone
from mathutils import Euler, Quaternion, Vector

from ..ragdoll.maths.rotation import Array
from .posing_rig import Channels, PosingRig, Work, copy_of

_TRIAL = 0.01  # a trial move, in radians, or as a share of the skeleton's size
_PATHS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


class Move(NamedTuple):
    bone: int
    free: Array  # which of three shifts and three turns may be made
    amounts: Array  # of those six


def rotation_path(bone: PoseBone | Object) -> str:
    return _PATHS.get(bone.rotation_mode, "rotation_euler")


def rotation_of(channels: Channels, row: int, mode: str) -> Quaternion:
    if mode == "QUATERNION":
        return Quaternion(channels["rotation_quaternion"][row].tolist()).normalized()
    if mode == "AXIS_ANGLE":
        angle, *axis = channels["rotation_axis_angle"][row].tolist()
        return Quaternion(axis, angle)
    return Euler(channels["rotation_euler"][row].tolist(), mode).to_quaternion()


def nudge(
    channels: Channels, row: int, mode: str, free: Array, shift: Vector, turn: Quaternion
) -> tuple[Vector, Quaternion]:
    """Shift and turn a bone about its own axes, as far as `free` allows. Returns what was done."""
    axes = free.tolist()  # quicker to ask than an array
    shift = shift * Vector(axes[:3])
    channels["location"][row] += shift[:]
    if not any(axes[3:]) or Vector(turn[1:]).length < 1e-7:
        return shift, Quaternion()
    before = rotation_of(channels, row, mode)
    after = (before @ turn).normalized()
    is_euler, eulers = mode not in _PATHS, channels["rotation_euler"]
    if is_euler or not all(axes[3:]):
        start = Euler(eulers[row].tolist(), mode) if is_euler else before.to_euler()
        angles = after.to_euler(start.order, start)
        angles[:] = [(angles if axes[3 + axis] else start)[axis] for axis in range(3)]
        after = angles.to_quaternion()
        if is_euler:
            eulers[row] = angles[:]
    if mode == "QUATERNION":
        channels["rotation_quaternion"][row] = after[:]
    elif mode == "AXIS_ANGLE":
        axis, angle = after.to_axis_angle()
        channels["rotation_axis_angle"][row] = angle, *axis[:]
    return shift, before.inverted() @ after


def moved(rig: PosingRig, start: Channels, moves: Iterable[Move]) -> Channels:
    channels = copy_of(start)
    for index, free, amounts in moves:
        shift, turn = Vector(amounts[:3].tolist()), Quaternion(amounts[3:].tolist())
        nudge(channels, rig.row_of[index], rig.bones[index].rotation_mode, free, shift, turn)
    return channels


def moves_between(
    rig: PosingRig, start: Channels, end: Channels, free: dict[int, Array]
) -> list[Move]:
    """What `moved` would make `end` of `start` with. `free` is by bone."""
    differs = np.any([(start[name] != end[name]).any(1) for name in start], 0)
    moves = []
    for index in (index for index in free if differs[rig.row_of[index]]):
        row, mode = rig.row_of[index], rig.bones[index].rotation_mode
        turn = rotation_of(start, row, mode).inverted() @ rotation_of(end, row, mode)
        shift = end["location"][row] - start["location"][row]
        if turn.w < 0:  # the shorter way
            turn.negate()
        moves.append(Move(index, free[index], np.append(shift, turn.to_exponential_map()[:])))
    return moves


def trial_amounts(bone: PoseBone, size: float) -> Array:
    """A trial move for each of the six channels."""
    unit = bone.matrix.median_scale / (bone.matrix_basis.median_scale or 1) or 1
    return np.repeat([_TRIAL * size / unit, _TRIAL], 3)


def single_moves(rig: PosingRig, index: int, free: Array, size: float) -> list[Move]:
    """One for each free channel."""
    amounts = np.diag(trial_amounts(rig.bones[index], size))
    return [Move(index, free, row) for row in amounts[free]]


def try_out(rig: PosingRig, moves: list[Move], pose: Array) -> Work[list[Array]]:
    """The rig's pose after each move alone, from `pose`. The channels are put back.

    Moves that cannot reach the same bone, such as those of two limbs, share an evaluation.
    """
    movers = {move.bone for move in moves}
    reaches = {bone: rig.wiring.downstream(bone) & rig.bones.keys() for bone in movers}
    rounds: list[tuple[set[int], list[int]]] = []
    for number, move in enumerate(moves):
        reach = reaches[move.bone]
        shared = next((each for each in rounds if each[0].isdisjoint(reach)), None)
        if not shared:
            rounds.append(shared := (set(), []))
        shared[0].update(reach)
        shared[1].append(number)
    start, tried = rig.channels(), [pose] * len(moves)
    for _, numbers in rounds:
        rig.show(moved(rig, start, (moves[number] for number in numbers)))
        together = rig.pose()
        for number in numbers:
            rows = list(reaches[moves[number].bone])
            tried[number] = pose.copy()
            tried[number][rows] = together[rows]
        yield 0.0
    rig.restore(start)
    return tried
