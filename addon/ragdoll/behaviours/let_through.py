"""Keeps a character from colliding with what it holds or wears.

The hand passes through what it takes, and any body through a prop that the animation puts in it.
Each goes on passing until the two are apart, so that nothing is spat out on release.
"""

import numpy as np

from ..control.behaviour import Behaviour, Stage
from ..control.intent import Intent
from ..control.requests import Requests
from ..control.senses import Senses
from ..geometry.nearest import between_hulls
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.holds import Pass
from ..model.shot import Bodies, Character, Shot

_CLEAR = 0.01  # sizes between two skins that are apart

Passing = dict[int, frozenset[int]]  # by the other character's index: the bodies passing through it


class LetThrough(Behaviour[Passing]):
    stage = Stage.REST

    def __init__(self, character: Character, shot: Shot) -> None:
        super().__init__(character, shot)
        cast = {each.name: index for index, each in enumerate(shot.characters)}
        grips = (hold for hold in character.holds if not (hold.is_anchored or hold.length))
        self._grips = [(hold, cast[hold.other]) for hold in grips if hold.other in cast]
        own = {*character.wears, *(hold.other for hold, _ in self._grips)}
        self._props = [
            i for i, each in enumerate(shot.characters) if each.prop and each.name in own
        ]

    @classmethod
    def suits(cls, character: Character) -> bool:
        return bool(character.holds or character.wears)

    def wakes(self, senses: Senses) -> bool:
        return any(hold.is_due(senses.frame) for hold, _ in self._grips)

    def step(
        self, state: Passing | None, senses: Senses, intent: Intent, ask: Requests
    ) -> Passing | None:
        frame, cast, found = senses.frame, self.shot.characters, {}
        for other, bodies in (state or {}).items():
            theirs = senses.surroundings.motions[cast[other].name][frame]
            found[other] = bodies & self._meeting(senses.pose[None], other, theirs[None], frame)
        wanted = [
            (other, _hand(self.bodies, h.body)) for h, other in self._grips if h.is_due(frame)
        ]
        worn = {i: None for i in self._props if cast[i].directions.strength[frame]}
        for other, link in (worn | {k.other: k for k in intent.links if k.torque}).items():
            own, theirs = intent.course.poses(2), cast[other].motion[frame : frame + 2]
            if link:
                theirs = own[:, [link.body]] @ (link.grip[-1] @ link.place[-1].inverse())
            else:
                theirs = theirs[[0, 0, 1]].mix(theirs[[0, 1, 1]], np.array(0.5))
            if intent.rejoined:
                wanted.append((other, self._meeting(own, other, theirs, frame)))
            if not link:
                actual = senses.surroundings.motions[self.character.name][frame : frame + 2]
                wanted.append((other, self._meeting(actual, other, theirs[[0, -1]], frame)))
        for other, bodies in wanted:
            found[other] = found.get(other, frozenset()) | bodies
        found = {other: bodies for other, bodies in found.items() if bodies}
        ask.passes = tuple(Pass(other, tuple(sorted(bodies))) for other, bodies in found.items())
        return found or None

    def _meeting(self, own: Pose, other: int, theirs: Pose, frame: int) -> frozenset[int]:
        """The bodies that touch the other, at any row of the two tracks."""
        clear, found = _CLEAR * self.size, set()
        mine, its = _solids(self.character, own, frame), self.shot.characters[other]
        for _, their_points in _solids(its, theirs, frame):
            low, high = their_points.min(1) - clear, their_points.max(1) + clear
            for body, points in mine:
                is_near = ((points.min(1) < high) & (points.max(1) > low)).all(1)
                pairs = zip(points[is_near], their_points[is_near], strict=True)
                if body not in found and any(
                    rot.length(between_hulls(*pair, clear)) < clear for pair in pairs
                ):
                    found.add(body)
        return frozenset(found)


def may_pass(character: Character, other: Character) -> frozenset[int]:
    """The bodies that may ever have to pass through the `other`."""
    hands = [h.body for h in character.holds if h.other == other.name and not h.length]
    if other.prop and (hands or other.name in character.wears):
        return frozenset(range(len(character.bodies)))
    return frozenset().union(*(_hand(character.bodies, body) for body in hands))


def _hand(bodies: Bodies, body: int) -> frozenset[int]:
    """The hand `body` with its fingers and the body before its wrist."""
    carried = np.flatnonzero(bodies.carried()[body]).tolist()
    return frozenset([*carried, int(bodies.parents[body])] if bodies.limbs()[body] >= 0 else [body])


def _solids(character: Character, poses: Pose, frame: int) -> list[tuple[int, Array]]:
    """Each shape's body, and its points in the world: (rows, points, 3)."""
    matrices, found = poses.matrix(), []
    for shape in character.shapes:
        own = (shape.pose[frame] if shape.is_rider else shape.pose).apply(shape.points)
        matrix = matrices[:, shape.body]
        found.append((shape.body, own @ matrix[:, :3, :3].swapaxes(1, 2) + matrix[:, None, :3, 3]))
    return found
