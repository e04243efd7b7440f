"""One cycle of a walk, made on the spot, crosses a hill and two flights of stairs."""

from typing import TYPE_CHECKING

import numpy as np

from .. import api, settings
from ..ragdoll.maths.easing import ease
from ..ragdoll.report.report import Report
from . import motion, stage
from .mannequin import build_mannequin
from .meshes import Geometry, prism

if TYPE_CHECKING:
    from bpy.types import Scene

FRAMES, CYCLE = 380, 33
HILL = (-0.5, -5.3)  # from and to, along Y
HILL_HEIGHT, WIDTH = 0.55, 2.0
STAIRS_Y, STEPS, RISE, TREAD, LANDING = -5.7, 4, 0.14, 0.34, 1.3


def build(scene: "Scene") -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    stage.add_collider(scene, "Hill", _hill(), (0.3, 0.5, 0.25))
    stage.add_collider(scene, "Stairs", _stairs())

    walker = build_mannequin(scene, "Walker")
    motion.walk(walker, CYCLE, in_place=True)
    api.setup(walker, reflexes=True, falls=False)
    own = settings.of(walker)
    own.repeat = own.travel = True
    report = api.bake(scene)

    camera = stage.add_camera(scene, (5.4, -2.0, 2.0), (0, -0.1, 1.1), lens=42)
    stage.constrain(
        camera,
        "COPY_LOCATION",
        target=own.physics_rig,
        subtarget="hips",
        use_x=False,
        use_z=False,
        use_offset=True,
    )
    return report


def _hill() -> Geometry:
    """An open mesh with lumps, which slopes to the side too."""
    x, y = np.meshgrid(np.linspace(-0.6, 0.6, 17) * WIDTH, np.linspace(*HILL, 49))
    along = np.sin(np.pi * (y - HILL[0]) / (HILL[1] - HILL[0])) ** 2
    lumps = 1 - 0.25 * x + 0.06 * np.sin(5 * y + 3 * x)
    z = HILL_HEIGHT * along * lumps * ease(np.abs(x), 0.6 * WIDTH, 0.15 * WIDTH) + 0.002
    grid = np.arange(x.size).reshape(x.shape)
    faces = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], -1)
    return Geometry(np.stack([x, y, z], -1).reshape(-1, 3), faces.reshape(-1, 4).tolist())


def _stairs() -> Geometry:
    """Up, along a landing, and down again."""
    up = [(step * TREAD, (step + top) * RISE) for step in range(STEPS) for top in (0, 1)]
    length = 2 * up[-1][0] + LANDING
    both = [*up, *((length - along, z) for along, z in reversed(up))]
    return prism([(STAIRS_Y - along, z) for along, z in both], WIDTH)
