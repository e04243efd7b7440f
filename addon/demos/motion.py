"""The mannequin's animations. Each keys frames 1 to `frames`, at the scene's frame rate.

Travel is on the hips bone, toward -Y, so the object itself is free to be placed.
"""

import math
from dataclasses import dataclass

import numpy as np
from bpy.types import Object
from mathutils import Vector

from .mannequin import BONES
from .meshes import spline
from .posing import Posture, animate, turn

SIDES = {"L": 1, "R": -1}
SEAT_HEIGHT = 0.44
GRIP = (0.17, -0.46, 0.86)  # the left wrist of a seated figure that holds on

_ANKLE = Vector(BONES["foot.L"].head)
_BALL = Vector(BONES["toe.L"].head)
_HEEL = Vector((_ANKLE.x, 0.05, 0.0))


@dataclass(frozen=True)
class Gait:
    """Metres, seconds and degrees. A stride is two steps, and starts as the left foot lands."""

    speed: float
    stride_time: float
    stance: float  # the share of a stride for which a foot is down
    reach: float  # how far ahead of the hips a foot lands
    heel_strike: float
    heel_rises: float  # at this share of the stance
    push_off: float
    swing: tuple[tuple[float, ...], ...]  # a share of the swing, then as `_foot_path` returns
    crouch: float
    bounce: float
    lowest: float  # the share of a stride at which the hips are lowest
    lean: float
    twist: float
    arm_swing: float
    elbow: float


RUN = Gait(
    speed=3.0,
    stride_time=22 / 30,
    stance=0.33,
    reach=0.26,
    heel_strike=10,
    heel_rises=0.4,
    push_off=58,
    swing=((0.25, 0.5, 0.4, 100, 0), (0.53, 0.12, 0.39, 60, 0), (0.82, -0.31, 0.19, -2, 0)),
    crouch=0.056,
    bounce=0.032,
    lowest=0.14,
    lean=10,
    twist=9,
    arm_swing=38,
    elbow=88,
)
WALK = Gait(
    speed=1.2,
    stride_time=32 / 30,
    stance=0.6,
    reach=0.31,
    heel_strike=18,
    heel_rises=0.4,
    push_off=58,
    swing=((0.3, 0.21, 0.205, 50, -25), (0.68, -0.14, 0.118, 2, -5)),
    crouch=0.026,
    bounce=0.017,
    lowest=0.0,
    lean=2,
    twist=6,
    arm_swing=17,
    elbow=14,
)


def run(armature: Object, frames: int, in_place: bool = False) -> None:
    """Run at 3 m/s. At 30 frames a second a stride takes 22 frames."""
    animate(armature, frames, lambda pose, time: stride(pose, time, RUN, in_place))


def walk(armature: Object, frames: int, in_place: bool = False) -> None:
    """Walk at 1.2 m/s. At 30 frames a second a stride takes 32 frames."""
    animate(armature, frames, lambda pose, time: stride(pose, time, WALK, in_place))


def stand(armature: Object, frames: int, sway: float = 1.0) -> None:
    """Stand at ease, breathing and shifting weight every 4 s. With no `sway` it is a still pose."""

    def strike(pose: Posture, time: float) -> None:
        breath = sway * math.sin(math.tau * time / 4)
        pose.shift = Vector((0.012 * breath, -0.015, -0.006))
        pose.bend("hips", turn(roll=-breath))
        pose.bend("spine", turn(1, breath))
        pose.bend("chest", turn(-breath, 0.5 * breath))
        pose.orient("head", turn(2, yaw=4 * breath))
        for side, sign in SIDES.items():
            place_foot(pose, side, Vector((sign * 0.13, _ANKLE.y, _ANKLE.z)), splay=8)
            _swing_arm(pose, side, forward=-1 + breath, elbow=10, out=11)

    animate(armature, frames, strike)


def sit(armature: Object, frames: int, holding: bool = True) -> None:
    """Sit still on a seat of `SEAT_HEIGHT` above the origin, hands at `GRIP` or on the lap."""

    def strike(pose: Posture, _time: float) -> None:
        pose.shift = Vector((0, 0, SEAT_HEIGHT - 0.825))
        pose.bend("hips", turn(-6))
        pose.bend("spine", turn(8))
        pose.bend("chest", turn(5))
        pose.orient("head", turn())
        x, y, z = GRIP if holding else (0.14, -0.24, SEAT_HEIGHT + 0.22)
        for side, sign in SIDES.items():
            place_foot(pose, side, Vector((sign * 0.14, -0.52, _ANKLE.z)), splay=6)
            pose.reach(f"hand.{side}", Vector((sign * x, y, z)), pole=Vector((sign * 0.6, 0.4, -1)))

    animate(armature, frames, strike)


