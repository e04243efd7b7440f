"""Steps through the frames once, and keeps what Blender evaluates."""

import math
import re
import time
from collections.abc import Collection, Generator, Iterable, Mapping, Sequence
from copy import copy

import numpy as np
from bpy.types import Armature, Depsgraph, Object, PoseBone, Scene

from ...errors import SinewError
from ...progress import portion
from ...ragdoll.maths.rotation import Array
from ..curves import animated_paths, value_at
from ..typed import bones_of, skeleton_of
from .dependence import Need, needs
from .private_scene import evaluate, is_unseen, mesh_of, read_matrices, read_vertices, scene_for

Owner = Object | Scene | Armature

_WANTED = re.compile(r"(^|\]\.)(sinew\.(hit\.)?\w+|bbone_\w+|field\.strength|rigid_body\.\w+)$")
_MAX_VERTEX_FRAMES = 100_000_000  # of one deforming collider: 1.2 GB
_LONGER = 5  # times the patience, where the stage has to be set again after each pause


class Recording:
    """Object matrices, poses, animated settings and, of `soft` objects, vertices.

    `more` has objects or the scene, each with further properties to record if they are animated.
    """

    def __init__(
        self,
        frames: Sequence[int],
        objects: Iterable[Object],
        soft: Iterable[Object] = (),
        more: Mapping[Owner, Iterable[str]] | None = None,
    ) -> None:
        more = more or {}
        objects = [*objects, *(owner for owner in more if isinstance(owner, Object))]
        self.frames = frames
        self.matrices: dict[Object, Array] = {obj: np.empty((len(frames), 4, 4)) for obj in objects}
        self.poses: dict[Object, Array] = {
            obj: np.empty((len(frames), len(obj.pose.bones), 4, 4))
            for obj in self.matrices
            if obj.pose
        }
        # A mesh's vertices on the frames where they change.
        self.vertices: dict[Object, dict[int, Array]] = {obj: {} for obj in soft}
        self.values: dict[Owner, dict[str, list[object]]] = {
            owner: {path: [None] * len(frames) for path in _wanted(owner, more.get(owner, ()))}
            for owner in (*self.matrices, *(skeleton_of(obj) for obj in self.poses), *more)
        }
        self.digests: dict[Object, str] = {}  # of what moves each, where that has been worked out

    def of(self, obj: Object, count: int | None = None) -> "Recording":
        """The recording of `obj` alone, on all the frames or on the first `count`."""
        part = copy(self)
        owners: list[Owner] = [obj, skeleton_of(obj)] if obj in self.poses else [obj]
        part.frames, part.vertices = self.frames[:count], {}
        part.matrices = {obj: self.matrices[obj][:count]}
        part.poses = {obj: self.poses[obj][:count]} if obj in self.poses else {}
        part.values = {o: {p: t[:count] for p, t in self.values[o].items()} for o in owners}
        return part

    def record(
        self, scene: Scene, patience: float = math.inf, known: Collection[Object] = ()
    ) -> Generator[float, None, None]:
        """Record all but the `known`.

        Yields about every `patience` seconds, leaving the scene as it was.
        """
        wanted = [obj for obj in self.matrices if obj not in known]
        found: dict[Owner, Need] = dict(needs(scene, wanted).items()) if wanted else {}
        found |= {scene: Need.SCENE} if self.values.get(scene) else {}
        apart = [owner for owner, need in found.items() if not need]
        bound = [owner for owner, need in found.items() if need]
        groups = list(filter(None, (apart, bound)))
        for number, owners in enumerate(groups):
            need = max(found[owner] for owner in owners)
            # Blender's simulations would have to start again after each pause.
            work = self._play(scene, owners, need, math.inf if need == Need.HISTORY else patience)
            yield from portion(work, number / len(groups), (number + 1) / len(groups))

    def _play(
        self, scene: Scene, owners: list[Owner], need: Need, patience: float
    ) -> Generator[float, None, None]:
        objects, row = [owner for owner in owners if isinstance(owner, Object)], 0
        if patience < math.inf and is_unseen(objects, need):
            yield 0.0
            with scene_for(scene, objects, need) as stage:
                for row, frame in enumerate(self.frames):
                    yield row / len(self.frames)
                    self._read(evaluate(stage, frame), row, owners)
            yield 1.0
            return
        patience *= _LONGER
        while row < len(self.frames):
            with scene_for(scene, objects, need) as stage:
                self._read(evaluate(stage, self.frames[row]), row, owners)
                deadline = time.perf_counter() + patience
                while (row := row + 1) < len(self.frames) and time.perf_counter() < deadline:
                    self._read(evaluate(stage, self.frames[row]), row, owners)
            yield row / len(self.frames)

    def track(self, obj: Object | Scene, path: str) -> Array:
        """(frames, ...): the property at `path` from `obj`."""
        if path in self.values[obj]:
            return np.array(self.values[obj][path])
        value = np.asarray(obj.path_resolve(path))
        return np.full((len(self.frames), *value.shape), value)

    def tracks(self, obj: Object, bones: Sequence[PoseBone], setting: str) -> Array:
        """(frames, bones): one of Sinew's settings on `bones` of `obj`."""
        path = f"sinew.{setting}"
        if any(keyed.endswith(f"].{path}") for keyed in self.values[obj]):
            return np.stack([self.track(obj, f"{b.path_from_id()}.{path}") for b in bones], 1)
        return np.tile([bone.path_resolve(path) for bone in bones], (len(self.frames), 1))

    def _read(self, graph: Depsgraph, row: int, owners: list[Owner]) -> None:
        for owner in owners:
            evaluated = owner.evaluated_get(graph)
            self._read_values(owner, evaluated, row)
            if not (isinstance(owner, Object) and isinstance(evaluated, Object)):
                continue
            self.matrices[owner][row] = evaluated.matrix_world
            if owner in self.poses:
                self.poses[owner][row] = read_matrices(bones_of(evaluated), "matrix")
                self._read_values(skeleton_of(owner), skeleton_of(owner).evaluated_get(graph), row)
            if owner in self.vertices:
                with mesh_of(evaluated) as mesh:
                    self._keep_if_changed(owner, self.vertices[owner], row, read_vertices(mesh))

    def _read_values(self, owner: Owner, evaluated: Owner, row: int) -> None:
        for path, track in self.values[owner].items():
            track[row] = value_at(evaluated, path)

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


def _wanted(owner: Owner, more: Iterable[str]) -> set[str]:
    paths = (path for path in animated_paths(owner) if _WANTED.search(path) or path in more)
    return {path for path in paths if _resolves(owner, path)}


def _resolves(owner: Owner, path: str) -> bool:
    try:
        owner.path_resolve(path)
    except ValueError:  # keys of a bone that is gone
        return False
    return True
