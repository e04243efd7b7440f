"""What makes a character leave its clip, and stand on its own feet."""

import numpy as np

from ..legs.build import Build
from ..legs.guide import can_be_followed, is_on_its_feet
from ..maths import rotation as rot
from ..maths.rotation import LEVEL, Array
from ..model.shot import EARTH_GRAVITY, Mode, Shot
from .footing import ground_motion
from .intent import Intent
from .senses import Senses

_FELT = 2e-3  # metres a second, in one frame: a smaller push is left to the muscles
_JARRING = 0.08  # `Build.brisk`: the push that makes a character leave a clip whose feet slide
_JAB = 0.15  # `Build.brisk`: the largest push that the arms absorb in a frame
_BRAKING = 0.3  # metres a second²: the ground's acceleration from which a character must balance
_HEAVY = 0.1  # share of the character's mass: a lighter load is left to the arms
_TUGGED = 0.005  # sizes by which a hold must pull the character off its clip to disturb it
_LEANING, _MOST = 0.8, 0.7  # the share of a pull that a body leans against; the most, in gravities
_ABLE = 0.6  # the strength that each leg joint needs for balancing


def can_balance(senses: Senses, intent: Intent) -> bool:
    """Whether the character is on its feet, with strong legs and motors in its legs and back."""
    anatomy = senses.character.bodies.anatomy
    stepping = [0, *(body for leg in anatomy.legs for body in (*leg.segments, leg.foot))]
    modes = senses.character.controls.mode[senses.frame, [*stepping, *anatomy.trunk, *anatomy.neck]]
    is_strong = intent.muscles.body_strength[stepping].min() > _ABLE
    return bool(is_strong and np.all(modes == Mode.MOTOR) and is_on_its_feet(intent.course))


class Disturbance:
    def __init__(self, build: Build, shot: Shot) -> None:
        self._build, self._character = build, (character := build.character)
        masses = {each.name: each.mass for each in shot.characters}
        self._feet = {body for leg in build.legs for body in leg.extremity}
        self._hands = build.anatomy.fists
        heavy = (h for h in character.holds if masses.get(h.other, 0) > _HEAVY * character.mass)
        theirs = (h for each in shot.characters for h in each.holds if h.other == character.name)
        self._loads = list(heavy)
        self._burdens = [*self._loads, *theirs]

    def is_in_the_scene(self, senses: Senses) -> bool:
        """Whether the ground or a hold disturbs the character, though nothing has struck it."""
        _, acceleration, is_steep = ground_motion(senses, self._build)
        is_burdened = any(hold.is_on(senses.frame) for hold in self._burdens)
        return bool(is_steep or is_burdened or rot.length(acceleration * LEVEL) > _BRAKING)

    def is_felt(self, senses: Senses, intent: Intent) -> bool:
        # A light touch of the hands is left to the arms, or a boxer would stagger at his own jab.
        hands = sum((b.impulse for b in senses.blows if b.body in self._hands), np.zeros(3))
        taken = rot.at_most(hands / self._character.mass, _JAB * self._build.brisk)
        push = float(rot.length(intent.push - taken))
        if not can_be_followed(intent.course):
            return bool(push > _JARRING * self._build.brisk)
        last = senses.last_command
        is_tugged = last and last.links and not last.support
        return bool(
            push > _FELT
            or intent.hits
            or intent.muscles.strength < 1
            or (is_tugged and intent.astray > _TUGGED)
            or self._is_lifted(senses, intent)
            or self.is_in_the_scene(senses)
        )

    def is_crashing(self, senses: Senses) -> bool:
        """Whether the ground accelerates harder than the character can lean against."""
        acceleration = ground_motion(senses, self._build)[1] * LEVEL
        return bool(rot.length(acceleration) > _MOST * EARTH_GRAVITY)

    def steady(self, senses: Senses, intent: Intent, surprise: Array) -> Array:
        """The acceleration to lean against: from the ground, the wind, and a hauled load.

        `surprise` is the character's real velocity less the one that it planned.
        """
        steady = -ground_motion(senses, self._build)[1] * LEVEL
        if any(hold.is_on(senses.frame) for hold in self._loads) and not intent.destination:
            steady = steady + _LEANING * surprise * senses.surroundings.shot.fps
        elif intent.forces is not None:
            steady = steady + intent.forces.sum(0) / self._character.mass
        return rot.at_most(steady, _MOST * EARTH_GRAVITY)

    def _is_lifted(self, senses: Senses, intent: Intent) -> bool:
        """Whether the ground holds a foot higher than the clip has it."""
        feet = [c.body for c in senses.contacts if c.is_ground and c.body in self._feet]
        if not feet or (senses.last_command and senses.last_command.support) or senses.lead_in:
            return False
        rises = senses.pose.position[feet, 2] - intent.course.pose.position[feet, 2]
        return bool(rises.max() > 1.2 * self._character.sink)
