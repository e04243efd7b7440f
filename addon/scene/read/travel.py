"""Reads Travel and Path."""

import bpy
import numpy as np
from bpy.types import Curve, Object

from ... import settings
from ...errors import SinewError
from ...ragdoll.maths.rotation import Array
from ...ragdoll.planning.travel.journey import Travel
from ..evaluate.private_scene import mesh_of, read_vertices
from ..evaluate.recording import Recording

_RESOLUTION = 32  # points from one control point to the next
_SHORTEST = 1e-3  # metres


def paths_of(armatures: list[Object]) -> list[Object]:
    return [path for armature in armatures if (path := settings.of(armature).path)]


def read_travel(source: Object, recording: Recording, scale: float) -> Travel | None:
    """The Travel of `source`, or None if it never travels. The path is read on the first frame."""
    is_on, path = recording.track(source, "sinew.travel"), settings.of(source).path
    if not (source.pose and is_on.any()):
        return None
    if path is None:
        return Travel(is_on)
    points, is_closed = _points(path)
    matrix = recording.matrices[path][0] * scale
    points = points @ matrix[:3, :3].T + matrix[:3, 3]
    if not (len(points) and np.ptp(points[:, :2], axis=0).max() > _SHORTEST):
        raise SinewError(
            f'"{path.name}", the Path of "{source.name}", is no curve that leads along the ground.'
            " Choose another, or give it two points that lie apart"
        )
    return Travel(is_on, points, is_closed)


def _points(path: Object) -> tuple[Array, bool]:
    """Points along the middle of the first spline, whatever its bevel; and whether it is a ring."""
    if not (isinstance(path.data, Curve) and path.data.splines):
        return np.zeros((0, 3)), False
    line = path.data.copy()
    assert line
    holder = bpy.data.objects.new(path.name, line)
    try:
        for spline in line.splines[1:]:
            line.splines.remove(spline)
        line.dimensions, line.bevel_mode = "3D", "ROUND"
        line.bevel_depth = line.extrude = line.offset = 0
        line.splines[0].resolution_u = _RESOLUTION
        with mesh_of(holder) as mesh:
            points = read_vertices(mesh).astype(float) if mesh else np.zeros((0, 3))
        return points, line.splines[0].use_cyclic_u
    finally:
        bpy.data.batch_remove([holder, line])
