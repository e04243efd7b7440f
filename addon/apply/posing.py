"""Pose the controls, on one frame, so that the skin lands where the physics put it."""

from typing import Any

import numpy as np
from mathutils import Matrix, Quaternion, Vector

from ..ragdoll.maths.rotation import Array
from .bench import Bench
from .chains import overshoots
from .controls import Control, nudge, nudge_by, rotation_of, trials
from .marks import Marks

# As shares of the skeleton's size: 0.04, 1 and 3 mm on a person.
_EXACT = 2e-5
_CLOSE = 5e-4
_GOOD = 2e-3
_CARRY_ROUNDS = 10
_REFINE_ROUNDS = 3
_REFINED_AT_ONCE = 12
_DAMPING = (0.02, 0.2, 1.0)


def match_pose(bench: Bench, marks: Marks, controls: list[Control], wanted: Array) -> None:
    """Set `controls`, starting from the animated pose, so that the marked bones reach `wanted`."""
    animated = bench.pose()
    if marks.errors(animated, wanted).max() < _EXACT * marks.size:
        return
    start, goals = bench.channels(), _goals(bench, controls, wanted @ np.linalg.pinv(animated))
    attempts = []
    # An IK chain's own bones are best left to the solver. But they also say which way it folds, so
    # they have to be bent by hand where a knee is pushed backward or sideways.
    for bend_chains in (False, True):
        for _ in range(_CARRY_ROUNDS):
            moved = _carry(controls, goals, bend_chains)
            bench.update()
            if min(moved, marks.errors(bench.pose(), wanted).max()) < _EXACT * marks.size:
                break
        for _ in range(_REFINE_ROUNDS):
            if not _refine(bench, marks, controls, wanted):
                break
        error = marks.errors(bench.pose(), wanted).max()
        if error < _GOOD * marks.size or not any(c.in_chain and c.free[3:].all() for c in controls):
            return
        attempts.append((error, bench.channels()))
        bench.restore(start)
        bench.update()
    bench.restore(min(attempts, key=lambda attempt: attempt[0])[1])
    bench.update()


def _goals(bench: Bench, controls: list[Control], moves: Array) -> list[Matrix]:
    """Each control keeps its place on the bone that it steers, such as an IK handle on the foot.

    That is the whole answer for most rigs, and the one that an animator would give.
    """
    beyond, goals = overshoots(bench.armature), []
    for control in controls:
        place = control.bone.matrix
        if control.limb:
            goals.append(control.limb.carry_pole(place, moves))
        else:
            within_reach = Matrix.Translation((-beyond.get(control.bone.name, Vector()))[:]) @ place
            goals.append(Matrix(moves[control.anchor].tolist()) @ within_reach)
    return goals


def _carry(controls: list[Control], goals: list[Matrix], bend_chains: bool) -> float:
    """Move each control to its goal, supposing that bones just follow their parents.

    Where constraints do otherwise, the next round sees it. Returns the largest move.
    """
    corrections: dict[str, Matrix] = {}
    largest = 0.0
    for control, goal in zip(controls, goals, strict=True):
        bone = control.bone
        parent = bone.parent.matrix if bone.parent else Matrix()
        new_parent = _correction(bone.parent, corrections) @ parent
        at, facing, size = _convert(bone, bone.matrix, parent, invert=True).decompose()
        to, to_facing, to_size = _convert(bone, goal, new_parent, invert=True).decompose()
        turn = facing.inverted() @ to_facing
        if not control.in_chain:
            asked = turn
        elif bend_chains and control.free[3:].all():
            asked = rotation_of(bone).inverted() @ to_facing
        else:
            asked = Quaternion((0, 1, 0), turn.to_swing_twist("Y")[1])
        shift, done = nudge(bone, control.free, to - at, asked)
        if _may_scale(control, size, to_size):
            bone.scale = np.multiply(bone.scale, to_size) / size
            size = to_size
        local = Matrix.LocRotScale(at + shift, facing @ (turn if control.in_chain else done), size)
        corrections[bone.name] = _convert(bone, local, new_parent) @ bone.matrix.inverted_safe()
        angle = 2 * Vector(done[1:]).length
        largest = max(largest, shift.length * control.gain + angle * control.reach)
    return largest


def _may_scale(control: Control, size: Vector, wanted: Vector) -> bool:
    """A skin bone that turns under an unevenly scaled parent needs a new scale to keep its own."""
    is_direct = control.anchor == control.index and not control.bone.constraints
    return is_direct and min(size[:]) > 1e-6 and (size - wanted).length > 1e-4


def _correction(bone: Any, corrections: dict[str, Matrix]) -> Matrix:
    while bone and bone.name not in corrections:
        bone = bone.parent
    return corrections[bone.name] if bone else Matrix()


def _convert(bone: Any, matrix: Matrix, parent: Matrix, invert: bool = False) -> Any:
    rest = bone.bone
    above = rest.parent.matrix_local if rest.parent else Matrix()
    return rest.convert_local_to_pose(
        matrix, rest.matrix_local, parent_matrix=parent, parent_matrix_local=above, invert=invert
    )


def _refine(bench: Bench, marks: Marks, controls: list[Control], wanted: Array) -> bool:
    """One damped Gauss-Newton step on the controls of the bones that are off. True if it paid."""
    pose = bench.pose()
    errors = dict(zip(marks.bones, marks.errors(pose, wanted), strict=True))
    needs = {control.index: errors[control.anchor] for control in controls}
    for pole in controls:
        if limb := pole.limb:  # the pole rolls the whole limb, and the bones below must roll back
            team = [pole.index, *(c.index for c in controls if c.bone in (limb.top, limb.tip))]
            needs |= dict.fromkeys(team, max(errors[limb.top_anchor], errors[limb.tip_anchor]))
    chosen = [control for control in controls if needs[control.index] > _CLOSE * marks.size]
    chosen = sorted(chosen, key=lambda control: -needs[control.index])[:_REFINED_AT_ONCE]
    if not chosen:
        return False
    start, slots, columns = bench.channels(), [], []
    for number, control in enumerate(chosen):
        for channel, amount, tried in trials(bench, control.bone, control.free, marks.size):
            slots.append((number, channel, amount))
            columns.append(marks.placed(tried - pose).ravel())
    effects, miss = np.array(columns), marks.placed(wanted - pose).ravel()
    normal, pull = effects @ effects.T, effects @ miss
    for damping in _DAMPING:
        brake = damping**2 * np.median(normal.diagonal()) + 1e-12 * marks.size**2
        steps = np.linalg.solve(normal + brake * np.eye(len(slots)), pull)
        moves = np.zeros((len(chosen), 6))
        for (number, channel, amount), step in zip(slots, steps, strict=True):
            moves[number, channel] = step * amount
        for control, move in zip(chosen, moves, strict=True):
            nudge_by(control.bone, control.free, move)
        bench.update()
        left = np.linalg.norm(marks.placed(wanted - bench.pose())) / np.linalg.norm(miss)
        if left < 1:
            return bool(left < 0.7)
        bench.restore(start)
    bench.update()
    return False
