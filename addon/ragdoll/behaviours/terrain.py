"""Keeps the course fitted to the ground, and falls where there is none.

The animation is fitted before the bake, in `planning/cast.py`. This fits it again when another
behaviour has moved the course, held it up or replaced its clip.
"""

from dataclasses import replace

import numpy as np

from ..control.behaviour import FALLING, Needs, Reflex, Stage
from ..control.disturbance import can_balance
from ..control.intent import Intent
from ..control.phase import CALM, Phase
from ..control.requests import Play, Requests
from ..control.senses import Senses
from ..maths.pose import Pose
from ..model.course import Course
from ..model.shot import Character, Shot
from ..planning.courses import Fitter, falls, fit_of, unfitted
from ..planning.terrain.walk import SHORTEST

_FORESIGHT = 0.17  # seconds before a foot comes down on nothing, from which Balance takes over


class Terrain(Reflex[None]):
    switch, stage, phases = "terrain", Stage.GROUND, CALM | {Phase.BLENDING}

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        self._ground_moves = any(collider.moves for collider in shot.colliders)
        self._answers: dict[object, bool] = {}  # caches `is_needed`, which every frame asks

    @classmethod
    def needs(cls, character: Character) -> Needs:
        return FALLING if character.level and character.level.falls.any() else Needs()

    def wakes(self, senses: Senses) -> bool:
        return self._falls(senses, senses.course) or self._is_stale(senses, senses.course)

    def step(self, state: None, senses: Senses, intent: Intent, ask: Requests) -> None:
        course = intent.course
        if intent.is_unsettled:  # Balance's steps find the ground, until the body is calm again
            return
        if self._is_stale(senses, course):
            course = self._planned(senses, course, is_new=intent.lead_in > 0)
            ask.play = Play(course, intent.lead_in)
        if intent.phase in CALM and self._falls(senses, course):
            is_on = self.character.reflexes.balance[senses.frame]
            ask.is_unsettled = bool(is_on and can_balance(senses, intent))
            if falls(course) and not ask.is_unsettled:
                ask.fall, ask.is_fall_certain = "", True

    def _falls(self, senses: Senses, course: Course) -> bool:
        ahead = round(_FORESIGHT * self.fps) * bool(self.character.reflexes.balance[senses.frame])
        return falls(course) or falls(replace(course, playhead=course.playhead + ahead))

    def _is_stale(self, senses: Senses, course: Course) -> bool:
        fit, lag = fit_of(course.clip), senses.frame - course.row
        if self.character.loop or len(course.clip) - course.row < SHORTEST:
            return False
        if not self.is_on(senses.frame):
            return fit is not None
        if fit:
            is_late = self._ground_moves and lag != fit.lag and course.pace == 1
            is_moved = not _are_placed_alike(Course(fit.level, placement=fit.placement), course)
            return is_late or is_moved or course.row < fit.first
        if not self.shot.colliders or (course.is_animation_at(senses.frame) and self.is_on(0)):
            return False
        lag *= self._ground_moves
        asked = course.clip, course.placed(Pose.identity()).matrix().tobytes(), lag
        if asked not in self._answers:
            self._answers = {asked: self._fitter(senses).is_needed(course, lag)}
        return self._answers[asked]

    def _planned(self, senses: Senses, course: Course, is_new: bool) -> Course:
        if not self.is_on(senses.frame):
            return unfitted(course)
        old = course if fit_of(course.clip) or course.clip.is_animation else senses.course
        lag, height = senses.frame - course.row, float(self.character.heights(senses.pose).min())
        return self._fitter(senses).fitted(course, lag, height, None if is_new else old)

    def _fitter(self, senses: Senses) -> Fitter:
        return Fitter(self.anatomy, senses.ground, self.shot.frame_count)


def _are_placed_alike(a: Course, b: Course) -> bool:
    if a.placement is None or b.placement is None or a.placement is b.placement:
        return a.placement is b.placement
    return np.array_equal(a.placement.matrix(), b.placement.matrix())
