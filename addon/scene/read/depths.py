"""Measures how deep a motion that no solver has seen is in the colliders."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from mathutils.bvhtree import BVHTree

from ...ragdoll.fitting.stances import outline
from ...ragdoll.geometry.ground import Ground
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.shot import Character, Collider
from ...ragdoll.model.take import Contact, Performance
from ...ragdoll.planning.landing import depth

_MOVED = 1e-4  # sizes or radians from where it was simulated, from which a body is measured anew
_PROBES = 6  # of a body's points, those furthest toward a surface


def as_shown(character: Character, done: Performance, motion: Pose, ground: Ground) -> Performance:
    """`done` with the contacts of `motion`, wherever a body is not where it was simulated."""
    turns = rot.length(rot.to_vector(rot.between(motion.rotation, done.motion.rotation)))
    moves = rot.length(motion.position - done.motion.position) / character.size
    is_moved = np.maximum(moves, turns) > _MOVED
    if not is_moved.any():
        return done
    contacts = [c for c in done.contacts if c.frame < 0 or not is_moved[c.frame, c.body]]
    solids = [(collider.name, _Solid(collider)) for collider in ground.colliders]
    for body in np.flatnonzero(is_moved.any(0)).tolist():
        frames = np.flatnonzero(is_moved[:, body])
        # As in the simulation, the overlap with the ground that the animator left does not count.
        left = depth(character, character.motion[frames], body, ground, frames)
        allowed = np.minimum(left, character.sink)
        outlines = outline(character, motion[frames], [body], frames)
        for name, solid in solids:
            if character.ignores(name, body):
                continue
            for at in solid.near(outlines, frames):
                found = solid.contacts(outlines[at], int(frames[at]), body)
                if met := max(found, key=lambda contact: contact.depth, default=None):
                    contacts.append(replace(met, depth=met.depth - allowed[at] * met.is_ground))
    return replace(done, contacts=tuple(sorted(contacts, key=lambda contact: contact.frame)))


class _Solid:
    """A collider that points can be tested against, whichever way its faces point."""

    def __init__(self, collider: Collider) -> None:
        if collider.is_convex and collider.hull:
            corners, triangles = collider.hull
            collider = replace(collider, vertices=corners[None], triangles=triangles)
        self._collider, vertices = collider, collider.vertices
        self._low, self._high = vertices.min((0, 1)), vertices.max((0, 1))
        self._middles = vertices.mean(1)
        self._trees: dict[int, BVHTree] = {}

    def near(self, outlines: Array, frames: Array) -> Array:
        """Which of `outlines` (frames, points, 3) reach into the collider's box."""
        pose = self._collider.pose[np.minimum(frames, len(self._collider.pose) - 1)]
        local = (outlines - pose.position[:, None]) @ rot.to_matrix(pose.rotation)
        return np.flatnonzero(((local.max(1) > self._low) & (local.min(1) < self._high)).all(1))

    def contacts(self, points: Array, frame: int, body: int) -> Iterator[Contact]:
        """A contact at each of a body's `points` that is inside, or past a face from its middle."""
        collider = self._collider
        pose = collider.pose[min(frame, len(collider.pose) - 1)]
        local, row = pose.inverse().apply(points), min(frame, len(collider.vertices) - 1)
        middle = local.mean(0)
        near, is_inside = self._nearest(row, middle)
        outward = near - middle if is_inside else middle - near
        for point in local[np.argsort(local @ outward)[:_PROBES]]:
            (near, is_inside), way = self._nearest(row, point), point - middle
            ray = middle.tolist(), way.tolist(), float(rot.length(way))
            if is_inside or self._tree(row).ray_cast(*ray)[0] is not None:
                normal = rot.rotate(pose.rotation, rot.unit(near - point))
                inside = float(rot.length(near - point))
                yield Contact(frame, body, collider.name, pose.apply(near), normal, inside)

    def _nearest(self, row: int, point: Array) -> tuple[Array, bool]:
        """The nearest point of the surface, and whether `point` is inside a convex collider."""
        near, normal = map(np.array, self._tree(row).find_nearest(point.tolist())[:2])
        sides = (normal @ (near - point)) * (normal @ (near - self._middles[row]))
        return near, self._collider.is_convex and bool(sides > 0)

    def _tree(self, row: int) -> BVHTree:
        if row not in self._trees:
            vertices, triangles = self._collider.vertices[row], self._collider.triangles
            self._trees[row] = BVHTree.FromPolygons(vertices.tolist(), triangles.tolist())
        return self._trees[row]
