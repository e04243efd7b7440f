"""A bus brakes: one rider hangs on to the pole, and two lean against it and step."""

import math

import numpy as np
from bpy.types import Object, Scene

from .. import api, settings
from ..ragdoll.report.report import Report
from ..scene.curves import write_keys
from . import motion, stage
from .mannequin import build_mannequin
from .meshes import box, rod

FRAMES = 135
SPEED = 4.6
BRAKING = (1.2, 2.25)  # the seconds between which it comes to a stop
DECK = 0.5  # the height of its floor
# Each one's place along the bus, its heading in degrees, and its Clumsiness.
RIDERS = {"Holder": (2.6, -90, 0.3), "Stepper": (1.2, 0, 0.1), "Clumsy": (-1.2, 180, 1.0)}
POLE = (-0.12, 2.32)


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene, size=80)
    bus = _add_bus(scene)
    frames = np.arange(1, FRAMES + 1)
    speeds = np.interp(frames / scene.render.fps, BRAKING, (SPEED, 0))
    path = np.outer(np.cumsum(speeds) - speeds[0], (0, -1 / scene.render.fps, 0))
    write_keys(bus, "location", frames, path + np.array([0, 0, DECK]))

    for name, (y, heading, clumsiness) in RIDERS.items():
        rider = build_mannequin(scene, name)
        rider.location, rider.rotation_euler.z = (0, y, DECK), math.radians(heading)
        motion.stand(rider, FRAMES)
        api.setup(rider)
        settings.of(rider).clumsiness = clumsiness
    grip = stage.add_object(scene, "Grip", at=(*POLE, 1.15))
    grip.parent = bus
    api.add_hold(scene.objects["Holder"], "hand.L", grip, 2)

    camera = stage.add_camera(scene, (-8.0, -1.5, 2.4), (0, -0.4, 1.3), lens=36)
    stage.track(camera, frames, path)
    return api.bake(scene)


def _add_bus(scene: Scene) -> Object:
    """Its near side and its roof are left off. Its origin is on its floor."""
    bus = stage.add_collider(scene, "Bus", box((2.4, 9.0, 0.2), (0, -0.5, -0.1)))
    stage.add_collider(scene, "Side", box((0.1, 9.0, 1.1), (1.2, -0.5, 0.55))).parent = bus
    fittings = rod((*POLE, 0), (*POLE, 2.1), 0.02) + rod((1.15, -4.9, 2.1), (1.15, 3.9, 2.1), 0.04)
    for y in np.linspace(-4.9, 3.9, 6).tolist():
        fittings += rod((1.15, y, 0), (1.15, y, 2.1), 0.04)
    for x, y in ((x, y) for x in (-1.1, 1.1) for y in (-3.6, 2.6)):
        fittings += rod((x - 0.12, y, -0.27), (x + 0.12, y, -0.27), DECK - 0.27, sides=32)
    stage.add_mesh(scene, "Wheels and Poles", fittings, stage.CHARCOAL).parent = bus
    return bus
