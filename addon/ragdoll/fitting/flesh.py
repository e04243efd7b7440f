"""A stand-in skin for a skeleton that has none, such as motion capture."""

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from .skeleton import Skin, nearest_above, sphere_points, spread, sum_below

_BALL = sphere_points(30)
_THINNEST, _THICKEST, _SKULL = 0.02, 0.085, 0.055  # radii, in sizes


def flesh_out(matrices: Array, rest: Array, parents: Array, lengths: Array, used: Array) -> Skin:
    """Wrap the span from each `used` joint to the next, the thicker the more it carries.

    `matrices` is (frames, bones, 4, 4), and `lengths` are the bones' own.
    """
    used = used.copy() if used.any() else ~used
    heads = matrices[0, :, :3, 3]
    tails = heads + matrices[0, :, :3, 1] * lengths[:, None]
    few = used.sum() <= 3  # too few joints to judge the tails by
    size = float(np.ptp(np.concatenate([heads[used], tails[used & few]]), axis=0).max())
    size = size or float(rot.length(tails - heads).max())
    used &= ~_marks_the_floor(heads, np.where(used, nearest_above(parents, used), -1), size)
    above = np.where(used, nearest_above(parents, used), -1)
    is_last = used & ~np.isin(np.arange(len(used)), above)
    branches = (np.bincount(above + 1)[1:] > 1).any()
    # Importers end each chain on a bone that is never animated, and make up its tail.
    is_marker = is_last & branches & _is_rigid(matrices, above)
    is_wild = (rot.length(tails - heads) > 0.4 * size) & (not few)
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
        top = np.where(used, rest[:, 2, 3], -np.inf).argmax()
        skull = np.flatnonzero(bones == (above[top] if is_marker[top] else top))[:1]
        starts[skull] = ends[skull] = (starts[skull] + 2 * ends[skull]) / 3
        radii[skull], areas[skull] = _SKULL * size, 2 * (_SKULL * size) ** 2
    centres = np.stack([starts, ends], 1)
    points = (centres[:, :, None] + radii[:, None, None, None] * _BALL).reshape(1, -1, 3)
    weights = np.eye(len(parents), dtype=np.float32)[np.repeat(bones, 2 * len(_BALL))]
    areas = np.repeat(areas, 2 * len(_BALL))
    return Skin(np.array([0]), points, areas / areas.sum(), weights, is_real=False)


def _is_rigid(matrices: Array, above: Array) -> Array:
    """Whether each bone stays put on its parent, in a clip where others do not."""
    turns = Pose.of(matrices[spread(len(matrices), 13)]).rotation
    local = rot.between(turns[:, above], turns)
    is_rigid = rot.length(rot.to_vector(rot.between(local[0], local))).max(0) < 1e-4
    return np.asarray(is_rigid & (above >= 0) & ~is_rigid[above >= 0].all())


def _marks_the_floor(heads: Array, above: Array, size: float) -> Array:
    """Whether each bone is only the spot on the floor under the hips."""
    children = np.bincount(above + 1, minlength=len(above) + 1)[1:]
    is_far = rot.length(heads - heads[above]) > 0.25 * size
    hips = (children > 2) & is_far & (above >= 0) & (above[above] < 0)
    return np.isin(np.arange(len(above)), above[hips])
