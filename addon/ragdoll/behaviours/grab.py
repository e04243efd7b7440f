"""A character that falls past a ledge or a rail catches it, and hangs until its grip breaks."""

from dataclasses import dataclass, replace

import numpy as np

from ..control.behaviour import Needs, Stage
from ..control.intent import Intent
from ..control.phase import BALANCING, LIMP, Phase
from ..control.requests import Anchor, Goal, Requests
from ..control.senses import Senses
from ..geometry.convexity import face_normals
from ..geometry.cropping import around
from ..geometry.ground import Ground
from ..geometry.nearest import on_triangles
from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.limb_ik import arc
from ..maths.pose import Pose
from ..maths.rotation import LEVEL, UP, Array
from ..model.anatomy import Limb
from ..model.shot import STANDABLE, Character, Shot
from .acts.acting import Instinct
from .acts.floorwork import muscles, spinning, tense
from .acts.stay_down import is_conscious

_DROP = 1.6  # sizes from the centre of mass down to the ground, from which a fall is worth stopping
_BACKING = 0.3  # sizes a second backward, from which a stagger may go over an edge
_FASTEST = 8.0  # metres a second: any faster, and no hand holds
_AHEAD, _REACH = 0.35, 1.25  # seconds of looking ahead; arms from shoulder to fingers
_LUNGE, _LUNGE_RATE = 0.2, 7.0  # sizes of reach gained by lunging; its rate per second
_LAGS = (0.03, 0.14)  # seconds by which an arm lags: at full strength; when limp
_BEHIND = -0.3  # the least cosine between the character's front and the way to an edge
_INSET, _OVER = 0.025, 0.012  # sizes from the edge to the middle of a hand: inward, and up
_APART, _CALMING = 0.15, 0.25  # sizes between the hands; share of the torque that stops a swing
_CATCH, _SLIP = 0.15, 0.25  # sizes from the grip within which a hand takes hold; keeps hold
_GRIP, _TIRING = (5.0, 1.8), (0.6, 1.2)  # weights that a hand bears, after hanging these seconds
_GRIP_TIME = 0.1  # seconds in which a hand closes
_HERTZ, _TREAD = 0.9, 0.09  # the frequency of the legs' treading; its radius, in legs
_DRAW = 0.45  # weights that take a foot off the edge
_SNATCH, _SNATCH_TIME = 0.32, 0.2  # sizes that a hand covers in a last snatch; seconds for that
_OVERHEAD = np.array([0.45, 0.0, 0.88])  # arms from the shoulder: forward, aside and up
_FINGERS = 0.006  # sizes: the lever with which the grip's force keeps the hand from turning
# Times the arm's usual muscles: reaching; hanging. Under a Strength of `_WEAK` the hands let go.
_STRONG, _WEAK = 2.0, 0.5


@dataclass(frozen=True)
class Grip:
    place: Array
    other: str
    left: Array  # along the edge
    taken: int | None = None  # a frame


@dataclass(frozen=True)
class Hanging:
    grips: dict[int, Grip]  # by arm
    is_spent: bool = False  # the character has let go, and catches nothing else in this fall


