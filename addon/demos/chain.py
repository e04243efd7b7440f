"""Four links strive to match a handle's rotation, until a limit or an obstacle stops them."""

import math

from bpy.types import Object, Scene

from .. import api
from ..ragdoll.report.report import Report
from . import stage
from .meshes import ball, box, rod, tube
from .rigging import Bone, Part, add_armature, add_skin

FRAMES = 180
LINKS = [f"link.{number}" for number in range(1, 5)]
LENGTH = 0.4
LIMIT = math.radians(30)
OBSTACLE, OBSTACLE_RADIUS = (0.42, 0.95), 0.16  # y and z
# Degrees from upright: within reach, beyond the limits, then toward the obstacle.
TILTS = {1: 0, 25: 25, 35: 25, 65: 120, 80: 120, 130: -80, 150: -80, 175: 0}


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    obstacle = rod((-0.5, 0, 0), (0.5, 0, 0), OBSTACLE_RADIUS, sides=32)
    stage.add_collider(scene, "Obstacle", obstacle, at=(0, *OBSTACLE))
    handle = _add_handle(scene)

    chain = _add_chain(scene)
    api.setup(chain, reflexes=False)
    api.set_bones(chain, LINKS, is_body=True)
    api.set_bones(chain, LINKS[:1], mode="KEYFRAMED")
    api.set_bones(
        chain, LINKS[1:], rotation_target=handle, joint="BALL", bend_min=-LIMIT, bend_max=LIMIT
    )
    api.set_bones(chain, LINKS[1:], side_min=-LIMIT, side_max=LIMIT)

    stage.add_camera(scene, (5.0, -0.6, 1.4), (0, -0.6, 0.82))
    return api.bake(scene)


def _add_chain(scene: Scene) -> Object:
    bones, parts = {}, []
    profile = [(0.04, 0.03), (0.07, 0.075), (0.2, 0.085), (0.33, 0.075), (0.36, 0.03)]
    link = tube([(0, 0, z, r, r) for z, r in profile], sides=24, steps=3, squareness=0.3)
    for index, name in enumerate(LINKS):
        head = (0, 0, index * LENGTH)
        bones[name] = Bone(LINKS[index - 1] if index else "", head, (0, 0, head[2] + LENGTH))
        parts.append(Part(link.moved(head), {name: 1.0}))
        joint = ball(0.06, head) if index else box((0.3, 0.3, 0.05), (0, 0, 0.025))
        parts.append(Part(joint, {name: 1.0}, dark=True))
    chain = add_armature(scene, "Chain", bones)
    add_skin(scene, chain, parts)
    return chain


def _add_handle(scene: Scene) -> Object:
    """An arrow along its own Y axis, as a bone is."""
    sections = [(0, 0.025), (0.35, 0.025), (0.35, 0.075), (0.55, 0.002)]
    arrow = tube([(0, y, 0, r, r) for y, r in sections], "Y") + ball(0.06)
    handle = stage.add_mesh(scene, "Handle", arrow, stage.RED, (0, -1.6, 0.95))
    tilts = {frame: math.radians(90 + tilt) for frame, tilt in TILTS.items()}
    stage.key_eased(handle, "rotation_euler", tilts, axis=0)
    return handle
