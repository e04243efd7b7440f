"""Islands, sea and clouds, for a demo that flies."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from bpy.types import Mesh, Object, Scene
from mathutils import Vector, noise

from . import stage
from .meshes import Array, Geometry, ball

SEA_LEVEL = -520.0
_SEA = (0.03, 0.17, 0.38)
_LAND = [  # the height from which each color is used
    (-np.inf, (0.62, 0.56, 0.36)),
    (14, (0.16, 0.33, 0.11)),
    (90, (0.09, 0.23, 0.1)),
    (190, (0.3, 0.28, 0.26)),
    (300, (0.95, 0.96, 1.0)),
]
_EXTENT, _CELLS = 7000.0, 130
_CLOUDS = 34


def add_landscape(scene: Scene, path: Array) -> None:
    """Lay it out round a flight path, which stays clear of the clouds."""
    random = np.random.default_rng(3)
    middle = (*path.mean(0)[:2], SEA_LEVEL)
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * 8 * _EXTENT
    sea = stage.add_mesh(scene, "Sea", Geometry(corners, [range(4)]), _SEA, middle)
    islands = _add_islands(scene, random, middle)
    clouds = stage.add_mesh(scene, "Clouds", _clouds(random, path), (1.45, 1.5, 1.6))
    for scenery in (sea, islands, clouds):
        scenery.display.show_shadows = False


def _add_islands(scene: Scene, random: np.random.Generator, at: Sequence[float]) -> Object:
    # Finest in the middle, where the camera is.
    line = np.sinh(np.linspace(-2, 2, _CELLS + 1)) / np.sinh(2) * _EXTENT
    ground = np.stack(np.meshgrid(line, line), -1).reshape(-1, 2)
    ground += random.uniform(-12, 12, ground.shape)
    relief = [noise.fractal(Vector((x, y, 900)) / 1500, 1.0, 2.0, 5) for x, y in ground]
    shore = np.abs(ground).max(1) / _EXTENT
    heights = 400 * np.array(relief) + 50 - 500 * shore**8
    grid = np.arange(len(ground)).reshape(len(line), -1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    faces = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
    faces = faces[heights[faces].max(1) > 0]
    shape = Geometry(np.column_stack([ground, heights]), faces.tolist())
    islands = stage.add_mesh(scene, "Islands", shape, _LAND[0][1], at)
    mesh = cast(Mesh, islands.data)
    mesh.shade_flat()
    for _, color in _LAND[1:]:
        mesh.materials.append(stage.material(color))
    bands = np.searchsorted([height for height, _ in _LAND], heights[faces].mean(1)) - 1
    mesh.polygons.foreach_set("material_index", bands.tolist())
    return islands


def _clouds(random: np.random.Generator, path: Array) -> Geometry:
    heading = path[-1] - path[0]
    puffs = []
    for _ in range(_CLOUDS):
        size = random.uniform(14, 34)
        centre = path[0] + heading * random.uniform(0, 1.7) + (random.normal(0, 380), 0, 0)
        centre[2] = random.uniform(-260, -45)
        if np.linalg.norm(path - centre, axis=1).min() < 4 * size:
            continue
        for along in np.linspace(-1.7, 1.7, 6):
            radius = size * random.uniform(0.75, 1.1) * (1 - abs(along) / 3.2)
            offset = (along * size, random.normal(0, size / 2), radius * 0.5)
            puffs.append(ball((radius * 1.2, radius * 1.2, radius * 0.8), centre + offset, 12))
    return sum(puffs[1:], puffs[0])
