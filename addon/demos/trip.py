"""A plain run cycle trips on a bar, breaks its fall, gets up and runs on."""

import numpy as np
from bpy.types import Scene

from .. import api, settings
from ..ragdoll.planning.smoothing import blurred
from ..ragdoll.report.report import Report
from . import motion, stage
from .mannequin import build_mannequin
from .meshes import box

FRAMES = 210
BAR_Y, BAR_HEIGHT = -2.9, 0.32
_CAMERA_LAG = 8  # frames


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    stage.add_collider(scene, "Bar", box((1.8, 0.06, 0.06)), at=(0, BAR_Y, BAR_HEIGHT))
    for x in (-0.9, 0.9):
        post = box((0.08, 0.08, BAR_HEIGHT + 0.08))
        stage.add_mesh(scene, "Post", post, stage.BLUE, at=(x, BAR_Y, BAR_HEIGHT / 2 + 0.04))

    runner = build_mannequin(scene, "Runner")
    motion.run(runner, FRAMES)
    api.setup(runner, reflexes=True, falls=False)
    own = settings.of(runner)
    own.knock_down, own.down_time, own.get_up_time = True, 1.4, 2.4

    report = api.bake(scene)
    camera = stage.add_camera(scene, (5.0, -1.2, 1.5), (0, 0, 0.8), lens=48)
    frames, rig, way = range(1, FRAMES + 1), own.physics_rig, []
    for frame in frames:
        scene.frame_set(frame)
        way.append(rig.pose.bones["hips"].head.y)
    stage.track(camera, frames, np.outer(blurred(np.array(way), _CAMERA_LAG), (0, 1, 0)))
    return report
