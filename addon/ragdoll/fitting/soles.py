"""What a foot stands on: the flat of its skin, or a sole with a heel if it has none."""

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from .layout import Run
from .skeleton import Skeleton, with_descendants
from .tree import Tree

_TILT = np.radians(12)  # by which the flat of a foot may be off level in the rest pose
# Sines of a bare foot's pitch and roll there: the legs of a capture are spread wide.
_BARE_TILT = np.sin(np.radians([15, 40]))
# In leg lengths, as on a person: the heel behind the ankle, the ball ahead of it, half the width,
# and the least depth under it.
_HEEL, _BALL, _WIDE, _DEEP = 0.06, 0.14, 0.05, 0.05
_PRESSED = 0.025  # leg lengths of the round flesh that the sole flattens
_NUDGES = np.array([(x, y, 0) for x in range(-15, 16) for y in range(-15, 16)]) * np.radians(1)


def standing_up(skeleton: Skeleton, leg: Run, axes: Array) -> Array:
    """The normal of a leg's sole at rest. Without skin, the clip shows how the foot stands."""
    if skeleton.skin.is_real or leg.end is None:
        return np.asarray(axes[2])
    foot = skeleton.samples(60, [leg.end])[:, 0]
    lowest = foot[foot.position[:, 2] <= np.percentile(foot.position[:, 2], 30)]
    to_rest = Pose.of(skeleton.rest[leg.end]) @ lowest.inverse()
    found = rot.unit(np.median(rot.rotate(to_rest.rotation, rot.UP), axis=0))
    is_upright = found @ axes[2] > 0.5  # otherwise the character lies in this clip
    tilt = np.clip(axes[:2] @ found, -_BARE_TILT, _BARE_TILT) * is_upright
    return np.asarray(np.append(tilt, np.sqrt(1 - tilt @ tilt)) @ axes)


def bare_sole(skeleton: Skeleton, tree: Tree, leg: Run) -> Array:
    """(4, 3) in the rest pose: the corners of a flat sole from heel to ball."""
    assert leg.end is not None
    up = standing_up(skeleton, leg, tree.layout.axes)
    is_foot = with_descendants(tree.links, np.arange(len(tree.links)) == leg.end)
    joints = skeleton.rest[[*leg.segments, leg.end], :3, 3]
    length, movers = rot.length(np.diff(joints, axis=0)).sum(), skeleton.skin.weights.strongest
    own = skeleton.rest_skin[movers == leg.end] - joints[-1]
    whole = skeleton.rest_skin[is_foot[movers]] - joints[-1]
    toward = whole.mean(0) + 0.02 * length * tree.layout.axes[0]
    ahead = rot.unit(toward - up * (toward @ up))
    ends = -_HEEL * length, (own @ ahead).max(initial=_BALL * length)
    depth = min((whole @ up).min() + _PRESSED * length, -_DEEP * length)
    corners = [(end, side * _WIDE * length, depth) for end in ends for side in (-1, 1)]
    return np.asarray(joints[-1] + np.array(corners) @ [ahead, rot.cross(up, ahead), up])


def flattened(points: Array, sole: Array) -> Array:
    """`points`, with those below the `bare_sole` brought up onto it."""
    up = rot.unit(rot.cross(sole[2] - sole[0], sole[1] - sole[0]))
    up *= np.sign((points.mean(0) - sole[0]) @ up)  # the rig may be mirrored
    return np.asarray(points + np.outer(np.maximum((sole[0] - points) @ up, 0), up))


def underside(points: Array, up: Array) -> Array:
    """The normal of the face that a foot of `points` would settle on, if that is near `up`."""
    ways = rot.unit(up + _NUDGES)
    heights = -((points - (points.min(0) + points.max(0)) / 2) @ ways.T).min(0)
    best = ways[heights.argmin()]
    return np.asarray(best if best @ up > np.cos(_TILT) else up)
