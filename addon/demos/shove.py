"""The same figure under three shoves: it rocks, takes a step, or staggers and catches itself."""

from bpy.types import Scene

from .. import api
from ..ragdoll.report.report import Report
from . import motion, stage
from .blows import add_blow
from .mannequin import build_mannequin

FRAMES = 100
HIT_FRAME = 18
SPEEDS = {"Nudged": 1.0, "Pushed": 4.0, "Shoved": 9.0}
_APART = 1.25


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    for lane, (name, speed) in enumerate(SPEEDS.items()):
        figure = build_mannequin(scene, name)
        figure.location.x = _APART * (1 - lane)
        motion.stand(figure, FRAMES)
        api.setup(figure, reflexes=True, falls=False)
        add_blow(scene, figure, "chest", HIT_FRAME, (0, 1, 0), speed)

    stage.add_camera(scene, (4.6, -4.3, 2.0), (0, 0.3, 0.9))
    return api.bake(scene)
