"""Legs: which feet stand, and how far the character ducks under what presses on it."""

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import ease, slewed
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.shot import STANDABLE, Character, Leg
from ..model.take import Contact

_X = np.array([1.0, 0.0, 0.0])
_DUCK_TIME = 0.06  # seconds in which the crouch answers a ceiling
_RISE, _TOP_SPEED = 1.2, 0.6  # sizes a second², and sizes a second
_IN_THE_LEGS = 0.78  # the share of a ceiling; the back bows under the rest, and so stays in touch
_TRAILING, _LIFT = 0.06, 0.1  # sizes
_SQUAT = 0.42  # share of the way up
_BOW = np.radians(220)  # of the back and neck together, for a crouch of one size


def heights(character: Character, motion: Pose) -> Array:
    """(..., bodies, 2): the bottom and the top of each body's shape."""
    spans = []
    for shape in character.shapes[: len(character.bodies)]:
        pose = motion[..., shape.body, :]
        up = rot.to_matrix(pose.rotation)[..., 2, :]
        levels = pose.position[..., 2:] + up @ shape.pose.apply(shape.points).T
        spans.append(np.stack([levels.min(-1), levels.max(-1)], -1))
    return np.stack(spans, -2)


def planted(character: Character, fps: float) -> Array:
    """(frames, legs): 1 while the animation stands still on that foot."""
    feet = [leg.foot for leg in character.legs]
    bottoms = heights(character, character.motion)[..., 0]
    clearance = (bottoms[:, feet] - bottoms.min(1, keepdims=True)) / character.size
    ankles = [character.motion[:, leg.knee].apply(leg.ankle) for leg in character.legs]
    speed = rot.length(np.gradient(np.stack(ankles, 1), axis=0)) * fps / character.size
    stands = ease(clearance, 0.04, 0.02) * ease(speed, 0.5, 0.25)
    return slewed(stands * character.directions.plant_feet[:, None], 1 / (0.08 * fps))


class Crouch:
    """Lowers the root and folds the legs to match, so that a ceiling bends knees, not the neck."""

    def __init__(self, character: Character, fps: float) -> None:
        self._fps, bodies = fps, character.bodies
        self._is_trunk = (bodies.limbs() < 0) & (
            bodies.carried() @ bodies.masses > 0.03 * character.mass
        )
        self._folds = np.zeros((len(character.legs), 2))
        self._back = np.zeros(len(bodies), bool)
        self.depth = self._speed = 0.0
        self.is_pressed = False
        self.lifts = np.zeros(len(character.legs))  # by how much more each leg is shortened
        self._rising: list[float] = []  # the depth on each frame to come

    def get_up(self, character: Character, height: float, seconds: float) -> None:
        """Rise by `height` through a squat, rather than stiff as a plank."""
        if character.legs and height > 0.2 * character.size:
            times = np.linspace(0, 1, max(round(seconds * self._fps), 1) + 1)[1:]
            depths = _SQUAT * height * ease(times, 0, 0.6) * ease(times, 1, 0.6)
            self._rising, self._back = depths.tolist(), self._is_trunk.copy()
            self._back[0] = False

    def step_free(
        self, character: Character, wanted: Pose, actual: Pose, dragged: set[int]
    ) -> None:
        """Lift each leg that trails, of those `dragged` on the ground, which are given by hip.

        Straightening a knee would only wedge the toe in harder.
        """
        for index, leg in enumerate(character.legs):
            rate = -_LIFT / 0.3
            if leg.hip in dragged:
                root, foot = (actual.position - wanted.position)[[0, leg.foot], :2]
                if min(rot.length(foot), rot.length(foot - root)) > _TRAILING * character.size:
                    rate = _LIFT / 0.1
            lift = self.lifts[index] + rate * character.size / self._fps
            self.lifts[index] = min(max(lift, 0), _LIFT * character.size)

    def apply(
        self,
        character: Character,
        target: Pose,
        wanted: Pose,
        actual: Pose,
        contacts: list[Contact],
    ) -> None:
        """Change `target` (steps + 1, parts), given the bodies' `wanted` and `actual` poses."""
        before = self.depth
        pressed = [c.body for c in contacts if c.normal[2] < -STANDABLE and self._is_trunk[c.body]]
        self.is_pressed = bool(pressed and character.legs)
        size, span = character.size, 1 / self._fps
        if self._rising:
            self._speed = (self._rising.pop(0) - before) / span
        elif self.is_pressed:
            shortfall = (heights(character, wanted) - heights(character, actual))[pressed, 1].max()
            self._speed = (_IN_THE_LEGS * shortfall - before) / max(_DUCK_TIME, 1.5 * span)
            self._back = self._back | character.bodies.carried()[:, pressed].any(1)
            self._back[0] = False
        else:
            self._speed = min(self._speed, 0) - _RISE * size * span
            self._speed = max(self._speed, -_TOP_SPEED * size, -np.sqrt(_RISE * size * before))
        self.depth = max(0.0, before + self._speed * span)
        if not (before or self.depth or self.lifts.any() or self._folds.any()):
            return
        share = np.linspace(0, 1, len(target))[:, None]
        depths, back = before + (self.depth - before) * share, np.flatnonzero(self._back)
        target.position[:, 0, 2] -= depths[:, 0]
        bow = rot.from_vector(depths * _X * _BOW / size / max(len(back), 2))
        target.rotation[:, back] = rot.multiply(target.rotation[:, back], bow[:, None])
        folds = np.array(
            [
                _fold(character, leg, target[-1], self.depth + lift)
                for leg, lift in zip(character.legs, self.lifts, strict=True)
            ]
        )
        rests = character.bodies.rests
        for leg, start, end in zip(character.legs, self._folds, folds, strict=True):
            at_hip, at_knee = (start + (end - start) * share).T[..., None]
            turns = target.rotation
            hip_axis = rot.rotate(rests[leg.knee], _X)
            turns[:, leg.hip] = rot.multiply(turns[:, leg.hip], rot.from_vector(-at_hip * hip_axis))
            turns[:, leg.knee] = rot.multiply(rot.from_vector(at_knee * _X), turns[:, leg.knee])
            if leg.foot != leg.knee:
                axis = rot.rotate(rot.inverse(rests[leg.foot]), _X)
                level = rot.from_vector((at_hip - at_knee) * axis)
                turns[:, leg.foot] = rot.multiply(level, turns[:, leg.foot])
        self._folds = folds


def _fold(character: Character, leg: Leg, joints: Pose, depth: float) -> Array:
    """The turns at hip and knee that shorten the leg by `depth`."""
    thigh = joints.position[leg.knee]
    knee = rot.multiply(character.bodies.rests[leg.knee], joints.rotation[leg.knee])
    a, b = rot.length(thigh), rot.length(leg.ankle)
    reach = rot.length(thigh + rot.rotate(knee, leg.ankle))
    c = np.array([reach, max(reach - depth, min(reach, 0.35 * (a + b)))])
    cosines = [(a * a + c * c - b * b) / (2 * a * c), (c * c - a * a - b * b) / (2 * a * b)]
    return np.asarray(np.diff(np.arccos(np.clip(cosines, -1, 1)))[:, 0])