def stride(pose: Posture, time: float, gait: Gait, in_place: bool = False) -> None:
    """Strike the pose that `gait` has reached at `time`."""
    phase = time / gait.stride_time
    travel = 0.0 if in_place else -gait.speed * time
    dip = math.cos(2 * math.tau * (phase - gait.lowest))
    on_left = math.cos(math.tau * (phase - gait.stance / 2))

    def left_leads(delay: float = 0.0) -> float:
        return math.cos(math.tau * (phase - delay - gait.stance / 2 + 0.27))

    pose.shift = Vector((0.014 * on_left, travel, -gait.crouch - gait.bounce * dip))
    pose.orient("hips", turn(gait.lean, -3 * on_left, -gait.twist * left_leads()))
    pose.orient("spine", turn(gait.lean + dip, 0, 0.2 * gait.twist * left_leads()))
    pose.orient("chest", turn(gait.lean + 1.5 * dip, on_left, 1.2 * gait.twist * left_leads()))
    pose.orient("neck", turn(gait.lean + dip, 0, 0.5 * gait.twist * left_leads()))
    pose.orient("head", turn(0.3 * gait.lean + dip))
    for side, sign in SIDES.items():
        y, z, pitch, toe = _foot_path(gait, (phase + (side == "R") / 2) % 1)
        place_foot(pose, side, Vector((sign * 0.08, travel + y, z)), pitch, toe)
        forward = gait.arm_swing * (-sign * left_leads(0.02) - 0.2)
        elbow = gait.elbow - sign * 0.4 * gait.arm_swing * left_leads(0.07)
        _swing_arm(pose, side, forward, elbow, out=14)


def _foot_path(gait: Gait, phase: float) -> list[float]:
    """The ankle's y from the hips, its z, the foot's pitch and the toe's bend."""
    if phase <= gait.stance:
        return _planted(gait, phase)
    lifts, lands, tick = _planted(gait, gait.stance), _planted(gait, 0), 1e-3
    rows = [lifts, *([*row[1:]] for row in gait.swing), lands]
    knots = gait.stance + (1 - gait.stance) * np.array([0, *(row[0] for row in gait.swing), 1])
    slopes = np.array(np.gradient(rows, knots, axis=0))
    # Leave and meet the ground at the speed of the planted foot.
    slopes[0] = np.subtract(lifts, _planted(gait, gait.stance - tick)) / tick
    slopes[-1] = np.subtract(_planted(gait, tick), lands) / tick
    slopes[0, 3] = 0
    return list(spline(knots, rows, slopes, phase)[0])


def _planted(gait: Gait, phase: float) -> list[float]:
    """A foot on the ground rolls over its heel, lies flat, then rolls over its ball."""
    share = phase / gait.stance
    landing = max(0.0, 1 - share / 0.2) ** 2
    leaving = max(0.0, (share - gait.heel_rises) / (1 - gait.heel_rises)) ** 2
    pitch = gait.push_off * leaving - gait.heel_strike * landing
    pivot = _BALL if leaving else _HEEL
    ankle = pivot + turn(pitch) @ (_ANKLE - pivot)
    slid = gait.speed * gait.stride_time * phase - gait.reach
    return [ankle.y + slid, ankle.z, pitch, -max(pitch, 0.0)]


def place_foot(
    pose: Posture,
    side: str,
    ankle: Vector,
    pitch: float = 0.0,
    toe: float = 0.0,
    splay: float = 0.0,
) -> None:
    yaw = SIDES[side] * splay
    pose.reach(f"foot.{side}", ankle, pole=turn(yaw=yaw) @ Vector((0, -1, 0.2)))
    pose.orient(f"foot.{side}", turn(pitch, yaw=yaw))
    pose.bend(f"toe.{side}", turn(toe))


def _swing_arm(pose: Posture, side: str, forward: float, elbow: float, out: float) -> None:
    """Swing an arm that hangs `out` degrees from the body, and bend its elbow beyond rest."""
    sign = SIDES[side]
    at_rest = 20  # degrees from the body
    pose.bend(f"shoulder.{side}", turn(yaw=-sign * 0.1 * forward))
    inward = turn(yaw=-sign * 0.12 * elbow)
    pose.bend(f"upper_arm.{side}", turn(-forward, -sign * out) @ inward @ turn(roll=sign * at_rest))
    pose.bend(
        f"forearm.{side}", turn(roll=-sign * at_rest) @ turn(-elbow) @ turn(roll=sign * at_rest)
    )
