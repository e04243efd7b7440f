"""Reaches for a prop, another character or an anchor, holds it, and lets go."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ..control.behaviour import FALLING, Behaviour, Needs, Stage
from ..control.carrying import carry
from ..control.intent import Intent
from ..control.phase import Phase
from ..control.requests import Goal, Requests
from ..control.senses import Senses
from ..geometry.nearest import between_hulls, on_hull, on_triangles
from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.holds import Hold, Link
from ..model.joint_space import steps_after
from ..model.shot import DOWN, Character, Shot

_TOUCHING, _NEAR = 0.005, 0.06  # sizes from the hand: a thing is held as it is; is drawn in
_HANDFUL = 0.07  # sizes: a body of at most this half extent is taken palm to palm
_LEANING = 0.1  # sizes beyond the arm's length that are worth a try
_REACH_TIME, _PATIENCE = 0.35, 0.7  # seconds: to reach the thing; until the hand gives up
_DRAW_TIME, _RETURN_TIME = 0.15, 0.5  # seconds: to close the hand; for the arm to go back
_FIRMEST = 100.0  # weights: more would burst the joints where nothing else can give way
_WRENCH = 0.1  # sizes: the most torque is that force times this lever
_BROKEN, _TORN = 0.006, 0.25  # sizes of slip that end a hold: with a breaking force set; without


@dataclass(frozen=True)
class Grasp:
    """How far one hold has come."""

    hold: Hold
    other_body: int
    point: Array  # on the other body
    start: int  # the frame on which the hand began to reach
    taken: int | None = None
    ended: int | None = None
    grip: Pose | None = None  # where on the hand the thing was taken
    pull: Array | float = 0.0  # by how much that place is drawn in
    stretch: Array | float = 0.0  # from the clip's hand to the thing, on the last frame of reaching
    extended: float = 0.0  # the share of that way which the hand had come


class Holds(Behaviour[dict[str, Grasp]]):
    stage, priority = Stage.LIMBS, 10

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        self._cast = {each.name: index for index, each in enumerate(shot.characters)}
        self._holds = [h for h in character.holds if h.is_anchored or h.other in self._cast]
        self._arms = {limb.foot: limb for limb in (*self.anatomy.arms, *self.anatomy.legs)}
        self._anchors = {
            name: Pose(track.position, rot.without_flips(track.rotation))
            for name, track in character.anchors.items()
        }

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.holds)

    @classmethod
    def needs(cls, character: Character) -> Needs:
        return FALLING

    def wakes(self, senses: Senses) -> bool:
        return any(hold.is_on(senses.frame) for hold in self._holds)

    def step(
        self, state: dict[str, Grasp] | None, senses: Senses, intent: Intent, ask: Requests
    ) -> dict[str, Grasp] | None:
        frame, grasps = senses.frame, dict(state or {})
        due = {hold.name: hold for hold in self._holds if hold.is_on(frame)}
        for name, hold in due.items():
            last = grasps.get(name)  # in a cycle, a hold comes once in each lap
            if last is None or (last.ended is not None and last.start < hold.frame):
                grasps[name] = self._begun(hold, senses, intent, ask)
        for name, grasp in grasps.items():
            if grasp.ended is None:
                grasps[name] = self._advanced(grasp, name in due, senses, intent, ask)
        held = [grasp for grasp in grasps.values() if grasp.grip and grasp.ended is None]
        hands = Counter(grasp.hold.other for grasp in held if not grasp.hold.length)
        ask.links = tuple(self._link(g, hands[g.hold.other], senses, intent, ask) for g in held)
        return {
            name: self._posed(grasp, senses, intent, ask)
            for name, grasp in grasps.items()
            if name in due or frame < (grasp.ended or 0) + _RETURN_TIME * self.fps
        } or None

    def _begun(self, hold: Hold, senses: Senses, intent: Intent, ask: Requests) -> Grasp:
        """Start a hold: choose the point to take, then take it, reach for it or give up."""
        palm = senses.centres[hold.body]
        body, point, apart = hold.other_body or 0, hold.point, np.inf
        if point is None and not hold.is_anchored:
            other = self.shot.characters[self._cast[hold.other]]
            poses = senses.surroundings.motions[other.name][senses.frame]
            bodies = range(len(poses)) if hold.other_body is None else [body]
            near = {b: on_hull(_hull(other, b), poses[b].inverse().apply(palm)) for b in bodies}
            body = min(near, key=lambda b: float(rot.length(poses[b].apply(near[b]) - palm)))
            hand = senses.pose[hold.body].apply(_hull(self.character, hold.body))
            way = between_hulls(hand, poses[body].apply(_hull(other, body)))
            point, apart = near[body], float(rot.length(way))
            if not other.prop and other.shapes[body].size.max() < _HANDFUL * self.size:
                point = other.bodies.centres[body]
        elif point is None:
            assert hold.triangles is not None
            own = self._anchors[hold.other][senses.frame].inverse().apply(palm)
            point = on_triangles(hold.triangles, own)
        grasp = Grasp(hold, body, point, senses.frame)
        place, gap = self._place(grasp, senses).position, min(self._gap(grasp, senses), apart)
        if hold.length:
            gap = float(rot.length(place - palm)) - hold.length
        if gap <= _NEAR * self.size:
            return self._taken(grasp, senses, ask, is_drawn=gap > _TOUCHING * self.size)
        if (arm := self._arms.get(hold.body)) and intent.muscles.strength > DOWN:
            span = rot.length(place - senses.pose.position[arm.hip]) - hold.length
            if span < arm.length + (_NEAR + _LEANING) * self.size:
                return grasp
        return self._ended(grasp, senses, ask, "out_of_reach", gap)

    def _advanced(
        self, grasp: Grasp, is_due: bool, senses: Senses, intent: Intent, ask: Requests
    ) -> Grasp:
        hold, age = grasp.hold, (senses.frame - grasp.start) / self.fps
        if grasp.grip is None:
            touches = (c for c in senses.contacts if (c.body, c.other) == (hold.body, hold.other))
            if hold.triangles is not None and (touch := next(touches, None)):
                # A collider stops the fingers before the palm is there.
                own = self._anchors[hold.other][senses.frame].inverse().apply(touch.point)
                grasp = replace(grasp, point=on_triangles(hold.triangles, own))
                return self._taken(grasp, senses, ask, is_drawn=True)
            gap = self._gap(grasp, senses) - hold.length
            is_late = age >= _PATIENCE or not is_due or intent.phase == Phase.FALLING
            if gap <= self.size * (_NEAR if age >= _REACH_TIME else _TOUCHING) and is_due:
                return self._taken(grasp, senses, ask, is_drawn=True)
            return self._ended(grasp, senses, ask, "out_of_reach", gap) if is_late else grasp
        if not is_due:
            return self._ended(grasp, senses, ask, "let_go")
        if hold.drops and intent.muscles.strength <= DOWN:
            return self._ended(grasp, senses, ask, "dropped")
        grip = senses.pose[hold.body].apply(self._grips(grasp, senses.frame, np.zeros(1))[0])
        slip = rot.length(self._place(grasp, senses).position - grip) - hold.length
        if slip > self.size * (_BROKEN if hold.breaks_at else _TORN):
            return self._ended(grasp, senses, ask, "broke" if hold.breaks_at else "torn")
        return grasp

    def _taken(self, grasp: Grasp, senses: Senses, ask: Requests, is_drawn: bool) -> Grasp:
        hold, palm = grasp.hold, self.bodies.centres[grasp.hold.body]
        grip = senses.pose[hold.body].inverse() @ self._place(grasp, senses)
        way = grip.position - palm
        if hold.length:  # a rope that is a little short starts as long as it has to be
            pull = -rot.unit(way) * max(rot.length(way) - hold.length, 0)
            grip = Pose(palm - pull, rot.IDENTITY)
        elif any(collider.name == hold.other for collider in self.shot.colliders):
            pull = between_hulls(_hull(self.character, hold.body), grip.position[None]) * is_drawn
        else:
            thickness = self.character.shapes[hold.body].size.min()
            pull = -rot.unit(way) * max(rot.length(way) - thickness, 0) * is_drawn
        ask.tell("took_hold", hold.body, hold.name)
        return replace(grasp, taken=senses.frame, grip=grip, pull=pull)

    def _ended(
        self, grasp: Grasp, senses: Senses, ask: Requests, how: str, gap: float = 0.0
    ) -> Grasp:
        ask.tell(how, grasp.hold.body, grasp.hold.name, gap)
        return replace(grasp, ended=senses.frame)

    def _link(
        self, grasp: Grasp, hands: int, senses: Senses, intent: Intent, ask: Requests
    ) -> Link:
        hold, rows = grasp.hold, np.zeros(intent.steps + 1, int)
        assert grasp.grip
        grip = Pose(
            self._grips(grasp, senses.frame, intent.shares), grasp.grip.rotation[None][rows]
        )
        place, firmest = Pose(grasp.point, rot.IDENTITY), _FIRMEST * self.character.weight
        other = -1 if hold.is_anchored else self._cast[hold.other]
        if hold.is_anchored:
            track = steps_after(self._anchors[hold.other], senses.frame, intent.steps) @ place
        else:
            track = place[None][rows]
        force = hold.breaks_at or firmest
        link = Link(hold.name, hold.body, grip, other, grasp.other_body, track, force)
        if hold.length or other < 0 or not self.shot.characters[other].prop:
            return replace(link, length=hold.length)
        prop, is_new = self.shot.characters[other], grasp.taken == senses.frame
        lift, springs = carry(
            senses, intent, hold.body, grip[0] @ place.inverse(), prop, hands, is_new
        )
        ask.springs = springs + ask.springs if ask.springs else springs
        return replace(link, torque=_WRENCH * self.size * firmest, lift=lift)

    def _posed(self, grasp: Grasp, senses: Senses, intent: Intent, ask: Requests) -> Grasp:
        """Lead the arm to what it takes. The hand stays at an anchor, and else comes back."""
        hold, arm = grasp.hold, self._arms.get(grasp.hold.body)
        times = (senses.frame + intent.shares[:, None]) / self.fps
        stays = hold.is_anchored and not hold.length
        back = grasp.ended if stays or grasp.taken is None else grasp.taken
        if arm is None or (back is not None and not np.any(grasp.stretch)):
            return grasp
        way = grasp.stretch
        if back is None:
            way = self._way(grasp, senses, intent)
            share = ease(times - grasp.start / self.fps, 0, _REACH_TIME)
            share = share if grasp.taken is None else np.ones_like(share)
            grasp = replace(grasp, stretch=way[-1], extended=float(share[-1, 0]))
        else:
            share = grasp.extended * ease(times - back / self.fps, _RETURN_TIME, 0)
        if share.any() and np.any(way) and intent.muscles.strength > DOWN:
            ends, front = arm.end_of(intent.target).position, self.anatomy.facing(senses.pose)
            shoulders = arm.base_of(intent.target).apply(intent.target.position[:, arm.hip])
            path = _around(ends - shoulders, ends + way - shoulders, front, share)
            ask.goals += (Goal(arm, shoulders + path),)
        return grasp

    def _way(self, grasp: Grasp, senses: Senses, intent: Intent) -> Array:
        """(steps + 1, 3): from where the target has the hand to where the hand should be."""
        hold, arm = grasp.hold, self._arms[grasp.hold.body]
        now = self._place(grasp, senses).position
        if hold.is_anchored:
            track = steps_after(self._anchors[hold.other], senses.frame, intent.steps)
            places = track.apply(grasp.point)
        else:
            before = self._place(grasp, senses, max(senses.frame - 1, 0)).position
            places = now + (now - before) * intent.shares[:, None]
        # The trunk may have been pushed off its target, and takes the arm along.
        astray = senses.pose[arm.trunk[-1]] @ arm.base_of(intent.target[0]).inverse()
        ends = arm.end_of(intent.target)
        own = self._grips(grasp, senses.frame, intent.shares) - arm.tip * (arm.end is None)
        # The hand has turned with the arm, which moves the palm about the wrist.
        turned = rot.between(astray.rotation, senses.pose.rotation[hold.body])
        turns = rot.multiply(rot.multiply(turned, rot.inverse(ends.rotation[0])), ends.rotation)
        way = astray.inverse().apply(places) - Pose(ends.position, turns).apply(own)
        return np.asarray(rot.unit(way) * np.maximum(rot.length(way) - hold.length, 0)[:, None])

    def _grips(self, grasp: Grasp, frame: int, shares: Array) -> Array:
        """(shares, 3): the gripping point, in the hand's axes."""
        if grasp.grip is None or grasp.taken is None:
            return np.tile(self.bodies.centres[grasp.hold.body], (len(shares), 1))
        drawn = ease((frame - grasp.taken + shares[:, None]) / self.fps, 0, _DRAW_TIME)
        return np.asarray(grasp.grip.position + grasp.pull * drawn)

    def _place(self, grasp: Grasp, senses: Senses, frame: int | None = None) -> Pose:
        """The pose in the world of the point that the hand takes."""
        hold, frame = grasp.hold, senses.frame if frame is None else frame
        if hold.is_anchored:
            pose = self._anchors[hold.other][frame]
        else:
            pose = senses.surroundings.motions[hold.other][frame, grasp.other_body]
        return Pose(pose.apply(grasp.point), pose.rotation)

    def _gap(self, grasp: Grasp, senses: Senses) -> float:
        """The distance from the hand's skin to the point that it takes."""
        body = grasp.hold.body
        own = senses.pose[body].inverse().apply(self._place(grasp, senses).position)
        return float(rot.length(between_hulls(_hull(self.character, body), own[None])))


def _around(start: Array, end: Array, front: Array, share: Array) -> Array:
    """An arc about the origin from `start` to `end`. It passes the `front` if they are opposed."""
    near, far = rot.length(start)[:, None], rot.length(end)[:, None]
    first, last = rot.unit(start), rot.unit(end)
    bulge = np.maximum(-rot.dot(first, last), 0)[:, None] * 4 * share * (1 - share)
    along = rot.unit(first + (last - first) * share + front * bulge)
    return np.asarray(along * (near + (far - near) * share))


def _hull(character: Character, body: int) -> Array:
    """The points of the shape of `body`, in that body's axes."""
    shape = character.shapes[body]
    return shape.pose.apply(shape.points)
