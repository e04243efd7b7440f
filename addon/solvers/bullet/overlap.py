"""Leaves alone the overlap that the animator left: feet in floors, and arms in torsos.

Bullet tolerates none. So a sunken shape is lifted on its body by as much as it is sunk, and two
bodies that overlap in the animation pass through each other until they are apart again.
"""

import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.shot import Character
from .scenery import Scenery, pose_between
from .solids import Solid, overlapping

_SLACK = 0.003  # of the character's size, on top of the animation's own overlap
_FADE = 0.15  # sizes a second, at which a limp character is lifted out of the ground


class Overlap:
    """Call `survey` for each frame in order, then `conclude`; then `lifted` and `passing`."""

    def __init__(self, character: Character, fps: float, scenery: Scenery) -> None:
        self._character, self._scenery = character, scenery
        shapes, count = character.shapes, len(character.bodies)
        self.solids = [Solid(shape.points) for shape in shapes]
        self.owners = np.array([shape.body for shape in shapes])
        self.radii = np.array([solid.radius for solid in self.solids])
        self._homes = Pose.join([shape.pose[None] for shape in shapes[:count]])
        self._clearance = character.skin + _SLACK * character.size
        self._fade = _FADE * character.size / fps
        frames = len(character.motion) - 1
        self._depths = np.full((frames, len(shapes)), -np.inf)
        self._normals = np.zeros((frames, len(shapes), 3))
        self._overlapping = np.zeros((frames, count, count), bool)
        self._lifts = np.zeros((len(shapes), 3))

    def places(self, riders: Pose) -> Pose:
        """(shapes,) on their bodies."""
        return Pose.join([self._homes, riders])

    def survey(self, frame: int, targets: Pose, colliders: Array) -> Array:
        """Look at the animation up to the next frame. Returns (3, shapes, 4, 4): where they are."""
        character = self._character
        bodies = pose_between(character.motion, frame, 2)[:, self.owners]
        riders = pose_between(targets[:, len(character.bodies) :], frame, 2)
        places = np.stack([(bodies[row] @ self.places(riders[row])).matrix() for row in range(3)])
        for row in range(3):
            self._overlapping[frame] |= self._overlaps(places[row], self._clearance)
            if character.sink:
                self._sound(frame, places[row], bodies.rotation[row], colliders[row])
        return places

    def conclude(self) -> Array:
        """Returns the frames with a shape too deep in the ground for the animator to have meant it.

        Such a shape is not lifted at all until it is out of the ground again.
        """
        character, is_in = self._character, self._depths > 0
        is_barred = self._depths > character.sink
        for order in (range(1, len(is_in)), range(len(is_in) - 2, -1, -1)):
            for frame in order:
                is_barred[frame] |= is_in[frame] & is_barred[frame - order.step]
        heights = np.maximum(self._depths + self._clearance, 0) * ~is_barred
        self._animated_lifts = heights[..., None] * self._normals
        may_pass = self._overlapping.any(0) | (not character.self_collision)
        may_pass[character.bodies.parents[1:], np.arange(1, len(may_pass))] = False
        self.pairs = np.argwhere(np.triu(may_pass, 1))
        self._is_passing = np.ones(len(self.pairs), bool)
        return np.asarray(is_barred.any(1))

    def wake(self, frame: int) -> None:
        self._lifts = self._animated_lifts[frame].copy()

    def update(self, frame: int, poise: float) -> None:
        """A limp body comes out of the ground."""
        heights = rot.length(self._lifts)[:, None]
        fading = rot.unit(self._lifts) * np.maximum(heights - self._fade, 0)
        self._lifts = fading + poise * (self._animated_lifts[frame] - fading)

    def lifted(self, riders: Pose) -> Pose:
        """(shapes,): where they are on their bodies, to Bullet."""
        places = self.places(riders)
        return Pose(places.position + self._lifts, places.rotation)

    def passing(self, frame: int, places: Array, poise: float) -> Array:
        """Which `pairs` pass through each other, given that the shapes are at `places`."""
        if len(self.pairs) and self._character.self_collision:
            pairs = tuple(self.pairs.T)
            self._is_passing &= self._overlaps(places, self._character.skin)[pairs]
            if poise > 0:
                self._is_passing |= self._overlapping[frame][pairs]
        return self._is_passing

    def _overlaps(self, places: Array, margin: float) -> Array:
        """(bodies, bodies): whether they overlap, with the shapes at `places`."""
        points: list[list[Array]] = [[] for _ in self._homes.position]
        for solid, body, place in zip(self.solids, self.owners, places, strict=True):
            points[body].append(solid.points @ place[:3, :3].T + place[:3, 3])
        return overlapping([np.concatenate(own) for own in points], margin)

    def _sound(self, frame: int, places: Array, rotations: Array, colliders: Array) -> None:
        """Note how deep each shape is in the ground."""
        above, centres = 1.5 * self._character.sink, places[:, :3, 3]
        for solid, place in zip(self._scenery.solids, colliders, strict=True):
            for shape in solid.are_near(place, centres, self.radii + above):
                arms = self.solids[shape].points @ places[shape, :3, :3].T
                depth, normal = solid.under(place, centres[shape] + arms[arms[:, 2] < 0], above)
                if depth > self._depths[frame, shape]:
                    self._depths[frame, shape] = depth
                    self._normals[frame, shape] = rot.rotate(rot.inverse(rotations[shape]), normal)
