"""Looks at the animation itself: where it meets obstacles, and what overlap the animator left.

Real clips put arms in torsos and feet in floors. Each pair may overlap as much as it does in the
animation at that step, so only what physics adds is pushed out.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import mujoco
import numpy as np

from ...ragdoll import rotation as rot
from ...ragdoll.drive import Drive
from ...ragdoll.pose import Pose
from ...ragdoll.rotation import Array
from ...ragdoll.shot import Shot
from .model import BODIES, Built
from .puppet import Puppet
from .scenery import Scenery
from .touches import Found, Surfaces, Touches

_SLACK = 0.0015  # of a character's size, on top of the animation's own overlap
_FADE = 0.15  # sizes a second, at which a falling character is lifted out of the ground


class Overlap:
    def __init__(
        self, built: Built, shot: Shot, drives: list[Drive], scenery: Scenery, surfaces: Surfaces
    ) -> None:
        self._model, self._figures, self._shot = built.model, built.figures, shot
        self._drives, self._scenery, self._surfaces = drives, scenery, surfaces
        self._ghost = mujoco.MjData(built.model)
        self._slack, self._sink, self._fade = np.zeros((3, surfaces.slot_count))
        self._is_self = np.zeros(surfaces.slot_count, bool)
        for character, ground, own in self._cast():
            self._slack[ground] = self._slack[own] = _SLACK * character.size
            self._sink[ground], self._is_self[own] = character.sink, True
            self._fade[ground] = _FADE * character.size / shot.fps
        self._grounds = np.flatnonzero(self._sink)
        self._last: Array | None = None
        self._ends: dict[int, Found] = {}
        self._puppets = [Puppet(built.model, self._ghost, figure) for figure in built.figures]
        self._has_flexes, self.travel = built.model.nflex > 0, self._travel()
        self.is_clear, self._is_ground = self._survey()

    def tolerances(self, frame: int, steps: int, poises: list[float]) -> Array:
        """(steps + 1, slots): the overlap to leave alone, from `frame` to the next."""
        if self._last is None or any(poises):
            found = self._measure(frame, steps)
        else:
            found = np.zeros((steps + 1, len(self._last)))
        last = found[0] if self._last is None else self._last
        fading = np.maximum(last - self._fade * np.linspace(0, 1, steps + 1)[:, None], 0)
        for poise, (_, ground, own) in zip(poises, self._cast(), strict=True):
            if poise < 1:  # a limp body comes out of the ground, and keeps the overlap it had
                for span in (ground, own):
                    found[:, span] = fading[:, span] + poise * (found[:, span] - fading[:, span])
        self._last = found[-1]
        return found

    def forget(self) -> None:
        """Frames were skipped."""
        self._last = None

    def _cast(self) -> Any:
        surfaces = self._surfaces
        return zip(self._shot.characters, surfaces.ground_slots, surfaces.self_slots, strict=True)

    def _measure(self, frame: int, steps: int) -> Array:
        poses = [drive.animated(frame) for drive in self._drives]
        with _single_contacts(self._model):
            first = self._ends.get(frame) or self._look(poses, 0, 0)
            looks = [first, *(self._look(poses, row, row) for row in range(1, steps + 1))]
        self._ends = {frame + 1: looks[-1]}
        rows, touches = self._sorted(looks)
        found = np.tile(self._slack * self._is_self, (steps + 1, 1))
        # Any tolerance at all tells that the animation may come closer in this step.
        depths = np.maximum(self._slack[touches.slots] - touches.gaps, 1e-9)
        np.maximum.at(found, (rows, touches.slots), depths)
        found[:, 0] = 0
        found[:, self._grounds] *= self._is_ground[frame]
        return found

    def _look(self, tracks: list[Pose], row: int, step: int) -> Found:
        """The contacts of the characters at `row` of their tracks, with the scenery at `step`."""
        model, ghost = self._model, self._ghost
        for puppet, track in zip(self._puppets, tracks, strict=True):
            puppet.place(track, row)
        self._scenery.move(ghost, step)
        mujoco.mj_kinematics(model, ghost)
        if self._has_flexes:
            mujoco.mj_flex(model, ghost)
        mujoco.mj_collision(model, ghost)
        return self._surfaces.find(ghost)

    def _sorted(self, looks: list[Found]) -> tuple[Array, Touches]:
        """All their contacts at once, and from which of the `looks` each is."""
        rows = np.repeat(np.arange(len(looks)), [len(found.sides) for found in looks])
        together = Found(*map(np.concatenate, zip(*looks, strict=True)))
        return rows, self._surfaces.sort(together)

    def _survey(self) -> tuple[Array, Array]:
        """From each frame to the next: whether nothing is in the way, and which shapes may sink.

        Sinking is the animator's if it stays shallow until that shape is out of the ground again.
        """
        count = self._shot.frame_count
        depths, is_near = np.zeros((count, len(self._grounds))), np.zeros(count, bool)
        if self._shot.colliders or len(self._drives) > 1:
            frames, touches, reach = self._look_at_frames()
            columns = np.full(self._surfaces.slot_count, -1)
            columns[self._grounds] = np.arange(len(self._grounds))
            on_ground = columns[touches.slots] >= 0
            cells = frames[on_ground], columns[touches.slots[on_ground]]
            np.maximum.at(depths, cells, -touches.gaps[on_ground])
            is_close = touches.gaps < reach[frames[:, None], touches.sides].sum(1)
            is_near[frames[is_close & (touches.slots == 0)]] = True
        is_in = depths > 0
        spells = np.cumsum(~is_in, axis=0) + (count + 1) * np.arange(depths.shape[1])
        is_barred = is_in & np.isin(spells, spells[depths > self._sink[self._grounds]])
        is_barred[:-1] |= is_barred[1:].copy()
        is_near[:-1] |= is_near[1:].copy()
        return ~(is_near | is_barred.any(1)), ~is_barred

    def _look_at_frames(self) -> tuple[Array, Touches, Array]:
        """All that comes within reach on each frame, and that reach: (frames, surfaces)."""
        shot, reach, looks = self._shot, self.travel.copy(), []
        tracks, is_alone = [drive.targets for drive in self._drives], len(self._drives) == 1
        with _single_contacts(self._model), _without_self_collision(self._model, is_alone):
            for frame, farthest in enumerate(reach.max(1) * (1 if is_alone else 2)):
                is_last = frame == shot.frame_count - 1
                self._scenery.begin(frame - is_last)
                own = 0.6 * self._scenery.speed / shot.fps
                reach[frame, self._surfaces.is_scenery] = own
                self._surfaces.look_ahead(farthest + own)
                looks.append(self._look(tracks, frame, -is_last))
        return (*self._sorted(looks), reach)

    def _travel(self) -> Array:
        """(frames, surfaces): how far each may get from where it is on the nearer frame."""
        travel = np.zeros((self._shot.frame_count, len(self._surfaces.skins)))
        for character, figure in zip(self._shot.characters, self._figures, strict=True):
            motion, bodies = character.motion, self._surfaces.bodies[figure.geoms]
            radii = [rot.length(s.pose.position).max() + s.size.max() for s in character.shapes]
            moves = rot.length(np.diff(motion.position, axis=0))[:, bodies]
            turns = rot.to_vector(rot.between(motion.rotation[:-1], motion.rotation[1:]))
            moves = np.pad(moves + rot.length(turns)[:, bodies] * radii, ((1, 1), (0, 0)))
            travel[:, figure.geoms] = 0.6 * np.maximum(moves[:-1], moves[1:]) + 2 * character.skin
        return travel


@contextmanager
def _single_contacts(model: Any) -> Iterator[None]:
    """The deepest point of each pair is all that is wanted here."""
    flags = model.opt.disableflags
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_MULTICCD)
    try:
        yield
    finally:
        model.opt.disableflags = flags


@contextmanager
def _without_self_collision(model: Any, is_alone: bool) -> Iterator[None]:
    """Bodies of one character cannot be told from another's by their layer, so only if alone."""
    geoms = np.flatnonzero((model.geom_contype == BODIES) & is_alone)
    layers = model.geom_conaffinity[geoms]
    model.geom_conaffinity[geoms] = 0
    try:
        yield
    finally:
        model.geom_conaffinity[geoms] = layers
