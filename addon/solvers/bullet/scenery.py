"""The colliders: where they are, and their rigid bodies."""

from typing import Any

import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.joint_space import rigid_steps_after
from ...ragdoll.model.shot import Collider
from .private_scene import PrivateScene
from .rigid_bodies import FLESH_FRICTION
from .solids import Solid


def pose_between(track: Pose, frame: int, steps: int) -> Pose:
    """(steps + 1, ...) from `frame` to the next. A track of one row stands still."""
    if len(track) == 1:
        return track[np.zeros(steps + 1, int)]
    first = max(frame - 1, 0)
    near = track[first : frame + 3]
    return rigid_steps_after(
        Pose(near.position, rot.without_flips(near.rotation)), frame - first, steps
    )


class Scenery:
    def __init__(self, colliders: tuple[Collider, ...]) -> None:
        self.colliders = colliders
        self.solids = [
            Solid(c.vertices[0], None if c.is_convex else c.triangles) for c in colliders
        ]
        self.objects: list[Any] = []

    def places(self, frame: int, steps: int) -> Array:
        """(steps + 1, colliders, 4, 4) from `frame` to the next."""
        places = np.empty((steps + 1, len(self.colliders), 4, 4))
        for column, collider in enumerate(self.colliders):
            places[:, column] = pose_between(collider.pose, frame, steps).matrix()
        return places

    def build(self, scene: PrivateScene, frame: int) -> None:
        self._scene, self.objects = scene, []
        for collider, solid in zip(self.colliders, self.solids, strict=True):
            triangles = None if collider.is_convex else collider.triangles
            pose = collider.pose[min(frame, len(collider.pose) - 1)]
            obj = scene.add_body(solid.points, pose, triangles, is_passive=True)
            obj.rigid_body.kinematic = collider.moves
            self.objects.append(obj)

    def begin(self, frame: int, steps: int) -> None:
        """Prepare the steps from `frame` to the next."""
        self._moving = []
        for collider, obj in zip(self.colliders, self.objects, strict=True):
            friction = collider.friction[frame] / FLESH_FRICTION
            if abs(obj.rigid_body.friction - friction) > 1e-4:
                obj.rigid_body.friction = friction
            if collider.moves:
                self._moving.append((obj, pose_between(collider.pose, frame, steps)))

    def move(self, row: int) -> None:
        """Send the colliders to where they are after `row` steps."""
        for obj, track in self._moving:
            self._scene.place(obj, track[row])
