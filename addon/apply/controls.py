"""Find out what a rig's controls do by trying them, so that no name or convention is assumed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from bpy.types import PoseBone

from ..ragdoll.maths.rotation import Array
from ..scene.curves import curves_of
from ..scene.read.spaces import depths
from .chains import Limb, chains, limb_of
from .marks import Marks
from .nudging import Move, rotation_path, single_moves, trial_amounts, try_out
from .posing_rig import PosingRig, Work

_NO_EFFECT = 2e-5  # of the skeleton's size
_SURROUNDINGS = 8  # lengths of the bone nearest to a control


@dataclass(frozen=True)
class Control:
    index: int  # of the pose bone
    free: Array  # which of three shifts and three turns are unlocked and move the skin
    anchor: int  # the marked pose bone that it steers most directly
    gain: float  # how far a unit of location moves the skin, in the armature's units
    reach: float  # the same for a radian of rotation
    in_chain: bool  # of an IK constraint, which decides where it points
    limb: Limb | None  # if it is the pole of one


def parents_first(rig: PosingRig, controls: dict[int, Control]) -> dict[int, Control]:
    order = dict(zip(controls, depths([rig.bones[index] for index in controls]), strict=True))
    return {index: controls[index] for index in sorted(controls, key=order.__getitem__)}


def root_control(rig: PosingRig, marks: Marks, name: str) -> dict[int, Control]:
    """The bone of that `name`, if an animator could move it."""
    index = rig.numbers.get(name, -1)
    free = candidates_of(rig, marks).get(index) if name else None
    if free is None or not free[:3].any():
        return {}
    gain = rig.bones[index].matrix.median_scale
    return {index: Control(index, free, index, gain, marks.size, in_chain=False, limb=None)}


def switches(rig: PosingRig) -> tuple[int, ...]:
    """Which constraints are off, partly on and on. The controls work alike while this lasts."""
    rules = [rule for bone in rig.bones.values() for rule in bone.constraints]
    shares = [0 if rule.mute else rule.influence for rule in rules]
    shares += [link.weight for rule in rules for link in getattr(rule, "targets", ())]
    return tuple((share > 0.01) + (share > 0.99) for share in shares)


def find_controls(
    rig: PosingRig,
    marks: Marks,
    frames: Sequence[int],
    needed: set[int],
    candidates: dict[int, Array],
    is_first: bool,
) -> Work[dict[int, Control]]:
    """Those of the `candidates` that move a `needed` bone on any of `frames`."""
    found: dict[int, Control] = {}
    watched = marks.among(needed)
    for frame in frames:
        rig.go(frame)
        pose, all_ways = rig.pose(), []
        for index, free in candidates.items():
            uneven = np.random.default_rng(index).uniform(0.5, 1.5, 6)  # or moves might cancel out
            all_ways.append(Move(index, free, uneven * trial_amounts(rig.bones[index], marks.size)))
        shaken = yield from try_out(rig, all_ways, pose)
        moves = [
            move
            for (index, free, _), tried in zip(all_ways, shaken, strict=True)
            if watched.errors(tried, pose).max() > _NO_EFFECT * marks.size
            for move in single_moves(rig, index, free, marks.size)
        ]
        trials = zip(moves, (yield from try_out(rig, moves, pose)), strict=True)
        rig.update()
        judge, judged = _Judge(rig, marks, pose), []
        for index, own in groupby(trials, lambda trial: trial[0].bone):
            judged.append(judge.control(index, candidates[index], list(own)))
            yield 0.0
        for control in _settle_masters(rig, marks, [pair for pair in judged if pair], is_first):
            first = found.get(control.index, control)
            found[control.index] = replace(first, free=first.free | control.free)
    # A pole turns the top of its chain, which the bones below must count on.
    for limb in [control.limb for control in found.values() if control.limb]:
        top = Control(limb.links[-1], np.zeros(6, bool), limb.top_anchor, 0.0, 0.0, True, None)
        found.setdefault(top.index, top)
    return found


def candidates_of(rig: PosingRig, marks: Marks) -> dict[int, Array]:
    """The unlocked channels of the bones that an animator would touch."""
    animation = rig.armature.animation_data
    keyed = {curve.data_path.rpartition(".")[0] for curve in curves_of(rig.armature, nla=True)}
    driven = {(d.data_path, d.array_index) for d in animation.drivers} if animation else set()
    plain = not driven and not any(bone.constraints for bone in rig.bones.values())
    candidates = {}
    for index, bone in rig.bones.items():
        path = bone.path_from_id()
        if plain or bone.custom_shape or path in keyed or index in marks.bones or _is_shown(bone):
            # With no mechanism to protect, a lock is only a convenience for posing.
            free = ~np.array([bone.lock_location, bone.lock_rotation]).ravel() | plain
            free[:3] &= [(f"{path}.location", axis) not in driven for axis in range(3)]
            free[3:] &= [(f"{path}.{rotation_path(bone)}", axis) not in driven for axis in range(3)]
            free[:3] &= not bone.bone.use_connect
            candidates[index] = free
    return {index: free for index, free in candidates.items() if free.any()}


def _is_shown(bone: PoseBone) -> bool:
    groups = bone.bone.collections
    in_view = not groups or any(group.is_visible_effectively for group in groups)
    return in_view and not getattr(bone, "hide", bone.bone.hide)


class _Judge:
    """Tells from a control's trials what it does in one pose."""

    def __init__(self, rig: PosingRig, marks: Marks, pose: Array) -> None:
        self._rig, self._marks, self._pose = rig, marks, pose
        self._into_marks = np.linalg.pinv(pose[marks.bones])
        self._chains = list(chains(rig.armature))

    def control(
        self, index: int, unlocked: Array, trials: list[tuple[Move, Array]]
    ) -> tuple[Control, Array] | None:
        """The control and which marked bones it can carry along; None if it does nothing."""
        marks, pose = self._marks, self._pose
        head, into_control = pose[index, :, 3], np.linalg.pinv(pose[index])
        seen = self._into_marks @ head  # from each marked bone
        # A shift is judged at the control alone: a bone that stretches follows only at its end.
        at_control = replace(marks, corners=seen[:, None])
        effect, misfit = np.zeros((2, 6, len(marks.bones)))
        amounts = np.ones(6)
        for channel, (move, tried) in zip(np.flatnonzero(unlocked), trials, strict=True):
            as_one_piece = tried[index] @ into_control @ pose
            gauge = at_control if channel < 3 else marks
            amounts[channel], effect[channel] = move.amounts[channel], marks.errors(tried, pose)
            whole = gauge.errors(as_one_piece, pose) + 1e-9 * marks.size
            misfit[channel] = np.minimum(gauge.errors(tried, as_one_piece) / whole, 1)
        moves = effect > _NO_EFFECT * marks.size
        free = moves.any(1)
        if not free.any():
            return None
        # A control sits on the bone that it steers, and that bone follows it as one piece.
        inside = np.clip(seen, marks.corners.min(1), marks.corners.max(1))
        off_skin = np.linalg.norm(np.einsum("bij,bj->bi", pose[marks.bones], inside) - head, axis=1)
        off_joint = np.linalg.norm(pose[marks.bones, :, 3] - head, axis=1)
        # Among small bones, such as a finger's, a small distance tells as much.
        nearest = marks.corners[np.where(moves.any(0), off_joint, np.inf).argmin()]
        scale = min(marks.size, _SURROUNDINGS * float(np.ptp(nearest, axis=0).max()))
        score = misfit[free].mean(0) + (5 * off_skin + off_joint) / scale
        best = marks.bones[np.where(moves.any(0), score, np.inf).argmin()]
        rates = effect.max(1) / amounts
        control = Control(
            index,
            # An axis that does nothing in this pose may in the next.
            free=unlocked & np.repeat([free[:3].any(), free[3:].any()], 3),
            anchor=index if index in marks.bones else int(best),
            gain=rates[:3].max(),
            reach=rates[3:].max(),
            in_chain=any(self._rig.bones[index] in bones for _, bones in self._chains),
            limb=self._limb(index, marks.bones[moves.any(0)]),
        )
        return control, (moves[:3] & (misfit[:3] < 0.2)).all(0)

    def _limb(self, index: int, moved: Array) -> Limb | None:
        rig = self._rig
        for rule, bones in self._chains:
            is_pole = rule.pole_subtarget == rig.bones[index].name
            if bones and is_pole and rule.pole_target == rig.armature:
                return limb_of(rule, bones, rig.numbers, moved, self._pose)
        return None


def _settle_masters(
    rig: PosingRig, marks: Marks, tried: list[tuple[Control, Array]], is_vacant: bool
) -> Iterator[Control]:
    """A control that carries everything, or is a parent of the pelvis, goes with the pelvis.

    If one nearer to the pelvis can do that, it is left alone. That place is vacant only in the
    first search, which finds all that move the pelvis.
    """
    hub = int(np.argmin([len(rig.bones[index].parent_recursive) for index in marks.bones]))
    pelvis = rig.bones[marks.bones[hub]].bone.head_local
    above = rig.bones[marks.bones[hub]].parent_recursive
    away = {c.index: (rig.bones[c.index].bone.head_local - pelvis).length for c, _ in tried}
    rivals = [away[control.index] for control, carried in tried if carried[hub]]
    for control, carried in tried:
        is_master = carried.all() or (carried[hub] and rig.bones[control.index] in above)
        if control.anchor == control.index or not is_master:
            yield control
        elif is_vacant and away[control.index] < min(rivals) + 0.15 * marks.size:
            yield replace(control, anchor=int(marks.bones[hub]))
