"""A hit with something to see: a Hit is an empty, which does not render."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Vector

from .. import api
from ..scene.curves import write_keys
from ..scene.typed import bones_of
from . import stage
from .meshes import ball

_RADIUS = 0.09


def add_blow(
    scene: Scene, figure: Object, bone: str, frame: int, direction: Sequence[float], speed: float
) -> None:
    """Add a Hit, and a ball, for show only, that arrives with it and bounces off."""
    api.add_hit(figure, bone, frame, direction, speed)
    scene.frame_set(frame)
    along = Vector(direction).normalized()
    center = figure.matrix_world @ bones_of(figure)[bone].center
    _, surface, *_ = scene.ray_cast(bpy.context.evaluated_depsgraph_get(), center - along, along)
    frames = np.arange(frame - 15, frame + 31)
    seconds = (frames - frame) / scene.render.fps
    flight = np.where(seconds < 0, 9 * seconds, -3 * seconds)
    path = np.add((surface - _RADIUS * along)[:], np.outer(flight, along[:]))
    path[:, 2] -= 4.9 * np.maximum(seconds, 0) ** 2
    ground = figure.location.z + _RADIUS
    path[:, 2] = ground + np.abs(path[:, 2] - ground) * np.where(path[:, 2] < ground, 0.15, 1)
    thrown = stage.add_mesh(scene, "Ball", ball(_RADIUS, sides=24), stage.RED)
    write_keys(thrown, "location", frames, path)
    write_keys(thrown, "scale", frames[[0, 1, -6, -1]], np.outer((0, 1, 1, 0), (1, 1, 1)))
