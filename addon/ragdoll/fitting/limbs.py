"""Which bodies are legs, arms, trunk and head: from the tree, the shapes and the motion."""

from dataclasses import dataclass
from itertools import combinations
from weakref import WeakKeyDictionary

import numpy as np

from ..maths import rotation as rot
from ..maths.limb_ik import Chain
from ..maths.pose import Pose
from ..maths.rotation import UP, Array
from ..model.joint_space import to_joints, to_world
from ..model.shot import Bodies, Character
from .skeleton import spread
from .stances import outline

_X, _Y = np.eye(3)[:2]
_UNLIKE = 0.2  # share by which twins may differ, in where they start and in their first body
_SHORTEST = 0.08  # sizes: anything shorter is an ear or a finger
_STANDING = 0.03  # sizes above the lowest limb, within which a pair of limbs bears weight
_LOW = 0.15  # sizes above the character's lowest point, beyond which nothing is a leg
# What makes a third segment: its length as a share of its neighbour's, and its cosine with the leg.
_BELOW, _ABOVE = (0.6, 0.8), (0.35, 0.5)
_SOLE = 0.04  # leg lengths above a foot's lowest point


@dataclass(frozen=True)
class Limb(Chain):
    """A leg or an arm. `maths.limb_ik.reach` takes it as it is."""

    bodies: tuple[int, ...]  # all of it, from collarbone to toes
    extremity: tuple[int, ...]  # `foot` and all that it carries
    length: float  # of the segments together
    sole: Array  # (points, 3) on `foot`: a leg's underside in the rest pose; all of a hand
    side: int  # 1 on the left, -1 on the right


@dataclass(frozen=True)
class Anatomy:
    legs: tuple[Limb, ...]  # in pairs, left then right, from the hind pair forward
    arms: tuple[Limb, ...]  # left and right, or none
    trunk: tuple[int, ...]  # from the root to the chest
    neck: tuple[int, ...]  # from after the chest to the head; may be empty
    rest: Pose  # (bodies,): the rest pose, standing on z = 0 over the origin, facing +X

    @property
    def chest(self) -> int:
        return self.trunk[-1]

    @property
    def head(self) -> int:
        return (*self.trunk, *self.neck)[-1]

    def turn(self, world: Pose, body: int = 0) -> Array:
        """(..., 4): takes X, Y and Z to the front, left and top of `body` in a pose."""
        return rot.multiply(world.rotation[..., body, :], rot.inverse(self.rest.rotation[body]))

    def facing(self, world: Pose) -> Array:
        """(..., 3): the level direction that the hips face, however far they pitch."""
        return rot.unit(rot.cross(rot.to_matrix(self.turn(world))[..., 1], UP))


Pair = tuple[list[int], list[int]]


_anatomies: WeakKeyDictionary[Bodies, Anatomy] = WeakKeyDictionary()


def anatomy_of(character: Character) -> Anatomy:
    """Worked out once for its bodies, so that every excerpt and plan of it has the same limbs."""
    if character.bodies not in _anatomies:
        _anatomies[character.bodies] = find_anatomy(character)
    return _anatomies[character.bodies]


