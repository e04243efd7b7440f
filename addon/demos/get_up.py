"""Two figures are floored, on the back and on the face. Each gets up on its own hands and feet."""

from bpy.types import Scene

from .. import api, settings
from ..ragdoll.report.report import Report
from . import motion, stage
from .blows import add_blow
from .mannequin import build_mannequin

FRAMES = 255
HIT_FRAME = 16
# The name, the place, the direction of the blow, and the seconds for getting up.
FIGURES = [
    ("Careful", (-1.0, -0.9, 0), (0.1, 1, 0), 0.0),
    ("Brisk", (1.0, 0.9, 0), (0, -1, 0), 2.4),
]


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    for name, place, direction, seconds in FIGURES:
        figure = build_mannequin(scene, name)
        figure.location = place
        motion.stand(figure, FRAMES)
        api.setup(figure, reflexes=True, falls=False)
        own = settings.of(figure)
        own.knock_down, own.knock_down_speed, own.down_time = True, 0.5, 1.8
        own.get_up_time = seconds
        add_blow(scene, figure, "chest", HIT_FRAME, direction, 6.0)

    stage.add_camera(scene, (4.4, -4.7, 2.2), (0, 0, 0.7))
    return api.bake(scene)
