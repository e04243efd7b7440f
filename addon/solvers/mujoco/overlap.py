"""How much overlap to leave alone.

Real clips put arms in torsos and feet in floors. Each pair may overlap as much as it does in the
clip at that step, so only what physics adds is pushed out. Cloth is pushed out of all of it.
"""

from itertools import permutations, product

import numpy as np

from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.command import Command
from ...ragdoll.model.course import Course
from ...ragdoll.model.shot import Shot
from .survey import Survey
from .touches import Surfaces

_SLACK = 0.0015  # of a character's size, on top of the animation's own overlap
_FADE = 0.15  # sizes a second, at which a falling character is lifted out of the ground
_YIELDING = 0.04  # sizes by which legs that step may go into each other and the trunk: flesh gives
_FIRMING = 3.0  # shares of that which are taken back in a second, once it no longer steps
_GLANCES = 60  # looks a second at the animation, by a character that has left it


class Overlap:
    def __init__(self, shot: Shot, survey: Survey, surfaces: Surfaces) -> None:
        self._survey, self._steps = survey, (steps := shot.steps)
        self._spans = list(zip(surfaces.ground_slots, surfaces.self_slots, strict=True))
        self._slack, self._least, self._fade = np.zeros((3, surfaces.slot_count))
        self._pushed: list[int] = []  # the slots of cloth, which tolerate nothing
        self._legs: list[tuple[Array, float]] = []  # slots of the legs, and what they allow
        for character, (ground, own) in zip(shot.characters, self._spans, strict=True):
            self._slack[ground] = self._slack[own] = self._least[own] = _SLACK * character.size
            self._fade[ground] = _FADE * character.size / shot.fps
            count, anatomy = len(character.bodies), character.bodies.anatomy
            pairs = [
                (a, b)
                for x, y in permutations(anatomy.legs, 2)
                for a in x.segments
                for b in y.bodies
            ]
            pairs += product(anatomy.trunk, (body for leg in anatomy.legs for body in leg.bodies))
            passing = np.array([own.start + min(p) * count + max(p) for p in pairs], int)
            self._legs.append((passing, _YIELDING * character.size))
            if character.cloth:
                self._pushed += (own.start + np.flatnonzero(character.cloth.pushed)).tolist()
        self._glances = min(steps, int(np.ceil(_GLANCES / shot.fps)))
        self._shares = np.linspace(0, 1, steps + 1)[:, None]
        places = np.arange(steps + 1) * self._glances / steps
        self._around = np.floor(places).astype(int), np.ceil(places).astype(int)
        self.yielding, self._firming = np.zeros(len(shot.characters)), _FIRMING / shot.fps
        self.last: Array | None = None  # at the end of the frame before, if that was simulated

    def tolerances(self, frame: int, commands: list[Command], is_exact: bool) -> Array:
        """(steps + 1, slots), from `frame` to the next. `is_exact` looks at every step."""
        adherences = [command.adherence for command in commands]
        if self.last is None or any(adherences):
            courses = [command.course for command in commands]
            found = self._animated(frame, courses, self._steps if is_exact else self._glances)
        else:
            found = np.zeros((self._steps + 1, len(self.last)))
        last = found[0].copy() if self.last is None else self.last
        for command, spans in zip(commands, self._spans, strict=True):
            # A body that is limp or bears its own weight comes out of the ground. A limp one keeps
            # the overlap that it had with itself.
            on_ground = command.adherence * (not command.support)
            for span, adherence in zip(spans, (on_ground, command.adherence), strict=True):
                if adherence < 1:
                    fading = np.maximum(last[span] - self._fade[span] * self._shares, 0)
                    found[:, span] = fading + adherence * (found[:, span] - fading)
        self.last = found[-1].copy()
        for index, (command, (slots, most)) in enumerate(zip(commands, self._legs, strict=True)):
            self.yielding[index] = (
                1 if command.support else max(self.yielding[index] - self._firming, 0)
            )
            if self.yielding[index]:
                found[:, slots] = np.maximum(found[:, slots], most * self.yielding[index])
        return found

    def _animated(self, frame: int, courses: list[Course], looks: int) -> Array:
        survey, found = self._survey, self._least[None].repeat(looks + 1, 0)
        rows, slots, gaps = survey.overlaps(frame, courses, looks)
        # Any tolerance at all tells that the animation may come closer in this step.
        np.maximum.at(found, (rows, slots), np.maximum(self._slack[slots] - gaps, 1e-9))
        found[:, 0] = found[:, self._pushed] = 0
        found[:, survey.grounds] *= survey.may_sink(frame, courses, found)
        if looks == self._steps:
            return found
        return np.asarray(np.maximum(found[self._around[0]], found[self._around[1]]))
