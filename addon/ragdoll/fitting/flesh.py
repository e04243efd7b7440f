"""A stand-in skin for a skeleton that has none, such as motion capture."""

from itertools import pairwise

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from .skeleton import (
    Skin,
    extent,
    nearest_above,
    sphere_points,
    spread,
    sum_below,
    with_descendants,
)
from .weights import Weights

_BALL = sphere_points(30)
_THINNEST, _THICKEST, _SKULL = 0.02, 0.085, 0.055  # radii, in sizes
_LOW = 0.15  # of the height: the soles, and a root on the floor, are under it
_SLIDE = 0.1  # sizes: no joint of a body shifts so far


def flesh_out(
    matrices: Array, rows: Array, rest: Array, parents: Array, lengths: Array, used: Array
) -> Skin:
    """Wrap the span from each `used` joint to the next, the thicker the more it carries.

    `matrices` is (frames, bones, 4, 4), of which `rows` count, and `lengths` are the bones' own.
    """
    matrices = matrices[rows[spread(len(rows), 13)]]
    used = used.copy() if used.any() else ~used
    parents = _with_feet_joined(rest[:, :3, 3], parents, used)
    used &= ~_is_scaffolding(matrices, rest[:, 2, 3], parents, used)
    heads = matrices[0, :, :3, 3]
    tails = heads + matrices[0, :, :3, 1] * lengths[:, None]
    few = used.sum() <= 3  # too few joints to judge the tails by
    size = float(np.ptp(np.concatenate([heads[used], tails[used & few]]), axis=0).max())
    size = size or float(rot.length(tails - heads).max())
    above = np.where(used, nearest_above(parents, used), -1)
    is_last = used & ~np.isin(np.arange(len(used)), above)
    branches = (np.bincount(above + 1)[1:] > 1).any()
    # Importers end each chain on a bone that is never animated, and make up its tail.
    is_wild = (rot.length(tails - heads) > 0.4 * size) & (not few)
    is_made_up = is_wild | np.isclose(lengths, lengths[above], rtol=0.01)
    is_marker = is_last & branches & is_made_up & _is_rigid(matrices, above)
    tails = np.where(is_wild[:, None], heads + 0.4 * (heads - heads[above]), tails)
    tails[is_marker] = heads[is_marker]

    inner = np.flatnonzero(above >= 0)
    bones = np.concatenate([above[inner], np.flatnonzero(is_last)])
    starts, ends = heads[bones], np.concatenate([heads[inner], tails[is_last]])
    reach = rot.length(ends - starts)
    load = sum_below(above, np.bincount(bones, reach, len(parents)))[bones] / reach.sum()
    radii = size * (_THINNEST + (_THICKEST - _THINNEST) * np.minimum(load, 0.5))
    radii = np.minimum(radii, np.maximum(reach / 2, size * (0.004 + load / 8)))
    areas = radii * np.maximum(reach, 1e-3 * size)
    if branches:
        levels = np.where(used, rest[:, 2, 3], -np.inf)
        highest = np.argsort(-levels)
        while len(highest) > 2 and np.ptp(rest[highest[:2], 2, 3]) < 1e-4 * size:
            highest = highest[2:]  # ears and horns come in pairs
        top = highest[0]
        skull = np.flatnonzero(bones == (above[top] if is_marker[top] else top))[:1]
        starts[skull] = ends[skull] = (starts[skull] + 2 * ends[skull]) / 3
        radii[skull], areas[skull] = _SKULL * size, 2 * (_SKULL * size) ** 2
    centres = np.stack([starts, ends], 1)
    points = (centres[:, :, None] + radii[:, None, None, None] * _BALL).reshape(1, -1, 3)
    bones, areas = (np.repeat(each, 2 * len(_BALL)) for each in (bones, areas))
    count = len(bones)
    weights = Weights.of((count, len(parents)), np.arange(count), bones, np.ones(count))
    return Skin(rows[:1], points, areas / areas.sum(), weights, is_real=False)


def _with_feet_joined(heads: Array, parents: Array, used: Array) -> Array:
    """`parents`, with a foot that is a child of the root hung on the shin that points at it."""
    above, joined = np.where(used, nearest_above(parents, used), -1), parents.copy()
    is_last, size = used & (above >= 0) & ~np.isin(np.arange(len(used)), above), extent(heads[used])
    loose = np.flatnonzero(used & ((above < 0) | (above[above] < 0)) & (sum_below(above, used) < 4))
    spans = heads - heads[above]
    for shin in np.flatnonzero(is_last & (rot.length(spans) > 0.06 * size) & bool(len(loose))):
        ways, thigh = heads[loose] - heads[shin], spans[shin]
        fits = np.where(
            np.abs(rot.length(ways) / rot.length(thigh) - 1.25) < 0.75,
            rot.unit(ways) @ rot.unit(thigh),
            0,
        )
        if fits.max() > 0.85 and thigh[2] < 0:
            joined[loose[fits.argmax()]] = shin
    return joined


def _is_rigid(matrices: Array, above: Array) -> Array:
    """Whether each bone stays put on its parent, in a clip where others do not."""
    turns = Pose.of(matrices).rotation
    local = rot.between(turns[:, above], turns)
    is_rigid = rot.length(rot.to_vector(rot.between(local[0], local))).max(0) < 1e-4
    return np.asarray(is_rigid & (above >= 0) & ~is_rigid[above >= 0].all())


def _is_scaffolding(matrices: Array, heights: Array, parents: Array, used: Array) -> Array:
    """Whether each bone is outside the body: a root under the hips, or a control on such a root.

    The hips are the first bone that is not. `heights` are those of the joints in the rest pose.
    """
    above = np.where(used, nearest_above(parents, used), -1)
    counts, poses = sum_below(above, used), Pose.of(matrices)
    children = np.bincount(above + 1, minlength=len(above) + 1)[1:]
    is_low = heights < heights[used].min() + _LOW * np.ptp(heights[used])
    has_feet = sum_below(above, used & is_low & ~is_low[above] & (above >= 0)) > 1
    is_forked = sum_below(above, children > 1) > 0
    line = [int(counts.argmax())]
    while children[line[-1]]:
        line.append(int(np.where(above == line[-1], counts, 0).argmax()))
    for root, hips in pairwise(line):
        if not is_forked[hips] or counts[hips] < counts[line[0]] / 2:
            break
        body = with_descendants(above, np.arange(len(used)) == hips)
        size = np.ptp(poses.position[0, body], axis=0).max()
        span = poses[:, root].inverse().apply(poses.position[:, hips])
        stands_on_it = is_low[root] and not is_low[hips] and has_feet[hips]
        is_far = children[hips] > 2 and root == line[0] and rot.length(span[0]) > size / 4
        slides = np.ptp(span, axis=0).max() > _SLIDE * size and children[hips] > 1
        if stands_on_it or is_far or slides:
            is_stand = used & (above < 0) & is_low
            is_stand[line[0]] = True
            return np.asarray(with_descendants(above, is_stand) & ~body)
    return np.zeros(len(used), bool)
