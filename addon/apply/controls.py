"""Find out what a rig's controls do by trying them, so that no name or convention is assumed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from mathutils import Quaternion, Vector

from ..ragdoll.maths.rotation import Array
from ..scene.curves import curves_of
from .bench import Bench
from .chains import Limb, chains, limb_steered_by
from .marks import Marks

TRIAL = 0.01  # a trial move, in radians, or as a share of the skeleton's size
_NO_EFFECT = 2e-5  # of the skeleton's size


@dataclass(frozen=True)
class Control:
    index: int  # of the pose bone
    bone: Any
    free: Array  # which of three shifts and three turns are unlocked and move the skin
    anchor: int  # the marked pose bone that it steers most directly
    gain: float  # how far a unit of location moves the skin, in the armature's units
    reach: float  # the same for a radian of rotation
    in_chain: bool  # of an IK constraint, which decides where it points
    limb: Limb | None  # if it is the pole of one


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
    shift = shift * Vector(free[:3].tolist())
    if any(shift[:]):
        bone.location += shift
    if not free[3:].any() or Vector(turn[1:]).length < 1e-7:
        return shift, Quaternion()
    before, mode = rotation_of(bone), bone.rotation_mode
    after = (before @ turn).normalized()
    is_euler = rotation_path(bone) == "rotation_euler"
    if is_euler or not free[3:].all():
        start = bone.rotation_euler if is_euler else before.to_euler()
        angles = after.to_euler(start.order, start)
        angles[:] = np.where(free[3:], angles[:], start[:]).tolist()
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


def trials(bench: Bench, bone: Any, free: Array, size: float) -> Iterator[tuple[int, float, Array]]:
    """Move each free channel a little, and back: its number, the amount, and the rig's pose."""
    path = rotation_path(bone)
    location, rotation = bone.location[:], getattr(bone, path)[:]
    for channel, amount in zip(np.flatnonzero(free), _amounts(bone, size)[free], strict=True):
        nudge_by(bone, free, amount * np.eye(6)[channel])
        bench.update()
        pose = bench.pose()
        bone.location = location
        setattr(bone, path, rotation)
        yield int(channel), amount, pose


def switches(bench: Bench) -> tuple[int, ...]:
    """Which constraints are off, partly on and on. The controls work alike while this lasts."""
    rules = (rule for bone in bench.bones for rule in bone.constraints)
    return tuple(0 if r.mute else (r.influence > 0.01) + (r.influence > 0.99) for r in rules)


def find_controls(
    bench: Bench, marks: Marks, frames: Sequence[int], needed: Array, known: list[Control]
) -> list[Control]:
    """`known`, and the controls that move a `needed` mark on any of `frames`. Parents first."""
    found = {control.index: control for control in known}
    candidates = [pair for pair in _candidates(bench, marks).items() if pair[0] not in found]
    for frame in frames:
        bench.go(frame)
        pose = bench.pose()
        movers = _movers(bench, marks, pose, needed, candidates)
        tried = [_try(bench, marks, pose, index, free) for index, free in movers]
        for control in _settle_masters(bench, marks, [pair for pair in tried if pair], not known):
            first = found.get(control.index, control)
            found[control.index] = replace(first, free=first.free | control.free)
    return sorted(found.values(), key=lambda control: len(control.bone.parent_recursive))


def _amounts(bone: Any, size: float) -> Array:
    """A trial move for each of the six channels."""
    unit = bone.matrix.median_scale / (bone.matrix_basis.median_scale or 1) or 1
    return np.repeat([TRIAL * size / unit, TRIAL], 3)


