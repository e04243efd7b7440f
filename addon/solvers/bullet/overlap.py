"""Leaves alone the overlap that the animator left: feet in floors, and arms in torsos.

Bullet tolerates none. So a sunken shape is lifted on its body by as much as it is sunk, and two
bodies that overlap in the animation pass through each other until they are apart again. Cloth
does not.
"""

from typing import NamedTuple

import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.course import Clip, Course
from .scenery import Scenery
from .solids import Solid, overlapping

_SLACK = 0.003  # of the character's size, on top of the animation's own overlap
_FADE = 0.15  # sizes a second, at which a limp character is lifted out of the ground


class Sight(NamedTuple):
    """What a course is like from one frame to the next."""

    places: Array  # (3, shapes, 4, 4): at its start, middle and end
    depths: Array  # (shapes,): in the ground
    normals: Array  # (shapes, 3): of the ground, in each one's body's axes
    overlapping: Array  # (bodies, bodies)


class Allowance(NamedTuple):
    """The overlap that is left alone on one frame."""

    lifts: Array  # (shapes, 3)
    overlapping: Array  # (bodies, bodies)


class Overlap:
    """Call `survey` for each frame of the animation in order, then `conclude`."""

    def __init__(self, clip: Clip, scenery: Scenery) -> None:
        self._character, self._scenery = (character := clip.character), scenery
        self.targets, shapes, count = clip.targets, character.shapes, len(character.bodies)
        self.solids = [Solid(shape.points) for shape in shapes]
        self.owners = np.array([shape.body for shape in shapes])
        self.radii = np.array([solid.radius for solid in self.solids])
        self._homes = Pose.join([shape.pose[None] for shape in shapes[:count]])
        self._clearance = character.skin + _SLACK * character.size
        self._fade = _FADE * character.size / clip.fps
        self._sights: list[Sight] = []

    def places(self, riders: Pose) -> Pose:
        """(shapes,) on their bodies."""
        return Pose.join([self._homes, riders])

    def look(self, course: Course, colliders: Array) -> Sight:
        """`colliders` are the scenery's matrices at the frame's start, middle and end."""
        character, count = self._character, len(self.owners)
        bodies, riders = course.poses(2)[:, self.owners], course.targets(2)[:, len(self._homes) :]
        places = np.stack([(bodies[row] @ self.places(riders[row])).matrix() for row in range(3)])
        overlapping = np.any([self._overlaps(row, self._clearance) for row in places], axis=0)
        sight = Sight(places, np.full(count, -np.inf), np.zeros((count, 3)), overlapping)
        for row in range(3) if character.sink else ():
            self._sound(sight, places[row], bodies.rotation[row], colliders[row])
        return sight

    def survey(self, course: Course, colliders: Array) -> Array:
        """Look at a frame of the animation. Returns where its shapes are."""
        self._sights.append(self.look(course, colliders))
        return self._sights[-1].places

    def conclude(self) -> Array:
        """Returns the frames with a shape too deep in the ground for the animator to have meant it.

        Such a shape is not lifted at all until it is out of the ground again.
        """
        character, depths = self._character, np.array([sight.depths for sight in self._sights])
        is_in, is_barred = depths > 0, depths > character.sink
        for order in (range(1, len(is_in)), range(len(is_in) - 2, -1, -1)):
            for frame in order:
                is_barred[frame] |= is_in[frame] & is_barred[frame - order.step]
        self._animated = list(map(self._allowance, self._sights, is_barred))
        may_pass = np.any([sight.overlapping for sight in self._sights], axis=0)
        if character.cloth:
            may_pass = (may_pass | character.cloth.passing) & ~character.cloth.pushed
        may_pass |= not character.self_collision
        may_pass[character.bodies.parents[1:], np.arange(1, len(may_pass))] = False
        self.pairs, self._sights = np.argwhere(np.triu(may_pass, 1)), []
        return np.asarray(is_barred.any(1))

    def allowance(self, frame: int, course: Course) -> Allowance:
        if course.is_animation_at(frame):
            return self._animated[frame]
        sight = self.look(course, self._scenery.places(frame, 2))
        return self._allowance(sight, sight.depths > self._character.sink)

    def lifts(self, before: Array, allowance: Allowance, adherence: float) -> Array:
        """(shapes, 3), given those of the frame `before`. A limp body comes out of the ground."""
        fading = rot.unit(before) * np.maximum(rot.length(before)[:, None] - self._fade, 0)
        return np.asarray(fading + adherence * (allowance.lifts - fading))

    def passing(
        self, before: Array, allowance: Allowance, places: Array, adherence: float
    ) -> Array:
        """Which `pairs` pass through each other, given that the shapes are at `places`."""
        if not (len(self.pairs) and self._character.self_collision):
            return before
        pairs = tuple(self.pairs.T)
        still = before & self._overlaps(places, self._character.skin)[pairs]
        if self._character.cloth:
            still |= self._character.cloth.passing[pairs]
        return np.asarray(still | (allowance.overlapping[pairs] & (adherence > 0)))

    def _allowance(self, sight: Sight, is_barred: Array) -> Allowance:
        heights = np.maximum(sight.depths + self._clearance, 0) * ~is_barred
        return Allowance(heights[:, None] * sight.normals, sight.overlapping)

    def _overlaps(self, places: Array, margin: float) -> Array:
        """(bodies, bodies): whether they overlap, with the shapes at `places`."""
        points: list[list[Array]] = [[] for _ in self._homes.position]
        for solid, body, place in zip(self.solids, self.owners, places, strict=True):
            points[body].append(solid.points @ place[:3, :3].T + place[:3, 3])
        return overlapping([np.concatenate(own) for own in points], margin)

    def _sound(self, sight: Sight, places: Array, rotations: Array, colliders: Array) -> None:
        """Note how deep each shape is in the ground."""
        above, centres = 1.5 * self._character.sink, places[:, :3, 3]
        scenery = zip(self._scenery.colliders, self._scenery.solids, colliders, strict=True)
        for collider, solid, place in scenery:
            for shape in solid.are_near(place, centres, self.radii + above):
                if self._character.ignores(collider.name, self.owners[shape]):
                    continue
                arms = self.solids[shape].points @ places[shape, :3, :3].T
                depth, normal = solid.under(place, centres[shape] + arms[arms[:, 2] < 0], above)
                if depth > sight.depths[shape]:
                    sight.depths[shape] = depth
                    sight.normals[shape] = rot.rotate(rot.inverse(rotations[shape]), normal)
