"""A character's equation of motion, `mass @ acceleration + bias = force`, without contacts.

Rows are those of `Gains`, flattened: the root's position in the world, then each joint's rotation
in its body's axes.
"""

import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.shot import Bodies


class Dynamics:
    def __init__(self, bodies: Bodies, inertias: Array) -> None:
        self._bodies, self._inertias = bodies, inertias
        self._moved_by = bodies.carried().T.astype(float)  # (bodies, joints)

    def update(self, pose: Pose, velocity: Array, gravity: Array) -> None:
        """Find `mass` and `bias` for bodies at `pose`, with joints at `velocity` (rows, 3)."""
        bodies, moved_by, count = self._bodies, self._moved_by, len(self._bodies)
        axes = rot.to_matrix(pose.rotation)
        arms = rot.dot(axes, bodies.centres[:, None])
        self.centres = pose.position + arms
        # (bodies, 3, rows): how each centre moves, and each body turns, with each row.
        turning = moved_by[:, :, None, None] * axes.swapaxes(1, 2)
        moving = rot.cross(turning, (self.centres[:, None] - pose.position)[:, :, None])
        root = np.broadcast_to(np.eye(3), (count, 1, 3, 3))
        self._moving, self._turning = (
            np.concatenate(parts, 1).reshape(count, -1, 3).swapaxes(1, 2)
            for parts in ((root, moving), (0 * root, turning))
        )
        inertias = axes @ self._inertias @ axes.swapaxes(1, 2)
        linear, angular = (part.reshape(3 * count, -1) for part in (self._moving, self._turning))
        self.mass = linear.T @ (bodies.masses.repeat(3)[:, None] * linear)
        self.mass += angular.T @ (inertias @ self._turning).reshape(3 * count, -1)

        own = rot.dot(axes, velocity[1:, None])
        self.spins = spins = moved_by @ own
        whirls = moved_by @ rot.cross(spins, own)
        parents = np.maximum(bodies.parents, 0)
        links = pose.position - pose.position[parents]
        at_joints = moved_by @ _acceleration(spins[parents], whirls[parents], links)
        at_centres = at_joints + _acceleration(spins, whirls, arms) - gravity
        momenta = rot.dot(inertias, spins[:, None])
        torques = rot.dot(inertias, whirls[:, None]) + rot.cross(spins, momenta)
        self.bias = self.at_joints(bodies.masses[:, None] * at_centres, torques)

    def at_joints(self, forces: Array, torques: Array) -> Array:
        """What has the same effect as `forces` on the centres and `torques`, both in the world."""
        return np.asarray(
            np.tensordot(forces, self._moving, 2) + np.tensordot(torques, self._turning, 2)
        )

    def jacobian(self, body: int, point: Array) -> Array:
        """(6, rows): how a `point` of `body` moves, and how the body turns, with each row."""
        turning = self._turning[body]
        moving = self._moving[body] + rot.cross(turning.T, point - self.centres[body]).T
        return np.concatenate([moving, turning])

    def of_push(self, body: int, point: Array, force: Array) -> Array:
        """Likewise, for one `force` on a `point` of `body`."""
        return np.asarray(force @ self.jacobian(body, point)[:3])


def _acceleration(spin: Array, whirl: Array, arm: Array) -> Array:
    """Of the end of `arm`, which turns at `spin` and gains `whirl` in a second."""
    return np.asarray(rot.cross(whirl, arm) + rot.cross(spin, rot.cross(spin, arm)))
