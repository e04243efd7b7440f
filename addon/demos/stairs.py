"""A blow to the chest knocks a figure limp, and it tumbles down a staircase."""

import numpy as np
from bpy.types import Scene

from .. import api, settings
from ..ragdoll.report.report import Report
from . import motion, stage
from .blows import add_blow
from .mannequin import build_mannequin
from .meshes import Geometry, prism

FRAMES = 130
STEPS, RISE, TREAD, WIDTH = 9, 0.19, 0.24, 2.2
EDGE = 0.1  # of the landing, just behind the heels
HIT_FRAME = 18


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    settings.of(stage.add_collider(scene, "Stairs", _staircase())).friction = 0.25

    figure = build_mannequin(scene)
    figure.location.z = STEPS * RISE
    motion.stand(figure, FRAMES)
    api.setup(figure, reflexes=False)
    settings.of(figure).knock_down = True
    settings.of(figure).knock_down_speed = 0.5
    add_blow(scene, figure, "chest", HIT_FRAME, (0.1, 1, -0.2), 6.0)

    camera = stage.add_camera(scene, (5.6, 2.6, 3.4), (0, 0.3, 2.3), lens=42)
    frames = np.arange(1, FRAMES + 1)
    descent = stage.eased({HIT_FRAME: 0, HIT_FRAME + 60: 1}, frames)
    stage.track(camera, frames, np.outer(descent, (0, 1.4, -1.4)))
    return api.bake(scene)


def _staircase() -> Geometry:
    """One concave mesh, which descends toward +Y."""
    outline = [(-3.5, 0.0), (-3.5, STEPS * RISE)]
    for step in range(STEPS):
        y, z = EDGE + step * TREAD, (STEPS - step) * RISE
        outline += [(y, z), (y, z - RISE)]
    return prism(outline, WIDTH)