def find_anatomy(character: Character, without: Array | bool = False) -> Anatomy:
    """Takes some milliseconds: call it once for a character. Its cloth is left out."""
    figure = _Figure(character, character.cloth.bodies if character.cloth else without)
    twins = figure.twins()
    pairs = [pair for pair in twins if all(map(figure.is_long, pair))]
    legs = figure.standing(pairs)
    axes = figure.axes(legs)
    others = [pair for pair in pairs if pair not in legs and figure.is_abreast(pair, axes)]
    arms = sorted(others, key=lambda pair: figure.loads[[pair[0][0], pair[1][0]]].sum())[-1:]
    trunk = max((figure.path(pair[0][0])[:-1] for pair in arms or legs), key=len, default=(0,))
    neck = figure.neck(trunk[-1], {line[0] for pair in twins for line in pair})
    if len(legs) > 1:  # paws and hooves say little of the way ahead
        hips = figure.rest.position[[pair[0][0] for pair in legs]].mean(0)
        if (figure.rest.position[(*trunk, *neck)[-1]] - hips) @ axes[0] < 0:
            axes = axes * [[-1], [-1], [1]]
    legs.sort(key=lambda pair: figure.rest.position[pair[0][0]] @ axes[0])

    def limbs(chosen: list[Pair], is_leg: bool) -> tuple[Limb, ...]:
        return tuple(limb for pair in chosen for limb in figure.limbs(pair, axes, is_leg))

    rest = Pose(np.zeros(3), rot.from_matrix(axes)) @ figure.rest
    rest.position[:, 2] -= (figure.points(range(len(rest))) @ axes[2]).min()
    return Anatomy(limbs(legs, True), limbs(arms, False), trunk, neck, rest)


