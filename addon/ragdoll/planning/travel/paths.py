"""Where along a path a character is on each frame: it sets off, slows for bends, and stops."""

from dataclasses import dataclass

import numpy as np

from ...maths.rotation import LEVEL, Array
from ...model.shot import EARTH_GRAVITY
from ..smoothing import blurred
from .gait import distances, heading

_SPACING, _MOST_POINTS = 0.05, 20_000  # leg lengths between the points of a track, and how many
_ROUNDING = 0.4  # leg lengths over which a corner is rounded off
_GRIP = 0.45 * EARTH_GRAVITY  # m/s², sideways in a bend
_SPIN = 2.0  # radians a second at which it turns at most
_SLOWEST = 0.15  # share of its speed, in the tightest bend
_SET_OFF, _BRAKE = 0.62, 0.9  # seconds to full speed and from it, with legs of 1 m
_SOFTEN = 0.25  # seconds over which a change of speed begins and ends


@dataclass(frozen=True)
class Track:
    """A level line with its corners rounded off, in even steps."""

    points: Array  # (points, 3)
    gone: Array  # (points,): metres along it
    angles: Array  # (points,): of the way ahead
    is_closed: bool  # then its last point is its first

    @classmethod
    def along(cls, points: Array, is_closed: bool, length: float) -> "Track":
        """Of `points` (points, 3), seen from above. `length` is that of a leg."""
        points = (np.concatenate([points, points[:1]]) if is_closed else points) * LEVEL
        gone = distances(points)
        count = int(np.clip(gone[-1] / (_SPACING * length), 3, _MOST_POINTS))
        even = _between(np.linspace(0, gone[-1], count + 1), gone, points)
        width = min(_ROUNDING * length * count / gone[-1], count / 8)
        if is_closed:
            even = np.concatenate([even[:-1], even[:-1], even])
        smooth = blurred(even, width, keeps_slope=True)
        own = slice(count, 2 * count + 1) if is_closed else slice(None)
        angles = heading(np.gradient(smooth, axis=0))
        return cls(smooth[own], distances(smooth[own]), angles[own], is_closed)

    def at(self, gone: Array) -> tuple[Array, Array]:
        """The places and the angles so many metres along it."""
        laps, gone = np.divmod(gone, self.gone[-1]) if self.is_closed else (0, gone)
        turned = laps * (self.angles[-1] - self.angles[0])
        return _between(gone, self.gone, self.points), np.interp(
            gone, self.gone, self.angles
        ) + turned

    def limits(self, speed: float, braking: float) -> Array:
        """(points,): the share of `speed` from which it can still take each bend, and stop."""
        bends = np.abs(np.gradient(self.angles)) / np.maximum(np.gradient(self.gone), 1e-9) + 1e-9
        shares = np.minimum(np.sqrt(_GRIP / bends), _SPIN / bends) / speed
        shares, gone = np.clip(shares, _SLOWEST, 1), self.gone
        if self.is_closed:
            shares, gone = np.tile(shares, 2), np.append(gone, gone + gone[-1])
        else:
            shares[-1] = 0
        room = 2 * gone / (speed * braking)
        squares = np.minimum.accumulate((shares**2 + room)[::-1])[::-1] - room
        return np.asarray(np.sqrt(np.maximum(squares, 0))[: len(self.gone)])


def speed_shares(
    steps: Array, is_on: Array, track: Track | None, length: float, fps: float
) -> Array:
    """(frames,): the share of the clip's own `steps`, in metres to each frame, that it takes.

    It stands still at the start of a track that has two ends, and where Travel `is_on` no longer.
    """
    scale = fps * np.sqrt(length)
    quickest, braking = 1 / (_SET_OFF * scale), _BRAKE * scale
    limits = track.limits(steps.max() * fps, braking / fps) if track else None
    shares, gone = np.empty(len(steps)), 0.0
    shares[0] = is_on[0] and (track is None or track.is_closed)
    for frame in range(1, len(steps)):
        last, step = shares[frame - 1], max(steps[frame], 1e-12)
        share = min(max(float(is_on[frame]), last - 1 / braking), last + quickest)
        if track and limits is not None:
            place = gone % track.gone[-1] if track.is_closed else gone
            share = min(share, float(np.interp(place, track.gone, limits)))
            if not track.is_closed:
                share = min(share, (track.gone[-1] - gone) / step)
        shares[frame] = share * (share > 1e-6)
        gone += share * step
    window = np.hanning(round(_SOFTEN * fps) + 3)[1:-1]
    padded = np.pad(shares, (len(window) - 1, 0), "edge")
    return np.asarray(np.minimum(np.convolve(padded, window / window.sum(), "valid"), 1))


def _between(at: Array, gone: Array, points: Array) -> Array:
    return np.stack([np.interp(at, gone, axis) for axis in points.T], 1)
