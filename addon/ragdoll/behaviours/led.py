"""A character that is led by the hand turns and walks along."""

import numpy as np

from ..control.behaviour import Reflex
from ..control.intent import Intent
from ..control.phase import UPRIGHT
from ..control.requests import Requests
from ..control.senses import Senses
from ..fitting.gait import travel
from ..legs.stance import Destination
from ..maths import rotation as rot
from ..maths.rotation import LEVEL
from ..model.shot import DOWN, Character, Shot

_EASY, _TAUT = 0.55, 0.1  # arms from under the shoulder to a hand at ease; more, to set off
_MOVING = 0.15  # arms a second from which the hand counts as being led
_AHEAD = 0.6  # seconds for which the hand is expected to keep moving


class Led(Reflex[bool]):
    """The state is True while the character walks along."""

    switch, phases = "balance", UPRIGHT

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        own = [(h, h.body, None) for h in character.holds if h.is_anchored]
        theirs = [
            (hold, hold.other_body, other)
            for other in shot.characters
            for hold in other.holds
            if hold.other == character.name
        ]
        self._hands = [
            (hold, arm, leader)
            for hold, body, leader in (*own, *theirs)
            for arm in self.anatomy.arms
            if body in arm.bodies and not hold.length
        ]

    def step(
        self, state: bool | None, senses: Senses, intent: Intent, ask: Requests
    ) -> bool | None:
        frame, pose = senses.frame, senses.pose
        for hold, arm, leader in self._hands if self.is_on(frame) else ():
            is_leading = leader is None or leader.directions.strength[frame] > DOWN
            if not (hold.is_on(frame) and is_leading) or travel(intent.course).any():
                continue
            hand, before, own = (
                arm.end_in(p).position for p in (pose, senses.last_pose, intent.course.pose)
            )
            reach = (hand - pose.position[arm.hip]) * LEVEL
            usual = rot.length((own - intent.course.pose.position[arm.hip]) * LEVEL)
            excess = rot.length(reach) - max(usual, _EASY * arm.length)
            speed = ((hand - before) * self.fps - senses.clip_velocity) * LEVEL
            is_moving = speed @ rot.unit(reach) > _MOVING * arm.length
            if excess > _TAUT * arm.length or (
                is_moving and (state or excess > -_EASY * arm.length / 2)
            ):
                if rot.length((hand - own) * LEVEL) < _TAUT * arm.length and not state:
                    continue
                place = senses.centre + rot.unit(reach) * excess + speed * _AHEAD * is_moving
                ask.destination = Destination(np.asarray(place), rot.unit(reach))
                ask.is_unsettled = True
                return True
        return None
