"""Animated punches land: the other figure, whose clip only stands, reels and steps back."""

import math

from bpy.types import Scene
from mathutils import Vector

from .. import api
from ..ragdoll.maths.easing import ease
from ..ragdoll.report.report import Report
from . import motion, stage
from .mannequin import BONES, build_mannequin
from .posing import Posture, animate, turn

FRAMES = 120
VICTIM_Y = -0.74
# The side, the second at which the arm is out, and where its wrist is then, from the boxer's feet.
PUNCHES = [("L", 0.6, (0.0, -0.62, 1.58)), ("R", 1.9, (0.0, -0.66, 1.32))]
_OUT, _BACK = 0.1, 0.3  # seconds
_STEP, _STEP_TIMES = 0.16, {"L": 1.1, "R": 1.4}  # it follows up, a foot at a time
_STEP_TIME = 0.3


def build(scene: Scene) -> Report:
    stage.begin(scene, FRAMES)
    stage.add_floor(scene)
    boxer, victim = build_mannequin(scene, "Boxer"), build_mannequin(scene, "Victim")
    animate(boxer, FRAMES, _box)
    stage.paint(boxer.children[0], stage.AMBER)
    motion.stand(victim, FRAMES)
    victim.location.y, victim.rotation_euler.z = VICTIM_Y, math.pi
    for figure in (boxer, victim):
        api.setup(figure, reflexes=True, falls=False)

    stage.add_camera(scene, (4.6, -1.4, 1.5), (0, -0.6, 0.95))
    return api.bake(scene)


def _box(pose: Posture, time: float) -> None:
    steps = {side: ease(time, start, start + _STEP_TIME) for side, start in _STEP_TIMES.items()}
    reach = {
        side: ease(time, at - _OUT, at) * ease(time, at + _BACK, at) for side, at, _ in PUNCHES
    }
    ahead = Vector((0, -_STEP * sum(steps.values()) / 2, 0))
    pose.shift = ahead + Vector((0, -0.06 * max(reach.values()), -0.06))
    pose.bend("spine", turn(6, yaw=14 * (reach["R"] - reach["L"])))
    pose.bend("chest", turn(2, yaw=14 * (reach["R"] - reach["L"])))
    pose.orient("head", turn(6))
    for side, _, target in PUNCHES:
        sign, step = motion.SIDES[side], steps[side]
        height = BONES["foot.L"].head[2] + 0.2 * step * (1 - step)
        ankle = Vector((0.15 * sign, 0.08 - 0.17 * sign - _STEP * step, height))
        motion.place_foot(pose, side, ankle, splay=10)
        wrist = ahead + Vector((0.15 * sign, -0.26, 1.3)).lerp(Vector(target), reach[side])
        pose.reach(f"hand.{side}", wrist, pole=Vector((0.5 * sign, 0.2, -1)))
