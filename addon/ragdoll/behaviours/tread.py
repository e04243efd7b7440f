"""Keeps the course fitted to the ground, and falls where there is none.

The animation is fitted before the bake, in `planning/cast.py`. This fits it again when another
behaviour has moved the course, held it up or replaced its clip.
"""

import numpy as np

from ..control.behaviour import FALLING, Needs, Reflex
from ..control.intent import Intent
from ..control.senses import Senses
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..model.course import Course
from ..model.shot import DOWN, Character, Shot
from ..planning.courses import Fitter, falls, fit_of, unfitted
from ..planning.terrain.walk import SHORTEST
from .rejoin import Rejoin

_DRIFT = 0.1  # sizes by which a course that is still being moved may leave its plan


class Tread(Reflex[Course]):
    """While the course is being moved, its state is the course as it was before."""

    switch = "terrain"

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        self._ground_moves = any(collider.moves for collider in shot.colliders)
        self._answers: dict[object, bool] = {}  # the last one: it is asked on every frame

    @classmethod
    def needs(cls, character: Character) -> Needs:
        return FALLING if character.level and character.level.falls.any() else Needs()

    def wakes(self, senses: Senses) -> bool:
        return falls(senses.course) or self._is_stale(senses, senses.course)

    def step(self, state: Course | None, senses: Senses, intent: Intent) -> Course | None:
        course, last = intent.course, senses.last_course
        if intent.muscles.strength < DOWN or intent.is_getting_up:
            return None
        is_new = intent.is_handed_over or intent.rising[0]
        if last and last.clip is course.clip and not (is_new or _are_placed_alike(last, course)):
            before = (state or last).placed(course.clip.character.motion[course.row, 0])
            if rot.length(course.pose.position[0] - before.position) < _DRIFT * self.size:
                return state or last
        if self._is_stale(senses, course):
            intent.course = self._planned(senses, course, is_new)
        if falls(intent.course) and not (is_new or senses.state_of(Rejoin)):
            intent.lose_balance(is_certain=True)
        return None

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
