"""With Awareness, a walker puts its feet down beside one who has fallen, and lifts them over."""

from dataclasses import dataclass

import numpy as np

from ..control.intent import Intent
from ..control.phase import CALM
from ..control.requests import Requests
from ..control.senses import Senses
from ..fitting.gait import standing, travel
from ..maths import rotation as rot
from ..maths.easing import Follower
from ..maths.rotation import LEVEL, UP, Array
from ..model.course import Course
from ..model.shot import Character
from .acts.acting import Instinct

# Lengths are in legs.
_NEAR, _HIGHEST = 2.5, 0.55  # the furthest that a fallen character is noticed; the highest lift
_ROOM, _FURTHEST = 0.05, 0.7  # the room kept round a foot; the furthest that a footfall is moved
_RUN_UP = 0.1  # extra room before the toes, which have to rise from there
_HANG_BACK = 1.2  # by which a foot stays behind, for each leg that it has yet to rise
_AHEAD = 0.16  # seconds before a foot reaches a body, from which it is lifted
_RATE, _KNEES = 22.0, 0.25  # per second; and the share of a foot's shift by which the hips sink


@dataclass(frozen=True)
class Striding:
    feet: Follower  # (legs, 3): from where the clip has them
    hips: Follower


class StepOver(Instinct[Striding]):
    switch, phases = "awareness", CALM

    def wakes(self, senses: Senses) -> bool:
        return bool(self._shifts(senses, senses.course).any())

    def step(
        self, state: Striding | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Striding | None:
        goals, course, times = self._shifts(senses, intent.course), intent.course, intent.shares
        if not (state or goals.any()):
            return None
        state = state or Striding(Follower.at_rest(len(goals), 3), Follower.at_rest(1))
        stands, last = course.clip.derived(standing)[course.row][:, None], state.feet
        goals = np.where(stands & travel(course).any(), last.value * LEVEL, goals)
        rise = np.maximum(goals - last.value, 0)[:, 2:]
        goals -= _HANG_BACK * rise * rot.unit(travel(course))
        last = Follower(last.value, np.where(stands, last.speed * UP, last.speed))
        rows, feet = last.toward(goals, _RATE, times / self.fps)
        sink = _KNEES * rot.length(goals * LEVEL).max()
        sinks, hips = state.hips.toward(sink, _RATE / 3, times / self.fps)
        ask.foot_shifts = tuple(enumerate(rows.swapaxes(0, 1)))
        ask.crouch = sinks[[0, -1], 0]
        is_over = not goals.any() and feet.is_within(1e-3, _RATE) and hips.is_within(1e-3, _RATE)
        return None if is_over else Striding(feet, hips)

    def _shifts(self, senses: Senses, course: Course) -> Array:
        """(legs, 3): the shift with which each foot in the air clears the fallen."""
        legs, shifts = self.anatomy.legs, np.zeros((len(self.anatomy.legs), 3))
        fallen = [other for other in self.shot.characters if self._is_underfoot(other, senses)]
        if not (fallen and self.is_on(senses.frame) and (way := rot.unit(travel(course))).any()):
            return shifts
        axes, ahead = np.array([way, rot.cross(UP, way), UP]), course.ahead(round(self.fps))
        boxes = np.concatenate([_boxes(other, senses, axes) for other in fallen])
        for index, leg in enumerate(legs):
            stands = course.clip.derived(standing)[course.row : course.row + len(ahead), index]
            if stands.any() and not stands[0]:
                soles = ahead[: stands.argmax() + 1, leg.foot, None].apply(leg.sole) @ axes.T
                shifts[index] = self._clearing(soles, boxes, leg.length) @ axes
        return shifts

    def _is_underfoot(self, other: Character, senses: Senses) -> bool:
        if other is self.character or other.prop or other.name in self.character.ignored:
            return False
        pose, leg = senses.surroundings.motions[other.name][senses.frame], self.anatomy.legs[0]
        if rot.length(pose.position - senses.pose.position[leg.foot]).min() > _NEAR * leg.length:
            return False
        height = other.centre(pose)[2] - self.character.heights(senses.pose).min()
        return bool(height < _HIGHEST * leg.length / 2)

    def _clearing(self, soles: Array, boxes: Array, leg: float) -> Array:
        """A shift along, aside and up for a step's `soles` (rows, points, 3) to clear `boxes`."""
        low, high = soles.min(1) - _ROOM * leg, soles.max(1) + _ROOM * leg
        boxes = boxes[(boxes[:, 0, 1] < high[:, 1].max()) & (boxes[:, 1, 1] > low[:, 1].min())]
        moves = np.linspace(-_FURTHEST, _FURTHEST, 41)[:, None] * leg
        toes = high[-1, 0] + _RUN_UP * leg
        is_on = (boxes[:, 0, 0] < toes + moves) & (boxes[:, 1, 0] > low[-1, 0] + moves)
        move = float(moves[(np.abs(moves[:, 0]) + leg * is_on.any(1)).argmin(), 0])
        soon = min(round(_AHEAD * self.fps), len(soles) - 1)
        back = low[0, 0] + (move if len(soles) <= soon + 1 else min(move, 0))
        is_under = (boxes[:, 0, 0] < high[soon, 0] + move) & (boxes[:, 1, 0] > back)
        lift = (boxes[is_under, 1, 2] - low[: soon + 1, 2].min()).max(initial=0)
        return np.array([move, 0, min(lift, _HIGHEST * leg)])


def _boxes(other: Character, senses: Senses, axes: Array) -> Array:
    """(bodies, 2, 3): a box round each body of `other`, along `axes`."""
    pose, shapes = senses.surroundings.motions[other.name][senses.frame], other.shapes
    hulls = ((pose[s.body] @ s.pose).apply(s.points) @ axes.T for s in shapes[: len(other.bodies)])
    return np.array([(hull.min(0), hull.max(0)) for hull in hulls])
