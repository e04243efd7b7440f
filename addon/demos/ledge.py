"""Two figures are shoved. One stops itself at a wall; the other goes over an edge, and hangs."""

from bpy.types import Scene

from .. import api
from ..ragdoll.report.report import Report
from . import motion, stage
from .blows import add_blow
from .mannequin import build_mannequin
from .meshes import box

FRAMES, HIT_FRAME = 135, 14
HEIGHT, EDGE_Y, WALL_Y = 3.6, 0.0, -2.4


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene).location.z = -HEIGHT
    scene.objects["Floor Tiles"].location.z = -HEIGHT
    stage.add_collider(scene, "Roof", box((3, 2.8, HEIGHT), (0, EDGE_Y - 1.4, -HEIGHT / 2)))
    stage.add_collider(scene, "Wall", box((3, 0.4, 2.2), (0, WALL_Y - 0.2, 1.1)), stage.AMBER)
    for name, place, way, speed in (
        ("Hanger", (0.7, EDGE_Y - 0.3, 0), (0, 1, 0), 6.0),
        ("Leaner", (0.7, WALL_Y + 0.8, 0), (0, -1, 0), 7.5),
    ):
        figure = build_mannequin(scene, name)
        figure.location = place
        motion.stand(figure, FRAMES)
        api.setup(figure)
        add_blow(scene, figure, "chest", HIT_FRAME, way, speed)

    stage.add_camera(scene, (9.0, 3.0, 1.2), (0.5, -0.8, -0.1), lens=42)
    return api.bake(scene)
