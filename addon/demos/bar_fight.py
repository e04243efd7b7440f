"""Three blows in a bar: one spins a man round, one sends him into a table, one floors another."""

import math
from itertools import product

from bpy.types import Scene

from .. import api, settings
from ..ragdoll.report.report import Report
from . import motion, stage
from .blows import add_blow
from .mannequin import build_mannequin
from .meshes import box

FRAMES = 240
TABLE = (-0.9, 1.5, 0.72)  # the middle of its top
WOOD: stage.Color = (0.42, 0.25, 0.12)
# Who is struck, where, on which frame, in which direction and how fast.
BLOWS = [
    ("Regular", "upper_arm.L", 20, (0, 1, 0), 12.0),
    ("Regular", "chest", 70, (0, 1, 0), 9.0),
    ("Stranger", "chest", 45, (0.1, 1, 0), 17.0),
]


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    _add_furniture(scene)
    for name, x, heading in (("Regular", -0.9, 0), ("Stranger", 1.1, -15)):
        figure = build_mannequin(scene, name)
        figure.location.x, figure.rotation_euler.z = x, math.radians(heading)
        motion.stand(figure, FRAMES)
        api.setup(figure)
        settings.of(figure).down_time = 1.2
    stage.paint(scene.objects["Stranger"].children[0], stage.AMBER)
    for name, bone, frame, direction, speed in BLOWS:
        add_blow(scene, scene.objects[name], bone, frame, direction, speed)

    stage.add_camera(scene, (1.6, -4.8, 2.3), (0.2, 1.0, 0.8), lens=42)
    return api.bake(scene)


def _add_furniture(scene: Scene) -> None:
    x, y, top = TABLE
    stage.add_collider(scene, "Table", box((1.3, 0.8, 0.06), (0, 0, -0.03)), WOOD, TABLE)
    for across, along in product((-0.55, 0.55), (-0.3, 0.3)):
        leg = box((0.06, 0.06, top - 0.06), (0, 0, top / 2 - 0.03))
        stage.add_collider(scene, "Table Leg", leg, WOOD, (x + across, y + along, 0))
    stage.add_collider(scene, "Bar", box((5.0, 0.6, 1.1)), WOOD, (0.5, 3.6, 0.55))
    stool = stage.add_mesh(scene, "Stool", box((0.35, 0.35, 0.6)), stage.BLUE, (1.5, 1.9, 0.3))
    own = settings.of(stool)
    own.is_prop, own.mass = True, 4.0
