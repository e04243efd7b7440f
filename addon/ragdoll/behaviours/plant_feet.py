"""Keeps the feet that stand in the clip where they are, when the body is pushed."""

import numpy as np

from ..control.behaviour import Behaviour, Needs, Stage
from ..control.intent import Intent
from ..control.phase import FOLLOWING
from ..control.requests import Anchor, Requests
from ..control.senses import Senses
from ..fitting.gait import standing
from ..maths.easing import ease, slewed
from ..maths.rotation import Array
from ..model.course import Clip
from ..model.shot import Character, Mode

_PLANTED = (2.0, 0.1)  # force limits in weights: on the spot, and once it is out of reach
_TREAD = 0.002  # sizes by which a planted foot is aimed into the ground
_GRIP_TIME = 0.08  # seconds in which a foot takes hold
_PUSHED = 5e-4  # sizes from the clip, beyond which an untouched character needs its feet held
_IN_REACH = (0.22, 0.12)  # sizes from the clip at which the feet have let go; still hold fully
_ABLE = (0.4, 0.7)  # the strength at which the feet start to hold; hold fully


class PlantFeet(Behaviour[None]):
    stage, phases = Stage.LIMBS, FOLLOWING

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.bodies.anatomy.legs)

    @classmethod
    def needs(cls, character: Character) -> Needs:
        return Needs(frozenset(leg.foot for leg in character.bodies.anatomy.legs))

    def step(self, state: None, senses: Senses, intent: Intent, ask: Requests) -> None:
        astray, frame, muscles = intent.astray, senses.frame, intent.muscles
        if intent.rejoined < 1 or intent.support:
            return
        if not (intent.hits or senses.contacts or astray > _PUSHED):
            return
        controls, rise = self.character.controls, 1 / (_GRIP_TIME * self.fps)
        switch = self.character.directions.plant_feet[max(frame - int(1 / rise), 0) : frame + 1]
        taken = 1.0 if switch.all() else rise * switch[::-1].argmin()
        grips = np.minimum(intent.course.clip.derived(_grips)[intent.course.row], taken)
        aside = (astray**2 - min(astray, intent.crouch[1] / self.size) ** 2) ** 0.5
        grips *= ease(aside, *_IN_REACH) * ease(muscles.strength, *_ABLE)
        firmness = muscles.body_strength * (1 - controls.looseness[frame])
        for index, leg in enumerate(self.anatomy.legs):
            own = [contact for contact in senses.contacts if contact.body in leg.bodies]
            is_free = index not in intent.foot_shifts and not any(c.is_wall for c in own)
            grip = grips[index] * firmness[list(leg.segments)].min()
            if grip and is_free and controls.mode[frame, leg.foot] == Mode.MOTOR:
                track = intent.track(leg.foot)
                if any(contact.is_ground for contact in own):  # the ground may be above the clip's
                    above = senses.pose.position[leg.foot, 2] - track.position[0, 2]
                    track.position[:, 2] += max(above - _TREAD * self.size, 0)
                ask.anchors += (Anchor(leg.foot, track, _PLANTED, float(grip)),)


def _grips(clip: Clip) -> Array:
    """(rows, legs): a foot takes hold after it has landed, and lets go before it lifts."""
    stands, rise = clip.derived(standing), 1 / (_GRIP_TIME * clip.fps)
    return np.minimum(slewed(stands, rise), slewed(stands[::-1], rise)[::-1])