class _Figure:
    """A character in its rest pose, with the root at the origin. A line is an unbranched chain."""

    def __init__(self, character: Character, without: Array | bool) -> None:
        self._character, bodies = character, character.bodies
        self._carried = bodies.carried()
        self.loads = self._carried @ bodies.masses
        parents = np.where(without, -1, bodies.parents)
        self._children = [np.flatnonzero(parents == b).tolist() for b in range(len(bodies))]
        motion = (character.level or character).motion
        self._clip = motion[spread(len(motion), 60)]
        joints = to_joints(bodies, motion[:1])
        joints.rotation[0, 1:], joints.position[0, 0] = rot.IDENTITY, 0
        self.rest, self._offsets = to_world(bodies, joints)[0], joints.position[0]
        self._spans = np.array([self._span(body) for body in range(len(bodies))])
        self._lengths = rot.length(self._spans)
        self._ways = rot.unit(rot.rotate(self.rest.rotation, self._spans))

    def points(self, bodies: range | list[int]) -> Array:
        return outline(self._character, self.rest, bodies)

    def path(self, body: int) -> tuple[int, ...]:
        return tuple(np.flatnonzero(self._carried[:, body]).tolist())

    def is_long(self, line: list[int]) -> bool:
        return len(line) > 1 and self._lengths[line].sum() > _SHORTEST * self._character.size

    def twins(self) -> list[Pair]:
        """Lines that start on one body and mirror each other. The best matches are made first."""
        hinges, scale = self._carried @ (1 * self._character.bodies.hinges), self._character.size
        measures = np.stack([rot.length(self._offsets), self._lengths], 1) + 0.02 * scale
        matches = sorted(
            (float(np.abs(np.log(measures[a] / measures[b])).max()), a, b)
            for children in self._children
            for a, b in combinations(children, 2)
            if abs(hinges[a] - hinges[b]) < 2  # a spine, which carries limbs, is no tail's twin
        )
        pairs: list[Pair] = []
        for unlike, a, b in matches:
            if unlike < _UNLIKE and not {a, b} & {line[0] for pair in pairs for line in pair}:
                pairs.append((self._line(a), self._line(b)))
        return sorted(pairs)

    def standing(self, pairs: list[Pair]) -> list[Pair]:
        """The pairs that bear weight in the clip, and that are built to."""
        if not pairs:
            return []
        character = self._character
        lows = [outline(character, self._clip, self._all_of(p))[..., 2].min(1) for p in pairs]
        bottom = outline(character, self._clip, range(len(self.rest)))[..., 2].min(1)
        low = [
            pair
            for pair, own in zip(pairs, lows, strict=True)
            if np.percentile(own - np.min(lows, 0), 25) < _STANDING * character.size
            and np.percentile(own - bottom, 25) < _LOW * character.size
        ]
        if not low:
            return []
        # One who crawls or lies still has arms: in the rest pose they end far above the feet.
        hind = min(low, key=lambda pair: (len(self.path(pair[0][0])), -self._stride(pair)[1]))
        down, length = self._stride(hind)
        depths = [(self.points(self._all_of(pair)) @ down).max() for pair in (hind, *low)]
        return [p for p, own in zip(low, depths[1:], strict=True) if own > depths[0] - length / 2]

    def axes(self, legs: list[Pair]) -> Array:
        """Rows for forward, left and up. Without legs: Blender's front, on the first frame."""
        if not legs:
            return np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])
        a, b = (self.rest.position[[self._knee(p[i]) for p in legs]] for i in (0, 1))
        left = rot.unit(np.sign((a - b) @ (a - b)[0]) @ (a - b))
        up = -np.sum([self._stride(pair)[0] for pair in legs], 0)
        forward = rot.unit(rot.cross(left, up))
        if len(legs) > 1:  # it stands level on them all
            soles = np.array(
                [max(self.points(self._all_of(p)), key=lambda v: -v @ up) for p in legs]
            )
            along = soles[(soles @ forward).argmax()] - soles[(soles @ forward).argmin()]
            along -= left * (along @ left)
            forward = rot.unit(along) if along @ forward > _LOW * self._character.size else forward
        sign = 1 if np.sign(self._signs_of_ahead(legs[0]) @ forward).sum() >= 0 else -1
        return np.array([sign * forward, sign * left, rot.cross(forward, left)])

    def is_abreast(self, pair: Pair, axes: Array) -> bool:
        a, b = self.rest.position[[line[1] for line in pair]]
        return bool(abs(rot.unit(a - b) @ axes[1]) > 0.7)

    def neck(self, chest: int, paired: set[int]) -> tuple[int, ...]:
        """Along the heaviest bodies that have no twin, to the last that is large: no jaw or hat."""
        line = [chest]
        while onward := [child for child in self._children[line[-1]] if child not in paired]:
            line.append(max(onward, key=lambda child: self.loads[child]))
        volumes = np.array([self._character.shapes[body].size.prod() for body in line[1:]])
        large = np.flatnonzero(volumes >= 0.4 * volumes.max(initial=0))
        return tuple(line[1 : 2 + large.max(initial=-1)])

    def limbs(self, pair: Pair, axes: Array, is_leg: bool) -> list[Limb]:
        left, right = sorted(pair, key=lambda line: -self.rest.position[line[1]] @ axes[1])
        both = zip((left, right), self._segments((left, right), is_leg), (1, -1), strict=True)
        return [self._limb(line, own, side, axes[2] * is_leg) for line, own, side in both]

    def _segments(self, pair: Pair, is_leg: bool) -> list[list[int]]:
        """Two for each line. An animal's leg has another long, steep one, below or above."""
        line = max(pair, key=lambda line: self._character.bodies.hinges[line].any())
        knee, joints = line.index(self._knee(line)), self.rest.position
        down = rot.unit(joints[line[-1]] - joints[line[0]])
        aside = rot.unit(joints[pair[0][1]] - joints[pair[1][1]])

        def is_segment(place: int, beside: int, share: float, steep: float) -> bool:
            way = self._ways[line[place]]
            is_long = self._lengths[line[place]] > share * self._lengths[line[beside]]
            return bool(is_leg and is_long and way @ down > steep and abs(way @ aside) < 0.3)

        if is_leg and knee > 1:  # on short legs with big feet, the longest two meet at the ankle
            thigh, shin, foot = self._ways[line[knee - 2 : knee + 1]]
            knee -= int(foot @ rot.unit(thigh + shin) < _ABOVE[1] < thigh @ shin)
        first, last = knee - 1, knee
        while last + 1 < len(line) and is_segment(last + 1, last, *_BELOW):
            last += 1
        if last == knee and first and is_segment(first - 1, first, *_ABOVE):
            first -= 1
        return [own[min(first, len(own) - 2) : last + 1] for own in pair]

    def _limb(self, line: list[int], segments: list[int], side: int, up: Array) -> Limb:
        after = line[line.index(segments[-1]) + 1 :]
        foot = after[0] if after else segments[-1]
        extremity = np.flatnonzero(self._carried[foot]).tolist()
        length, points = float(self._lengths[segments].sum()), self.points(extremity)
        sole = points[points @ up <= (points @ up).min() + _SOLE * length]
        return Limb(
            self.path(segments[0])[:-1],
            tuple(segments),
            foot if after else None,
            self._spans[segments[-1]],
            self._folding_axis(segments),
            self._character.bodies.rests,
            tuple(np.flatnonzero(self._carried[line[0]]).tolist()),
            tuple(extremity),
            length,
            self.rest[foot].inverse().apply(sole),
            side,
        )

    def _folding_axis(self, segments: list[int]) -> Array:
        """On the second segment: the hinge's axis, or else the one about which the clip bends."""
        first, second = segments[:2]
        for place, body in enumerate(segments[1:]):
            if self._character.bodies.hinges[body]:
                turn = rot.between(self.rest.rotation[second], self.rest.rotation[body])
                return np.asarray(rot.rotate(turn, _X) * (-1) ** place)
        back = rot.between(self._clip.rotation[:, second], self._clip.rotation[:, first])
        upper, lower = rot.unit(self._spans[[first, second]])
        bend = rot.cross(rot.rotate(back, upper), lower).mean(0)
        return rot.unit(bend) if rot.length(bend) > 0.05 else _X

    def _line(self, start: int) -> list[int]:
        onward = self._children[start]
        return [start, *(self._line(onward[0]) if len(onward) == 1 else [])]

    def _all_of(self, pair: Pair) -> list[int]:
        return [*np.flatnonzero(self._carried[[line[0] for line in pair]].any(0)).tolist()]

    def _span(self, body: int) -> Array:
        """On a body: to the next joint, or to the middle of its shape's far end."""
        if len(self._children[body]) == 1:
            return np.asarray(self._offsets[self._children[body][0]])
        shape = self._character.shapes[body]
        return np.array([0.0, max(shape.pose.apply(shape.points)[:, 1].max(), 1e-9), 0.0])

    def _knee(self, line: list[int]) -> int:
        """Its hinge, or else the joint between its two longest neighbours."""
        shorter = np.minimum(self._lengths[line[:-1]], self._lengths[line[1:]])
        is_hinge = self._character.bodies.hinges[line[1:]]
        return line[1 + int((shorter + is_hinge * self._character.size).argmax())]

    def _stride(self, pair: Pair) -> tuple[Array, float]:
        """The mean direction and distance from a pair's hips to the ends of its shins."""
        hips, shins = ([own[at] for own in self._segments(pair, True)] for at in (0, -1))
        way = (self.rest[shins].apply(self._spans[shins]) - self.rest.position[hips]).mean(0)
        return rot.unit(way), float(rot.length(way))

    def _signs_of_ahead(self, pair: Pair) -> Array:
        """Where the knee and the foot point, and the way that it goes. Any one may mislead."""
        segments, clip = self._segments(pair, True)[0], self._clip[:, 0]
        shin, last = self.rest[segments[1]], segments[-1]
        knee = rot.rotate(shin.rotation, rot.cross(_Y, self._folding_axis(segments)))
        foot = self.points(pair[0][-1:]).mean(0) - self.rest[last].apply(self._spans[last])
        steps = np.diff(clip.position, axis=0, append=clip.position[-1:])
        steps[0] -= 0.1 * self._character.size * _Y  # Blender's front, if it goes nowhere
        travel = rot.rotate(rot.inverse(clip.rotation), steps).sum(0)
        return np.array(
            [knee, knee if last == pair[0][-1] else foot, rot.rotate(clip.rotation[0], travel)]
        )
