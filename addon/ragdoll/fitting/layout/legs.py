"""Which pairs a character stands on, and so which way is up and which is ahead."""

import numpy as np

from ...maths import rotation as rot
from ...maths.rotation import Array
from .pairs import Pair
from .segments import RestPose

FRONT_LEFT_UP = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])  # as Blender has them
# In leg lengths: a leg goes down by the first, and to within the second of the lowest one.
_DESCENT, _STANDING = 0.35, 0.15
_AROUND = 0.45  # leg lengths: what hangs straight down so near to a leg is a skirt
_UPRIGHT = np.cos(np.radians(16))  # if legs and weight both lean by more, the rest pose is tilted


def find_legs(
    rest: RestPose, pairs: list[Pair], marked: list[Pair], axes: Array
) -> tuple[list[Pair], Array]:
    """The legs, and which way is up. `axes` are those of the armature."""
    pairs = [pair for pair in pairs if not rest.is_strand(pair.one)]
    up, centre = _nearest(axes, rot.UP), rest.shares @ rest.centres
    legs, floor = _standing(rest, pairs, marked, up), np.percentile(rest.skin @ up, 3)
    if not (marked or any(_low(pair, up) < floor + 0.25 * pair.length for pair in legs)):
        # It may lie in its rest pose. Then its legs start nearest to the root, and point away.
        if len(pairs) < 2:
            return [], up
        hind = min(pairs, key=lambda pair: (len(pair.girdle), -pair.one.likeness))
        up = _nearest(axes, -hind.ways.sum(0))
        legs = _standing(rest, pairs, [], up)
        if hind not in legs or hind.ways[0] @ hind.ways[1] < 0.7 or (centre - hind.hips) @ up < 0:
            return [], up
    if len(legs) == 1:
        along = -rot.unit(legs[0].ways.sum(0))
        weight = rot.unit(centre - legs[0].hips + along * legs[0].length)
        up = along if max(along @ up, weight @ up) < _UPRIGHT else up
    return legs, up


def axes_of(rest: RestPose, legs: list[Pair], up: Array, left: Array) -> Array:
    """Rows for forward, left and up. The feet, a biped's knees and Blender's -Y vote on forward."""
    forward = rot.unit(rot.cross(left, up))
    if not legs or not forward.any():
        return FRONT_LEFT_UP
    vote = FRONT_LEFT_UP[0] @ forward / 2
    for run in (pair.one for pair in legs):
        spans, foot = rot.unit(rest.spans(run)), [] if run.end is None else rest.below(run.end)
        toes = rot.unit(rest.shares[foot] @ (rest.centres[foot] - rest.heads[foot[:1]]))
        knee = np.clip(4 * (spans[0] - spans[1]) @ forward, -1, 1) * (len(legs) == 1)
        vote += 1.2 * np.clip(3 * toes @ forward, -1, 1) / len(legs) + knee
    if len(legs) > 1:  # the root of an animal is mostly at its hind legs
        hind, *_, fore = sorted(legs, key=lambda pair: len(pair.girdle))
        vote += (len(fore.girdle) > len(hind.girdle)) * np.sign((fore.hips - hind.hips) @ forward)
    forward *= 1 if vote >= 0 else -1
    return np.array([forward, rot.cross(up, forward), up])


def _standing(rest: RestPose, pairs: list[Pair], marked: list[Pair], up: Array) -> list[Pair]:
    def descent(pair: Pair) -> float:
        heights, (hip, knee, *_) = rest.joints(pair.one.line) @ up, pair.one.cuts
        top = heights[[hip, knee]].max()  # a spider's knees are above its hips
        return float(top - heights[knee + 1 :].min()) / pair.length

    def innermost(pair: Pair) -> tuple[bool, float]:
        knee = rest.heads[pair.one.segments[1]] - rest.heads[pair.girdle[-1]]
        return not rest.has_foot(pair.one, up), float(rot.length(rot.cross(knee, up)))

    hanging, legs = [pair for pair in pairs if descent(pair) > _DESCENT], list(marked)
    floor = min((_low(pair, up) for pair in hanging + marked), default=0)
    for pair in sorted(hanging, key=innermost):
        near = _AROUND if rest.has_foot(pair.one, up) else 1
        is_skirt = descent(pair) > 0.8 and any(pair.is_around(own, near) for own in legs)
        if _low(pair, up) < floor + _STANDING * pair.length and not is_skirt:
            legs.append(pair)
    return legs


def _low(pair: Pair, up: Array) -> float:
    """How low the pair's skin goes, but no further beyond the last joint than a foot would."""
    lows = []
    for run in (pair.one, pair.other):
        tip = (pair.rest.joints(run.line)[run.cuts[0] :] @ up).min()
        skin = (pair.rest.skin_of(run.line[run.cuts[1] :]) @ up).min(initial=tip)
        lows.append(max(skin, tip - 0.25 * pair.length))
    return float(min(lows))


def _nearest(axes: Array, way: Array) -> Array:
    both = np.concatenate([axes, -axes])
    return np.asarray(both[(both @ way).argmax()])
