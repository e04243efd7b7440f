"""Blows to the arm, the head and the chest: each weakens a limb, which then recovers."""

from bpy.types import Scene

from .. import api
from ..ragdoll.report.report import Report
from . import motion, stage
from .blows import add_blow
from .mannequin import build_mannequin

FRAMES = 150
# The bone, the frame, the direction and the speed.
BLOWS = [
    ("upper_arm.L", 15, (0.2, 1, 0.1), 3.0),
    ("head", 51, (0.3, 1, 0.1), 1.8),
    ("chest", 87, (0, 1, 0), 3.0),
]


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    figure = build_mannequin(scene)
    motion.stand(figure, FRAMES)
    api.setup(figure, reflexes=True, falls=False)
    for blow in BLOWS:
        add_blow(scene, figure, *blow)

    stage.add_camera(scene, (4.0, -2.3, 1.5), (0, 0, 0.95))
    return api.bake(scene)
