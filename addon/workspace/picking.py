"""Finds the body that a ray meets, on the characters as they are shown."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from bpy.types import Event, Object, Region
from bpy_extras.view3d_utils import region_2d_to_origin_3d, region_2d_to_vector_3d
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from .. import settings
from ..errors import SinewError
from ..scene import cast
from ..scene.figures.see_through import is_see_through
from . import figures, joints
from .typed import Context, bones_of

_SEE_THROUGH = 16  # surfaces of ghosts and wireframes that a ray passes, at most


@dataclass(frozen=True)
class Spot:
    armature: Object
    bone: str
    point: Vector
    size: float  # of the character

    def is_as_animated(self) -> bool:
        shown, own = joints.shown_rig(self.armature), self.armature
        on_bone = joints.world_matrix(shown, self.bone).inverted_safe() @ self.point
        animated = joints.world_matrix(own, self.bone) @ on_bone
        return (animated - self.point).length < 0.01 * self.size


def region_under(context: Context, event: Event) -> Region:
    """The view under the pointer: Quad View has four."""
    views = [region for region in context.area.regions if region.type == "WINDOW"]
    x, y = event.mouse_x, event.mouse_y
    return next((r for r in views if 0 <= x - r.x < r.width and 0 <= y - r.y < r.height), views[0])


def is_in_view(context: Context, event: Event) -> bool:
    """Whether the pointer is over the 3D Viewport, and not over its sidebar or a header."""
    x, y, regions = event.mouse_x, event.mouse_y, context.area.regions
    kinds = {r.type for r in regions if 0 <= x - r.x < r.width and 0 <= y - r.y < r.height}
    return "WINDOW" in kinds and not kinds & {"UI", "HEADER"}


def under(context: Context, event: Event, among: Iterable[Object]) -> Spot | None:
    region = region_under(context, event)
    assert region.data
    view = region, region.data, (event.mouse_x - region.x, event.mouse_y - region.y)
    return pick(context, region_2d_to_origin_3d(*view), region_2d_to_vector_3d(*view), among)


def pick(context: Context, origin: Vector, way: Vector, among: Iterable[Object]) -> Spot | None:
    """The spot that a ray meets on a skin, or on a bare skeleton's shapes. `way` has length 1."""
    surface, point = _first_surface(context, origin, way)
    nearest, found = (point - origin).length if surface else math.inf, None
    for armature in among:
        try:
            figure = figures.peek(armature) or figures.fitted(context.scene, armature)
        except SinewError:  # the list of problems tells why
            continue
        rig = joints.shown_rig(armature)
        skins = cast.followers(context.scene, rig) if rig == armature else cast.copies(rig)
        if not (joints.has_bones(rig, figure.bodies) and joints.has_bones(armature, figure.bodies)):
            continue
        tree, bones = _shapes(armature, rig, figure)
        if surface in skins:
            return Spot(armature, bones[tree.find_nearest(point)[2] or 0], point, figure.size)
        place, _, triangle, distance = tree.ray_cast(origin, way)
        if place and distance and distance < nearest and rig.visible_get():
            nearest, found = distance, Spot(armature, bones[triangle or 0], place, figure.size)
    return found


def _first_surface(context: Context, origin: Vector, way: Vector) -> tuple[Object | None, Vector]:
    graph = context.evaluated_depsgraph_get()
    for _ in range(_SEE_THROUGH):
        _, point, _, _, obj, _ = context.scene.ray_cast(graph, origin, way)
        if not obj or not is_see_through(obj):
            return obj and obj.original, point
        origin = point + way * 1e-4 * max(point.length, 1)
    return None, origin


def _shapes(armature: Object, rig: Object, figure: figures.Figure) -> tuple[BVHTree, list[str]]:
    """All the bodies' triangles in the world, and the bone of each."""
    parts, bones = [], []
    for name, body in figure.bodies.items():
        matrix = np.array(joints.world_matrix(rig, name))
        corners = body.centre + body.triangles * settings.of(bones_of(armature)[name]).shape_scale
        parts.append(corners.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])
        bones += [name] * len(corners)
    points = np.concatenate(parts)
    triangles = np.arange(len(points)).reshape(-1, 3)
    return BVHTree.FromPolygons(points.tolist(), triangles.tolist(), all_triangles=True), bones
