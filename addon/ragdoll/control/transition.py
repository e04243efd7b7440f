"""Blends joints from any pose and velocity into any course, with no jump in either.

So a motor never sees a large error: not when strength returns, nor when the clip changes.
"""

from dataclasses import dataclass

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.joint_space import difference

_COASTING = 0.2  # the share of the transition's time in which the starting speed dies away


@dataclass(frozen=True)
class Transition:
    """Each field has an entry for each body; `speed` has one for each row of `Gains`."""

    start: Array  # frames
    frames: Array
    origin: Pose  # in joint space
    speed: Array  # (rows, 3) a frame
    # Whether `origin` and `speed` are differences from the clip, whose motion then shows at once.
    # Otherwise the joint, which was limp, starts from a fixed pose.
    is_offset: Array

    @classmethod
    def none(cls, count: int) -> "Transition":
        never, still = np.full(count, -np.inf), np.zeros((count + 1, 3))
        return cls(never, np.ones(count), Pose.identity(count), still, np.ones(count, bool))

    def begun(
        self, bodies: Array, frame: int, frames: Array, is_offset: Array, real: Pose, clip: Pose
    ) -> "Transition":
        """A copy restarted for the mask `bodies`. `real` and `clip` hold last frame and this."""
        now = real[1].copy()
        now.rotation[:] *= np.copysign(1, rot.dot(now.rotation, clip.rotation[1]))[:, None]
        turns = rot.between(clip.rotation[1], now.rotation)
        origin, rows = self.origin.copy(), np.append(bodies[0], bodies)[:, None]
        origin[bodies] = now[bodies]
        offset = bodies & is_offset
        origin[offset] = Pose(now.position - clip.position[1], turns)[offset]
        followed = np.append(is_offset[0], is_offset)[:, None] * difference(clip[0], clip[1])
        return Transition(
            np.where(bodies, frame, self.start),
            np.where(bodies, np.maximum(frames, 1), self.frames),
            origin,
            np.where(rows, difference(real[0], real[1]) - followed, self.speed),
            np.where(bodies, is_offset, self.is_offset),
        )

    def progress(self, frames: Array) -> Array:
        """(frames, bodies), from 0 to 1."""
        return np.asarray(ease((frames[:, None] - self.start) / self.frames))

    def is_over(self, frame: int) -> bool:
        return bool(frame >= (self.start + self.frames).max())

    def lead(self, target: Pose, frames: Array) -> None:
        """Change a `target` (frames, bodies then riders) in place."""
        share, coasting = self.progress(frames)[..., None], _COASTING * self.frames
        coasted = (coasting * -np.expm1((self.start - frames[:, None]) / coasting))[..., None]
        turns, place = target.rotation[:, : len(self.start)], target.position[:, 0]
        offset = rot.multiply(turns, self.origin.rotation)
        start = np.where(self.is_offset[:, None], offset, self.origin.rotation)
        start = rot.multiply(start, rot.from_vector(coasted * self.speed[1:]))
        turns[:] = rot.unit(start + (turns - start) * share)
        origin = self.origin.position[0] + place * self.is_offset[0] + coasted[:, 0] * self.speed[0]
        place[:] = origin + (place - origin) * share[:, 0]
