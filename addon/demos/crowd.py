"""A dozen copies of one cycle walk along curves, and a blast floors them, each in its own way."""

import bpy
import numpy as np
from bpy.types import Object, Scene

from .. import api, settings
from ..ragdoll.report.report import Report
from ..scene.curves import assign, write_keys
from ..scene.typed import action_of
from . import motion, stage
from .mannequin import build_mannequin
from .meshes import ball

COUNT = 12
FRAMES, CYCLE, BLAST_FRAME = 260, 33, 70
CENTRE, SPEED, RADIUS = (0.7, 0.4, 0.3), 5.0, 11.0
_RINGS = (2.2, 3.3, 4.4)  # metres from the middle, around which they walk
_LENGTH = 13.0  # metres of each curve


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    walkers = [build_mannequin(scene, f"Walker {number + 1}") for number in range(COUNT)]
    motion.walk(walkers[0], CYCLE, in_place=True)
    for number, walker in enumerate(walkers):
        assign(walker, action_of(walkers[0]))
        api.setup(walker)
        own = settings.of(walker)
        own.repeat = own.travel = True
        own.path = _add_path(scene, number)
    api.add_blast(CENTRE, BLAST_FRAME, SPEED, RADIUS, scene)

    flash = stage.add_mesh(scene, "Flash", ball(0.8, sides=24), stage.RED, CENTRE)  # only for show
    write_keys(flash, "scale", np.add(BLAST_FRAME, (-1, 3, 12)), np.outer((0, 1, 0), (1, 1, 1)))
    stage.add_camera(scene, (13.0, -6.0, 8.0), (0, 0, -0.8), lens=38)
    return api.bake(scene)


def _add_path(scene: Scene, number: int) -> Object:
    """A wavy arc around the middle. Those of neighbouring rings lead opposite ways."""
    ring, along = number % len(_RINGS), np.linspace(0, _LENGTH, 14)
    start = 2 * np.pi * number / COUNT + 0.3 * np.sin(number * number)
    angles = start + (-1) ** ring * along / _RINGS[ring]
    radii = _RINGS[ring] + 0.2 * np.sin(along + number)
    curve = bpy.data.curves.new(f"Path {number + 1}", "CURVE")
    spline = curve.splines.new("NURBS")
    spline.points.add(len(along) - 1)
    points = np.column_stack([radii * np.cos(angles), radii * np.sin(angles), 0 * along, along**0])
    spline.points.foreach_set("co", points.ravel())
    spline.use_endpoint_u = True
    return stage.add_object(scene, curve.name, curve)
