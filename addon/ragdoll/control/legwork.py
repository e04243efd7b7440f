"""Poses the hips and legs for the steps that a `Pendulum` takes."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..fitting.limbs import Anatomy
from ..maths import rotation as rot
from ..maths.easing import Follower, ease
from ..maths.pose import Pose
from ..maths.rotation import LEVEL, UP, Array
from .intent import Goal, Intent
from .pendulum import Layout, Pendulum, Stepper, Tracks
from .pinning import pin_body
from .senses import Senses

_PLANTED = (2.0, 0.1)  # force limits of a foot's pin, in weights: on the spot, and out of reach
_STRAIGHT, _SQUAT = 0.975, 0.6  # shares of a leg's length that it spans at most, and at least
_CROUCH, _CROUCH_HASTE = 0.04, 0.2  # legs by which it sinks in any case, from that haste on
_LOOK_AHEAD = 0.3  # times 1 / omega by which it sinks before the legs would be too short
_HEEL, _TRAILING = 0.6, (0.1, 0.5)  # radians that a heel lifts, from and at so many legs behind
_SINK_RATE, _HEEL_RATE = 7.0, 9.0  # times omega


class LegPosture(NamedTuple):
    sink: Follower  # of the hips
    heels: Follower  # (legs,)


class Legwork:
    def __init__(self, anatomy: Anatomy, stepper: Stepper, fps: float) -> None:
        self._anatomy, self._legs, self._stepper, self._fps = anatomy, anatomy.legs, stepper, fps
        self._lengths = np.array([leg.length for leg in anatomy.legs])
        self._toes = {i: toe for i, leg in enumerate(self._legs) for toe in leg.extremity[1:2]}

    def upright(self) -> LegPosture:
        return LegPosture(Follower.at_rest(), Follower.at_rest(len(self._legs)))

    def pose(
        self,
        posture: LegPosture,
        now: Pendulum,
        tracks: Tracks,
        world: Pose,
        feet: Pose,
        layout: Layout,
        senses: Senses,
        intent: Intent,
    ) -> LegPosture:
        """A foot that trails rolls onto its toes, and the hips sink until the legs reach."""
        omega, times = self._stepper.omega, intent.shares / self._fps
        hips, is_down = world.position[-1, [leg.hip for leg in self._legs]], layout.stands[0]
        longest = np.maximum(rot.length(hips - feet.position[-1]), _STRAIGHT * self._lengths)
        soon, ahead = now.offset + now.speed * _LOOK_AHEAD / omega, now.feet.copy()
        for index, swing in now.swings.items():
            ahead[index] = (ahead[index] + swing.goal) / 2

        soles = rot.multiply(rot.from_vector(tracks.tilts), feet.rotation)
        balls = rot.rotate(soles, self._balls)
        forward = rot.unit(balls[-1] * LEVEL)
        trailing = ease(rot.dot(soon - ahead, forward) / self._lengths, *_TRAILING) * is_down
        angles, heels = posture.heels.toward(_HEEL * trailing, _HEEL_RATE * omega, times)
        rolls = angles[..., None] * rot.cross(UP, forward)
        rolled = rot.from_vector(rolls)
        ankles = feet.position + balls - rot.rotate(rolled, balls)
        soles = rot.multiply(rolled, soles)
        if angles.any() and self._toes:
            intent.turn(list(self._toes.values()), -rolls[:, list(self._toes)])

        spans = hips + soon - ankles[-1] - ahead
        room = np.sqrt(
            np.maximum(longest**2 - rot.dot(spans, spans * LEVEL), (_SQUAT * longest) ** 2)
        )
        needed = (spans[:, 2] - room)[is_down].max(initial=-np.inf)
        crouch = (
            _CROUCH * self._stepper.leg * ease(self._stepper.haste(now.speed), 0, _CROUCH_HASTE)
        )
        floor = ahead[:, 2].min() if is_down.any() else 0.0
        depths, sink = posture.sink.toward(max(needed, -floor) + crouch, _SINK_RATE * omega, times)
        intent.target.position[:, 0] += tracks.offsets - UP * depths[:, None]
        intent.offset += tracks.offsets[0] - UP * depths[0]

        for index, leg in enumerate(self._legs):
            track = Pose(ankles[:, index] + tracks.feet[:, index], soles[:, index])
            track.position[:] += intent.foot_shifts.get(leg.hip, 0)
            intent.reach(Goal(leg, track.position, track.rotation))
            is_barred = any(c.is_wall and c.body in leg.bodies for c in senses.contacts)
            is_barred |= leg.hip in intent.foot_shifts
            if is_down[index] and leg.end is not None and not is_barred:
                pin_body(senses, intent, leg.foot, track, 1.0, _PLANTED, is_posed=True)
        return LegPosture(sink, heels)

    @cached_property
    def _balls(self) -> Array:
        """(legs, 3): on each foot, the point that it rolls over."""
        rest, balls = self._anatomy.rest, []
        for leg in self._legs:
            foot, toes = rest[leg.foot], leg.extremity[1:2]
            ball = rest.position[toes[0]] if toes else max(foot.apply(leg.sole), key=lambda p: p[0])
            balls.append(foot.inverse().apply(ball) * (leg.end is not None))
        return np.array(balls)
