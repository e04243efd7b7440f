"""A hopping creature's tail and ears follow through, beside the stiff animation in red."""

import math
from itertools import pairwise

import numpy as np
from bpy.types import Object, Scene
from mathutils import Vector

from .. import api
from ..ragdoll.report.report import Report
from . import stage
from .meshes import ball, tube
from .posing import Posture, animate, turn
from .rigging import (
    Bone,
    Part,
    add_animated_twin,
    add_armature,
    add_skin,
    chain_weights,
    with_right_side,
)

FRAMES = 225
TAIL = [f"tail.{number}" for number in range(1, 6)]
EARS = ["ear.L", "ear_tip.L", "ear.R", "ear_tip.R"]
_HOPS, _HOP_TIME, _HOP_LENGTH, _HOP_HEIGHT, _START = 4, 0.7, 0.8, 0.35, 0.3
_TAIL_JOINTS = [(0, 0.18 + 0.14 * index, 0.22 + 0.05 * index) for index in range(len(TAIL) + 1)]


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    creature = _add_creature(scene)
    animate(creature, FRAMES, _hop)
    add_animated_twin(scene, creature, (-1.0, -1.0, 0))

    api.setup(creature, reflexes=False)
    api.only_these(creature, TAIL + EARS)

    camera = stage.add_camera(scene, (3.8, -1.3, 1.4), (0, -0.25, 0.52))
    frames = np.arange(1, FRAMES + 1)
    travel = stage.eased({0: 0, 105: -_HOPS * _HOP_LENGTH}, frames)
    stage.track(camera, frames, np.outer(travel, (0, 1, 0)))
    return api.bake(scene)


def _hop(pose: Posture, time: float) -> None:
    """Hop along, stop, and look from side to side. Only the body is animated."""
    done, phase = divmod(min(max((time - _START) / _HOP_TIME, 0), _HOPS), 1)
    arc = math.sin(math.pi * phase) ** 2
    travel = done + phase - 0.8 * math.sin(math.tau * phase) / math.tau
    pose.shift = Vector((0, -_HOP_LENGTH * travel, _HOP_HEIGHT * arc))
    yaw = stage.eased({100: 0, 108: 45, 118: 45, 126: 0}, 30 * time)[0]
    pose.bend("body", turn(-14 * math.sin(math.tau * phase) * arc, yaw=yaw))


def _add_creature(scene: Scene) -> Object:
    bones = {
        "body": Bone("", (0, 0, 0.22), (0, 0, 0.44)),
        "ear.L": Bone("body", (0.08, -0.06, 0.44), (0.11, -0.05, 0.6)),
        "ear_tip.L": Bone("ear.L", (0.11, -0.05, 0.6), (0.14, -0.04, 0.78)),
    }
    for name, parent, ends in zip(TAIL, ["body", *TAIL], pairwise(_TAIL_JOINTS), strict=False):
        bones[name] = Bone(parent, *ends)
    creature = add_armature(scene, "Creature", with_right_side(bones))

    widths = [(0.42, 0.02), (0.5, 0.035), (0.62, 0.055), (0.73, 0.04), (0.78, 0.005)]
    ear = tube([(0.08 + 0.18 * (z - 0.44), -0.05, z, r, r / 2) for z, r in widths], steps=4)
    radii = [0.03, 0.05, 0.075, 0.085, 0.06, 0.004]
    tail = tube([(*at, r, r) for at, r in zip(_TAIL_JOINTS, radii, strict=True)], "Y", steps=5)
    joints = [(y - 0.07, y + 0.07) for _, y, _ in _TAIL_JOINTS[1:-1]]
    on_body = {"body": 1.0}
    left = [
        Part(ear, chain_weights(ear.vertices[:, 2], EARS[:2], [(0.54, 0.66)])),
        Part(ball((0.06, 0.11, 0.035), (0.11, -0.08, 0.035)), on_body),
        Part(ball((0.024, 0.024, 0.034), (0.09, -0.17, 0.33)), on_body, dark=True),
    ]
    middle = [
        Part(ball((0.2, 0.22, 0.225), (0, 0, 0.245), sides=32), on_body),
        Part(ball(0.024, (0, -0.222, 0.27)), on_body, dark=True),
        Part(tail, chain_weights(tail.vertices[:, 1], TAIL, joints)),
    ]
    add_skin(scene, creature, [*middle, *left, *(part.mirrored() for part in left)])
    return creature
