"""A runner clips a post and hits a wall, while the animation, in red, goes through both."""

import numpy as np
from bpy.types import Scene

from .. import api, settings
from ..ragdoll.report.report import Report
from . import motion, stage
from .mannequin import build_mannequin
from .meshes import box, rod
from .rigging import add_animated_twin

FRAMES = 105
WALL_Y = -5.6  # the face that is hit
POST = (0.32, -2.3)
POST_RADIUS, POST_HEIGHT = 0.09, 1.25
LANE = -1.3  # of the red runner


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    stage.add_collider(scene, "Wall", box((2.9, 0.2, 2.2)), at=(LANE / 2, WALL_Y - 0.1, 1.1))
    for lane in (0, LANE):
        post = rod((0, 0, 0), (0, 0, POST_HEIGHT), POST_RADIUS, sides=24)
        stage.add_collider(scene, "Post", post, at=(POST[0] + lane, POST[1], 0))

    runner = build_mannequin(scene, "Runner")
    motion.run(runner, FRAMES)
    add_animated_twin(scene, runner, (LANE, 0, 0))
    api.setup(runner, reflexes=True, falls=False)
    own = settings.of(runner)
    own.knock_down, own.awareness = True, False

    camera = stage.add_camera(scene, (5.0, 1.3, 2.1), (0, -0.6, 0.9), lens=42)
    frames = np.arange(1, FRAMES + 1)
    stage.track(camera, frames, np.outer(stage.eased({-25: 0.9, 75: -5.2}, frames), (0, 1, 0)))
    return api.bake(scene)
