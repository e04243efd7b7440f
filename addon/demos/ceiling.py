"""A ceiling presses a standing figure into a crouch, and lets it back up."""

from bpy.types import Scene

from .. import api
from ..ragdoll.report.report import Report
from . import motion, stage
from .mannequin import build_mannequin
from .meshes import box, rod

FRAMES = 140
HEIGHTS = {1: 1.95, 50: 1.45, 75: 1.45, 120: 1.95}  # of the underside: 30 cm below the crown


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    ceiling = stage.add_collider(scene, "Ceiling", box((1.5, 1.5, 0.14), (0, 0, 0.07)))
    stage.add_mesh(
        scene, "Ram", rod((0, 0, 0.14), (0, 0, 3), 0.09), stage.CHARCOAL
    ).parent = ceiling
    stage.key_eased(ceiling, "location", HEIGHTS, axis=2)

    figure = build_mannequin(scene)
    motion.stand(figure, FRAMES, sway=0.3)
    api.setup(figure, reflexes=False)

    stage.add_camera(scene, (4.8, -3.6, 1.3), (0, 0, 1.08))
    return api.bake(scene)
