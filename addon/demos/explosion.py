"""A blast throws two figures and some crates, in slow motion while they are in the air."""

import numpy as np
from bpy.types import Scene

from .. import api, settings
from ..ragdoll.report.report import Report
from ..scene.curves import write_keys
from . import motion, stage
from .mannequin import build_mannequin
from .meshes import ball, box

FRAMES, BLAST_FRAME = 105, 10
CENTRE, SPEED, RADIUS = (0.0, 0.0, 0.2), 8.0, 4.0
TIME_SCALES = {BLAST_FRAME + 3: 1.0, BLAST_FRAME + 7: 0.25, 48: 0.25, 58: 1.0}
FIGURES = {"Near": (0.0, 1.4), "Far": (0.2, -2.1)}  # both face the blast
CRATES = [(-0.9, 0.5, 0), (-0.9, 0.5, 1), (-0.6, -1.0, 0), (-1.6, -2.4, 0)]  # x, y and layer
_SIDE = 0.4


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    for name, (x, y) in FIGURES.items():
        figure = build_mannequin(scene, name)
        motion.stand(figure, FRAMES)
        figure.location, figure.rotation_euler = (x, y, 0), (0, 0, np.arctan2(-x, y))
        api.setup(figure, reflexes=False)
    for x, y, layer in CRATES:
        place = x, y, (layer + 0.5) * _SIDE
        crate = stage.add_mesh(scene, "Crate", box((_SIDE,) * 3), stage.AMBER, place)
        settings.of(crate).is_prop, settings.of(crate).mass = True, 8.0
    api.add_blast(CENTRE, BLAST_FRAME, SPEED, RADIUS, scene)
    write_keys(scene, "sinew.time_scale", list(TIME_SCALES), list(TIME_SCALES.values()))

    flash = stage.add_mesh(scene, "Flash", ball(0.8, sides=24), stage.RED, CENTRE)  # only for show
    write_keys(flash, "scale", np.add(BLAST_FRAME, (-1, 3, 20)), np.outer((0, 1, 0), (1, 1, 1)))
    stage.add_camera(scene, (10.5, 0.4, 2.2), (0, 0.4, 1.0), lens=34)
    return api.bake(scene)
