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


def _are_animated(frame: int, courses: list[Course]) -> bool:
    return all(course.is_animation_at(frame) for course in courses)


class Survey:
    """Poses a model of its own, and depends on none of the animator's directions."""

    def __init__(self, built: Built, shot: Shot) -> None:
        self._built, self._shot, self._steps = (built := built.copy()), shot, shot.steps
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
        self._walls, self._shows_walls = np.empty(0, int), True
        self._is_clear, self._may_sink = self._find_obstacles()
        self._overlaps: dict[tuple[int, int], tuple[Array, Array, Array]] = {}
        # The last `travel` off the animation. It holds the courses, so that their ids stay theirs.
        self._asked: tuple[object, list[Course], Travel] = None, [], self._travel.at(0)
        self._ends: dict[int, Found] = {}

    def is_clear(self, frame: int, courses: list[Course]) -> bool:
        """Whether nothing is in their way until the next frame."""
        if _are_animated(frame, courses):
            return bool(self._is_clear[frame])
        self._scenery.begin(frame)
        reach = self._look_a_frame_ahead(self.travel(frame, courses))
        tracks = [course.targets(1) for course in courses]
        self._show_walls(True)
        with watched():
            _, touches = self._sorted([self._look(tracks, row, -row) for row in (0, 1)])
        sinks = self._sinks(courses)[touches.slots]
        is_near = (touches.slots == 0) & (touches.gaps < reach[touches.sides].sum(1))
        return not (is_near | ((sinks > 0) & (-touches.gaps > sinks))).any()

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

    def _find_obstacles(self) -> tuple[Array, Array]:
        """From each frame to the next: whether nothing is in the way, and which shapes may sink.

        Sinking is the animator's if it stays shallow until that shape is out of the ground again.
        """
        count = self._shot.frame_count
        depths, is_near = np.zeros((count, len(self.grounds))), np.zeros(count, bool)
        if self._shot.colliders or len(self._tracks) > 1:
            frames, touches, reach = self._look_at_frames()
            columns = np.full(self._surfaces.slot_count, -1)
            columns[self.grounds] = np.arange(len(self.grounds))
            on_ground = columns[touches.slots] >= 0
            cells = frames[on_ground], columns[touches.slots[on_ground]]
            np.maximum.at(depths, cells, -touches.gaps[on_ground])
            is_close = touches.gaps < reach[frames[:, None], touches.sides].sum(1)
            is_near[frames[is_close & (touches.slots == 0)]] = True
            solids = np.flatnonzero(self._surfaces.is_scenery[: self._model.ngeom])
            self._walls = np.setdiff1d(solids, touches.sides[on_ground])
        is_in = depths > 0
        spells = np.cumsum(~is_in, axis=0) + (count + 1) * np.arange(depths.shape[1])
        is_barred = is_in & np.isin(spells, spells[depths > self._sink[self.grounds]])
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

    def _look_at_frames(self) -> tuple[Array, Touches, Array]:
        """All that comes within reach on each frame, and that reach: (frames, surfaces)."""
        shot, model, reaches, looks = self._shot, self._model, [], []
        # Self-collision is of no interest, but only a lone character's can be told by its layer.
        is_alone, layers = len(self._tracks) == 1, model.geom_conaffinity.copy()
        model.geom_conaffinity[(model.geom_contype == BODIES) & is_alone] = 0
        for frame in range(shot.frame_count):
            is_last = frame == shot.frame_count - 1
            self._scenery.begin(frame - is_last)
            reaches.append(self._look_a_frame_ahead(self._travel.at(frame)))
            looks.append(self._look(self._tracks, frame, -is_last))
        model.geom_conaffinity[:] = layers
        return (*self._sorted(looks), np.array(reaches))
