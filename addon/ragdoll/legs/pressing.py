"""How hard to press on each point that touches something, to come nearest to a wanted wrench.

Wrenches are six numbers in the world: a force, and a torque about the centre of mass.
"""

import numpy as np

from ..maths import rotation as rot
from ..maths.limb_ik import arc
from ..maths.rotation import UP, Array

_AROUND = np.array([[np.cos(a), np.sin(a), 0] for a in np.arange(8) * np.pi / 4])
# The cost of each error. Tilt costs most and level force least, so a body falls as a pendulum.
_COSTS = np.array([1.0, 1.0, 5.0, 30.0, 30.0, 4.0])
_EVENNESS = 1e-2  # the cost of unequal forces
_ROUNDS = 30
_SHARES = 0.7 ** np.arange(40)[:, None]  # the step lengths that the line search tries


def share_out(wanted: Array, arms: Array, normals: Array, grips: Array, tall: float) -> Array:
    """(points, 3): forces within the cones of friction `grips`, at `arms` from the centre."""
    if not len(arms):
        return np.zeros((0, 3))
    edges = rot.rotate(arc(UP, normals)[:, None], UP + grips[:, None, None] * _AROUND)
    scale = _COSTS / np.repeat([1, tall], 3)
    effects = np.concatenate([edges, rot.cross(arms[:, None], edges)], -1).reshape(-1, 6) * scale
    pushes = _pushes(effects, wanted * scale)
    return np.asarray((edges * pushes.reshape(len(arms), -1, 1)).sum(1))


def total(forces: Array, arms: Array) -> Array:
    return np.concatenate([forces.sum(0), rot.cross(arms, forces).sum(0)])


def _pushes(effects: Array, goal: Array) -> Array:
    """Non-negative least squares. Its dual has only six unknowns, which Newton's method finds."""
    prices, is_used = np.zeros(6), np.ones(len(effects), bool)
    for _ in range(_ROUNDS):
        used = effects[is_used]
        best = np.linalg.solve(used.T @ used + _EVENNESS * np.eye(6), goal)
        if np.array_equal(effects @ best > 0, is_used):
            return np.asarray(np.maximum(effects @ best, 0))
        trials = prices + _SHARES * (best - prices)
        pushes = np.maximum(trials @ effects.T, 0)
        costs = (pushes**2).sum(1) + _EVENNESS * (trials**2).sum(1) - 2 * trials @ goal
        prices = trials[costs.argmin()]
        is_used = effects @ prices > 0
    # Out of rounds: scale the last pushes so that they are no worse than none.
    pushes = np.maximum(effects @ prices, 0)
    effect = pushes @ effects
    return np.asarray(pushes * max(goal @ effect, 0) / (effect @ effect + 1e-30))
