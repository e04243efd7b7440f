"""Flesh bounces on the body that carries it: its joint moves, as a weight on a spring would."""

from typing import NamedTuple

import numpy as np

from ..control.behaviour import Behaviour, Stage
from ..control.intent import Intent
from ..control.requests import Joints, Requests
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.shot import DOWN, Character, Mode, Shot

_FIRM_HERTZ, _LOOSE_HERTZ = 6.0, 2.5
_DAMPING, _DEAD = 0.2, 0.99  # ratios: the usual, and the most that still swings


class Bounce(NamedTuple):
    """All (jiggling bodies, 3), in the world's axes."""

    offset: Array
    velocity: Array  # of the offset
    carried: Array  # the velocity of the flesh's rest place on its parent


class Jiggle(Behaviour[Bounce]):
    stage = Stage.LIMBS

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        self._flesh = list(character.jiggles)
        self._travel = np.array(list(character.jiggles.values()))[:, None]
        self._parents = self.bodies.parents[self._flesh]

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.jiggles)

    def wakes(self, senses: Senses) -> bool:
        return True

    def step(
        self, state: Bounce | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Bounce | None:
        # Read from the clip, since a limp character's target already includes the bounce.
        places = intent.course.targets(intent.steps).position[:, self._flesh]
        carried = self._carried(senses, intent, places[0])
        last = state or Bounce(0 * carried, 0 * carried, carried)
        times = intent.shares[:, None, None] / self.fps
        is_held = self._is_held(senses, intent)
        roots = self._roots(senses.frame, is_held)
        # The parent's change of speed is spread over the frame, so it moves the spring's middle.
        middle = (last.carried - carried) * ~is_held[:, None] * self.fps / np.abs(roots) ** 2
        start = last.offset - middle
        phasor = start - 1j * (last.velocity - roots.real * start) / roots.imag
        swing = phasor * np.exp(roots * times)
        offsets = middle + swing.real
        # The flesh stiffens toward the end of its travel.
        reach = np.maximum(rot.length(offsets)[..., None] / self._travel, 1e-9)
        back = rot.inverse(senses.pose.rotation[self._parents])
        shown = rot.rotate(back, offsets * np.tanh(reach) / reach)
        ask.positions = Joints(self._flesh, places + shown)
        return Bounce(offsets[-1], (roots * swing[-1]).real, carried)

    def _carried(self, senses: Senses, intent: Intent, joints: Array) -> Array:
        """Each rest place's velocity until the next frame: the last, plus the clip's change."""
        places = joints + rot.rotate(
            self.bodies.rests[self._flesh], self.bodies.centres[self._flesh]
        )

        def velocity(before: Pose, after: Pose) -> Array:
            start, end = (pose[self._parents].apply(places) for pose in (before, after))
            return np.asarray((end - start) * self.fps)

        course, last = intent.course, senses.last_course
        ahead = velocity(course.pose, course.next().pose)
        if not last:
            return ahead
        change = ahead - velocity(last.pose, last.next().pose)
        before = velocity(senses.last_pose, senses.pose)
        return np.asarray(before + change * intent.muscles.strength)

    def _is_held(self, senses: Senses, intent: Intent) -> Array:
        """Which flesh must not bounce: keyframed, or touched, where it would toss the body."""
        is_lying = bool(senses.contacts) and intent.muscles.strength < DOWN
        is_touched = np.isin(self._flesh, [contact.body for contact in senses.contacts])
        modes = self.character.controls.mode[senses.frame, self._flesh]
        return np.asarray(is_touched | is_lying | (modes == Mode.KEYFRAMED))

    def _roots(self, frame: int, is_held: Array) -> Array:
        """(jiggling bodies, 1): each swings as the real part of `exp(root * time)`."""
        controls, flesh = self.character.controls, self._flesh
        hertz = _FIRM_HERTZ * (_LOOSE_HERTZ / _FIRM_HERTZ) ** controls.looseness[frame, flesh]
        is_custom = ~np.isnan(controls.frequency[frame, flesh])
        hertz = np.where(is_custom, controls.frequency[frame, flesh], hertz)
        ratio = np.where(is_custom, controls.damping_ratio[frame, flesh], _DAMPING)
        ratio = np.where(is_held, _DEAD, np.minimum(ratio, _DEAD))
        return np.asarray(2 * np.pi * hertz * (1j * np.sqrt(1 - ratio**2) - ratio))[:, None]
