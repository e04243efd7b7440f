"""Poses: adding a figure, and pulling it about."""

import math
from collections.abc import Sequence

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from .. import settings
from ..errors import SinewError
from ..progress import finish
from ..ragdoll.fitting.stances import outline
from ..ragdoll.geometry.nearest import between_hulls, on_hull
from ..ragdoll.maths import rotation as rot
from ..ragdoll.maths.rotation import Array
from ..scene import cast
from ..scene.cast import bodies_of
from ..scene.evaluate.edit_mode import out_of_edit_mode
from ..scene.figures.making import add_skin, new_figure, put_bones
from ..scene.figures.poses import bodies_at, matrices_of
from ..scene.read.reading import read_shot
from ..scene.timing import frame_range
from ..scene.typed import bones_of
from ..scene.write.preview import end_previews
from ..solvers.loading import examine, known_fault
from .directing import named_bones
from .setup import scene_of

_NEAR = 0.03  # sizes by which a click may miss
_PULLS = 24  # pulls in which a script's drag arrives; half as many more let it settle


@out_of_edit_mode()
def add_pose(armature: Object, frame: int) -> Object:
    """Add a figure in the last bake's pose on `frame`. Later bakes pass through its pose."""
    if not (isinstance(armature, Object) and (source := cast.source_of(armature)).pose):
        raise SinewError("There is no character. Select its armature")
    end_previews()
    scene, rig = scene_of(source), cast.physics_rig(source)
    if not (rig and rig.users_scene):
        raise SinewError(f'"{source.name}" has no baked result. Bake first')
    if frame not in frame_range(scene)[1:]:
        raise SinewError(f"A pose cannot be at frame {frame}. Use a baked frame after the first")
    for other in cast.figures(scene):
        if (settings.of(other).pose.character, settings.of(other).pose.frame) == (source, frame):
            raise SinewError(f'Frame {frame} has the pose "{other.name}" already. Change that one')
    placement, bones = matrices_of(scene, rig, frame)
    figure = new_figure(rig, "Pose")
    settings.of(figure).pose.character, settings.of(figure).pose.frame = source, int(frame)
    figure.matrix_world = Matrix(placement.tolist())
    scene.collection.objects.link(figure)
    cast.shown_layer(scene).update()
    put_bones(figure, bones, list(range(len(bones))))
    root = min(bodies_of(source), key=lambda bone: len(bone.parent_recursive), default=None)
    for bone in bones_of(figure):  # a bake takes only the turn of a joint
        bone.lock_location = [not (root and bone.name == root.name)] * 3  # type: ignore[assignment]
        bone.lock_scale = [True] * 3  # type: ignore[assignment]
    add_skin(figure, scene.collection)
    cast.shown_layer(scene).update()
    return figure


def drag_pose(figure: Object, bone: str, to: Sequence[float]) -> None:
    """Pull the middle of the figure's `bone` to a place in the world. The rest of it follows."""
    if np.shape(to) != (3,) or not np.isfinite(to).all():
        raise SinewError(f"A bone cannot be dragged to {to}. Give a place such as (0, -1, 0.5)")
    drag = FigureDrag(figure)
    start = drag.take_bone(named_bones(figure, bone)[0].name)
    for share in np.minimum(np.arange(1.5 * _PULLS) / _PULLS, 1):
        drag.pull(start + share * (np.array(to) - start))
    cast.shown_layer(scene_of(figure)).update()


class FigureDrag:
    """One drag of a figure: take hold once, then pull any number of times.

    Places are in scene units.
    """

    def __init__(self, figure: Object) -> None:
        if not (isinstance(figure, Object) and cast.is_figure(figure)):
            raise SinewError("There is no figure to drag. Press Add Pose first")
        if examine().needs_child or known_fault():
            raise SinewError("Dragging needs MuJoCo, which cannot run here. Turn the bones instead")
        own, scene = settings.of(figure).pose, scene_of(figure)
        reading = finish(read_shot(scene, math.inf))
        if own.character not in reading.sources or own.frame not in reading.recording.frames:
            raise SinewError(f'The pose "{figure.name}" lies outside the baked frames')
        index, self._row = reading.sources.index(own.character), own.frame - frame_range(scene)[0]
        self._figure, self._shot, self._scale = figure, reading.shot, reading.scale
        self._character, ragdoll = reading.shot.characters[index], reading.ragdolls[index]
        placement, bones = matrices_of(scene, figure, own.frame)
        self._pose = bodies_at(figure, ragdoll, placement @ bones, self._scale)

        owner_of = dict(zip(ragdoll.skeleton.bones, ragdoll.tree.owners.tolist(), strict=True))
        self._owners = np.array([owner_of.get(bone.name, -1) for bone in bones_of(figure)])
        above = [owner_of.get(b.parent.name, -1) if b.parent else -1 for b in bones_of(figure)]
        self._loose = np.flatnonzero(self._owners != above).tolist()  # others go with their parent
        self._in_figure = np.linalg.inv(np.diag([*[self._scale] * 3, 1]) @ placement)
        self._on_bodies = np.linalg.inv(self._carriers()) @ bones

    def take_bone(self, bone: str) -> Array:
        """Take hold of the middle of `bone`, and return that place."""
        body = max(int(self._owners[bones_of(self._figure).find(bone)]), 0)
        return self._take(body, self._pose[body].apply(self._character.bodies.centres[body]))

    def take_along(self, origin: Array, way: Array) -> Array | None:
        """Take hold where a ray meets the figure or just misses it. `way` has length 1."""
        origin, size, found = origin * self._scale, self._character.size, []
        for body in range(len(self._pose)):
            points = outline(self._character, self._pose, [body], self._row)
            depths = (points - origin) @ way
            ray = origin + way * np.array([[depths.min()], [depths.max()]])
            if depths.max() > 0 and (miss := rot.length(between_hulls(points, ray))) < _NEAR * size:
                is_missed = miss > _NEAR * size / 10
                found.append((miss * is_missed, depths.mean(), body, on_hull(points, ray.mean(0))))
        return self._take(*min(found)[2:]) if found else None

    def pull(self, to: Array) -> None:
        """Pull the held place toward `to` for a moment, and show the result on the figure."""
        self._pose = self._dragging.pull(to * self._scale)
        put_bones(self._figure, self._carriers() @ self._on_bodies, self._loose)

    def _take(self, body: int, point: Array) -> Array:
        from ..solvers.mujoco.dragging import Dragging

        self._dragging = Dragging(self._shot, self._character, self._row, self._pose, body, point)
        return point / self._scale

    def _carriers(self) -> Array:
        """(bones, 4, 4): the body that carries each, in the figure's space."""
        bodies = self._in_figure @ self._pose.matrix()
        return np.asarray(np.concatenate([bodies, np.eye(4)[None]])[self._owners])