def _movers(
    bench: Bench, marks: Marks, pose: Array, needed: Array, group: list[tuple[int, Array]]
) -> list[tuple[int, Array]]:
    """Sift `group` by halves, so that one trial can rule out all the controls of a face."""
    start = bench.channels()
    for index, free in group:
        uneven = np.random.default_rng(index).uniform(0.5, 1.5, 6)  # or moves might cancel out
        nudge_by(bench.bones[index], free, uneven * _amounts(bench.bones[index], marks.size))
    bench.update()
    moved = marks.errors(bench.pose(), pose)[needed] > _NO_EFFECT * marks.size
    bench.restore(start)
    if len(group) < 2 or not moved.any():
        return group if moved.any() else []
    halves = group[: len(group) // 2], group[len(group) // 2 :]
    return [pair for half in halves for pair in _movers(bench, marks, pose, needed, half)]


def _candidates(bench: Bench, marks: Marks) -> dict[int, Array]:
    """The unlocked channels of the bones that an animator would touch."""
    animation = bench.armature.animation_data
    keyed = {curve.data_path.rpartition(".")[0] for curve in curves_of(bench.armature, nla=True)}
    driven = {(d.data_path, d.array_index) for d in animation.drivers} if animation else set()
    plain = not driven and not any(bone.constraints for bone in bench.bones)
    candidates = {}
    for index, bone in enumerate(bench.bones):
        path = bone.path_from_id()
        if plain or bone.custom_shape or path in keyed or index in marks.bones or _is_shown(bone):
            # With no mechanism to protect, a lock is only a convenience for posing.
            free = ~np.array([*bone.lock_location, *bone.lock_rotation]) | plain
            free[:3] &= [(f"{path}.location", axis) not in driven for axis in range(3)]
            free[3:] &= [(f"{path}.{rotation_path(bone)}", axis) not in driven for axis in range(3)]
            free[:3] &= not bone.bone.use_connect
            candidates[index] = free
    return candidates


def _is_shown(bone: Any) -> bool:
    groups = bone.bone.collections
    in_view = not groups or any(group.is_visible_effectively for group in groups)
    return in_view and not getattr(bone, "hide", bone.bone.hide)


def _try(
    bench: Bench, marks: Marks, pose: Array, index: int, unlocked: Array
) -> tuple[Control, Array] | None:
    """The control at `index` and which marked bones it can carry along; None if it does nothing."""
    bone, head = bench.bones[index], pose[index, :, 3]
    seen = np.linalg.pinv(pose[marks.bones]) @ head  # from each marked bone
    # A shift is judged at the control alone, since a bone that stretches follows only at its end.
    at_control = replace(marks, corners=seen[:, None])
    effect, misfit = np.zeros((2, 6, len(marks.bones)))
    amounts = np.ones(6)
    for channel, amounts[channel], tried in trials(bench, bone, unlocked, marks.size):
        as_one_piece = tried[index] @ np.linalg.pinv(pose[index]) @ pose
        judge = at_control if channel < 3 else marks
        effect[channel] = marks.errors(tried, pose)
        whole = judge.errors(as_one_piece, pose) + 1e-9 * marks.size
        misfit[channel] = np.minimum(judge.errors(tried, as_one_piece) / whole, 1)
    moves = effect > _NO_EFFECT * marks.size
    free = moves.any(1)
    if not free.any():
        return None
    # A control sits on the bone that it steers, and that bone follows it as one piece.
    inside = np.clip(seen, marks.corners.min(1), marks.corners.max(1))
    off_skin = np.linalg.norm(np.einsum("bij,bj->bi", pose[marks.bones], inside) - head, axis=1)
    off_joint = np.linalg.norm(pose[marks.bones, :, 3] - head, axis=1)
    score = misfit[free].mean(0) + (5 * off_skin + off_joint) / marks.size
    best = marks.bones[np.where(moves.any(0), score, np.inf).argmin()]
    rates = effect.max(1) / amounts
    anchor = index if index in marks.bones else int(best)
    # An axis that does nothing in this pose may in the next.
    free = unlocked & np.repeat([free[:3].any(), free[3:].any()], 3)
    in_chain = any(bone in bones for _, bones in chains(bench.armature))
    limb = limb_steered_by(bone, marks.bones[moves.any(0)], pose)
    control = Control(index, bone, free, anchor, rates[:3].max(), rates[3:].max(), in_chain, limb)
    return control, (moves[:3] & (misfit[:3] < 0.2)).all(0)


def _settle_masters(
    bench: Bench, marks: Marks, tried: list[tuple[Control, Array]], is_vacant: bool
) -> Iterator[Control]:
    """A control that carries everything goes with the pelvis, unless one nearer to it can.

    That place is vacant only in the first search, which finds all that move the pelvis.
    """
    hub = int(np.argmin([len(bench.bones[index].parent_recursive) for index in marks.bones]))
    pelvis = bench.bones[marks.bones[hub]].bone.head_local
    away = {control.index: (control.bone.bone.head_local - pelvis).length for control, _ in tried}
    rivals = [away[control.index] for control, carried in tried if carried[hub]]
    for control, carried in tried:
        if control.anchor == control.index or not carried.all():
            yield control
        elif is_vacant and away[control.index] < min(rivals) + 0.15 * marks.size:
            yield replace(control, anchor=int(marks.bones[hub]))
