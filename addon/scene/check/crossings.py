"""Finds the meshes that a baked character passes through, because they are not colliders."""

from collections.abc import Iterator, Sequence

import numpy as np
from bpy.types import Depsgraph, Mesh, Object, Scene

from ... import settings
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.rotation import Array
from ...ragdoll.report.outcome import CharacterResult
from ...ragdoll.report.report import Finding, Report
from .. import cast
from ..evaluate.private_scene import read_box

_MOST = 3  # meshes that are named for each character
_DENSEST = 300_000  # faces: the first ray at a denser mesh would hold up the bake


def unmended(scene: Scene, report: Report) -> list[tuple[Finding, Object]]:
    """The crossings in `report` whose mesh is still no collider."""
    objects = {obj.name: obj for obj in scene.objects} if report.notes else {}
    pairs = ((note, objects.get(note.object)) for note in report.notes)
    return [
        (note, obj) for note, obj in pairs if obj and note.frame is not None and _is_unmarked(obj)
    ]


def find_crossings(
    scene: Scene, outcomes: Sequence[CharacterResult], scale: float
) -> Iterator[Finding]:
    """Each character's first crossing of each still mesh. Its arms and feet do not count."""
    if not (meshes := _candidates(scene)):
        return
    layer = cast.shown_layer(scene)
    layer.update()
    meshes = [obj for obj in meshes if obj.visible_get(view_layer=layer)]
    for outcome in (each for each in outcomes if not each.character.prop):
        character, anatomy = outcome.character, outcome.character.bodies.anatomy
        legs = (body for leg in anatomy.legs for body in leg.segments)
        bodies = [*anatomy.trunk, *anatomy.neck, *legs]
        paths = outcome.motion.apply(character.bodies.centres)[:, bodies] / scale
        met = ((_first(obj, paths, layer.depsgraph), obj.name) for obj in meshes)
        found = sorted((row, name) for row, name in met if row and name not in character.ignored)
        for row, name in found[:_MOST]:
            text = f'"{character.name}" passes through "{name}", which is not a collider'
            yield Finding(text, name, frame=outcome.frames[row])


def _candidates(scene: Scene) -> list[Object]:
    meshes = [
        obj for obj in cast.originals(scene) if _is_unmarked(obj) and _is_still_and_solid(obj)
    ]
    others = set(cast.colliders(scene)) if meshes else set()
    for source in (*cast.characters(scene), *cast.props(scene)) if meshes else ():
        others.update(cast.followers(scene, source))
    return [obj for obj in meshes if obj not in others]


def _is_unmarked(obj: Object) -> bool:
    """Whether `obj` is a mesh that has no part in the simulation by its own settings."""
    own = settings.of(obj)
    return obj.type == "MESH" and not (own.is_collider or own.is_prop or cast.is_copy(obj))


def _is_still_and_solid(obj: Object) -> bool:
    assert isinstance(obj.data, Mesh)
    if obj.hide_render or obj.display_type in ("WIRE", "BOUNDS") or obj.find_armature():
        return False
    part: Object | None = obj
    while part and not (part.animation_data or part.constraints or part.rigid_body):
        part = part.parent
    return part is None and 0 < len(obj.data.polygons) <= _DENSEST


def _first(obj: Object, paths: Array, graph: Depsgraph | None) -> int:
    """The first row by which one of `paths` (rows, points, 3) has met `obj`; 0 for none."""
    box, starts, ends = read_box(obj), paths[:-1], paths[1:]
    is_near = (np.minimum(starts, ends) <= box.max(0)) & (np.maximum(starts, ends) >= box.min(0))
    rows, points = np.nonzero(is_near.all(-1) & (starts != ends).any(-1))
    back = np.array(obj.matrix_world.inverted_safe())
    starts, ends = (each[rows, points] @ back[:3, :3].T + back[:3, 3] for each in (starts, ends))
    rays = starts.tolist(), rot.unit(ends - starts).tolist(), rot.length(ends - starts).tolist()
    for row, start, way, length in zip(rows.tolist(), *rays, strict=True):
        if obj.ray_cast(start, way, distance=length, depsgraph=graph)[0]:
            return int(row) + 1
    return 0
