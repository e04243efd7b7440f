"""Moves the colliders, resizes the props whose scale is animated, and knows their surfaces."""

from typing import Any

import numpy as np

from ...ragdoll.geometry.convexity import edge_keys, face_normals, welded
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.memory import recall
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.joint_space import rigid_steps_after
from ...ragdoll.model.shot import Collider
from .model import Built

_FLAT = np.cos(np.radians(20))  # triangles that meet at less than this are one surface


class Scenery:
    def __init__(self, built: Built, colliders: tuple[Collider, ...], steps: int) -> None:
        self._model, self._steps = built.model, steps
        self._resizings, self._frame, self._pace = built.resizings, 0, 0.0
        self._pairs = list(zip(colliders, built.fixtures, strict=True))
        self._turns = [rot.without_flips(collider.pose.rotation) for collider in colliders]
        self.sliding = [index for index, f in enumerate(built.fixtures) if f.joint >= 0]
        self._radii = [np.abs(collider.vertices[0]).max() for collider in colliders]
        self._rigid: list[tuple[slice, slice, Array, Array]] = []
        self._soft: list[tuple[slice, Array]] = []
        concave = [collider for collider in colliders if not collider.is_convex]
        self._seams = np.concatenate(
            [np.zeros((0, 3), bool), *(recall(_seams, c) for c in concave)]
        )
        self._elements = self._model.flex_elem.reshape(-1, 3)
        self._vertex_speeds = np.zeros((self._model.nflexvert, 3))
        self.deforms = any(len(collider.vertices) > 1 for collider in colliders)
        # In this frame: each one's mean velocity, and the most that its surface departs from that.
        self.drifts, self.stirs = np.zeros((len(colliders), 3)), np.zeros(len(colliders))
        self.moves = any(collider.moves for collider in colliders)

    def begin(self, frame: int) -> None:
        """Prepare the steps from `frame` to the next."""
        model, steps = self._model, self._steps
        self._frame, self._pace = frame, 1 / steps
        self._rigid, self._soft, self.stirs[:], step = [], [], 0, model.opt.timestep
        for index, (collider, fixture) in enumerate(self._pairs):
            frictions = model.geom_friction if collider.is_convex else model.flex_friction
            frictions[max(fixture.geom, fixture.flex), 0] = collider.friction[frame]
            if fixture.joint >= 0:
                way = rigid_steps_after(
                    Pose(collider.pose.position, self._turns[index]), frame, steps
                )
                places, turned = way.position, way.rotation
                spins = rot.to_vector(rot.between(turned[:-1], turned[1:])) / step
                moves = np.diff(places, axis=0) / step
                qpos, dof = model.jnt_qposadr[fixture.joint], model.jnt_dofadr[fixture.joint]
                poses, speeds = np.hstack([places, turned]), np.hstack([moves, spins])
                self._rigid.append((slice(qpos, qpos + 7), slice(dof, dof + 6), poses, speeds))
                self.drifts[index] = drift = moves.mean(0)
                turning = self._radii[index] * rot.length(spins)
                self.stirs[index] = (rot.length(moves - drift) + turning).max()
            if len(collider.vertices) > 1:
                start, end = collider.vertices[frame : frame + 2].astype(float)
                first = model.flex_vertadr[fixture.flex]
                span = slice(first, first + len(start))
                self._vertex_speeds[span] = (end - start) / (steps * step)
                self._soft.append((span, start))
                self.stirs[index] += rot.length(self._vertex_speeds[span]).max()

    def freeze(self) -> None:
        """Hold everything where it is at the start of the frame."""
        for _, _, poses, speeds in self._rigid:
            poses[:], speeds[:] = poses[0], 0
        self._vertex_speeds[:] = self._pace = 0

    def stop(self, data: Any) -> None:
        """Put everything where it is at the end of the frame, and hold it there."""
        self.move(data, -1)
        self._soft, self._vertex_speeds[:] = [], 0

    def move(self, data: Any, row: int) -> None:
        """Put the colliders where they are after `row` steps; -1 is at the next frame."""
        row %= self._steps + 1
        for resizing in self._resizings:
            resizing.set(self._model, self._frame + row * self._pace)
        for qpos, dofs, poses, speeds in self._rigid:
            data.qpos[qpos], data.qvel[dofs] = poses[row], speeds[min(row, self._steps - 1)]
        for span, start in self._soft:
            seconds = row * self._model.opt.timestep
            self._model.flex_vert[span] = start + self._vertex_speeds[span] * seconds

    def corners(self, flexes: Array, elements: Array) -> Array:
        """(contacts, 3): the vertex numbers of the touched triangles."""
        rows = self._model.flex_elemadr[flexes] + elements
        return np.asarray(self._elements[rows] + self._model.flex_vertadr[flexes, None])

    def velocities(self, flexes: Array, elements: Array) -> Array:
        """(contacts, 3): how the touched triangles move by deforming."""
        return np.asarray(self._vertex_speeds[self.corners(flexes, elements)].mean(1))

    def on_seam(self, data: Any, flexes: Array, elements: Array, outward: Array) -> Array:
        """Which contacts are with the edge between two level triangles, and would trip a foot."""
        corners = data.flexvert_xpos[self.corners(flexes, elements)]
        edges = rot.unit(corners[:, [1, 2, 0]] - corners)
        away = corners - corners[:, [2, 0, 1]]
        away = rot.unit(away - edges * rot.dot(away, edges)[..., None])
        seams = self._seams[self._model.flex_elemadr[flexes] + elements]
        return np.asarray((seams & (rot.dot(away, outward[:, None]) > 0.3)).any(1))


def _seams(collider: Collider) -> Array:
    """(triangles, 3): whether the surface carries on level past the edge from each corner."""
    corners = collider.vertices[0][collider.triangles].astype(float)
    normals = rot.unit(face_normals(corners))
    keys = edge_keys(welded(collider.vertices[0])[collider.triangles])
    order = keys.argsort(kind="stable")
    shared = keys[order[1:]] == keys[order[:-1]]
    first, second = order[:-1][shared], order[1:][shared]
    seams = np.zeros(len(keys), bool)
    seams[first] = seams[second] = (
        np.abs(rot.dot(normals[first // 3], normals[second // 3])) > _FLAT
    )
    return seams.reshape(-1, 3)
