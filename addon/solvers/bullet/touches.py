"""What each character touches, or is about to."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.shot import STANDABLE, Character
from ...ragdoll.model.take import Contact
from .overlap import Overlap
from .scenery import Scenery
from .solids import Touch

_CONTACT = 0.0015  # of a character's size: skins that are nearer than this touch


class Meeting(NamedTuple):
    character: int
    shape: int
    other: str
    is_scenery: bool
    touch: Touch
    their_shape: int = 0  # of another character


class Touches:
    """`shapes` are the matrices (shapes, 4, 4) of each character, and `colliders` the scenery's."""

    def __init__(
        self, cast: tuple[Character, ...], overlaps: list[Overlap], scenery: Scenery
    ) -> None:
        self._cast, self._overlaps, self._scenery = cast, overlaps, scenery

    def is_anything_near(self, shapes: list[Array], colliders: Array) -> bool:
        """Whether anything but the ground may be met, given a frame's start, middle and end."""
        reaches = []
        for character, overlap, places in zip(self._cast, self._overlaps, shapes, strict=True):
            sweep = _sweep(places, overlap.radii) + 2 * character.skin
            reaches.append(sweep + _scenery_sweep(colliders, places[1, :, :3, 3]))
        return any(
            not self._is_footing(meeting)
            for meeting in self._meetings([places[1] for places in shapes], colliders[1], reaches)
        )

    def meetings(self, shapes: list[Array], colliders: Array) -> list[Meeting]:
        reaches = [
            np.full(len(character.shapes), character.skin + _CONTACT * character.size)
            for character in self._cast
        ]
        return list(self._meetings(shapes, colliders, reaches))

    def contacts(self, frame: int, meetings: list[Meeting]) -> list[list[Contact]]:
        """For each character, its bodies' deepest contacts with the ground and with the rest."""
        found: list[dict[object, Contact]] = [{} for _ in self._cast]
        for character, shape, other, _, touch, _ in sorted(meetings, key=lambda m: -m.touch.gap):
            body = self._cast[character].shapes[shape].body
            contact = Contact(frame, body, other, touch.point, touch.normal, -touch.gap)
            found[character][body, other, touch.normal[2] > STANDABLE] = contact
        return [list(contacts.values()) for contacts in found]

    def _ignores(self, character: int, shape: int, other: str) -> bool:
        return self._cast[character].ignores(other, self._overlaps[character].owners[shape])

    def _is_footing(self, meeting: Meeting) -> bool:
        """Whether it is with ground, and no deeper than the animation may stand in it."""
        sink, touch = self._cast[meeting.character].sink, meeting.touch
        is_ground = meeting.is_scenery and touch.normal[2] > STANDABLE
        return bool(is_ground and sink and -touch.gap <= sink)

    def _meetings(
        self, shapes: list[Array], colliders: Array, reaches: list[Array]
    ) -> Iterator[Meeting]:
        scenery = list(zip(self._scenery.colliders, self._scenery.solids, colliders, strict=True))
        for index, (own, places, reach) in enumerate(
            zip(self._overlaps, shapes, reaches, strict=True)
        ):
            centres, radii = places[:, :3, 3], own.radii + reach
            for collider, solid, place in scenery:
                for shape in solid.are_near(place, centres, radii):
                    if self._ignores(index, shape, collider.name):
                        continue
                    for touch in solid.touches(
                        place, own.solids[shape], places[shape], reach[shape]
                    ):
                        yield Meeting(index, shape, collider.name, True, touch)
            for other, theirs in enumerate(self._overlaps[:index]):
                apart = rot.length(centres[:, None] - shapes[other][:, :3, 3])
                is_near = apart < radii[:, None] + theirs.radii + reaches[other]
                for shape, its in np.argwhere(is_near).tolist():
                    names = self._cast[other].name, self._cast[index].name
                    if any(map(self._ignores, (index, other), (shape, its), names)):
                        continue
                    within = reach[shape] + reaches[other][its]
                    for touch in theirs.solids[its].touches(
                        shapes[other][its], own.solids[shape], places[shape], within
                    ):
                        yield Meeting(index, shape, self._cast[other].name, False, touch, its)
                        back = touch._replace(normal=-touch.normal)
                        yield Meeting(other, its, self._cast[index].name, False, back, shape)


def _sweep(places: Array, radii: Array) -> Array:
    """How far a point within `radii` of each place gets from where it is in the middle."""
    moves = places[[0, 2]] - places[1]
    turns = np.sqrt((moves[..., :3, :3] ** 2).sum((-1, -2)) / 2)
    return np.asarray((rot.length(moves[..., :3, 3]) + radii * turns).max(0))


def _scenery_sweep(colliders: Array, points: Array) -> Array:
    """The same for the part of any collider that is at `points`."""
    radii = rot.length(points[:, None] - colliders[1, :, :3, 3])
    return np.asarray(_sweep(colliders[:, None], radii).max(1, initial=0))
