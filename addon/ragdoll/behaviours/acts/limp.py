"""The character spares a sore leg: it hurries over that leg in a walk, and rests it standing."""

from dataclasses import replace

import numpy as np

from ...control.behaviour import Stage
from ...control.intent import Intent
from ...control.phase import UPRIGHT
from ...control.requests import Goal, Joints, Play, Requests
from ...control.senses import Senses
from ...fitting.gait import standing, travel
from ...maths import rotation as rot
from ...maths.easing import Follower
from ...maths.pose import Pose
from ...maths.rotation import LEVEL, UP, Array
from ...model.acts import Act
from ...model.shot import Bodies, Character
from .acting import NOT_TWO_LEGS, Acting, spread
from .wounds import limps

_HURRY, _LINGER = 1.35, 0.62  # the clip's pace: on the sore leg alone; while that is in the air
_AHEAD = 0.1  # seconds of looking ahead in the clip, since the response lags
_RATE, _RESTING_RATE = 20.0, 5.0  # per second: of the limp in a walk; of resting the leg
_DIP, _SHIFT = 0.06, 0.3  # legs that the hips dip on the sore leg; share of the way to the other
_LURCH, _BOW = 0.2, 0.2  # radians by which the back leans over the sore leg, and forward
_HEEL = 0.45  # radians by which the sore leg's heel lifts, standing


class Limp(Acting[tuple[Follower, Follower]]):
    """The state follows each sore leg's load and the pace; and how far each leg is rested."""

    kind, stage, phases = "LIMP", Stage.LIMBS, UPRIGHT

    @classmethod
    def lack(cls, bodies: Bodies, body: int | None) -> str:
        if len(legs := bodies.anatomy.legs) != 2:
            return NOT_TWO_LEGS
        is_leg = body is None or any(bodies.carried()[leg.hip, body] for leg in legs)
        return "" if is_leg else "Choose a bone of a leg, or none"

    @classmethod
    def acts_of(cls, character: Character, fps: float = 1.0) -> list[Act]:
        return [*super().acts_of(character), *limps(character, fps)]

    def step(
        self, state: tuple[Follower, Follower] | None, senses: Senses, intent: Intent, ask: Requests
    ) -> tuple[Follower, Follower] | None:
        sore, course, times = np.zeros(2), intent.course, intent.shares / self.fps
        for act in self.due(senses.frame):
            leg = act.body is not None and self.bodies.carried()[self.anatomy.legs[1].hip, act.body]
            sore[int(leg)] = max(sore[int(leg)], act.amount(senses.frame))
        if not (state or sore.any()):
            return None
        gait, rest = state or (Follower.at_rest(3), Follower.at_rest(2))
        row = min(course.row + round(_AHEAD * self.fps), len(course.clip) - 1)
        stands, is_calm = course.clip.derived(standing)[row], not intent.support
        walks = bool(travel(course).any())
        hurry = np.log(_HURRY) * (sore * stands * ~stands[::-1]).max()
        pace = hurry + np.log(_LINGER) * (sore * ~stands).max()
        loads, gait = gait.toward(np.append(sore * stands, pace) * walks, _RATE, times)
        is_standing = is_calm and stands.all() and not walks
        rests, rest = rest.toward(sore * is_standing, _RESTING_RATE, times)
        self._lurch(loads[:, :2] + rests / 4, senses, ask)
        is_over = not sore.any() and gait.is_within(1e-3, _RATE)
        is_over &= rest.is_within(1e-3, _RESTING_RATE)
        if is_calm:
            self._stand(loads[:, :2], rests, senses, intent, ask)
        if is_calm and not (intent.then_play or self.character.loop) and not is_standing:
            onward = replace(course.next(), pace=float(np.exp(gait.value[2])))
            if is_over:
                onward = replace(onward, pace=1 + round(onward.playhead) - onward.playhead)
            ask.then_play = Play(onward)
        return None if is_over else (gait, rest)

    def _lurch(self, loads: Array, senses: Senses, ask: Requests) -> None:
        front = self.anatomy.facing(senses.pose)
        bow = np.outer(_BOW * loads.max(1), rot.cross(UP, front))
        turns = _LURCH * np.diff(loads) * front + bow
        spread(ask, self.anatomy.trunk[1:], turns)
        spread(ask, self.anatomy.neck, -turns / 2)

    def _stand(
        self, loads: Array, rests: Array, senses: Senses, intent: Intent, ask: Requests
    ) -> None:
        """Dip the hips, or shift them over the sound leg. The feet keep their places."""
        legs, front = self.anatomy.legs, self.anatomy.facing(senses.pose)
        feet = [leg.end_of(intent.target) for leg in legs]
        across = (feet[1].position - feet[0].position) * LEVEL / 2
        dip = _DIP * legs[0].length * (loads + rests / 3).max(1)[:, None] * UP
        root = intent.target.position[:, 0] - dip - _SHIFT * np.diff(rests) * across * 2
        ask.positions = Joints([0], root[:, None])
        for index, (leg, foot) in enumerate(zip(legs, feet, strict=True)):
            sole = foot[0].apply(leg.sole)
            toe = sole[(sole @ front).argmax()]
            roll = rot.from_vector(_HEEL * rests[:, index, None] * rot.cross(UP, front))
            foot = Pose(toe - rot.rotate(roll, toe), roll) @ foot
            shift = intent.foot_shifts.get(index, 0)
            ask.goals += (Goal(leg, foot.position + shift, foot.rotation),)
            if rests[-1, index] > 1e-3:  # that foot is not to be held flat
                ask.foot_shifts += ((index, np.zeros(3)),)
