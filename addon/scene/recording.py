"""Steps through the frames once, and keeps what Blender evaluates."""

import math
import re
import time
from collections.abc import Generator, Iterable, Sequence
from typing import Any

import numpy as np
from bpy.types import Object, PoseBone, Scene

from ..errors import SinewError
from ..ragdoll.maths.rotation import Array
from .backstage import backstage, evaluate, mesh_of, read_matrices, read_vertices
from .curves import channels_of

_WANTED = re.compile(r"(^|\]\.)(sinew\.(hit\.)?\w+|bbone_\w+|field\.strength|rigid_body\.\w+)$")
_MAX_VERTEX_FRAMES = 100_000_000  # of one deforming collider: 1.2 GB


class Recording:
    """Object matrices, poses, animated settings and, of `soft` objects, vertices."""

    def __init__(
        self, frames: Sequence[int], objects: Iterable[Object], soft: Iterable[Object] = ()
    ) -> None:
        self.frames = frames
        self.matrices: dict[Any, Array] = {obj: np.empty((len(frames), 4, 4)) for obj in objects}
        self.poses: dict[Any, Array] = {
            obj: np.empty((len(frames), len(obj.pose.bones), 4, 4))
            for obj in self.matrices
            if obj.pose
        }
        # A mesh's vertices on the frames where they change.
        self.vertices: dict[Object, dict[int, Array]] = {obj: {} for obj in soft}
        self.values: dict[Any, dict[str, list[Any]]] = {
            owner: {path: [] for path in _animated_paths(owner)}
            for owner in (*self.matrices, *(obj.data for obj in self.poses))
        }

    def record(self, scene: Scene, patience: float = math.inf) -> Generator[float, None, None]:
        """Yields about every `patience` seconds, with nothing of its own left in the file."""
        row = 0
        while row < len(self.frames):
            with backstage(scene, self.matrices) as private:
                self._read(evaluate(private, self.frames[row]), row)
                deadline = time.perf_counter() + patience
                while (row := row + 1) < len(self.frames) and time.perf_counter() < deadline:
                    self._read(evaluate(private, self.frames[row]), row)
            yield row / len(self.frames)

    def track(self, obj: Object, path: str, bone: PoseBone | None = None) -> Array:
        """(frames,): the property at `path` from `obj`, or from its `bone`."""
        keyed = self.values[obj]
        full_path = f"{bone.path_from_id()}.{path}" if bone and keyed else path
        if full_path in keyed:
            return np.array(keyed[full_path])
        return np.full(len(self.frames), (bone or obj).path_resolve(path))

    def _read(self, graph: Any, row: int) -> None:
        for obj, matrices in self.matrices.items():
            matrices[row] = obj.evaluated_get(graph).matrix_world
        for obj, poses in self.poses.items():
            poses[row] = read_matrices(obj.evaluated_get(graph).pose.bones, "matrix")
        for owner, tracks in self.values.items():
            for path, track in tracks.items():
                value = owner.evaluated_get(graph).path_resolve(path)
                track.append(value if isinstance(value, str | int | float) else tuple(value))
        for obj, track_of_vertices in self.vertices.items():
            with mesh_of(obj.evaluated_get(graph)) as mesh:
                self._keep_if_changed(obj, track_of_vertices, row, read_vertices(mesh))

    def _keep_if_changed(self, obj: Object, track: dict[int, Array], row: int, now: Array) -> None:
        before = next(reversed(track.values()), None)
        if before is not None and len(before) != len(now):
            raise SinewError(
                f'The collider "{obj.name}" changes its number of vertices at frame'
                f" {self.frames[row]}. Use a stand-in mesh that only deforms"
            )
        if before is None or (before != now).any():
            if track and len(now) * len(self.frames) > _MAX_VERTEX_FRAMES:
                raise SinewError(
                    f'The deforming collider "{obj.name}" has too many vertices ({len(now):,}) for'
                    f" {len(self.frames):,} frames. Use a lighter stand-in mesh"
                )
            track[row] = now


def _animated_paths(owner: Any) -> set[str]:
    drivers = owner.animation_data.drivers if owner.animation_data else ()
    playing = (*channels_of(owner, nla=True, muted=False), drivers)
    paths = {curve.data_path for curves in playing for curve in curves}
    return {path for path in paths if _WANTED.search(path) and _resolves(owner, path)}


def _resolves(owner: Any, path: str) -> bool:
    try:
        owner.path_resolve(path)
    except ValueError:  # keys of a bone that is gone
        return False
    return True
