"""A falling character reaches for the ground, bends its knees and keeps its head up.

Only its own joints do that: the root has no motor. In a long fall the limbs keep working.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..control.behaviour import Reflex
from ..control.intent import Intent
from ..control.motors import Springs
from ..control.phase import Phase
from ..control.requests import Joints, Requests
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.limb_ik import reach_together
from ..maths.pose import Pose
from ..maths.rotation import LEVEL, UP, Array
from ..model.shot import Character, Shot

# Torque limits, in weights times sizes. The limits for following a clip only hold a limb out level.
_ARM, _LEG, _BACK, _NECK, _SLIGHT = 0.08, 0.06, 0.18, 0.06, 0.008
_GIVE, _DAMPING = 0.5, 0.2  # radians of error at which a joint is at its limit; seconds
_ONSET, _ARM_LAG, _LEG_LAG = 0.1, 0.07, 0.1  # seconds: to brace; the targets' lag in arms, in legs
_RIGHTING, _CURL = 1.4, 0.5  # share of the trunk's tilt that is bent back; radians a joint at most
_FORWARD_CURL = 0.45  # the share of that in a forward fall, or the chest would land propped up
_SQUAT, _SIT = 0.22, 0.35  # legs by which the feet come up; by which they stay behind the fall
_OUT, _STRETCH = 0.45, 0.9  # how far hands go out, for 1 ahead and 1 down; share of arm's length
_LEGS_HOLD, _RELAX = 0.4, 1.2  # seconds after landing in which the legs let go; then all the rest
_LOW, _SLOW = 0.3, 0.15  # landed: under these sizes over the ground, and sizes a second
_STRAIGHT_DOWN = 0.02  # sizes aside, under which a fall has no clear direction
_LONGEST = 1.5  # seconds of touching something, after which a body has landed however it lies
_HIGH = (0.9, 1.5)  # sizes over the ground from which the limbs start to pedal; pedal fully
_PEDAL_HERTZ, _PEDAL = 1.6, 0.4  # the pedalling's frequency; its radius, in limbs


@dataclass(frozen=True)
class Fall:
    start: Pose  # in joint space
    turns: Array  # (bodies, 4): the targets
    origin: Array  # the centre of mass when the fall began
    way: Array  # the level direction of the fall
    age: float = 0.0
    touched: float = 0.0  # seconds
    landed: float = 0.0


class Brace(Reflex[Fall]):
    switch, phases, priority = "brace", frozenset({Phase.FALLING}), 1

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        anatomy, count = self.anatomy, len(self.bodies)
        self._is_leg = np.isin(np.arange(count), [b for leg in anatomy.legs for b in leg.bodies])
        self._spine = [*anatomy.trunk[1:], *anatomy.neck]
        self._limits = np.zeros(count)  # hair and tails have no muscles to brace with
        for limbs, limit in ((anatomy.arms, _ARM), (anatomy.legs, _LEG)):
            for limb in limbs:
                self._limits[list(limb.bodies)] = _SLIGHT
                self._limits[list(limb.bodies[: limb.bodies.index(limb.segments[-1]) + 1])] = limit
        self._limits[list(anatomy.trunk)], self._limits[list(anatomy.neck)] = _BACK, _NECK
        self._limits *= character.weight * self.size
        self._least = np.nan_to_num(self.bodies.limits[..., 0], nan=-3.0)
        self._most = np.nan_to_num(self.bodies.limits[..., 1], nan=3.0)

    def step(
        self, state: Fall | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Fall | None:
        if not self.is_on(senses.frame):
            return None
        if state and state.landed > _LEGS_HOLD + _RELAX:
            return state
        joints, span = senses.joints, 1 / self.fps
        state = state or Fall(joints, joints.rotation, senses.centre, np.zeros(3))
        height = (senses.centre[2] - senses.floor) / self.size
        state = self._watched(state, senses, height)
        goal = self._pose(state, senses, ease(height, *_HIGH))
        shares = 1 - np.exp(-span / np.where(self._is_leg, _LEG_LAG, _ARM_LAG))
        rows = rot.mix(state.turns[None], goal[None], shares * intent.shares[:, None])
        ask.rotations = Joints(list(range(1, len(self.bodies))), rows[:, 1:])

        effort = ease(state.age, 0, _ONSET) * ease(state.landed, _LEGS_HOLD + _RELAX, _LEGS_HOLD)
        will = np.where(self._is_leg, ease(state.landed, _LEGS_HOLD, 0), effort) ** 2
        limits = self._limits * effort**0.5 * np.where(self._is_leg, 0.1 + 0.9 * will, 1)
        limits = limits * intent.muscles.body_strength
        # The damping lasts longer than the stiffness, and lays the head down gently.
        ask.springs = Springs(will * limits / _GIVE, _DAMPING * limits / _GIVE, limits)
        return replace(state, turns=rows[-1])

    def _watched(self, state: Fall, senses: Senses, height: float) -> Fall:
        span, way = 1 / self.fps, state.way
        touched = (state.touched + span) * bool(senses.contacts or state.landed)
        has_dropped = height < _LOW or state.origin[2] - senses.centre[2] > _LOW * self.size
        is_stopped = bool(senses.contacts) and abs(senses.velocity[2]) < _SLOW * self.size
        has_settled = has_dropped and is_stopped and state.age > 3 * _ONSET
        has_landed = state.landed or touched > _LONGEST or has_settled
        if not has_landed:
            way = (senses.centre - state.origin + 2 * _ONSET * senses.velocity) * LEVEL
            way /= max(float(rot.length(way)), _STRAIGHT_DOWN * self.size)
        is_down = has_landed and height < _HIGH[0]
        is_folded = touched < 2 * _LONGEST and self._is_folded(senses.pose)
        landed = state.landed + span if is_down and not is_folded else 0.0
        return replace(state, way=way, age=state.age + span, touched=touched, landed=landed)

    def _is_folded(self, pose: Pose) -> bool:
        """Whether the body lies on its back, knees over chest. If it let go, it would stay so."""
        front, _, top = rot.to_matrix(self.anatomy.turn(pose)).T
        thighs = np.array(
            [np.diff(pose.position[list(leg.segments[:2])], axis=0)[0] for leg in self.anatomy.legs]
        )
        return bool(len(thighs) == 2 and front[2] > 0 and (rot.unit(thighs) @ top).max() > 0)

    def _pose(self, state: Fall, senses: Senses, airborne: float) -> Array:
        """(bodies, 4): the joints' goals, within their limits."""
        anatomy, actual, way, joints = self.anatomy, senses.pose, state.way, state.start.copy()
        front, left, top = rot.to_matrix(anatomy.turn(actual)).T
        forward = float(rot.unit(rot.cross(left, UP)) @ way)
        # One rule tucks the chin in a fall backward, and lifts it in one forward.
        axis = rot.cross(top, UP) + rot.cross(way, UP) * max(top[2], 0) / 2
        tilt = np.arctan2(rot.length(axis), top[2])
        curl = min(_RIGHTING * tilt / max(len(self._spine), 1), _CURL)
        curl *= 1 - (1 - _FORWARD_CURL) * max(forward, 0)
        local = rot.rotate(rot.inverse(actual.rotation[self._spine]), rot.unit(axis) * curl)
        joints.rotation[self._spine] = rot.multiply(
            joints.rotation[self._spine], rot.from_vector(local)
        )
        limbs = [*anatomy.arms, *anatomy.legs]
        sides, hips = np.array([[limb.side] for limb in limbs]), [limb.hip for limb in limbs]
        phases = 2 * np.pi * (_PEDAL_HERTZ * state.age + sides / 4)
        pedals = _PEDAL * airborne * (np.cos(phases) * front + np.sin(phases) * top)
        hands = way + (_OUT + airborne) * sides * left - UP * (1 - airborne) + 2 * pedals
        feet = -_SIT * forward * front - (1 - _SQUAT) * top - pedals / 2 + sides * left / 10
        spans = np.where(self._is_leg[hips, None], feet, _STRETCH * rot.unit(hands))
        goals = actual.position[hips] + spans * [[limb.length] for limb in limbs]
        reach_together(limbs, joints, goals, None, actual[[limb.trunk[-1] for limb in limbs]])
        angles = np.clip(rot.axis_angles(joints.rotation), self._least, self._most)
        return rot.from_axis_angles(angles)
