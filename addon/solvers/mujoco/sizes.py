"""Gives a prop whose scale is animated the shape that it has at each step."""

from dataclasses import dataclass

import mujoco
import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.rotation import Array


@dataclass(frozen=True)
class Resizing:
    """A geom as it was compiled, which is at its largest, so its bounds always hold."""

    geom: int
    stretches: Array  # (frames, 3, 3) in the geom's axes
    place: Array  # from the middle of the body, in those axes
    size: Array
    vertices: Array  # of a hull
    normals: Array

    @classmethod
    def of(cls, model: mujoco.MjModel, geom: int, stretches: Array) -> "Resizing":
        """`stretches` are in the body's axes."""
        axes, (vertices, normals) = rot.to_matrix(model.geom_quat[geom]), _hull(model, geom)
        model.geom_sameframe[geom] = 0
        place, size = model.geom_pos[geom] @ axes, model.geom_size[geom].copy()
        return cls(geom, axes.T @ stretches @ axes, place, size, vertices.copy(), normals.copy())

    def set(self, model: mujoco.MjModel, time: float) -> None:
        """`time` is in frames."""
        row, geom = min(int(time), len(self.stretches) - 2), self.geom
        before, after = self.stretches[row : row + 2]
        stretch = before + (after - before) * (time - row)
        model.geom_pos[geom] = rot.rotate(model.geom_quat[geom], stretch @ self.place)
        factors, (vertices, normals) = np.linalg.norm(stretch, axis=0), _hull(model, geom)
        if len(vertices):
            vertices[:] = self.vertices @ stretch.T
            normals[:] = rot.unit(self.normals @ np.linalg.inv(stretch))
        elif model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_BOX:
            model.geom_size[geom] = self.size * factors
        else:  # a radius, and the half length of a capsule
            model.geom_size[geom] = self.size * [factors[:2].mean(), factors[2], 0]


def _hull(model: mujoco.MjModel, geom: int) -> tuple[Array, Array]:
    """Views of its vertices and of its faces' normals. They are empty unless it is a hull."""
    if (mesh := model.geom_dataid[geom]) < 0:
        return np.zeros((0, 3)), np.zeros((0, 3))
    vertex, face = model.mesh_vertadr[mesh], model.mesh_polyadr[mesh]
    vertices = model.mesh_vert[vertex : vertex + model.mesh_vertnum[mesh]]
    return vertices, model.mesh_polynormal[face : face + model.mesh_polynum[mesh]]
