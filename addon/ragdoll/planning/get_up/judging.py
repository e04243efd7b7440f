"""Measures what is wrong with a plan, on every frame, since faults hide between the rows solved."""

from collections.abc import Sequence

import numpy as np

from ...maths import rotation as rot
from ...maths.pose import Pose
from ...maths.rotation import UP, Array
from ...model.joint_space import to_joints
from ..optimiser.physique import angles_of
from .script import STEP, Script
from .site import WAYS
from .way import Fallen

# The most of each that a good plan has. In sizes; the jolt in sizes a beat squared, and how far a
# joint is past its limit in radians.
_BOUNDS = {
    "hover": 0.012, "sink": 0.004, "skid": 0.05, "scuff": 0.04,
    "lean": 0.1, "drop": 0.05, "jolt": 35, "past": 0.1,
}  # fmt: skip
_WILD = {"hover": 4.0, "sink": 10.0, "lean": 4.0}  # times its bound, at which it is not played
_TOUCHING, _BEARING = 0.009, 0.02  # sizes


def faults_of(fallen: Fallen, script: Script, motion: Pose) -> dict[str, float]:
    """The faults of `motion` by name, each as a share of its bound."""
    physique, site, size, times = fallen.physique, fallen.site, fallen.physique.size, script.times
    is_own = times < script.stood - STEP / 2  # the rest is the animator's, who may have it run
    is_steady = times >= script.way.slides_until
    points = physique.outline(motion)[:, physique.solid].reshape(len(motion), -1, 3)
    gaps, normals = site.gaps(points)
    gaps, is_placed = (gaps - physique.skin) / size, times > script.way.times[1]
    walls = site.wall_gaps(points)[0] / size if site.is_walled else np.inf
    depths = -np.minimum(gaps, walls).min(1)
    heights = np.where(normals @ UP > 0.3, gaps, np.inf)
    lows, centre = heights.min(1), physique.centre(motion)

    owners = np.flatnonzero(physique.solid).repeat(physique.points.shape[1])
    frames, touching = np.nonzero(np.maximum(heights[1:], heights[:-1]) <= _TOUCHING)
    moves = rot.length((points[frames + 1, touching] - points[frames, touching]) * rot.LEVEL) / size

    def slid(bodies: Sequence[int] | Array, counts: Array) -> float:
        """How far `bodies` slide, by their stillest point on the ground: they may roll."""
        stillest, is_theirs = np.full(len(motion) - 1, np.inf), np.isin(owners[touching], bodies)
        np.minimum.at(stillest, frames[is_theirs], moves[is_theirs])
        return float(stillest[np.isfinite(stillest) & (counts & is_steady)[:-1]].sum())

    bears = heights < np.maximum(lows, 0)[:, None] + _BEARING
    edges = np.maximum.reduceat(points[bears] @ WAYS[::2].T, bears.sum(1).cumsum() - bears.sum(1))
    rising = centre[is_steady & (times < 0), 2] / size
    angles = angles_of(to_joints(physique.bodies, motion[is_placed]))[:, physique.jointed[1:]]
    least, most = np.moveaxis(physique.limits[physique.jointed[1:]], -1, 0)
    is_new = np.diff(times) > 0
    kinks = rot.length(np.diff(motion.position[:, physique.solid], 2, axis=0)).max(1)
    is_up = np.logical_or.accumulate(fallen.is_half_up(centre))
    faults = {
        "hover": lows[is_own].max(),
        "sink": (depths - max(depths[0], 0) * ~is_placed)[is_own].max(),
        "skid": slid(owners, is_own),
        "scuff": sum(slid(leg.extremity, is_own & is_up) for leg in fallen.anatomy.legs),
        "lean": (centre @ WAYS[::2].T - edges)[is_own].max() / size * (not script.way.is_action),
        "drop": (np.maximum.accumulate(rising) - rising).max(initial=0)
        * (site.perch < _BEARING * size),
        "jolt": kinks[is_own[2:]].max() / np.diff(times)[is_new].max() ** 2 / size,
        "past": np.abs(angles - angles.clip(least, most)).max(initial=0),
    }
    return {name: float(faults[name] / bound) for name, bound in _BOUNDS.items()}


def badness(faults: dict[str, float]) -> float:
    """0 for a good plan, and infinite for one that must not be played."""
    if not all(faults[name] < most for name, most in _WILD.items()):
        return np.inf
    return sum(max(fault - 1, 0) for fault in faults.values())
