"""Carry each control along with the bone that it steers."""

import numpy as np
from bpy.types import PoseBone
from mathutils import Matrix, Quaternion, Vector

from ..ragdoll.maths.rotation import Array
from ..scene.read.spaces import carrier_of, has_space
from .chains import overshoots
from .controls import Control
from .marks import Marks
from .nudging import nudge, rotation_of
from .posing_rig import Channels, PosingRig, Work, copy_of

EXACT = 2e-5  # of the skeleton's size: 0.04 mm on a person
_CARRY_ROUNDS = 10
_STALLED = 0.02  # of the miss: a round that moves the skin less has done what carrying can
_SMALL_ROLL, _MOST_GAIN = 0.5, 5  # radians, and a factor: beyond them the chain is not linear


class _Roll:
    """IK takes back a part of each roll of a bone in a bent chain. The last one shows how much."""

    def __init__(self) -> None:
        self._missing = self._made = 0.0

    def step(self, missing: float) -> float:
        is_telling = 0 < abs(self._made) < _SMALL_ROLL and missing != self._missing
        gain = self._made / (self._missing - missing) if is_telling else 1
        self._missing, self._made = missing, missing * (gain if 1 < gain < _MOST_GAIN else 1)
        return self._made


def carry(
    rig: PosingRig,
    marks: Marks,
    controls: list[Control],
    goals: list[Matrix],
    wanted: Array,
    bent: set[int],
) -> Work[None]:
    """Bring each control, parents first, to its goal. Those in `bent` do not rely on IK for it."""
    rolls = {control.index: _Roll() for control in controls if control.in_chain}
    errors, channels = marks.errors(rig.pose(), wanted), rig.channels()
    best, last = (errors @ errors, copy_of(channels)), errors @ errors
    for _ in range(_CARRY_ROUNDS):
        if _carry_once(rig, channels, controls, goals, bent, rolls) < EXACT * marks.size:
            break
        before = rig.pose()
        rig.show(channels)
        yield 0.0
        errors, moved = (marks.errors(rig.pose(), pose) for pose in (wanted, before))
        if (last := errors @ errors) < best[0]:
            best = last, copy_of(channels)
        if errors.max() < EXACT * marks.size or moved.max() < _STALLED * errors.max():
            break
    if not last <= best[0]:  # on some rigs a round undoes more than it does
        rig.show(best[1])


def place(rig: PosingRig, marks: Marks, control: Control, wanted: Array) -> None:
    """Put one control where `wanted` has that bone."""
    channels, goal = rig.channels(), Matrix(wanted[control.index].tolist())
    if _carry_once(rig, channels, [control], [goal], set(), {}) > EXACT * marks.size:
        rig.show(channels)


def goals_of(rig: PosingRig, controls: list[Control], moves: Array, bent: set[int]) -> list[Matrix]:
    """Each control keeps its place on the bone that it steers, such as an IK handle on the foot.

    That is the whole answer for most rigs, and the one that an animator would give.
    """
    beyond, goals = overshoots(rig.armature), []
    for control in controls:
        bone = rig.bones[control.index]
        if limb := control.limb:
            is_bent = bent.issuperset(limb.links[:-1])
            goals.append(limb.carry_pole(bone.matrix, rig.bones, moves, is_bent))
        else:
            within_reach = Matrix.Translation((-beyond.get(bone.name, Vector()))[:]) @ bone.matrix
            goals.append(Matrix(moves[control.anchor].tolist()) @ within_reach)
    return goals


def _carry_once(
    rig: PosingRig,
    channels: Channels,
    controls: list[Control],
    goals: list[Matrix],
    bent: set[int],
    rolls: dict[int, _Roll],
) -> float:
    """Move each control to its goal, supposing that bones just follow what carries them.

    Where constraints do otherwise, the next round sees it. Returns the largest move.
    """
    corrections: dict[str, Matrix] = {}
    largest = 0.0
    for control, goal in zip(controls, goals, strict=True):
        bone = rig.bones[control.index]
        row, mode = rig.row_of[control.index], bone.rotation_mode
        parent = bone.parent.matrix if bone.parent else Matrix()
        new_parent = _correction(bone.parent, corrections) @ parent
        now, space = bone.matrix, Matrix()
        if has_space(bone) and not control.in_chain:
            # Its constraints move it, as a parent would, from where its channels alone put it.
            location, scale = (channels[name][row].tolist() for name in ("location", "scale"))
            basis = Matrix.LocRotScale(location, rotation_of(channels, row, mode), scale)
            now = _convert(bone, basis, parent)
            space = bone.matrix @ now.inverted_safe()
            if (carrier := carrier_of(bone)) != bone.parent:
                space = _correction(carrier, corrections) @ space
            goal = space.inverted_safe() @ goal
        at, facing, size = _convert(bone, now, parent, invert=True).decompose()
        to, to_facing, to_size = _convert(bone, goal, new_parent, invert=True).decompose()
        turn = facing.inverted() @ to_facing
        if not control.in_chain:
            asked = turn
        elif control.index in bent:
            asked = rotation_of(channels, row, mode).inverted() @ to_facing
        else:
            asked = Quaternion((0, 1, 0), rolls[control.index].step(turn.to_swing_twist("Y")[1]))
        shift, done = nudge(channels, row, mode, control.free, to - at, asked)
        if control.anchor == control.index and _may_scale(bone, size, to_size):
            channels["scale"][row] *= np.divide(to_size[:], size[:])
            size = to_size
        facing @= turn if control.in_chain else done
        local = Matrix.LocRotScale((at + shift)[:], facing, size[:])
        placed = space @ _convert(bone, local, new_parent)
        corrections[bone.name] = placed @ bone.matrix.inverted_safe()
        angle = 2 * Vector(done[1:]).length
        largest = max(largest, shift.length * control.gain + angle * control.reach)
    return largest


def _may_scale(bone: PoseBone, size: Vector, wanted: Vector) -> bool:
    """A skin bone that turns under an unevenly scaled parent needs a new scale to keep its own."""
    is_direct = all(rule.influence == 0 for rule in bone.constraints)
    return is_direct and min(size[:]) > 1e-6 and (size - wanted).length > 1e-4


def _correction(bone: PoseBone | None, corrections: dict[str, Matrix]) -> Matrix:
    """How far `bone` is expected to move, with the nearest control that carries it."""
    passed = set()
    while bone and bone.name not in corrections and bone not in passed:
        passed.add(bone)
        bone = carrier_of(bone)
    return corrections.get(bone.name, Matrix()) if bone else Matrix()


def _convert(bone: PoseBone, matrix: Matrix, parent: Matrix, invert: bool = False) -> Matrix:
    rest = bone.bone
    above = rest.parent.matrix_local if rest.parent else Matrix()
    return rest.convert_local_to_pose(
        matrix, rest.matrix_local, parent_matrix=parent, parent_matrix_local=above, invert=invert
    )
