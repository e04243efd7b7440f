"""Where along a path a character is on each frame: it sets off, slows for bends, and stops."""

from dataclasses import dataclass

import numpy as np

from ...maths.rotation import LEVEL, Array
from ...model.shot import EARTH_GRAVITY
from ..smoothing import blurred
from ..tracks import distances, interpolated
from .gait import Gait, heading

_SPACING, _MOST_POINTS = 0.05, 20_000  # leg lengths between the points of a track, and how many
_ROUNDING = 0.4  # leg lengths over which a corner is rounded off
_PIVOT = 0.15  # and over which it turns round
_GRIP, _BRAKING = 0.85 * EARTH_GRAVITY, 0.6 * EARTH_GRAVITY  # m/s²: sideways in a bend, and to stop
_SPIN = 2.0  # radians a second at which it turns at most
_SLOWEST = 0.03  # share of its speed, in the tightest bend
_SET_OFF, _BRAKE = 1.05, 1.2  # strides to full speed, and from it
_LONGEST = 1.5  # seconds that such a stride is taken to last at most
_SOFTEN = 0.25  # seconds over which a change of speed begins and ends


@dataclass(frozen=True)
class Track:
    """A level line with its corners rounded off, in even steps."""

    points: Array  # (points, 3)
    gone: Array  # (points,): metres along it
    angles: Array  # (points,): of the way ahead
    is_closed: bool  # then its last point is its first

    @classmethod
    def along(cls, points: Array, is_closed: bool, gait: Gait) -> "Track":
        """The track through `points` (points, 3) seen from above, rounded to suit the `gait`."""
        points = (np.concatenate([points, points[:1]]) if is_closed else points) * LEVEL
        count = int(np.clip(distances(points)[-1] / (_SPACING * gait.length), 3, _MOST_POINTS))

        def rounded(track: Array, metres: float, whole: float) -> Array:
            """`track` blurred over so many `metres`. A ring goes on into its other laps."""
            lap = track[-1] - track[0]
            laps = [track[:-1] - lap, track[:-1], track + lap] if is_closed else [track]
            smooth = blurred(np.concatenate(laps), count * min(metres / whole, 1 / 8), True)
            return smooth[count : 2 * count + 1] if is_closed else smooth

        points, gone = _even(points, count)
        points, gone = _even(rounded(points, _ROUNDING * gait.length, gone[-1]), count)
        ways = np.gradient(points, axis=0)
        if is_closed:
            ways[0] = ways[-1] = ways[0] + ways[-1]
        # Where it doubles back, the line has a point however it is rounded.
        angles = rounded(heading(ways), _PIVOT * gait.length + gait.body / 4, gone[-1])
        return cls(points, gone, angles, is_closed)

    def at(self, gone: Array) -> tuple[Array, Array]:
        """The places and the angles so many metres along it."""
        laps, gone = np.divmod(gone, self.gone[-1]) if self.is_closed else (0, gone)
        turned = laps * (self.angles[-1] - self.angles[0])
        angles = np.interp(gone, self.gone, self.angles) + turned
        return interpolated(gone, self.gone, self.points), angles

    def limits(self, speed: float, braking: float) -> Array:
        """(points,): the share of `speed` from which the character can take each bend, and stop."""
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


def speed_shares(gait: Gait, is_on: Array, track: Track | None) -> Array:
    """(frames,): the share of its own speed at which `gait` goes to each frame.

    It stands still at the start of a track that has two ends, and where Travel `is_on` no longer.
    """
    fps, steps = gait.fps, np.diff(gait.gone, prepend=0)
    period, speed = min(gait.period, _LONGEST * fps), steps.max() * fps
    quickest, braking = 1 / (_SET_OFF * period), max(_BRAKE * period, fps * speed / _BRAKING)
    limits = track.limits(speed, braking / fps) if track else None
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


def _even(points: Array, count: int) -> tuple[Array, Array]:
    """The same line in `count` equal steps, and the metres to each point."""
    gone = distances(points)
    even = np.linspace(0, gone[-1], count + 1)
    return interpolated(even, gone, points), even
