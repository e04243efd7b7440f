"""Looks at the animation itself: where it meets obstacles, and what overlap the animator left.

Real clips put arms in torsos and feet in floors. Each pair may overlap as much as it does in the
animation at that step, so only what physics adds is pushed out.
"""

from typing import Any

import mujoco
import numpy as np

from ...ragdoll import rotation as rot
from ...ragdoll.drive import Drive
from ...ragdoll.rotation import Array
from ...ragdoll.shot import Shot
from .model import Built
from .muscles import place
from .scenery import Scenery
from .touches import Surfaces, Touches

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
        self.is_clear, self._is_ground = self._survey()

    def tolerances(self, frame: int, steps: int, poises: list[float]) -> Array:
        """(steps, slots): the overlap to leave alone in each step after `frame`."""
        if self._last is None or any(poises):
            found = self._measure(frame, steps)
        else:
            found = np.zeros((steps, len(self._last)))
        last = found[0] if self._last is None else self._last
        fading = np.maximum(last - self._fade * np.linspace(0, 1, steps + 1)[1:, None], 0)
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
        found = np.tile(self._slack * self._is_self, (steps, 1))
        for row in range(steps):
            if touches := self._look([pose[row] for pose in poses], row):
                slots, depths = touches.slots, self._slack[touches.slots] - touches.gaps
                # Any tolerance at all tells that the animation may come closer in this step.
                np.maximum.at(found[row], slots, np.maximum(depths, 1e-9))
        allowed = self._is_self.copy()
        allowed[self._grounds] = self._is_ground[frame]
        return np.asarray(found * allowed)

    def _look(self, poses: list[Any], row: int) -> Touches | None:
        model, ghost = self._model, self._ghost
        for figure, pose in zip(self._figures, poses, strict=True):
            place(model, ghost, figure, pose)
        self._scenery.move(ghost, row)
        mujoco.mj_kinematics(model, ghost)
        if model.nflex:
            mujoco.mj_flex(model, ghost)
        mujoco.mj_collision(model, ghost)
        if not ghost.ncon:
            return None
        touches = self._surfaces.read(ghost)
        if touches.is_false is not None:
            touches.gaps[touches.is_false], touches.slots[touches.is_false] = np.inf, 0
        return touches

    def _survey(self) -> tuple[Array, Array]:
        """From each frame to the next: whether nothing is in the way, and which shapes may sink.

        Sinking is the animator's if it stays shallow until that shape is out of the ground again.
        """
        shot, surfaces = self._shot, self._surfaces
        count = shot.frame_count
        depths = np.full((count, len(self._grounds)), -np.inf)
        is_near = np.zeros(count, bool)
        if shot.colliders or len(shot.characters) > 1:
            column = np.full(surfaces.slot_count, -1)
            column[self._grounds] = np.arange(len(self._grounds))
            travel = self._travel()
            for frame in range(count):
                self._scenery.begin(min(frame, count - 2))
                reach = travel[frame] + 0.6 * self._scenery.speed / shot.fps
                surfaces.look_ahead(2 * reach.max() if len(self._drives) > 1 else reach.max())
                poses = [drive.targets[frame] for drive in self._drives]
                if touches := self._look(poses, 0 if frame < count - 1 else -1):
                    columns = column[touches.slots]
                    np.maximum.at(depths[frame], columns[columns >= 0], -touches.gaps[columns >= 0])
                    close = touches.gaps < reach[touches.sides].sum(1)
                    is_near[frame] = (close & (columns < 0) & ~self._is_self[touches.slots]).any()
        is_in = depths > 0
        spells = np.cumsum(is_in & ~np.roll(is_in, 1, axis=0), axis=0) + count * np.arange(
            depths.shape[1]
        )
        is_barred = is_in & np.isin(spells, spells[depths > self._sink[self._grounds]])
        is_barred[:-1] |= is_barred[1:].copy()
        is_near[:-1] |= is_near[1:].copy()
        return ~(is_near | is_barred.any(1)), ~is_barred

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
