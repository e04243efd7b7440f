"""With Awareness, the character guards against what is about to hit its head."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..control.intent import Intent
from ..control.phase import UPRIGHT
from ..control.requests import Requests
from ..control.senses import Senses
from ..geometry.cropping import around
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.shot import EARTH_GRAVITY, Character, Shot
from .acts.acting import Instinct
from .acts.guard import Guarding, shield

_FORESIGHT, _LINGER = 0.45, 0.45  # seconds: of looking ahead; for which the guard stays up
_FAST = 1.5  # sizes a second: anything slower is no threat
_BEHIND = -0.35  # the least cosine between the head's front and a thing that can be seen
_SAMPLES = 32  # along the way that the thing will go


class _Thing(NamedTuple):
    name: str
    box: Array  # (2, 3) in its own axes
    track: Pose | None  # None for a prop, whose track is being simulated


@dataclass(frozen=True)
class Wary:
    guarding: Guarding
    way: Array  # from the head to the thing
    until: float  # a frame


class Shield(Instinct[Wary]):
    switch, phases, priority = "awareness", UPRIGHT, 4
    uses_arms = True

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        own = {*character.wears, *(hold.other for hold in character.holds)}
        props = [(c.name, c.shapes[0]) for c in shot.characters if c.prop]
        things = [_Thing(name, around(s.pose.apply(s.points)), None) for name, s in props]
        moving = (collider for collider in shot.colliders if len(collider.pose) > 1)
        things += [_Thing(c.name, around(c.vertices[0]), c.pose) for c in moving]
        head = self.anatomy.head
        self._things = [t for t in things if not (t.name in own or character.ignores(t.name, head))]

    def wakes(self, senses: Senses) -> bool:
        return self._threat(senses) is not None

    def step(
        self, state: Wary | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Wary | None:
        if (way := self._threat(senses)) is not None:
            until = senses.frame + _LINGER * self.fps
            way = state.way if state and senses.frame < state.until else way
        elif state:
            way, until = state.way, state.until
        else:
            return None
        place = senses.centres[self.anatomy.head] + way if senses.frame < until else None
        guarding = shield(state.guarding if state else None, place, 1.0, senses, intent, ask)
        return Wary(guarding, way, until) if guarding else None

    def _threat(self, senses: Senses) -> Array | None:
        """The direction to a visible thing that will hit the head if it keeps going, or None."""
        frame, head = senses.frame, self.anatomy.head
        if not (self._things and self.is_on(frame) and frame > 1):
            return None
        times = np.linspace(0, _FORESIGHT * self.fps, _SAMPLES)[:, None]
        for name, box, track in self._things:
            track = track or senses.surroundings.motions[name][:, 0]
            before, last, now = track[frame - 2 : frame + 1].apply(box.mean(0))
            if rot.length(now - last) * self.fps < _FAST * self.size:
                continue
            place, radius = senses.centres[head], self.character.shapes[head].size.mean()
            bend = rot.at_most(now - 2 * last + before, EARTH_GRAVITY / self.fps**2)
            closing = senses.velocities[head] / self.fps - (now - last)
            path = track[frame].inverse().apply(place + closing * times - bend * times**2 / 2)
            gaps = rot.length(path - np.clip(path, *box))
            way = rot.unit(track[frame].apply(np.clip(path[0], *box)) - place)
            ahead = rot.to_matrix(self.anatomy.turn(senses.pose, head))[:, 0]
            is_closing = closing @ way * self.fps > _FAST * self.size / 2
            if gaps[0] > radius > gaps.min() and is_closing and way @ ahead > _BEHIND:
                return way
        return None
