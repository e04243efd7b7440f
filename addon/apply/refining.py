"""Gauss-Newton steps for what is still off once each control is in its place."""

from dataclasses import replace

import numpy as np

from ..ragdoll.maths.rotation import Array
from .controls import Control
from .marks import Marks
from .nudging import Move, moved, single_moves, try_out
from .posing_rig import PosingRig, Work

CLOSE = 5e-4  # of the skeleton's size: 1 mm on a person
_AT_ONCE = 12  # controls that may have to be measured for a step
_DAMPING = (0.02, 0.2, 1.0)
_WORTH_ANOTHER = 0.8  # the share of the miss that a step may leave
_LIFE = 12  # frames for which a control's measured effect is trusted


class Refiner:
    """Measuring what a control does takes six evaluations, so the answer serves several frames.

    It is kept as each marked bone sees it, which changes little while the character tumbles.
    """

    def __init__(self, rig: PosingRig, marks: Marks, controls: list[Control]) -> None:
        self._rig, self._marks, self._controls = rig, marks, controls
        self._effects: dict[int, list[tuple[Move, Array]]] = {}  # by control, for each channel
        self._ages: dict[int, int] = {}
        self._has_stepped = False

    def next_frame(self) -> None:
        self._ages = {index: age + 1 for index, age in self._ages.items() if age + 1 < _LIFE}
        self._has_stepped = False

    def step(self, wanted: Array, weights: Array | float = 1.0) -> Work[bool]:
        """Move the controls of the bones that are off. True if that paid enough to go on."""
        chosen = self._most_needed(wanted)
        if not chosen:
            return False
        left = yield from self._try(chosen, wanted, weights)
        if left == 1 and not self._has_stepped and any(self._ages.values()):
            self._ages.clear()
            left = yield from self._try(chosen, wanted, weights)
        self._has_stepped = True
        return left < _WORTH_ANOTHER

    def _most_needed(self, wanted: Array) -> list[Control]:
        marks, controls = self._marks, self._controls
        errors = dict(zip(marks.bones, marks.errors(self._rig.pose(), wanted), strict=True))
        needs = {control.index: errors[control.anchor] for control in controls}
        for pole in controls:
            if limb := pole.limb:  # it rolls the whole limb, and the bones below must roll back
                team = [pole.index, *needs.keys() & {limb.links[0], limb.links[-1]}]
                needs |= dict.fromkeys(team, max(errors[limb.top_anchor], errors[limb.tip_anchor]))
        chosen = [c for c in controls if needs[c.index] > CLOSE * marks.size and c.free.any()]
        chosen.sort(key=lambda control: -needs[control.index])
        return chosen[:_AT_ONCE] + [c for c in chosen[_AT_ONCE:] if c.index in self._ages]

    def _measure(self, controls: list[Control], pose: Array) -> Work[None]:
        rig, marks = self._rig, self._marks
        moves = [move for c in controls for move in single_moves(rig, c.index, c.free, marks.size)]
        for control in controls:
            self._effects[control.index], self._ages[control.index] = [], 0
        into_marks = np.linalg.pinv(pose[marks.bones])
        for move, tried in zip(moves, (yield from try_out(rig, moves, pose)), strict=True):
            self._effects[move.bone].append((move, into_marks @ (tried - pose)[marks.bones]))

    def _try(self, chosen: list[Control], wanted: Array, weights: Array | float) -> Work[float]:
        """One damped step. Returns the share of the miss that is left: 1 if it was taken back."""
        rig, marks = self._rig, self._marks
        pose, start = rig.pose(), rig.channels()
        if unknown := [control for control in chosen if control.index not in self._ages]:
            yield from self._measure(unknown, pose)
        marks = replace(marks, corners=marks.corners * np.reshape(weights, (-1, 1, 1)))
        trials, seen = zip(*(pair for c in chosen for pair in self._effects[c.index]), strict=True)
        changes = pose[marks.bones, :3] @ np.array(seen)
        effects = (marks.corners @ changes.swapaxes(-1, -2)).reshape(len(trials), -1)
        miss = marks.placed(wanted - pose).ravel()
        normal, pull = effects @ effects.T, effects @ miss
        for damping in _DAMPING:
            brake = damping**2 * np.median(normal.diagonal()) + 1e-12 * marks.size**2
            steps = np.linalg.solve(normal + brake * np.eye(len(trials)), pull)
            moves = {control.index: np.zeros(6) for control in chosen}
            for trial, step in zip(trials, steps, strict=True):
                moves[trial.bone] += step * trial.amounts
            rig.show(moved(rig, start, (Move(c.index, c.free, moves[c.index]) for c in chosen)))
            yield 0.0
            left = np.linalg.norm(marks.placed(wanted - rig.pose())) / np.linalg.norm(miss)
            if left < 1:
                return float(left)
        rig.show(start)
        return 1.0
