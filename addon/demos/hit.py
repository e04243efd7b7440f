"""Blows to the shoulder, the head and the belly: each weakens a limb, which then recovers."""

from typing import Any

from .. import api
from ..ragdoll.report import Report
from . import motion, stage
from .blows import add_blow
from .mannequin import build_mannequin

FRAMES = 160
# The bone, the frame, the direction and the force.
BLOWS = [
    ("upper_arm.L", 15, (0.2, 1, 0.1), 8.0),
    ("head", 62, (0.3, 1, 0.1), 10.0),
    ("spine", 109, (0, 1, 0), 20.0),
]


def build(scene: Any) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    figure = build_mannequin(scene)
    motion.stand(figure, FRAMES)
    api.setup(figure)
    for blow in BLOWS:
        add_blow(scene, figure, *blow)

    stage.add_camera(scene, (4.4, -2.9, 1.6), (0, 0, 0.95))
    return api.bake(scene)
