"""Holds in the world the bodies that are pinned, or keyframed below a simulated parent."""

import numpy as np

from ..control.behaviour import Behaviour, Needs
from ..control.intent import Intent
from ..control.pinning import pin_body
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.easing import ease, slewed
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.joint_space import steps_after
from ..model.shot import DOWN, SWITCH_TIME, Character, Mode, Shot

# Force limits in weights: on the spot, and once it is clear that the place cannot be reached.
_PINNED, _KEYFRAMED = (3.0, 0.15), (8.0, 1.5)


def _held(character: Character) -> tuple[Array, Array]:
    """(frames, bodies): where a body is pinned, and where only a pin can keep it keyframed."""
    mode, parents = character.controls.mode, character.bodies.parents
    keyframed = mode == Mode.KEYFRAMED
    return mode == Mode.PINNED, keyframed & ~keyframed[:, parents] & (parents >= 0)


class HoldPins(Behaviour[None]):
    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        rise = 1 / (SWITCH_TIME * self.fps)
        self._pinned, self._keyframed = (slewed(held, rise) for held in _held(character))
        self._places = {
            body: Pose(place.position, rot.without_flips(place.rotation))
            for body, place in character.pins.items()
        }

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool((character.controls.mode != Mode.MOTOR).any())

    @classmethod
    def needs(cls, character: Character) -> Needs:
        held = np.flatnonzero(np.logical_or(*_held(character)).any(0))
        return Needs(frozenset(held.tolist()), rate=1.0)

    def wakes(self, senses: Senses) -> bool:
        return any(self._pinned[senses.frame, body] for body in self._places)

    def step(self, state: None, senses: Senses, intent: Intent) -> None:
        frame, pinned = senses.frame, self._pinned[senses.frame]
        keyframed = self._keyframed[frame] * ease(intent.muscles.strength, 0, DOWN)
        for body in np.flatnonzero(pinned + keyframed).tolist():
            place = self._places.get(body)
            track = intent.track(body) if place is None else steps_after(place, frame, intent.steps)
            limits = _PINNED if pinned[body] else _KEYFRAMED
            pin_body(senses, intent, body, track, pinned[body] + keyframed[body], limits)