class Grab(Instinct[Hanging]):
    switch, stage, phases = "grab", Stage.STRENGTH, LIMP | BALANCING
    uses_arms = True

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        self._moving = [collider.name for collider in shot.colliders if collider.moves]

    @classmethod
    def needs(cls, character: Character) -> Needs:
        return Needs(frozenset(arm.foot for arm in character.bodies.anatomy.arms))

    def step(
        self, state: Hanging | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Hanging | None:
        frame, last = senses.frame, state or Hanging({})
        if last.is_spent or not (state or self._is_dropping(senses, intent)):
            return None if senses.is_borne and not self._is_high(senses) else state
        is_strong = self.character.directions.strength[frame] > _WEAK
        is_able = self.is_on(frame) and is_strong and is_conscious(self.character, frame)
        grips = {}
        for index, arm in enumerate(self.anatomy.arms):
            grip = last.grips.get(index)
            if grip and grip.taken is not None:
                slip = rot.length(senses.centres[arm.foot] - grip.place) / self.size
                if is_able and (slip < _SLIP or frame < grip.taken + _SNATCH_TIME * self.fps):
                    grips[index] = grip
                else:
                    ask.tell("broke" if is_able else "let_go", arm.foot, grip.other)
            elif is_able and (grip := self._tried(last, index, senses, ask)):
                grips[index] = grip
        if _hangs(last.grips) and not _hangs(grips):
            return Hanging({}, is_spent=True)
        if grips:
            self._cling(grips, senses, intent, ask)
        return Hanging(grips) if grips else None

    def _is_dropping(self, senses: Senses, intent: Intent) -> bool:
        """Whether the character falls from a height, or is about to stagger backward off one."""
        if intent.phase == Phase.STAGGERING:
            is_going = senses.velocity @ self.anatomy.facing(senses.pose) < -_BACKING * self.size
            return bool(is_going and self._is_high(senses, _AHEAD / 4))
        return intent.phase != Phase.DOWN and senses.velocity[2] < 0 and self._is_high(senses)

    def _is_high(self, senses: Senses, seconds: float = 0.0) -> bool:
        soon = senses.centre + seconds * senses.velocity * LEVEL
        ground = senses.ground.under(soon, senses.frame).height if seconds else senses.floor
        return bool(senses.centre[2] - ground > _DROP * self.size)

    def _beside(self, last: Hanging, arm: Limb) -> Grip | None:
        """A grip for `arm` next to the hand that already holds, or None if none does."""
        for grip in (grip for grip in last.grips.values() if grip.taken is not None):
            return replace(
                grip, place=grip.place + _APART * self.size * arm.side * grip.left, taken=None
            )
        return None

    def _tried(self, last: Hanging, index: int, senses: Senses, ask: Requests) -> Grip | None:
        """A grip for the hand of arm `index` to reach for, marked as taken if the hand is there."""
        arm = self.anatomy.arms[index]
        frame, shoulder = senses.frame, senses.pose.position[arm.hip]
        grip = self._beside(last, arm) or last.grips.get(index)
        is_busy = any(h.is_on(frame) and h.body in arm.bodies for h in self.character.holds)
        if is_busy or rot.length(senses.velocity) > _FASTEST:
            return None
        if not (grip := grip or self._edge(arm, senses, senses.ground.without(*self._moving))):
            return None
        top = senses.ground.under(grip.place + UP * _CATCH * self.size, frame).height
        if top < grip.place[2] - _CATCH * self.size:  # the edge ends there
            return None
        is_felt = any(c.other == grip.other and c.body in arm.bodies for c in senses.contacts)
        gap = rot.length(senses.centres[arm.foot] - grip.place) / self.size
        span = grip.place - shoulder
        is_level = span[2] > -0.7 * arm.length and rot.length(span) < 1.45 * _REACH * arm.length
        is_over = span[2] < -0.85 * arm.length  # the body would stand on straight arms
        if gap < (_SNATCH if is_felt or is_level else _CATCH) and not is_over:
            ask.tell("took_hold", arm.foot, grip.other)
            return replace(grip, taken=frame)
        is_past = rot.length(span) > 1.3 * _REACH * arm.length and span[2] > arm.length / 2
        return None if is_past and not _hangs(last.grips) else grip

    def _edge(self, arm: Limb, senses: Senses, ground: Ground) -> Grip | None:
        """A grip on the nearest top edge that the shoulder will pass, or None."""
        shoulder, reach = senses.pose.position[arm.hip], _REACH * arm.length + _LUNGE * self.size
        soon = shoulder + _AHEAD * senses.velocity
        corners = ground.triangles(around(np.array([shoulder, soon]), reach))
        tops = corners[np.abs(rot.unit(face_normals(corners))[:, 2]) > STANDABLE]
        if not len(tops):
            return None
        edge = on_triangles(tops, shoulder)
        fall = max(shoulder[2] - edge[2], 0) / max(-senses.velocity[2], 1)
        passing = shoulder + senses.velocity * LEVEL * min(fall, _AHEAD)
        way = ((edge := on_triangles(tops, passing)) - passing) * LEVEL
        is_ahead = rot.unit(way) @ self.anatomy.facing(senses.pose) > _BEHIND
        is_drop = ground.under(passing, senses.frame).height < edge[2] - self.size
        if not (is_ahead and is_drop) or rot.length(way) > reach:
            return None
        # A rail is too thin to reach across.
        places = edge + np.outer([_INSET, _INSET / 8], rot.unit(way)) * self.size
        spots = ground.under(places + UP * reach)
        if not (is_top := spots.is_standable & (abs(spots.height - edge[2]) < reach / 2)).any():
            return None
        best = int(is_top.argmax())
        place = places[best] * LEVEL + UP * (spots.height[best] + _OVER * self.size)
        return Grip(
            place, ground.colliders[spots.collider[best]].name, rot.cross(UP, rot.unit(way))
        )

    def _cling(self, grips: dict[int, Grip], senses: Senses, intent: Intent, ask: Requests) -> None:
        first, ask.forces = next(iter(grips.values())), np.zeros((len(self.bodies), 3))
        taken = _hangs(grips)
        for index, grip in grips.items():
            self._hold(grip, self.anatomy.arms[index], senses, intent, ask)
        if intent.phase in LIMP:
            ask.forces += self._dangle(first, senses, intent, ask)
        twist = _CALMING * spinning(senses, np.zeros(3)) if taken else self._lunge(first, senses)
        ask.forces += twist
        if taken and intent.phase in LIMP:
            ask.strength = 0.0
        elif taken or twist.any():
            ask.fall, ask.is_fall_certain = "", True

    def _lunge(self, grip: Grip, senses: Senses) -> Array:
        """Forces that throw the chest toward an edge that is out of reach, and the legs back."""
        way = (grip.place - senses.centre - _AHEAD / 2 * senses.velocity) * LEVEL
        short = float(rot.length(way)) - self.anatomy.arms[0].length
        top = rot.rotate(self.anatomy.turn(senses.pose), UP)
        lean = rot.unit(way) * min(short / (_LUNGE * self.size), 1) + UP / 2
        return spinning(senses, _LUNGE_RATE * rot.to_vector(arc(top, lean))) * (short > 0)

    def _dangle(self, grip: Grip, senses: Senses, intent: Intent, ask: Requests) -> Array:
        """Make the legs tread the air. Returns the forces that draw a foot off the edge."""
        forces = np.zeros((len(self.bodies), 3))
        inward, seconds = rot.cross(grip.left, UP), (senses.frame + intent.shares) / self.fps
        for leg in self.anatomy.legs:
            hip, foot = senses.pose.position[leg.hip], leg.end_in(senses.pose).position
            turns = 2 * np.pi * (_HERTZ * seconds[:, None] + leg.side / 4)
            spans = _TREAD * (np.cos(turns) * inward + (1 + np.sin(turns)) * UP) - 0.97 * UP
            if foot[2] > grip.place[2] - _OVER * self.size * 2:
                spans = 0 * spans + (UP * (foot - hip)[2] / leg.length - inward / 4)
                forces[[leg.foot, 0]] += np.outer((1, -1), UP / 2 - inward) * _DRAW
            ask.goals += (Goal(leg, hip + leg.length * spans, base=senses.pose[leg.trunk[-1]]),)
        legs = [body for leg in self.anatomy.legs for body in leg.segments]
        tense(ask, muscles(self.character) * np.isin(np.arange(len(self.bodies)), legs))
        return forces * self.character.weight

    def _hold(self, grip: Grip, arm: Limb, senses: Senses, intent: Intent, ask: Requests) -> None:
        rows, hand = np.zeros(intent.steps + 1, int), senses.pose[arm.foot]
        wrist = grip.place - (senses.centres[arm.foot] - arm.end_in(senses.pose).position)
        chest = self.anatomy.turn(senses.pose, self.anatomy.chest)
        is_own = np.isin(np.arange(len(self.bodies)), arm.bodies)
        if grip.taken is None:  # aim where the edge will be, because the arm lags
            lag = _LAGS[intent.phase in LIMP] * senses.velocity
            wrist = wrist + UP * _CATCH * self.size / 3 - lag
        else:  # straight over the head, or the body would prop itself up
            wrist = senses.pose.position[arm.hip] + arm.length * rot.rotate(chest, _OVERHEAD)
        elbow = rot.rotate(chest, np.array([0.0, arm.side, -0.5]))
        ask.goals += (Goal(arm, wrist[None][rows], base=senses.pose[arm.trunk[-1]], pole=elbow),)
        tense(ask, muscles(self.character) * is_own * (_STRONG if grip.taken is None else _WEAK))
        if grip.taken is not None:
            # The fingers lie flat over the top. Pressed in end first, they would clamp the hand.
            along = senses.centres[arm.foot] - hand.position
            turn = arc(along, rot.cross(grip.left, UP)) if arm.end is not None else rot.IDENTITY
            origin = grip.place - rot.rotate(turn, along)
            closed = ease((senses.frame + 1 - grip.taken) / self.fps, 0, _GRIP_TIME)
            track = Pose(origin, rot.multiply(turn, hand.rotation))[None][rows]
            force = float(np.interp((senses.frame - grip.taken) / self.fps, _TIRING, _GRIP))
            ask.anchors += (Anchor(arm.foot, track, (force, force), closed, True, _FINGERS),)


def _hangs(grips: dict[int, Grip]) -> bool:
    return any(grip.taken is not None for grip in grips.values())
