"""Pose the controls, frame after frame, so that the skin lands where the physics put it."""

from typing import NamedTuple

import numpy as np

from ..ragdoll.maths.memory import same
from ..ragdoll.maths.rotation import Array
from .controls import Control
from .marks import Marks
from .nudging import Move, moved, moves_between
from .posing import carry, goals_of
from .posing_rig import Channels, PosingRig, Work
from .refining import CLOSE, Refiner

GOOD = 2e-3  # of the skeleton's size: 3 mm on a person
_REFINE_ROUNDS = 4
_SPREAD_ROUNDS, _LEAST_WEIGHT, _WEIGHT_KEPT = 3, 0.3, 0.8
_KEPT = 0.98  # of the last frame's correction. The rest fades, so that no control wanders off
_AS_NEAR = 1.05  # times the last frame's miss: nothing better is to be had


class Correction(NamedTuple):
    """What was done to the controls, on the last frame, after they had been carried."""

    moves: list[Move]
    way: int  # in which they were carried
    miss: float


class _Attempt(NamedTuple):
    miss: float
    channels: Channels
    carried: Channels  # before any correction
    way: int


class Matcher:
    """What the controls cannot reach changes slowly, so the last frame's correction is tried."""

    def __init__(
        self,
        rig: PosingRig,
        marks: Marks,
        controls: list[Control],
        last: Correction | None = None,
    ) -> None:
        self._rig, self._marks, self._controls, self.last = rig, marks, controls, last
        self._refiner = Refiner(rig, marks, controls)
        self._weights = np.ones(len(marks.bones))

    def match(self, wanted: Array) -> Work[None]:
        """Set the controls, from the animated pose, so that the marked bones reach `wanted`."""
        self._refiner.next_frame()
        attempts: list[_Attempt] = []
        yield from self._attempt(attempts, wanted)
        best, free = self._show_best(attempts), {c.index: c.free for c in self._controls}
        made = moves_between(self._rig, best.carried, best.channels, free)
        self.last = Correction(made, best.way, best.miss)

    def _attempt(self, attempts: list[_Attempt], wanted: Array) -> Work[None]:
        """Add to `attempts` until one is good, or no more is to be hoped for."""
        rig, marks, controls, last = self._rig, self._marks, self._controls, self.last
        start, moves = rig.channels(), np.zeros_like(wanted)
        moves[marks.bones] = wanted[marks.bones] @ np.linalg.pinv(rig.pose()[marks.bones])
        # The solver leaves a chain alone that is bent to its target by hand, even if a knee is
        # pushed backward or sideways. Where limits or stretch interfere, it may do better unaided.
        bendable = {c.index for c in controls if c.in_chain and c.free[3:].all()}
        for way, bent in enumerate((bendable, set())[: 1 + bool(bendable)]):
            if way:
                rig.show(start)
            goals = goals_of(rig, controls, moves, bent)
            yield from carry(rig, marks, controls, goals, wanted, bent)
            carried, miss = rig.channels(), self._miss(wanted)
            attempts.append(_Attempt(miss, carried, carried, way))
            if miss < CLOSE * marks.size:
                return
            if last and last.moves and last.way == way:
                faded = (Move(bone, free, _KEPT * amounts) for bone, free, amounts in last.moves)
                rig.show(moved(rig, carried, faded))
                attempts.append(self._now(attempts[-1], wanted))
                yield 0.0
                if GOOD * marks.size < last.miss and attempts[-1].miss < miss:
                    yield from self._spread(attempts, wanted)
                    if min(attempt.miss for attempt in attempts) < _AS_NEAR * last.miss:
                        return
            best = self._show_best([attempt for attempt in attempts if attempt.way == way])
            for _ in range(_REFINE_ROUNDS):
                if not (yield from self._refiner.step(wanted)):
                    break
            attempts.append(self._now(best, wanted))
            self._weights[:] = 1
            if attempts[-1].miss < GOOD * marks.size:
                return
        yield from self._spread(attempts, wanted)

    def _spread(self, attempts: list[_Attempt], wanted: Array) -> Work[None]:
        """What cannot be reached is spread, so that the worst bone is as little off as can be."""
        best = self._show_best(attempts)
        self._weights **= _WEIGHT_KEPT
        for _ in range(_SPREAD_ROUNDS):
            errors = self._marks.errors(self._rig.pose(), wanted)
            self._weights *= np.sqrt((errors / errors.max()).clip(_LEAST_WEIGHT))
            yield from self._refiner.step(wanted, self._weights)
            attempts.append(self._now(best, wanted))
            if attempts[-1].miss > 0.95 * errors.max():
                break

    def _show_best(self, attempts: list[_Attempt]) -> _Attempt:
        best = min(attempts, key=lambda attempt: attempt.miss)
        if not same(best.channels, self._rig.channels()):
            self._rig.show(best.channels)
        return best

    def _now(self, attempt: _Attempt, wanted: Array) -> _Attempt:
        return attempt._replace(miss=self._miss(wanted), channels=self._rig.channels())

    def _miss(self, wanted: Array) -> float:
        return float(self._marks.errors(self._rig.pose(), wanted).max())
