"""Looks at the animation itself: where it meets obstacles, and what overlap the animator left."""

import mujoco
import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.joint_space import joint_targets, steps_after
from ...ragdoll.model.shot import Shot
from .model import BODIES, Built
from .puppet import Puppet
from .scenery import Scenery
from .touches import Found, Surfaces, Touches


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
        self._has_flexes, self._travel = built.model.nflex > 0, self._find_travel()
        self._size = max(character.size for character in shot.characters)
        self.speeds = self._travel.max(1) * shot.fps  # (frames,): of the fastest shape
        self._sink = np.zeros(self._surfaces.slot_count)
        for character, ground in zip(shot.characters, self._surfaces.ground_slots, strict=True):
            self._sink[ground] = character.sink
        self.grounds = np.flatnonzero(self._sink)  # slots
        self.is_clear, self.may_sink = self._find_obstacles()
        self._overlaps: dict[tuple[int, int], tuple[Array, Array, Array]] = {}
        self._ends: dict[int, Found] = {}

    def overlaps(self, frame: int, looks: int) -> tuple[Array, Array, Array]:
        """Row, slot and gap of each pair that is close, at `looks + 1` times to the next frame."""
        if (frame, looks) not in self._overlaps:
            poses = [steps_after(track, frame, looks) for track in self._tracks]
            self._scenery.begin(frame)
            self._look_ahead(frame)
            first = self._ends.get(frame) or self._look(poses, 0, 0)
            found = [self._look(poses, row, row * self._steps // looks) for row in range(1, looks)]
            self._look_ahead(frame + 1)
            self._ends = {frame + 1: self._look(poses, looks, -1)}
            rows, touches = self._sorted([first, *found, self._ends[frame + 1]])
            self._overlaps[frame, looks] = rows, touches.slots, touches.gaps
        return self._overlaps[frame, looks]

    def _look_ahead(self, frame: int) -> None:
        step = self._model.opt.timestep
        self._surfaces.look_ahead((1.3 * self.speeds[frame] + self._size) * step + self._size / 250)

    def _look(self, tracks: list[Pose], row: int, step: int) -> Found:
        """The contacts of the characters at `row` of their tracks, with the scenery at `step`."""
        model, data = self._model, self._data
        for puppet, track in zip(self._puppets, tracks, strict=True):
            puppet.place(track, row)
        self._scenery.move(data, step)
        mujoco.mj_kinematics(model, data)
        if self._has_flexes:
            mujoco.mj_flex(model, data)
        mujoco.mj_collision(model, data)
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
            self._leave_out_walls(touches.sides[on_ground])
        is_in = depths > 0
        spells = np.cumsum(~is_in, axis=0) + (count + 1) * np.arange(depths.shape[1])
        is_barred = is_in & np.isin(spells, spells[depths > self._sink[self.grounds]])
        is_barred[:-1] |= is_barred[1:].copy()
        is_near[:-1] |= is_near[1:].copy()
        return ~(is_near | is_barred.any(1)), ~is_barred

    def _leave_out_walls(self, trodden: Array) -> None:
        """No overlap is tolerated with what is never ground, and deep ones are slow to measure."""
        walls = np.setdiff1d(
            np.flatnonzero(self._surfaces.is_scenery[: self._model.ngeom]), trodden
        )
        self._model.geom_contype[walls] = self._model.geom_conaffinity[walls] = 0

    def _look_at_frames(self) -> tuple[Array, Touches, Array]:
        """All that comes within reach on each frame, and that reach: (frames, surfaces)."""
        shot, model, reach, looks = self._shot, self._model, self._travel.copy(), []
        # Self-collision is of no interest, but only a lone character's can be told by its layer.
        is_alone, layers = len(self._tracks) == 1, model.geom_conaffinity.copy()
        model.geom_conaffinity[(model.geom_contype == BODIES) & is_alone] = 0
        for frame, farthest in enumerate(reach.max(1) * (1 if is_alone else 2)):
            is_last = frame == shot.frame_count - 1
            self._scenery.begin(frame - is_last)
            own = 0.6 * self._scenery.speed / shot.fps
            reach[frame, self._surfaces.is_scenery] = own
            self._surfaces.look_ahead(farthest + own)
            looks.append(self._look(self._tracks, frame, -is_last))
        model.geom_conaffinity[:] = layers
        return (*self._sorted(looks), reach)

    def _find_travel(self) -> Array:
        """(frames, surfaces): how far each may get from where it is on the nearer frame."""
        travel = np.zeros((self._shot.frame_count, len(self._surfaces.skins)))
        for character, figure in zip(self._shot.characters, self._built.figures, strict=True):
            motion, bodies = character.motion, self._surfaces.bodies[figure.geoms]
            radii = [rot.length(s.pose.position).max() + s.size.max() for s in character.shapes]
            moves = rot.length(np.diff(motion.position, axis=0))[:, bodies]
            turns = rot.to_vector(rot.between(motion.rotation[:-1], motion.rotation[1:]))
            moves = np.pad(moves + rot.length(turns)[:, bodies] * radii, ((1, 1), (0, 0)))
            travel[:, figure.geoms] = 0.6 * np.maximum(moves[:-1], moves[1:]) + 2 * character.skin
        return travel
