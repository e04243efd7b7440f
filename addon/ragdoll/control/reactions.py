"""How a character takes blows: stunned limbs, knock-downs, and the way back to the animation."""

from collections import deque

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.shot import Character

_IMPACT_TIME = 0.12  # seconds over which a change of speed counts as one impact


def stuns(character: Character, fps: float) -> Array:
    """(frames, bodies): the share of its stiffness that hits leave to each joint."""
    bodies = character.bodies
    left = np.ones((len(character.motion), len(bodies)))
    limbs, carried = bodies.limbs(), bodies.carried()
    for hit in character.hits:
        in_line = carried[hit.body] | carried[:, hit.body]
        share = 1.0 * (limbs == limbs[hit.body]) * in_line
        share[0] *= 0.4  # the root keeps the character on its feet
        age = np.arange(len(left) - hit.frame) / fps
        loss = hit.weaken * ease(age, max(hit.recovery, 1e-6), 0)
        left[hit.frame :] *= 1 - loss[:, None] * share
    return left


class KnockDown:
    """Watches for an impact that changes the whole body's speed by more than it can take."""

    def __init__(self, fps: float) -> None:
        self._fps = fps
        self._drifts: deque[Array] = deque(maxlen=round(_IMPACT_TIME * fps) + 2)
        self._until = -1.0
        self.frames: list[int] = []

    def is_down(self, frame: int) -> bool:
        return frame < self._until

    def watch(
        self, character: Character, frame: int, actual: Pose, is_touched: bool, is_steady: bool
    ) -> None:
        directions = character.directions
        if not is_steady or np.isinf(directions.knock_down_speed[frame]):
            self._drifts.clear()
            return
        bodies = character.bodies
        apart = actual.apply(bodies.centres) - character.motion[frame].apply(bodies.centres)
        drift = bodies.masses @ apart / character.mass
        self._drifts.extend([drift] * (1 if self._drifts else 2))
        speeds = np.diff(np.array(self._drifts), axis=0) * self._fps
        impact = rot.length(speeds[-1] - speeds).max() if is_touched else 0.0
        blow = sum((hit.impulse for hit in character.hits if hit.frame == frame), np.zeros(3))
        if max(impact, rot.length(blow) / character.mass) > directions.knock_down_speed[frame]:
            self._until = frame + (directions.down_time[frame] * self._fps or np.inf)
            self.frames.append(frame)


class Crossfade:
    """Leads each joint's target from where the joint is back to the animation.

    Raising the strength alone would pop: this way a motor never sees a large error.
    """

    def __init__(self, count: int, fps: float) -> None:
        self._fps = fps
        self._start, self._frames = np.full(count, -np.inf), np.ones(count)
        self._from = Pose.identity(count)
        self._moves, self._end = np.zeros(count, bool), -np.inf

    def is_running(self, frame: int) -> bool:
        return frame < self._end

    def progress(self, frames: Array) -> Array:
        """(frames, joints), from 0 to 1."""
        return np.asarray(ease((frames[:, None] - self._start) / self._frames))

    def begin(
        self, which: Array, frame: int, seconds: float, actual: Pose, wanted: Pose, moves: bool
    ) -> None:
        """Fade from `actual`: held still, or if it `moves`, as an offset from the animation."""
        start = actual.copy()
        start.rotation[:] *= np.copysign(1, rot.dot(actual.rotation, wanted.rotation))[:, None]
        if moves:
            turn = rot.between(wanted.rotation, start.rotation)
            start = Pose(actual.position - wanted.position, turn)
        self._from[which] = start[which]
        self._start[which], self._moves[which] = frame, moves
        self._frames[which] = max(seconds * self._fps, 1)
        self._end = float((self._start + self._frames).max())

    def apply(self, target: Pose, frame: int) -> None:
        """Change `target` (steps + 1, parts)."""
        share = self.progress(frame + np.linspace(0, 1, len(target)))[..., None]
        turns, place = target.rotation[:, : len(self._start)], target.position[:, 0]
        offset = rot.multiply(turns, self._from.rotation)
        start = np.where(self._moves[:, None], offset, self._from.rotation)
        turns[:] = rot.unit(start + (turns - start) * share)
        origin = self._from.position[0] + place * self._moves[0]
        place[:] = origin + (place - origin) * share[:, 0]
