"""Two riders hold on over a bumpy road: one sits stiff, and the other, in amber, sways loose."""

import numpy as np
from bpy.types import Object, Scene
from numpy.typing import ArrayLike

from .. import api
from ..ragdoll.report.report import Report
from ..scene.curves import write_keys
from . import motion, stage
from .mannequin import build_mannequin
from .meshes import Array, ball, box, prism, rod

FRAMES = 150
SPEED = 3.0
SEATS = {"Stiff Rider": (-0.42, 0.15), "Loose Rider": (0.42, 0.85)}  # x, and looseness
# Where a bump is, and how high under the left and the right wheels.
BUMPS = [(-2.6, 0.16, 0.16), (-5.6, 0.2, 0), (-7.9, 0, 0.2), (-10.6, 0.16, 0.16)]
_BUMP_LENGTH = 1.3
_BUMP_COLOR = (0.5, 0.4, 0.28)
_WHEEL_RADIUS = 0.3
_WHEELS = np.array([(x, y) for x in (0.95, -0.95) for y in (-0.95, 0.45)])


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene, size=80)
    _add_bumps(scene)
    cart = _add_cart(scene)
    frames = np.arange(1, FRAMES + 1)
    travel = -SPEED * (frames - 1) / scene.render.fps
    _drive(cart, frames, travel)

    for name, (x, looseness) in SEATS.items():
        rider = build_mannequin(scene, name)
        rider.parent, rider.location = cart, (x, 0, 0.05)
        motion.sit(rider, 1)
        if x > 0:
            stage.paint(rider.children[0], stage.AMBER)
        api.setup(rider, reflexes=False)
        legs = [*api.limb(rider, "thigh.L"), *api.limb(rider, "thigh.R")]
        api.set_bones(rider, ["hips", *legs], mode="KEYFRAMED")
        api.set_bones(rider, api.limb(rider, "spine"), looseness=looseness)
        api.set_bones(rider, ["neck", "head"], looseness=0.15)  # or the head lolls
        api.set_bones(rider, ["hand.L", "hand.R"], mode="PINNED")

    camera = stage.add_camera(scene, (3.3, -5.2, 2.1), (0, -0.2, 0.85))
    stage.track(camera, frames, np.outer(travel, (0, 1, 0)))
    return api.bake(scene)


def _road(x: float, y: Array) -> Array:
    """The height of the road under the wheels on the side of `x`."""
    places, lefts, rights = np.transpose(BUMPS)
    across = np.clip((y[:, None] - places) / _BUMP_LENGTH, -0.5, 0.5)
    return np.asarray(np.cos(np.pi * across) ** 2 @ (lefts if x > 0 else rights))


def _drive(cart: Object, frames: ArrayLike, travel: Array) -> None:
    """Key the cart on the plane that best fits the road under its wheels."""
    heights = np.array([_road(x, travel + y) for x, y in _WHEELS])
    plane = np.column_stack([np.ones(4), _WHEELS])
    lift, across, along = np.linalg.pinv(plane) @ heights
    zero = np.zeros_like(travel)
    write_keys(cart, "location", frames, np.column_stack([zero, travel, lift + _WHEEL_RADIUS]))
    write_keys(cart, "rotation_euler", frames, np.arctan(np.column_stack([along, -across, zero])))


def _add_bumps(scene: Scene) -> None:
    for place, *heights in BUMPS:
        y = place + np.linspace(-0.5, 0.5, 17) * _BUMP_LENGTH
        for x, height in zip((0.95, -0.95), heights, strict=True):
            if height:
                hump = prism(list(zip(y, _road(x, y), strict=True)), 0.6)
                stage.add_mesh(scene, "Bump", hump, _BUMP_COLOR, (x, 0, 0))


def _add_cart(scene: Scene) -> Object:
    """The cart's origin is between its riders, at the height of the axles."""
    deck = box((1.6, 1.9, 0.1), (0, -0.25, 0))
    bench = box((1.5, 0.45, motion.SEAT_HEIGHT), (0, 0, 0.05 + motion.SEAT_HEIGHT / 2))
    cart = stage.add_mesh(scene, "Cart", deck + bench, stage.BLUE)
    y, z = motion.GRIP[1] - 0.08, motion.GRIP[2] + 0.025
    fittings = rod((-0.76, y, z), (0.76, y, z), 0.02)
    for x in (-0.76, 0.76):
        fittings += rod((x, y - 0.35, 0), (x, y, z), 0.02) + ball(0.024, (x, y, z))
    for x, y in _WHEELS:
        fittings += rod((x - 0.1, y, 0), (x + 0.1, y, 0), _WHEEL_RADIUS, sides=32)
    stage.add_mesh(scene, "Wheels and Rail", fittings, stage.CHARCOAL).parent = cart
    return cart
