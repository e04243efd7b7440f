"""Two figures are shot. One limps on; the other clutches its belly and sinks to its knees."""

from bpy.types import Scene

from .. import api, settings
from ..ragdoll.report.report import Report
from . import motion, stage
from .mannequin import build_mannequin

FRAMES = 210
LEG_FRAME, BELLY_FRAME = 22, 70
COLLAPSE = (100, 190)


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    walker, guard = build_mannequin(scene, "Walker"), build_mannequin(scene, "Guard")
    walker.location, guard.location = (-1.2, 3.6, 0), (1.6, -2.2, 0)
    motion.walk(walker, FRAMES)
    motion.stand(guard, FRAMES)
    for figure in (walker, guard):
        api.setup(figure)
    settings.of(api.add_hit(walker, "thigh.L", LEG_FRAME, (0, 1, 0), 1.5)).hit.wound = 1
    api.add_act(guard, "LOOK", LEG_FRAME + 8, BELLY_FRAME, target=walker)
    settings.of(api.add_hit(guard, "spine", BELLY_FRAME, (0, 1, 0), 4.0)).hit.wound = 1
    api.add_act(guard, "COLLAPSE", *COLLAPSE)
    api.add_act(walker, "LOOK", BELLY_FRAME + 10, COLLAPSE[1] - 30, target=guard)

    stage.add_camera(scene, (6.4, -3.4, 1.7), (-0.3, -0.4, 0.75), lens=34)
    return api.bake(scene)
