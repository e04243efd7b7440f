"""Where a run of bones has its hip, knee and ankle, or its shoulder, elbow and wrist."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...maths import rotation as rot
from ...maths.rotation import Array
from ..skeleton import Skeleton, extent, sum_below, top_down

_STRAIGHT = 0.02  # of a segment's length: how far beside it the joint of a twist bone may lie
_MOST_BONES = 4  # in one segment
# How likely a segment is that twist bones cut into equal parts or unequal ones, and one that has
# a sliver of a bone in it or ends in no joint. These settle a limb that is straight from
# collarbone to fingertip.
_EVEN, _UNEVEN, _UNLIKELY = 0.95, 0.7, 0.5
_ASIDE = 0.75  # how likely a bone is whose skin does not lie toward the next joint
# A leg's third segment: its length as a share of its neighbour's, and its cosine with "down".
_BELOW, _ABOVE = (0.6, 0.85), (0.35, 0.5)

# A straight stretch: its bones, the next bone or -1, its span, and how likely it is.
_Segment = tuple[tuple[int, ...], int, Array, float]


@dataclass(frozen=True)
class Run:
    """The bones of one limb."""

    line: tuple[int, ...]  # from the root of the rig, through the limb, to its farthest bone
    cuts: tuple[int, ...]  # where in `line` each segment starts, and then the foot or hand
    likeness: float  # about the length of its shorter segment; less if it is an unlikely limb

    @property
    def segments(self) -> list[int]:
        return [self.line[cut] for cut in self.cuts[:-1]]

    @property
    def end(self) -> int | None:
        """The foot or hand, if it has a bone."""
        return self.line[self.cuts[-1]] if self.cuts[-1] < len(self.line) else None

    @property
    def palm(self) -> int:
        """The hand, or the last bone if there is none."""
        return self.line[: self.cuts[-1] + 1][-1]

    @property
    def bones(self) -> tuple[int, ...]:
        """The segments with their twist bones."""
        return self.line[self.cuts[0] : self.cuts[-1]]

    def is_apart_from(self, other: "Run") -> bool:
        """Whether neither limb hangs on the other."""
        return self.bones[0] not in other.line and other.bones[0] not in self.line

    def ending_at(self, ends: set[int]) -> "Run":
        """The limb with its foot or hand at one of `ends`, if that is past the knee or elbow."""
        for cut in range(self.cuts[1] + 1, len(self.line)):
            if self.line[cut] in ends:
                return replace(self, cuts=(*(own for own in self.cuts if own < cut), cut))
        return self


class RestPose:
    """The joints and the skin of a rig at rest. `links` say which bone hangs on which."""

    def __init__(self, skeleton: Skeleton, links: Array) -> None:
        self.links, self.shares, self.skin = links, skeleton.shares, skeleton.rest_skin
        self.heads, self.size = skeleton.rest[:, :3, 3], extent(self.skin)
        self.carried = sum_below(links, self.shares)
        self.children: list[list[int]] = [[] for _ in links]
        for bone in np.flatnonzero(links >= 0).tolist():
            self.children[links[bone]].append(bone)
        self._movers, skin = skeleton.skin.weights.strongest, skeleton.skin
        moments = np.stack([skin.weights.totals(skin.areas * each) for each in self.skin.T], 1)
        self.centres = moments / np.maximum(self.shares, 1e-30)[:, None]
        # A last bone ends where its skin does, but not at the point of a sword.
        reach = 2 * (self.centres - self.heads)
        most = 1.2 * rot.length(self.heads - self.heads[links])
        self._tips = self.heads + rot.unit(reach) * np.minimum(rot.length(reach), most)[:, None]
        self._farthest = np.arange(len(links))
        for bone in reversed(top_down(links)):
            if len(ends := self._farthest[self.children[bone]]):
                middles = (self.heads[ends] + self._tips[ends]) / 2
                self._farthest[bone] = ends[rot.length(middles - self.heads[bone]).argmax()]

    def path(self, bone: int) -> tuple[int, ...]:
        """The bones from the root to `bone`."""
        line = [bone]
        while self.links[line[-1]] >= 0:
            line.append(int(self.links[line[-1]]))
        return tuple(line[::-1])

    def below(self, bone: int) -> list[int]:
        """`bone` and all that hangs on it."""
        found = [bone]
        for each in found:
            found += self.children[each]
        return found

    def skin_of(self, bones: list[int] | tuple[int, ...]) -> Array:
        return np.asarray(self.skin[np.isin(self._movers, bones)])

    def joints(self, line: tuple[int, ...]) -> Array:
        """(bones + 1, 3): the head of each bone of `line`, and the tip of the last."""
        return np.concatenate([self.heads[list(line)], self._tips[line[-1], None]])

    def spans(self, run: Run) -> Array:
        """(segments, 3): from the start of each segment to its end."""
        return np.diff(self.joints(run.line)[list(run.cuts)], axis=0)

    def run_from(self, hip: int) -> Run | None:
        """The likeliest limb that starts with `hip`: two long segments that are much alike."""
        if not self.children[hip]:
            return None
        best, above = None, self.path(hip)[:-1]
        for upper, knee, first, odds in self._segments[hip]:
            for lower, end, second, more in self._segments[knee] if knee >= 0 else ():
                short, long = sorted(map(float, (rot.length(first), rot.length(second))))
                straightness = (3 + first @ second / (short * long)) / 4
                likeness = short * (short / long) ** 0.5 * straightness * min(odds, more)
                if not best or likeness > 1.01 * best.likeness:
                    line = self.path(int(self._farthest[lower[-1] if end < 0 else end]))
                    cuts = np.cumsum([len(above), len(upper), len(lower)])
                    best = Run(line, tuple(cuts.tolist()), float(likeness))
        return best

    def as_leg(self, run: Run, left: Array, up: Array) -> Run:
        """`run` with an animal's third segment, if it has one. A long foot is not one."""
        joints, cuts = self.joints(run.line), run.cuts
        (upper, lower), (above, below) = self.spans(run), self._neighbours(run)

        def is_segment(span: Array, beside: Array, share: float, steep: float) -> bool:
            is_long, way = rot.length(span) > share * rot.length(beside), rot.unit(span)
            return bool(is_long and -way @ up > steep and abs(way @ left) < 0.3)

        if below and is_segment(joints[below] - joints[cuts[-1]], lower, *_BELOW):
            return replace(run, cuts=(*cuts, below))
        if above and is_segment(joints[cuts[0]] - joints[above], upper, *_ABOVE):
            is_foot = run.end is None or -rot.unit(lower) @ up < min(0.8, -rot.unit(upper) @ up)
            return replace(run, cuts=(above, *(cuts[:-1] if is_foot else cuts)))
        return run

    def as_arm(self, run: Run) -> Run:
        """`run` with its hand put right: some arms have a wrist bone, and some no hand bone."""
        cuts, lower = run.cuts, float(rot.length(self.spans(run)[-1]))
        end, beyond = [*run.line[cuts[-1] :], -1, -1][:2]
        if end >= 0 and self.has_fingers(int(self.links[end])):  # that is a finger: it has no hand
            return replace(run, line=run.line[: cuts[-1]], cuts=cuts)
        if beyond >= 0 and len(self.children[end]) == 1:
            is_short = 0.05 < rot.length(self.heads[beyond] - self.heads[end]) / lower < 0.3
            is_wrist = is_short and self.shares[beyond] > self.shares[end]
            cuts = (*cuts[:-1], cuts[-1] + bool(is_wrist and not self.is_held(beyond, lower)))
        return replace(run, cuts=cuts)

    def has_foot(self, run: Run, up: Array) -> bool:
        """Whether anything beyond the segments of `run` turns level."""
        steps = np.diff(self.joints(run.line)[run.cuts[-1] :], axis=0)
        return bool((np.abs(rot.unit(steps) @ up) < 0.8).any())

    def has_fingers(self, bone: int) -> bool:
        return sum(bool(self.children[child]) for child in self.children[bone]) > 2

    def is_held(self, bone: int, forearm: float) -> bool:
        """Whether a bone on a hand moves something too large to be part of it."""
        return bool(len(skin := self.skin_of([bone])) and extent(skin) > 1.5 * forearm)

    def is_strand(self, run: Run) -> bool:
        """Whether `run` is three or more like bones in a row, as in a skirt or a pigtail."""
        steps = np.diff(self.joints(run.line)[run.cuts[0] :], axis=0)
        steps = steps[rot.length(steps) > 0.01 * self.size]
        lengths, ways = rot.length(steps), rot.unit(steps)
        is_even = len(steps) > 2 and lengths[:-1].max() < 1.3 * lengths[:-1].min()
        is_even &= lengths[-1] > 0.6 * lengths[0]
        return bool(is_even and all(a @ b > 0.9 for a, b in pairwise(ways)))

    def _neighbours(self, run: Run) -> tuple[int, int]:
        """Where in its line a segment could start above `run`, and end below it; or 0."""
        first, last = run.cuts[0], run.cuts[-1]
        above = [
            start
            for start in range(max(first - _MOST_BONES, 1), first)
            if self._odds(run.line[start:first], self.heads[run.line[first]]) > _UNEVEN
        ]
        below = [
            stop
            for stop in range(last + 1, min(last + _MOST_BONES + 1, len(run.line)))
            if self._odds(run.line[last:stop], self.heads[run.line[stop]]) > _UNEVEN
        ]
        return min(above, default=0), max(below, default=0)

    @cached_property
    def _segments(self) -> dict[int, list[_Segment]]:
        bones = np.flatnonzero(self.links >= 0).tolist()
        return {bone: list(self._segments_from(bone)) for bone in bones}

    def _segments_from(self, bone: int) -> Iterator[_Segment]:
        waiting: list[tuple[int, ...]] = [(bone,)]
        for bones in waiting:
            for after in self.children[bones[-1]] or [-1]:
                stop = self.heads[after] if after >= 0 else self._tips[bones[-1]]
                if odds := self._odds(bones, stop):
                    span = stop - self.heads[bone]
                    yield bones, after, span, odds * (_UNLIKELY if after < 0 else 1)
                    if after >= 0 and len(bones) < _MOST_BONES:
                        waiting.append((*bones, after))

    def _odds(self, bones: tuple[int, ...], stop: Array) -> float:
        """How likely it is that `bones` are one segment, which ends at `stop`."""
        joints = np.concatenate([self.heads[list(bones)], stop[None]]) - self.heads[bones[0]]
        parts, length = rot.length(joints[1:] - joints[:-1]), rot.length(joints[-1])
        if parts[0] < 1e-3 * self.size:  # of two joints at one point, the second has the body
            return 0.0
        parts = parts[parts >= 1e-3 * self.size]
        if len(parts) == 1:  # its skin lies along it, unless it leads to a skirt or a pouch
            toward = rot.unit(self.centres[bones[0]] - self.heads[bones[0]])
            is_along = abs(toward @ joints[-1]) > 0.8 * length
            return 1.0 if is_along or not self.shares[bones[0]] else _ASIDE
        if rot.length(rot.cross(joints, joints[-1])).max() >= _STRAIGHT * length**2:
            return 0.0
        if parts.min() < 0.2 * length:
            return _UNLIKELY
        return _EVEN if np.ptp(parts) < 0.03 * parts.max() else _UNEVEN
