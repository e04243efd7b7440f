"""Keeps the feet that stand in the clip where they are, when the body is pushed."""

import numpy as np

from ..control.behaviour import Behaviour, Needs
from ..control.intent import Intent
from ..control.pinning import pin_body
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.easing import ease, slewed
from ..maths.rotation import Array
from ..model.course import Clip
from ..model.shot import Character, Mode, Shot

_PLANTED = (2.0, 0.1)  # force limits in weights: on the spot, and once it is out of reach
_TREAD = 0.002  # sizes by which a planted foot is aimed into the ground
_LOW = (0.04, 0.02)  # sizes above the lowest body: where a foot starts to stand, and stands fully
_STILL = (0.5, 0.25)  # sizes a second, likewise
_GRIP_TIME = 0.08  # seconds in which a foot takes hold
_PUSHED = 5e-4  # sizes from its clip, from which an untouched character needs its feet held
_IN_REACH = (0.22, 0.12)  # sizes from its clip: where the feet have let go, and still hold fully
_ABLE = (0.4, 0.7)  # the strength with which they start to hold, and hold fully


def planted(senses: Senses, intent: Intent) -> Array:
    """(legs,): 1 while the clip stands still on that foot, and Plant Feet is on."""
    course, frame = intent.course, senses.frame
    rise = 1 / (_GRIP_TIME * course.clip.fps)
    switch = senses.character.directions.plant_feet[max(frame - int(1 / rise), 0) : frame + 1]
    taken = 1.0 if switch.all() else rise * switch[::-1].argmin()
    return np.asarray(np.minimum(course.clip.derived(_standing)[course.row], taken))


def _standing(clip: Clip) -> Array:
    """(rows, legs)."""
    character, size = clip.character, clip.character.size
    bottoms = character.heights(character.motion)[..., 0]
    feet = bottoms[:, [leg.foot for leg in character.legs]]
    clearance = (feet - bottoms.min(1, keepdims=True)) / size
    ankles = [character.motion[:, leg.knee].apply(leg.ankle) for leg in character.legs]
    speed = rot.length(np.gradient(np.stack(ankles, 1), axis=0)) * clip.fps / size
    return slewed(ease(clearance, *_LOW) * ease(speed, *_STILL), 1 / (_GRIP_TIME * clip.fps))


class Plant(Behaviour[None]):
    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        self._limbs = self.bodies.limbs()

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.legs)

    @classmethod
    def needs(cls, character: Character) -> Needs:
        return Needs(frozenset(leg.foot for leg in character.legs))

    def step(self, state: None, senses: Senses, intent: Intent) -> None:
        astray = intent.astray
        if intent.rejoined < 1 or not (intent.hits or senses.contacts or astray > _PUSHED):
            return
        controls, frame, muscles = self.character.controls, senses.frame, intent.muscles
        aside = (astray**2 - min(astray, intent.crouch[1] / self.size) ** 2) ** 0.5
        hold = ease(aside, *_IN_REACH) * ease(muscles.strength, *_ABLE)
        firmness = (muscles.body_strength * (1 - controls.looseness[frame])).tolist()
        barred = {self._limbs[contact.body] for contact in senses.contacts if contact.is_wall}
        for leg, stands in zip(self.character.legs, planted(senses, intent), strict=True):
            grip = stands * (hold * min(firmness[leg.hip], firmness[leg.knee]))
            grip *= not any(
                leg.foot in goal.limb.segments or leg.foot == goal.limb.foot
                for goal in intent.goals.values()
            )
            if grip and leg.hip not in barred and controls.mode[frame, leg.foot] == Mode.MOTOR:
                track = intent.track(leg.foot)
                if self._limbs[leg.foot] in senses.support:  # the ground may be above the clip's
                    rise = senses.pose.position[leg.foot, 2] - track.position[0, 2]
                    track.position[:, 2] += max(rise - _TREAD * self.size, 0)
                pin_body(senses, intent, leg.foot, track, grip, _PLANTED)
