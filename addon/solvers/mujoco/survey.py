"""Looks at what the characters play: where it meets obstacles, and what overlap it has.

The animation is looked at once, for every run. Any other course is looked at when it is asked for.
"""

import mujoco
import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.course import Course
from ...ragdoll.model.joint_space import joint_targets
from ...ragdoll.model.shot import Shot
from .faults import watched
from .model import BODIES, Built
from .puppet import Puppet
from .scenery import Scenery
from .touches import Found, Surfaces, Touches, collide
from .travel import HALFWAY, Travel, Travels, ahead

_STRETCH = 15  # frames of a course that are looked at together


def _are_animated(frame: int, courses: list[Course]) -> bool:
    return all(course.is_animation_at(frame) for course in courses)


class Survey:
    """Poses a model of its own, and depends on none of the animator's directions."""

    def __init__(self, built: Built, shot: Shot) -> None:
        built, self._shot, self._steps = built.copy(), shot, shot.steps
        self._model, self._data = built.model, mujoco.MjData(built.model)
        # The deepest point of each pair is all that is wanted here.
        self._model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_MULTICCD)
        self._scenery = Scenery(built, shot.colliders, shot.steps)
        self._surfaces = Surfaces(built, shot, self._scenery)
        self._puppets = [Puppet(built.model, self._data, figure) for figure in built.figures]
        self._tracks = [joint_targets(character) for character in shot.characters]
        self._travels = Travels(shot, built.figures, self._surfaces)
        self._travel = self._travels.of([character.motion for character in shot.characters])
        self._size = max(character.size for character in shot.characters)
        self._sink = np.zeros(self._surfaces.slot_count)
        for character, ground in zip(shot.characters, self._surfaces.ground_slots, strict=True):
            self._sink[ground] = character.sink
        self.grounds = np.flatnonzero(self._sink)  # slots
        self._layers = self._model.geom_contype.copy(), self._model.geom_conaffinity.copy()
        self._shows_walls = True
        frames, touches, reach = self._look_at_frames(self._tracks, self._travel, 0)
        self._is_clear, self._may_sink = self._obstacles(frames, touches, reach, self._sink)
        solids = np.flatnonzero(self._surfaces.is_scenery[: self._model.ngeom])
        self._walls = np.setdiff1d(solids, touches.sides[self._sink[touches.slots] > 0])
        self._overlaps: dict[tuple[int, int], tuple[Array, Array, Array]] = {}
        # The last answers off the animation. They hold the courses, so that their ids stay theirs.
        self._seen: tuple[object, list[Course], Array] = None, [], self._is_clear
        self._asked: tuple[object, list[Course], Travel] = None, [], self._travel.at(0)
        self._ends: dict[int, Found] = {}

    def is_clear(self, frame: int, courses: list[Course]) -> bool:
        """Whether nothing is in their way until the next frame."""
        if _are_animated(frame, courses):
            return bool(self._is_clear[frame])
        if any(course.pace != 1 for course in courses):
            return False
        first = frame - frame % _STRETCH  # so that it does not matter when it is first asked
        key = first, [(c.clip, id(c.placement), c.playhead - frame) for c in courses]
        if self._seen[0] != key:
            later = np.arange(first, min(first + _STRETCH + 1, self._shot.frame_count)) - frame
            motions, tracks = zip(*(course.after(later) for course in courses), strict=True)
            self._show_walls(True)
            with watched():
                looks = self._look_at_frames(
                    list(tracks), self._travels.of(list(motions), first), first
                )
            self._seen = key, courses, self._obstacles(*looks, self._sinks(courses))[0]
        return bool(self._seen[2][frame - first])

    def travel(self, frame: int, courses: list[Course]) -> Travel:
        """Of their courses, about `frame`."""
        if _are_animated(frame, courses):
            return self._travel.at(frame)
        if self._asked[0] != (key := (frame, *map(id, courses))):
            motions = [Pose.join([c.pose[None], c.next().pose[None]]) for c in courses]
            self._asked = key, courses, self._travels.of(motions, frame).at(0)
        return self._asked[2]

    def may_sink(self, frame: int, courses: list[Course], depths: Array) -> Array:
        """(grounds,): whether the `depths` (rows, slots) of each shape in the ground are meant."""
        if _are_animated(frame, courses):
            return np.asarray(self._may_sink[frame])
        return np.asarray(depths[:, self.grounds].max(0) <= self._sinks(courses)[self.grounds])

    def overlaps(self, frame: int, courses: list[Course], looks: int) -> tuple[Array, Array, Array]:
        """Row, slot and gap of each pair that is close, at `looks + 1` times to the next frame."""
        is_animated = _are_animated(frame, courses)
        if is_animated and (frame, looks) in self._overlaps:
            return self._overlaps[frame, looks]
        poses = [course.targets(looks) for course in courses]
        self._show_walls(not is_animated)
        self._scenery.begin(frame)
        self._look_a_step_ahead(self.travel(frame, courses))
        first = (is_animated and self._ends.get(frame)) or self._look(poses, 0, 0)
        found = [self._look(poses, row, row * self._steps // looks) for row in range(1, looks)]
        if is_animated:
            self._look_a_step_ahead(self._travel.at(frame + 1))
        last = self._look(poses, looks, -1)
        rows, touches = self._sorted([first, *found, last])
        if is_animated:
            self._ends = {frame + 1: last}
            self._overlaps[frame, looks] = rows, touches.slots, touches.gaps
        return rows, touches.slots, touches.gaps

    def _sinks(self, courses: list[Course]) -> Array:
        """(slots,): how deep each shape may be in the ground on those `courses`."""
        sinks = self._sink.copy()
        for course, ground in zip(courses, self._surfaces.ground_slots, strict=True):
            sinks[ground] *= course.clip.sinking
        return sinks

    def _look_a_step_ahead(self, travel: Travel) -> None:
        fps, step = self._shot.fps, self._model.opt.timestep
        scenery = ahead(travel.closing * fps, self._size, step)
        self._surfaces.look_ahead(scenery, ahead(travel.among * fps, self._size, step) / 2)

    def _look_a_frame_ahead(self, travel: Travel) -> Array:
        """Returns how far each surface may get from where it is on the nearer frame."""
        scenery, reach, closing = self._scenery, travel.shapes, travel.closing
        if scenery.moves:
            share, reach = HALFWAY / self._shot.fps, reach.copy()
            reach[self._surfaces.colliders] = share * (rot.length(scenery.drifts) + scenery.stirs)
            closing = closing + share * scenery.stirs
        self._surfaces.look_ahead(closing, travel.among)
        return reach

    def _look(self, tracks: list[Pose], row: int, step: int) -> Found:
        """The contacts of the characters at `row` of their tracks, with the scenery at `step`."""
        model, data = self._model, self._data
        for puppet, track in zip(self._puppets, tracks, strict=True):
            puppet.place(track, row)
        self._scenery.move(data, step)
        collide(model, data)
        return self._surfaces.find(data)

    def _sorted(self, looks: list[Found]) -> tuple[Array, Touches]:
        """All their contacts at once, and from which of the `looks` each is."""
        rows = np.repeat(np.arange(len(looks)), [len(found.sides) for found in looks])
        together = Found(*map(np.concatenate, zip(*looks, strict=True)))
        return rows, self._surfaces.sort(together)

    def _obstacles(
        self, frames: Array, touches: Touches, reach: Array, sinks: Array
    ) -> tuple[Array, Array]:
        """From each frame to the next: whether nothing is in the way, and which shapes may sink.

        Sinking is the animator's if it stays shallow until that shape is out of the ground again.
        """
        count, on_ground = len(reach), self._sink[touches.slots] > 0
        depths, is_near = np.zeros((count, len(self.grounds))), np.zeros(count, bool)
        cells = frames[on_ground], np.searchsorted(self.grounds, touches.slots[on_ground])
        np.maximum.at(depths, cells, -touches.gaps[on_ground])
        is_close = touches.gaps < reach[frames[:, None], touches.sides].sum(1)
        is_near[frames[is_close & (touches.slots == 0)]] = True
        is_in = depths > 0
        spells = np.cumsum(~is_in, axis=0) + (count + 1) * np.arange(depths.shape[1])
        is_barred = is_in & np.isin(spells, spells[depths > sinks[self.grounds]])
        is_barred[:-1] |= is_barred[1:].copy()
        is_near[:-1] |= is_near[1:].copy()
        return ~(is_near | is_barred.any(1)), ~is_barred

    def _show_walls(self, is_shown: bool) -> None:
        """No overlap is tolerated with what is never ground, and deep ones are slow to measure."""
        if is_shown == self._shows_walls:
            return
        self._shows_walls = is_shown
        for layers, own in zip(
            (self._model.geom_contype, self._model.geom_conaffinity), self._layers, strict=True
        ):
            layers[self._walls] = own[self._walls] * is_shown

    def _look_at_frames(
        self, tracks: list[Pose], travel: Travel, first: int
    ) -> tuple[Array, Touches, Array]:
        """All within reach on each row, from the frame `first`; and that reach (rows, surfaces)."""
        shot, model, reaches, looks = self._shot, self._model, [], []
        # Self-collision is of no interest, but only a lone character's can be told by its layer.
        is_alone, layers = len(tracks) == 1, model.geom_conaffinity.copy()
        model.geom_conaffinity[(model.geom_contype == BODIES) & is_alone] = 0
        for row in range(len(tracks[0])):
            is_last = first + row == shot.frame_count - 1
            self._scenery.begin(first + row - is_last)
            reaches.append(self._look_a_frame_ahead(travel.at(row)))
            looks.append(self._look(tracks, row, -is_last))
        model.geom_conaffinity[:] = layers
        return (*self._sorted(looks), np.array(reaches))
