"""A figure takes a ball off a post, and throws it at a stack of boxes."""

import numpy as np
from bpy.types import Scene
from mathutils import Vector

from .. import api, settings
from ..ragdoll.report.report import Report
from . import stage
from .mannequin import build_mannequin
from .meshes import ball, box, spline
from .posing import Posture, animate, turn

FRAMES, TAKE, RELEASE = 120, 16, 55
BALL, POST = 0.055, (-0.3, -0.45, 1.0)  # its radius, and the top of the post
STACK, SIDE = (-0.15, -2.9), 0.26
# The right wrist and its velocity, a frame; and the trunk's turn and bow in degrees.
KEYS = {
    1: ((-0.27, -0.03, 0.89, 0, 0), (0, 0, 0, 0, 0)),
    TAKE: ((-0.29, -0.3, 1.08, 8, 4), (0, 0, 0, 0, 0)),
    TAKE + 10: ((-0.29, -0.3, 1.08, 8, 4), (0, 0, 0, 0, 0)),
    38: ((-0.42, -0.08, 1.45, -15, 0), (-0.005, 0.035, 0.025, -3, 0)),
    49: ((-0.34, 0.34, 1.6, -40, -6), (0, 0, 0, 0, 0)),
    RELEASE: ((-0.24, -0.16, 1.76, 5, 6), (0.008, -0.16, 0.03, 11, 3)),
    62: ((-0.05, -0.55, 1.2, 30, 18), (0.01, 0.01, -0.05, 0, 0)),
    85: ((-0.27, -0.03, 0.89, 0, 0), (0, 0, 0, 0, 0)),
}


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    x, y, top = POST
    stage.add_collider(scene, "Post", box((0.06, 0.06, top), (x, y, top / 2)))
    shot = stage.add_mesh(scene, "Ball", ball(BALL), stage.RED, (x, y, top + BALL))
    settings.of(shot).is_prop, settings.of(shot).mass = True, 0.8
    for level in range(6):
        at = (*STACK, SIDE * (level + 0.5))
        crate = stage.add_mesh(
            scene, "Box", box([SIDE] * 3), (stage.AMBER, stage.IVORY)[level % 2], at
        )
        settings.of(crate).is_prop, settings.of(crate).mass = True, 0.15
    figure = build_mannequin(scene)
    animate(figure, FRAMES, _throw)
    api.setup(figure, reflexes=False)
    api.add_hold(figure, "hand.R", shot, TAKE, RELEASE)

    stage.add_camera(scene, (-6.4, -2.2, 1.6), (0, -1.9, 1.05), lens=42)
    return api.bake(scene)


def _throw(pose: Posture, time: float) -> None:
    values, slopes = map(np.array, zip(*KEYS.values(), strict=True))
    frame = np.array([min(1 + 30 * time, max(KEYS))])
    *wrist, twist, bow = spline(list(KEYS), values, slopes, frame)[0]
    pose.bend("spine", turn(bow / 2, yaw=twist / 2))
    pose.bend("chest", turn(bow / 2, yaw=twist / 2))
    pose.bend("upper_arm.L", turn(twist / 2, 26))
    pose.reach("hand.R", Vector(wrist), Vector((-1, 0.3, -0.6)))
