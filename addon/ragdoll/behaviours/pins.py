"""Holds in the world the bodies that are pinned, or keyframed below a simulated parent."""

import numpy as np

from ..control.behaviour import Behaviour, Needs, Stage
from ..control.intent import Intent
from ..control.requests import Anchor, Requests
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.easing import ease, slewed
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.joint_space import steps_after
from ..model.shot import DOWN, SWITCH_TIME, Character, Mode, Shot

# Force limits in weights: on the spot, and once it is clear that the place cannot be reached.
_PINNED, _KEYFRAMED = (3.0, 0.15), (8.0, 1.5)
_REACH = 0.4  # sizes: about an arm

Places = dict[int, Pose | None]  # by body: its place on what it holds on to; None if out of reach


def _held(character: Character) -> tuple[Array, Array]:
    """(frames, bodies): where a body is pinned, and where only a pin can keep it keyframed."""
    mode, parents = character.controls.mode, character.bodies.parents
    keyframed = mode == Mode.KEYFRAMED
    return mode == Mode.PINNED, keyframed & ~keyframed[:, parents] & (parents >= 0)


class Pins(Behaviour[Places]):
    stage, priority = Stage.LIMBS, 1

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        rise = 1 / (SWITCH_TIME * self.fps)
        self._pinned, self._keyframed = (slewed(held, rise) for held in _held(character))
        self._handles = {
            body: Pose(handle.position, rot.without_flips(handle.rotation))
            for body, handle in character.pins.items()
        }

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool((character.controls.mode != Mode.MOTOR).any())

    @classmethod
    def needs(cls, character: Character) -> Needs:
        held = np.flatnonzero(np.logical_or(*_held(character)).any(0))
        return Needs(frozenset(held.tolist()), rate=1.0)

    def wakes(self, senses: Senses) -> bool:
        return any(self._pinned[senses.frame, body] for body in self._handles)

    def step(
        self, state: Places | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Places | None:
        frame, pinned = senses.frame, self._pinned[senses.frame]
        keyframed = self._keyframed[frame] * ease(intent.muscles.strength, 0, DOWN)
        places = {
            body: state[body] if state and body in state else self._place(body, senses, ask)
            for body in self._handles
            if pinned[body]
        }
        for body in np.flatnonzero(pinned + keyframed).tolist():
            if body not in places:
                track = intent.track(body)
            elif (place := places[body]) is not None:
                track = steps_after(self._handles[body], frame, intent.steps) @ place
            else:
                continue
            limits = _PINNED if pinned[body] else _KEYFRAMED
            ask.anchors += (Anchor(body, track, limits, pinned[body] + keyframed[body]),)
        return places or None

    def _place(self, body: int, senses: Senses, ask: Requests) -> Pose | None:
        """The pinned body's pose on its handle, as animated or nearer. None if out of reach."""
        handle, actual = self._handles[body][senses.frame], senses.pose[body]
        place = self.character.motion[senses.frame, body]
        away, astray, offset = (
            float(rot.length(a.position - b.position))
            for a, b in ((actual, handle), (actual, place), (place, handle))
        )
        if away < min(astray, offset):
            place, astray = Pose(handle.position, actual.rotation), away
        if astray > _REACH * self.size:
            ask.tell("pin_out_of_reach", body, value=astray)
            return None
        return handle.inverse() @ place
