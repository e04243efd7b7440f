"""A stand-in skin for a skeleton that has none, such as motion capture."""

import numpy as np

from . import rotation as rot
from .rotation import Array
from .skeleton import Skin, nearest_above, sphere_points, sum_below

_BALL = sphere_points(30)


def flesh_out(matrices: Array, parents: Array, lengths: Array, deforms: Array) -> Skin:
    """Wrap the span from each joint to the next, the thicker the more it carries.

    `matrices` (bones, 4, 4) is the first frame, and `lengths` are the bones' own.
    """
    heads = matrices[:, :3, 3]
    tails = heads + matrices[:, :3, 1] * lengths[:, None]
    used = deforms if deforms.any() else ~deforms
    above = np.where(used, nearest_above(parents, used), -1)
    few = used.sum() <= 3  # too few joints to judge the tails by
    size = float(np.ptp(np.concatenate([heads[used], tails[used & few]]), axis=0).max())
    size = size or float(rot.length(tails - heads).max())
    spans = []
    for bone in np.flatnonzero(used):
        ends = heads[above == bone]
        if not len(ends):
            ends = _tip(heads[bone], tails[bone], heads[above[bone]], np.inf if few else size)[None]
        if not _is_root_marker(bone, above, heads, size):
            spans += [(bone, end) for end in ends if rot.length(end - heads[bone]) > 1e-3 * size]
    bones = np.array([bone for bone, _ in spans])
    starts, ends = heads[bones], np.array([end for _, end in spans])
    reach = rot.length(ends - starts)
    load = sum_below(above, np.bincount(bones, reach, len(parents)))[bones] / reach.sum()
    radii = size * (0.018 + 0.05 * load)
    is_end = ~np.isin(bones, above)
    is_head = is_end & (ends[:, 2] == ends[:, 2].max()) & (np.bincount(above + 1)[1:] > 1).any()
    radii = np.where(
        is_head, 0.05 * size, np.minimum(radii, np.maximum(reach / 2, load * size / 8))
    )
    inset = rot.unit(ends - starts) * (np.minimum(radii, reach / 2) * is_end)[:, None]
    centres = np.stack([starts, ends - inset], 1)
    points = (centres[:, :, None] + radii[:, None, None, None] * _BALL).reshape(1, -1, 3)
    areas = np.repeat(radii * (reach + radii * is_end), 2 * len(_BALL))
    weights = np.eye(len(parents), dtype=np.float32)[np.repeat(bones, 2 * len(_BALL))]
    return Skin(np.array([0]), points, areas / areas.sum(), weights, is_real=False)


def _tip(head: Array, tail: Array, behind: Array, size: float) -> Array:
    """The far end of a last bone: its tail, unless that is out of all proportion."""
    if rot.length(tail - head) < 0.4 * size:
        return tail
    return np.asarray(head + 0.4 * (head - behind))


def _is_root_marker(bone: int, above: Array, heads: Array, size: float) -> bool:
    """Whether `bone` only marks the spot on the floor under the hips."""
    children = np.flatnonzero(above == bone)
    if above[bone] >= 0 or not len(children):
        return False
    hips = children[np.bincount(above + 1, minlength=len(above) + 1)[children + 1] > 2]
    return bool((rot.length(heads[hips] - heads[bone]) > 0.25 * size).any())
